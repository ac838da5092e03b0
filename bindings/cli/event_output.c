#include "bindings/cli/event_output.h"

#include <inttypes.h>

#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"
#include "runtime/base/text.h"
#include "runtime/destinations/message.h"

void hop_event_add_row(hop_table *table, const Twohop__Admin__Event *event) {
    hop_table_add(table, "%s", event->id);
    hop_table_add(table, "%s", hop_format_time(event->time_ms).text);
    hop_table_add(table, "%s", event->destination);
    hop_table_add(table, "%s", event->component);
    hop_table_add(table, "%s", event->operation);
    hop_table_add(table, "%s", hop_reason_name(event->reason));
    hop_table_add(table, "%" PRIu64, event->attempts);
    hop_table_add(table, "%s", event->error);
}

static const char *payload_members(const char *name, const Twohop__Admin__Payload *payload,
                                   hop_arena *arena) {
    if (payload == NULL)
        return "";
    if (payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_JSON)
        return hop_arena_printf(arena, ",\"%s\":%s", name, payload->json);
    return hop_arena_printf(arena, ",\"%s\":null,\"%s_base64\":\"%s\"", name, name,
                            hop_base64(hop_bytes_of_field(payload->raw), arena));
}

static json_t *attempt_json(const Twohop__Attempt *attempt) {
    json_t *path = json_array();
    for (size_t index = 0; index < attempt->n_path; index++)
        json_array_append_new(path, json_string(attempt->path[index]));
    json_t *object = json_object();
    hop_json_add_count(object, "attempt", attempt->number);
    hop_json_add_text(object, "time", hop_format_time(attempt->time_ms).text);
    hop_json_add_text(object, "destination", attempt->destination);
    json_object_set_new(object, "path", path);
    hop_json_add_text(object, "reason", hop_reason_name(attempt->reason));
    hop_json_add_text(object, "error", attempt->error);
    hop_json_add_text(object, "build", attempt->build);
    if (*attempt->backtrace != '\0')
        hop_json_add_text(object, "backtrace", attempt->backtrace);
    return object;
}

static json_t *history_json(const Twohop__Admin__Event *event) {
    json_t *history = json_array();
    for (size_t index = 0; index < event->n_history; index++)
        json_array_append_new(history, attempt_json(event->history[index]));
    return history;
}

static json_t *headers_json(const Twohop__Admin__Event *event) {
    json_t *headers = json_object();
    for (size_t index = event->n_headers;
         index-- > 0;) /* Of two with one name, the first counts. */
        hop_json_add_text(headers, event->headers[index]->name, event->headers[index]->value);
    return headers;
}

void hop_event_print_json(const Twohop__Admin__Event *event) {
    json_t *object = json_object();
    hop_json_add_text(object, "id", event->id);
    hop_json_add_text(object, "state", event->state);
    hop_json_add_text(object, "time", hop_format_time(event->time_ms).text);
    hop_json_add_text(object, "destination", event->destination);
    hop_json_add_text(object, "component", event->component);
    hop_json_add_text(object, "operation", event->operation);
    hop_json_add_text(object, "reason", hop_reason_name(event->reason));
    hop_json_add_text(object, "error", event->error);
    hop_json_add_count(object, "attempts", event->attempts);
    json_object_set_new(object, "resumable", json_boolean(event->resumable));
    if (event->payload != NULL) {
        json_object_set_new(object, "headers", headers_json(event));
        json_object_set_new(object, "history", history_json(event));
    }

    hop_arena arena = {0};
    hop_print_json_with(
        object,
        hop_arena_printf(&arena, "%s%s", payload_members("payload", event->payload, &arena),
                         payload_members("original_payload", event->original_payload, &arena)));
    hop_arena_free(&arena);
}

void hop_event_print_payload(const char *heading, const Twohop__Admin__Payload *payload) {
    hop_arena arena = {0};
    if (payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_JSON) {
        printf("%s\n", heading);
        hop_print_lines("  ", hop_indent_json(payload->json, &arena));
    } else {
        printf("%s: %zu byte%s, which cannot be shown as a message; in base64\n  %s\n", heading,
               payload->raw.len, hop_plural(payload->raw.len),
               hop_base64(hop_bytes_of_field(payload->raw), &arena));
    }
    hop_arena_free(&arena);
}

static void print_attempt(const Twohop__Attempt *attempt, const Twohop__Attempt *previous) {
    if (previous != NULL && attempt->number > previous->number + 1)
        printf("  (%" PRIu64 " more are not kept)\n", attempt->number - previous->number - 1);
    printf("  %" PRIu64 "  %s  %s", attempt->number, hop_format_time(attempt->time_ms).text,
           attempt->destination);
    for (size_t index = 0; index < attempt->n_path; index++)
        printf(" > %s", attempt->path[index]);
    printf("  %s", hop_reason_name(attempt->reason));
    if (*attempt->build != '\0' &&
        (previous == NULL || !hop_text_equals(previous->build, attempt->build)))
        printf("  (build %.12s)", attempt->build);
    printf("\n");
    hop_print_lines("       ", attempt->error);
    bool repeats = previous != NULL && hop_text_equals(previous->backtrace, attempt->backtrace);
    if (*attempt->backtrace != '\0')
        hop_print_lines("         ", repeats ? "(the same backtrace)" : attempt->backtrace);
}

static void print_field(const char *name, const char *value) {
    hop_arena arena = {0};
    printf("%-12s %s\n", name, hop_text_printable(&arena, value));
    hop_arena_free(&arena);
}

void hop_event_print(const Twohop__Admin__Event *event) {
    print_field("id", event->id);
    print_field("state", event->state);
    print_field("time", hop_format_time(event->time_ms).text);
    print_field("destination", event->destination);
    print_field("component", event->component);
    print_field("operation", event->operation);
    print_field("reason", hop_reason_name(event->reason));
    print_field("error", event->error);
    printf("%-12s %" PRIu64 "\n", "attempts", event->attempts);
    if (!event->resumable)
        print_field("resumable", "no: its caller has been told that it failed");
    if (event->n_headers > 0)
        printf("\nheaders\n");
    for (size_t index = 0; index < event->n_headers; index++) {
        printf("  %s: ", event->headers[index]->name);
        hop_print_lines("", event->headers[index]->value);
    }
    hop_event_print_payload("\npayload", event->payload);
    if (event->original_payload != NULL)
        hop_event_print_payload("\npayload before it was edited", event->original_payload);
    if (event->n_history > 0)
        printf("\nhistory\n");
    for (size_t index = 0; index < event->n_history; index++)
        print_attempt(event->history[index], index == 0 ? NULL : event->history[index - 1]);
}
