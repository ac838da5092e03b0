#include "bindings/cli/event_output.h"

#include <inttypes.h>

#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"
#include "runtime/base/text.h"
#include "runtime/destinations/message.h"

#define LARGEST_PRINTED_SIZE 4096

static void add_key(hop_table *table, const Twohop__Admin__Event *event) {
    if (event->holds_key)
        hop_table_add(table, "%s%s(held)", event->key, *event->key == '\0' ? "" : " ");
    else
        hop_table_add(table, "%s", hop_or_dash(event->key));
}

void hop_event_add_row(hop_table *table, const Twohop__Admin__Event *event) {
    hop_table_add(table, "%s", event->id);
    hop_table_add(table, "%s", hop_format_time(event->time_ms).text);
    hop_table_add(table, "%s", event->destination);
    hop_table_add(table, "%s", event->component);
    hop_table_add(table, "%s", event->operation);
    add_key(table, event);
    hop_table_add(table, "%s", hop_reason_name(event->reason));
    hop_table_add(table, "%" PRIu64, event->attempts);
    hop_table_add(table, "%s", event->error);
}

const char *hop_payload_members(const char *name, const Twohop__Admin__Payload *payload,
                                hop_arena *arena) {
    if (payload == NULL)
        return "";
    if (payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_JSON)
        return hop_arena_printf(arena, ",\"%s\":%s", name, payload->json);
    if (payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_HIDDEN_SIZE)
        return hop_arena_printf(arena, ",\"%s\":null", name);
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

json_t *hop_history_json(Twohop__Attempt *const *history, size_t count) {
    json_t *list = json_array();
    for (size_t index = 0; index < count; index++)
        json_array_append_new(list, attempt_json(history[index]));
    return list;
}

json_t *hop_headers_json(Twohop__Wire__Header *const *headers, size_t count) {
    json_t *object = json_object();
    for (size_t index = 0; index < count; index++)
        if (json_object_get(object, headers[index]->name) == NULL)
            hop_json_add_text(object, headers[index]->name, headers[index]->value);
    return object;
}

json_t *hop_event_json(const Twohop__Admin__Event *event) {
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
    hop_json_add_text(object, "group", event->group);
    hop_json_add_text(object, "trace", event->trace);
    hop_json_add_count(object, "revision", event->revision);
    if (*event->key != '\0' || event->holds_key) {
        hop_json_add_text(object, "key", event->key);
        json_object_set_new(object, "holds_key", json_boolean(event->holds_key));
    }
    if (*event->changed_by != '\0')
        hop_json_add_text(object, "changed_by", event->changed_by);
    if (event->closed_ms != 0)
        hop_json_add_text(object, "closed", hop_format_time(event->closed_ms).text);
    if (event->payload != NULL) {
        json_object_set_new(object, "masked", json_boolean(event->payload->is_masked));
        json_object_set_new(object, "headers", hop_headers_json(event->headers, event->n_headers));
        json_object_set_new(object, "history", hop_history_json(event->history, event->n_history));
    }
    return object;
}

void hop_event_print_json(const Twohop__Admin__Event *event, const char *engine) {
    hop_arena arena = {0};
    hop_print_json_with(
        hop_json_with_engine(hop_event_json(event), engine),
        hop_arena_printf(&arena, "%s%s", hop_payload_members("payload", event->payload, &arena),
                         hop_payload_members("original_payload", event->original_payload, &arena)));
    hop_arena_free(&arena);
}

/* Protobuf is often UTF-8 too, so only what begins as JSON does is taken for text. */
static bool is_readable(hop_bytes bytes) {
    return bytes.size > 0 && bytes.data[0] == '{' && hop_is_text(bytes);
}

void hop_event_print_payload(const char *heading, const Twohop__Admin__Payload *payload) {
    hop_arena arena = {0};
    if (payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_JSON) {
        printf("%s\n", heading);
        hop_print_lines("  ", hop_indent_json(payload->json, &arena));
    } else if (payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_HIDDEN_SIZE) {
        printf("%s: %" PRIu64 " byte%s, which cannot be shown as a message and may be sensitive; "
               "see them with --reveal\n",
               heading, payload->hidden_size, hop_plural(payload->hidden_size));
    } else if (payload->raw.len > LARGEST_PRINTED_SIZE) {
        printf("%s: %zu bytes, which cannot be shown as a message; --json has them in base64\n",
               heading, payload->raw.len);
    } else if (is_readable(hop_bytes_of_field(payload->raw))) {
        printf("%s: text that cannot be shown as a message\n", heading);
        hop_print_lines("  ", hop_arena_text(&arena, hop_bytes_of_field(payload->raw)));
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
    hop_print_text("  %" PRIu64 "  %s  %s", attempt->number, hop_format_time(attempt->time_ms).text,
                   attempt->destination);
    for (size_t index = 0; index < attempt->n_path; index++)
        hop_print_text(" > %s", attempt->path[index]);
    printf("  %s", hop_reason_name(attempt->reason));
    if (*attempt->build != '\0' &&
        (previous == NULL || !hop_text_equals(previous->build, attempt->build)))
        hop_print_text("  (build %.12s)", attempt->build);
    printf("\n");
    hop_print_lines("       ", attempt->error);
    bool repeats = previous != NULL && hop_text_equals(previous->backtrace, attempt->backtrace);
    if (*attempt->backtrace != '\0')
        hop_print_lines("         ", repeats ? "(the same backtrace)" : attempt->backtrace);
}

void hop_headers_print(Twohop__Wire__Header *const *headers, size_t count) {
    if (count > 0)
        printf("\nheaders\n");
    for (size_t index = 0; index < count; index++) {
        hop_print_text("  %s: ", headers[index]->name);
        hop_print_lines("", *headers[index]->value == '\0' ? "\n" : headers[index]->value);
    }
}

void hop_history_print(Twohop__Attempt *const *history, size_t count) {
    if (count > 0)
        printf("\nhistory\n");
    for (size_t index = 0; index < count; index++)
        print_attempt(history[index], index == 0 ? NULL : history[index - 1]);
}

void hop_event_print(const Twohop__Admin__Event *event, const char *engine) {
    hop_print_field("id", event->id);
    if (engine != NULL)
        hop_print_field("engine", engine);
    hop_print_field("state", event->state);
    hop_print_field("time", hop_format_time(event->time_ms).text);
    hop_print_field("destination", event->destination);
    hop_print_field("component", event->component);
    hop_print_field("operation", event->operation);
    hop_print_field_if_any("key", event->key);
    if (event->holds_key)
        hop_print_field("holds key", "yes: the messages behind it wait until it is settled");
    hop_print_field("reason", hop_reason_name(event->reason));
    hop_print_field("error", event->error);
    printf("%-12s %" PRIu64 "\n", "attempts", event->attempts);
    hop_print_field("group", event->group);
    hop_print_field("trace", event->trace);
    printf("%-12s %" PRIu64 "\n", "revision", event->revision);
    if (*event->changed_by != '\0')
        hop_print_field("changed by", event->changed_by);
    if (event->closed_ms != 0)
        hop_print_field("closed", hop_format_time(event->closed_ms).text);
    if (!event->resumable)
        hop_print_field("resumable", "no: its caller has been told that it failed");
    hop_headers_print(event->headers, event->n_headers);
    hop_event_print_payload("\npayload", event->payload);
    if (event->original_payload != NULL)
        hop_event_print_payload("\npayload before it was edited", event->original_payload);
    hop_history_print(event->history, event->n_history);
}

static const char *or_nothing(const char *value) {
    return *value == '\0' ? "nothing" : value;
}

char *hop_change_text(const Twohop__Remedy__Change *change, hop_arena *arena) {
    if (*change->before == '\0' && *change->after == '\0')
        return change->field;
    return hop_arena_printf(arena, "%s: %s -> %s", change->field, or_nothing(change->before),
                            or_nothing(change->after));
}

json_t *hop_changes_json(Twohop__Remedy__Change *const *changes, size_t count) {
    json_t *list = json_array();
    for (size_t index = 0; index < count; index++)
        json_array_append_new(list,
                              json_pack("{ssssss}", "field", changes[index]->field, "before",
                                        changes[index]->before, "after", changes[index]->after));
    return list;
}

void hop_changes_print(Twohop__Remedy__Change *const *changes, size_t count) {
    hop_arena arena = {0};
    for (size_t index = 0; index < count; index++)
        hop_print_lines("  ", hop_change_text(changes[index], &arena));
    hop_arena_free(&arena);
}
