#include "bindings/cli/browsing.h"

#include "bindings/cli/admin_client.h"

typedef struct {
    const hop_command_line *line;
    const hop_browsing *browsing;
    Twohop__Admin__Browse browse;
    hop_table table;
    /* The last few are found newest first, and are kept here until all have come. */
    const void **kept;
    size_t kept_count;
} reader;

static void print_item(reader *self, const void *item) {
    if (hop_has_option(self->line, HOP_OPTION_JSON)) {
        self->browsing->print_json(item);
        return;
    }
    if (self->table.column_count == 0)
        hop_table_add_headings(&self->table, self->browsing->headings);
    self->browsing->add_row(&self->table, item);
}

static void keep_item(reader *self, const ProtobufCMessage *item) {
    hop_arena *arena = self->line->arena;
    HOP_PUSH(arena, self->kept, self->kept_count,
             hop_arena_unpack(arena, item->descriptor, hop_arena_pack(arena, item)));
}

/* Returns whether more follow. */
static bool take_page(reader *self, hop_page page) {
    for (size_t index = 0; index < page.count; index++) {
        if (self->browse.is_oldest_first)
            print_item(self, page.items[index]);
        else
            keep_item(self, page.items[index]);
    }
    hop_table_flush(&self->table);
    if (page.next == NULL)
        return false;
    self->browse.low = page.next->low;
    self->browse.high = page.next->high;
    self->browse.limit = page.next->limit;
    return true;
}

bool hop_browse(const hop_command_line *line, const hop_browsing *browsing, hop_error *error) {
    reader self = {.line = line, .browsing = browsing, .browse = TWOHOP__ADMIN__BROWSE__INIT};
    if (!hop_option_count(line, HOP_OPTION_LIMIT, UINT64_MAX, &self.browse.limit, error))
        return false;
    self.browse.is_oldest_first = self.browse.limit == 0;
    self.browse.where = (char *)browsing->where;
    Twohop__Admin__Request request = hop_admin_request(browsing->kind, line->arena);
    request.list_audit = &self.browse; /* The kinds share one union. */

    hop_arena arena = {0};
    const Twohop__Admin__Response *response = NULL;
    do {
        hop_arena_reset(&arena);
        response = hop_admin_ask(line, &request, &arena, error);
    } while (response != NULL && take_page(&self, browsing->page_of(response)));
    hop_arena_free(&arena);

    while (self.kept_count > 0)
        print_item(&self, self.kept[--self.kept_count]);
    hop_table_flush(&self.table);
    if (response != NULL && !hop_has_option(line, HOP_OPTION_JSON) && self.table.column_count == 0)
        fprintf(stderr, "%s\n", browsing->if_empty);
    return response != NULL;
}
