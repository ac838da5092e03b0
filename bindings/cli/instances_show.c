/* twohop instances show, and twohop instances attach */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/instance_output.h"
#include "bindings/cli/instance_requests.h"
#include "bindings/cli/message_output.h"
#include "bindings/cli/message_selection.h"
#include "runtime/base/buffer.h"

#include <inttypes.h>
#include <stdio.h>

#define DEFAULT_MESSAGE_LIMIT 100

/* The first messages of an instance, in the order of their turns. */
typedef struct {
    Twohop__Admin__Message **items;
    size_t count;
    bool has_more;
    hop_arena *arena;
} first_messages;

static const Twohop__Admin__Selection *keep_page(void *argument,
                                                 const Twohop__Admin__Response *response) {
    first_messages *self = argument;
    const Twohop__Admin__MessagePage *page = response->messages;
    for (size_t index = 0; index < page->n_messages; index++) {
        const ProtobufCMessage *message = &page->messages[index]->base;
        HOP_PUSH(self->arena, self->items, self->count,
                 hop_arena_unpack(self->arena, message->descriptor,
                                  hop_arena_pack(self->arena, message)));
    }
    return page->next;
}

static bool fetch(const hop_command_line *line, Twohop__Admin__ListMessages *list,
                  first_messages *messages, hop_error *error) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_MESSAGES, line->arena);
    request.list_messages = list;
    return hop_selection_follow(line, &request, &list->selection, keep_page, messages, error);
}

static const Twohop__Admin__Instance *ask(const hop_command_line *line, bool attaches,
                                          hop_error *error) {
    Twohop__Admin__ShowInstance show = TWOHOP__ADMIN__SHOW_INSTANCE__INIT;
    show.reveal = hop_has_option(line, HOP_OPTION_REVEAL);
    show.attaches = attaches;
    return hop_instance_ask(line, show, error);
}

/* ---- Show */

static const char *messages_members(const first_messages *messages) {
    hop_buffer text = {0};
    hop_buffer_printf(&text, ",\"messages\":[");
    for (size_t index = 0; index < messages->count; index++)
        hop_buffer_printf(&text, "%s%s", index == 0 ? "" : ",",
                          hop_message_json(messages->items[index], messages->arena));
    hop_buffer_printf(&text, "],\"more_messages\":%s", messages->has_more ? "true" : "false");
    return hop_buffer_move_text(&text, messages->arena);
}

static void print_messages(const first_messages *messages) {
    if (messages->count == 0)
        return;
    printf("\nmessages\n");
    hop_table table = {0};
    hop_table_add_headings(&table, "  ID,STATE,TIME,OPERATION,ATTEMPTS,ERROR");
    for (size_t index = 0; index < messages->count; index++) {
        const Twohop__Admin__Message *message = messages->items[index];
        hop_table_add(&table, "  %s", message->id);
        hop_table_add(&table, "%s", message->state);
        hop_table_add(&table, "%s", hop_format_time(message->time_ms).text);
        hop_table_add(&table, "%s", message->operation);
        hop_table_add(&table, "%" PRIu64, message->attempts);
        hop_table_add(&table, "%s", hop_or_dash(message->error));
    }
    hop_table_flush(&table);
    if (messages->has_more)
        printf("  (there are more, which a higher --limit shows)\n");
}

bool hop_command_instances_show(const hop_command_line *line, hop_error *error) {
    uint64_t limit = DEFAULT_MESSAGE_LIMIT;
    if (!hop_option_count(line, HOP_OPTION_LIMIT, UINT32_MAX, &limit, error))
        return false;
    const Twohop__Admin__Instance *instance = ask(line, false, error);
    if (instance == NULL)
        return false;

    Twohop__Admin__ListMessages list = TWOHOP__ADMIN__LIST_MESSAGES__INIT;
    list.selection = hop_instance_selection(instance, line->arena);
    list.selection->limit = limit + 1; /* The last one only tells that there are more. */
    first_messages messages = {.arena = line->arena};
    if (!fetch(line, &list, &messages, error))
        return false;
    messages.has_more = messages.count > limit;
    messages.count = hop_min(messages.count, limit);

    if (hop_has_option(line, HOP_OPTION_JSON)) {
        hop_instance_print_json(instance, messages_members(&messages));
    } else {
        hop_instance_print(instance);
        print_messages(&messages);
    }
    return true;
}

/* ---- Attach. `front` is NULL if the instance was resumed in a breakpoint with nothing due. */

static void print_attached_json(const Twohop__Admin__Instance *instance,
                                const Twohop__Admin__Message *front, hop_arena *arena) {
    const char *json = front == NULL ? "null" : hop_message_json(front, arena);
    hop_instance_print_json(instance, hop_arena_printf(arena, ",\"message\":%s", json));
}

static void print_attached(const Twohop__Admin__Instance *instance,
                           const Twohop__Admin__Message *front) {
    hop_instance_print(instance);
    puts(front == NULL ? "\nno message waits for it" : "\nit has stopped before this message\n");
    if (front != NULL)
        hop_message_print(front);
}

bool hop_command_instances_attach(const hop_command_line *line, hop_error *error) {
    const Twohop__Admin__Instance *instance = ask(line, true, error);
    if (instance == NULL)
        return false;

    Twohop__Admin__ListMessages list = TWOHOP__ADMIN__LIST_MESSAGES__INIT;
    list.detail = TWOHOP__ADMIN__LIST_MESSAGES__DETAIL__WHOLE;
    list.reveal = hop_has_option(line, HOP_OPTION_REVEAL);
    list.selection = hop_instance_selection(instance, line->arena);
    list.selection->limit = 1;
    first_messages messages = {.arena = line->arena};
    if (!fetch(line, &list, &messages, error))
        return false;

    const Twohop__Admin__Message *front = messages.count == 0 ? NULL : messages.items[0];
    if (hop_has_option(line, HOP_OPTION_JSON))
        print_attached_json(instance, front, line->arena);
    else
        print_attached(instance, front);
    return true;
}
