#include "bindings/cli/message_output.h"

#include "bindings/cli/event_output.h"
#include "runtime/base/clock.h"
#include "runtime/base/text.h"

#include <inttypes.h>
#include <stdlib.h>

void hop_message_add_row(hop_table *table, const Twohop__Admin__Message *message) {
    hop_table_add(table, "%s", message->id);
    hop_table_add(table, "%s", message->state);
    hop_table_add(table, "%s", hop_format_time(message->time_ms).text);
    hop_table_add(table, "%s", hop_or_dash(message->operation));
    hop_table_add(table, "%s", hop_or_dash(message->key));
    hop_table_add(table, "%" PRIu64, message->attempts);
    hop_table_add(table, "%s", hop_or_dash(message->origin));
    hop_table_add(table, "%s", hop_or_dash(message->reason));
    hop_table_add(table, "%s", hop_or_dash(message->error));
}

static void add_if_set(json_t *object, const char *name, bool is_set) {
    if (is_set)
        json_object_set_new(object, name, json_true());
}

void hop_json_add_terms(json_t *object, const Twohop__Wire__Terms *terms) {
    hop_json_add_text_if_any(object, "reply_to", terms->reply_to);
    add_if_set(object, "best_effort", terms->best_effort);
    add_if_set(object, "report", terms->report);
    add_if_set(object, "discard", terms->discard);
}

static json_t *summary_json(const Twohop__Admin__Message *message) {
    json_t *object = json_object();
    hop_json_add_text(object, "id", message->id);
    hop_json_add_text(object, "state", message->state);
    hop_json_add_text(object, "time", hop_format_time(message->time_ms).text);
    hop_json_add_text(object, "destination", message->destination);
    hop_json_add_text(object, "operation", message->operation);
    hop_json_add_text(object, "type", message->type);
    hop_json_add_count(object, "attempts", message->attempts);
    hop_json_add_text(object, "trace", message->trace);
    hop_json_add_text_if_any(object, "key", message->key);
    hop_json_add_text_if_any(object, "due", hop_time_if_any(message->due_ms).text);
    hop_json_add_text_if_any(object, "expires", hop_time_if_any(message->expiry_ms).text);
    hop_json_add_text_if_any(object, "origin", message->origin);
    hop_json_add_text_if_any(object, "origin_module", message->origin_module);
    hop_json_add_text_if_any(object, "origin_time", message->origin_time);
    if (*message->origin_count != '\0')
        hop_json_add_count(object, "origin_count", strtoull(message->origin_count, NULL, 10));
    hop_json_add_text_if_any(object, "reason", message->reason);
    hop_json_add_text_if_any(object, "error", message->error);
    return object;
}

char *hop_message_json(const Twohop__Admin__Message *message, hop_arena *arena) {
    json_t *object = summary_json(message);
    const Twohop__Wire__Message *content = message->content;
    if (content != NULL) {
        hop_json_add_terms(object, content->terms);
        json_object_set_new(object, "masked", json_boolean(message->payload->is_masked));
        json_object_set_new(object, "headers",
                            hop_headers_json(content->headers, content->n_headers));
        json_object_set_new(object, "history",
                            hop_history_json(message->history, message->n_history));
    }
    return hop_json_text_with(object, hop_payload_members("payload", message->payload, arena),
                              arena);
}

void hop_message_print_json(const Twohop__Admin__Message *message) {
    hop_arena arena = {0};
    puts(hop_text_printable_json(&arena, hop_message_json(message, &arena)));
    hop_arena_free(&arena);
}

void hop_message_print(const Twohop__Admin__Message *message) {
    const Twohop__Wire__Message *content = message->content;
    hop_print_field("id", message->id);
    hop_print_field("state", message->state);
    hop_print_field("time", hop_format_time(message->time_ms).text);
    hop_print_field("destination", message->destination);
    hop_print_field_if_any("operation", message->operation);
    hop_print_field_if_any("key", message->key);
    hop_print_field_if_any("type", message->type);
    printf("%-12s %" PRIu64 "\n", "attempts", message->attempts);
    hop_print_field("trace", message->trace);
    hop_print_field_if_any("due", hop_time_if_any(message->due_ms).text);
    hop_print_field_if_any("expires", hop_time_if_any(message->expiry_ms).text);
    hop_print_field_if_any("reply to", content->terms->reply_to);
    hop_print_field_if_any("best effort", content->terms->best_effort ? "yes" : "");
    hop_print_field_if_any("report", content->terms->report ? "yes" : "");
    hop_print_field_if_any("discard", content->terms->discard ? "yes" : "");
    hop_print_field_if_any("origin", message->origin);
    hop_print_field_if_any("reason", message->reason);
    hop_print_field_if_any("error", message->error);
    hop_headers_print(content->headers, content->n_headers);
    hop_event_print_payload("\npayload", message->payload);
    hop_history_print(message->history, message->n_history);
}
