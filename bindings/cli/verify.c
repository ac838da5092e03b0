/* twohop verify */
#include "bindings/cli/backup.h"
#include "bindings/cli/output.h"
#include "runtime/base/text.h"
#include "runtime/recovery/verification.h"

#include <inttypes.h>
#include <stdio.h>

/* A ruined store has a problem in every record, and the first ones tell the story. */
#define MOST_LISTED 1000

typedef struct {
    hop_arena *arena;
    bool wants_json;
    json_t *problems;
    json_t *set_aside;
    size_t listed_count;
} listing;

static void list_discovery(void *argument, const hop_discovery *discovery) {
    listing *self = argument;
    if (++self->listed_count > MOST_LISTED)
        return;
    if (!self->wants_json) {
        printf("record %s %s\n", discovery->record, discovery->text);
        return;
    }

    json_t *object = json_object();
    hop_json_add_text(object, "record", discovery->record);
    if (discovery->is_set_aside)
        hop_json_add_text(object, "value_base64", hop_base64(discovery->evidence, self->arena));
    else
        hop_json_add_text(object, "problem", discovery->text);
    json_array_append_new(discovery->is_set_aside ? self->set_aside : self->problems, object);
}

static void print_result(const listing *listed, const hop_verification *result) {
    if (listed->wants_json)
        hop_print_json(json_pack("{s:I, s:I, s:O, s:O}", "records",
                                 (json_int_t)result->record_count, "messages",
                                 (json_int_t)result->message_count, "problems", listed->problems,
                                 "set_aside", listed->set_aside));
    else if (result->problem_count == 0)
        printf("the store is sound: %" PRIu64 " records, %" PRIu64 " message%s\n",
               result->record_count, result->message_count, hop_plural(result->message_count));
}

bool hop_command_verify(const hop_command_line *line, hop_error *error) {
    hop_store *store = line->operands.count == 0
                           ? hop_snapshot_open(line, error)
                           : hop_backup_open(line->operands.items[0], line->arena, error);
    if (store == NULL)
        return false;

    listing listed = {.arena = line->arena,
                      .wants_json = hop_has_option(line, HOP_OPTION_JSON),
                      .problems = json_array(),
                      .set_aside = json_array()};
    hop_verification result = {.discover = list_discovery, .self = &listed};
    bool is_read = hop_store_verify(store, &result, error) ||
                   hop_error_prefix(error, "cannot verify the store");
    if (is_read)
        print_result(&listed, &result);
    json_decref(listed.problems);
    json_decref(listed.set_aside);
    hop_store_close(store);

    return is_read &&
           (result.problem_count == 0 ||
            hop_error_set(
                error, HOP_STORE_FAILED,
                "%" PRIu64 " problem%s in %" PRIu64
                " records. The engine sets a damaged record aside when it meets it. If that does "
                "not cure it, restore a backup, or make one with --salvage and restore that",
                result.problem_count, hop_plural(result.problem_count), result.record_count));
}
