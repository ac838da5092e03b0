/* twohop messages load. The file is cut into parts, each of which the module checks. Only once all
 * are known good are they stored, each in a transaction. */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/json_lines.h"
#include "bindings/cli/output.h"
#include "bindings/cli/saved_message.h"
#include "bindings/cli/spool.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define PART_COUNT 1024
/* With one message of any size behind it, a part still fits into a request. */
#define PART_SIZE (HOP_ENVELOPE_SIZE / 2)

typedef struct {
    const hop_command_line *line;
    const Twohop__Admin__LoadTarget *target;
    hop_saved_types types;
    hop_json_lines lines;
    hop_spool spool;

    Twohop__Admin__Load part;
    size_t part_size;
    hop_arena part_arena;

    uint64_t checked_count;
    uint64_t stored_count;
    uint64_t stored_through; /* A line's number. */
    uint64_t audit_entry;
} loading;

static const Twohop__Admin__MessageResult *give_part(loading *self, Twohop__Admin__Load *part,
                                                     hop_error *error) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LOAD_MESSAGES, &self->part_arena);
    request.load_messages = part;
    const Twohop__Admin__Response *response =
        hop_admin_ask(self->line, &request, &self->part_arena, error);
    return response == NULL ? NULL : response->message_result;
}

/* ---- Checking */

static bool check_part(loading *self, hop_error *error) {
    Twohop__Admin__Load *part = &self->part;
    if (part->n_lines == 0)
        return true;
    const Twohop__Admin__MessageResult *result = give_part(self, part, error);
    if (result == NULL ||
        !hop_spool_add(&self->spool, hop_arena_pack(&self->part_arena, &part->base), error))
        return false;
    self->checked_count += result->done;
    part->room_needed = result->room_needed;
    hop_arena_reset(&self->part_arena);
    part->lines = NULL;
    part->n_lines = 0;
    self->part_size = 0;
    return true;
}

/* The engine hangs up on a request that is too large, so that is found here. */
static bool check_size(const loading *self, const Twohop__Wire__Message *message, size_t size,
                       hop_error *error) {
    if (message->payload.len > self->target->max_message_size)
        return hop_error_set(error, HOP_INVALID, "the message is past the max_message_size of %s",
                             hop_format_size(self->target->max_message_size).text);
    return size - message->payload.len <= PART_SIZE / 2 ||
           hop_error_set(error, HOP_INVALID,
                         "its names and headers are far past the limit of %zuKiB",
                         HOP_MAX_HEADERS_SIZE / HOP_KIB);
}

static bool add_line(void *argument, hop_bytes json, hop_arena *arena, hop_error *error) {
    loading *self = argument;
    Twohop__Admin__Load__Line line = TWOHOP__ADMIN__LOAD__LINE__INIT;
    line.number = self->lines.line_number;
    line.content = hop_saved_message_read(json, self->types, arena, error);
    if (line.content == NULL)
        return false;
    hop_bytes packed = hop_arena_pack(arena, &line.base);
    if (!check_size(self, line.content, packed.size, error))
        return false;
    HOP_PUSH(&self->part_arena, self->part.lines, self->part.n_lines,
             hop_arena_unpack(&self->part_arena, line.base.descriptor, packed));
    self->part_size += packed.size;
    return true;
}

static bool check_file(loading *self, hop_error *error) {
    for (;;) {
        hop_lines_result result =
            hop_json_lines_read(&self->lines, (hop_line_reader){add_line, self}, error);
        /* After a failure too, since an earlier line may be wrong as well. */
        hop_error cause;
        bool is_due = result != HOP_LINES_PAYLOAD || self->part.n_lines == PART_COUNT ||
                      self->part_size >= PART_SIZE;
        if (is_due && !check_part(self, &cause)) {
            *error = cause;
            return false;
        }
        if (result != HOP_LINES_PAYLOAD)
            return result == HOP_LINES_END;
    }
}

/* ---- Storing */

static bool store_part(void *argument, hop_bytes packed, hop_error *error) {
    loading *self = argument;
    hop_arena_reset(&self->part_arena);
    Twohop__Admin__Load *part =
        hop_arena_unpack(&self->part_arena, &twohop__admin__load__descriptor, packed);
    part->dry_run = false;
    part->room_needed = 0;
    part->audit_entry = self->audit_entry;
    const Twohop__Admin__MessageResult *result = give_part(self, part, error);
    if (result == NULL)
        return false;
    self->stored_count += result->done;
    self->stored_through = part->lines[part->n_lines - 1]->number;
    self->audit_entry = result->audit_entry;
    return true;
}

static bool tell_how_far(const loading *self, hop_error *error) {
    if (error->code == HOP_OUTCOME_UNKNOWN)
        return hop_error_set(error, error->code, "%s. It says through which line %s is loaded",
                             error->text, self->lines.name);
    if (self->stored_count == 0)
        return hop_error_prefix(error, "nothing is loaded");
    return hop_error_prefix(error,
                            "loaded only %" PRIu64 " message%s, through line %" PRIu64
                            " (\"tail -n +%" PRIu64 "\" gives the rest)",
                            self->stored_count, hop_plural(self->stored_count),
                            self->stored_through, self->stored_through + 1);
}

static void report(const loading *self, bool is_dry_run) {
    uint64_t count = self->checked_count;
    if (hop_has_option(self->line, HOP_OPTION_JSON))
        hop_print_json(json_pack("{sIsb}", "loaded", (json_int_t)count, "dry_run", is_dry_run));
    else
        printf("%sloaded %" PRIu64 " message%s\n", is_dry_run ? "would have " : "", count,
               hop_plural(count));
}

static bool prepare(loading *self, hop_error *error) {
    const hop_command_line *line = self->line;
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(PREPARE_LOAD, line->arena);
    request.prepare_load = (char *)line->operands.items[0];
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;
    self->target = response->load_target;
    self->part.destination = self->target->destination;
    self->lines.max_message_size = self->target->max_message_size;
    self->types.schema = hop_schema_load(hop_bytes_of_field(self->target->descriptor_set), error);
    if (self->types.schema != NULL && *self->target->service != '\0')
        self->types.service = hop_schema_service(self->types.schema, self->target->service);
    return self->types.schema != NULL;
}

static bool load(loading *self, const char *path, hop_error *error) {
    bool is_standard = hop_text_equals(path, "-");
    bool is_dry_run = hop_has_option(self->line, HOP_OPTION_DRY_RUN);
    self->part.file = hop_text_keep(self->line->arena, is_standard ? "standard input" : path);
    self->part.dry_run = true;
    self->lines.name = self->part.file;
    self->lines.descriptor = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (self->lines.descriptor < 0)
        return hop_error_set_errno(error, "cannot read %s", self->lines.name);
    bool is_loaded = check_file(self, error) &&
                     (is_dry_run || hop_spool_replay(&self->spool, store_part, self, error));
    close(self->lines.descriptor);
    if (is_loaded)
        report(self, is_dry_run);
    return is_loaded || tell_how_far(self, error);
}

bool hop_command_messages_load(const hop_command_line *line, hop_error *error) {
    loading self = {.line = line, .part = TWOHOP__ADMIN__LOAD__INIT};
    bool is_loaded = prepare(&self, error) && load(&self, line->operands.items[1], error);
    hop_schema_free(self.types.schema);
    hop_json_lines_free(&self.lines);
    hop_spool_free(&self.spool);
    hop_arena_free(&self.part_arena);
    return is_loaded;
}
