#include "bindings/cli/instance_output.h"

#include "bindings/cli/event_output.h"
#include "runtime/base/text.h"

#include <inttypes.h>
#include <stdio.h>

const char *hop_instance_state_text(const Twohop__Admin__Instance *instance, hop_arena *arena) {
    if (*instance->pending == '\0')
        return instance->state;
    return hop_arena_printf(arena, "%s (pending %s)", instance->state, instance->pending);
}

void hop_instance_add_row(hop_table *table, const Twohop__Admin__Instance *instance) {
    hop_table_add(table, "%s", instance->component);
    hop_table_add(table, "%s", hop_or_dash(instance->key));
    hop_table_add(table, "%s", hop_instance_state_text(instance, &table->arena));
    hop_table_add(table, "%" PRIu64, instance->id);
    hop_table_add(table, "%" PRIu64, instance->steps);
    hop_table_add(table, "%s", hop_format_time(instance->started_ms).text);
    hop_table_add(table, "%s", hop_or_dash(hop_time_if_any(instance->stepped_ms).text));
    hop_table_add(table, "%s", hop_or_dash(instance->error));
}

json_t *hop_instance_summary_json(const Twohop__Admin__Instance *instance) {
    json_t *object = json_object();
    hop_json_add_text(object, "component", instance->component);
    hop_json_add_text(object, "key", instance->key);
    hop_json_add_text(object, "state", instance->state);
    hop_json_add_text_if_any(object, "pending", instance->pending);
    hop_json_add_count(object, "id", instance->id);
    hop_json_add_count(object, "steps", instance->steps);
    hop_json_add_text(object, "started", hop_format_time(instance->started_ms).text);
    hop_json_add_text_if_any(object, "last_step", hop_time_if_any(instance->stepped_ms).text);
    hop_json_add_text_if_any(object, "ended", hop_time_if_any(instance->ended_ms).text);
    hop_json_add_text_if_any(object, "changed_by", instance->changed_by);
    hop_json_add_text_if_any(object, "error", instance->error);
    return object;
}

static json_t *timers_json(const Twohop__Admin__Instance *instance) {
    json_t *list = json_array();
    for (size_t index = 0; index < instance->n_timers; index++) {
        const Twohop__Admin__Instance__Timer *timer = instance->timers[index];
        json_t *object = json_object();
        hop_json_add_text_if_any(object, "name", timer->name);
        hop_json_add_text(object, "operation", timer->operation);
        hop_json_add_text(object, "due", hop_format_time(timer->due_ms).text);
        json_array_append_new(list, object);
    }
    return list;
}

void hop_instance_print_json(const Twohop__Admin__Instance *instance, const char *members) {
    const Twohop__Admin__Payload *data = instance->data;
    json_t *object = hop_instance_summary_json(instance);
    hop_json_add_text_if_any(object, "failed_event", instance->event);
    json_object_set_new(object, "timers", timers_json(instance));
    hop_json_add_text(object, "data_type", instance->data_type);
    json_object_set_new(object, "masked", json_boolean(data != NULL && data->is_masked));
    if (data == NULL)
        json_object_set_new(object, "data", json_null());

    hop_arena arena = {0};
    hop_print_json_with(
        object,
        hop_arena_printf(&arena, "%s%s", hop_payload_members("data", data, &arena), members));
    hop_arena_free(&arena);
}

static void print_timers(const Twohop__Admin__Instance *instance) {
    if (instance->n_timers == 0)
        return;
    printf("\ntimers\n");
    hop_table table = {0};
    hop_table_add_headings(&table, "  DUE,OPERATION,NAME");
    for (size_t index = 0; index < instance->n_timers; index++) {
        const Twohop__Admin__Instance__Timer *timer = instance->timers[index];
        hop_table_add(&table, "  %s", hop_format_time(timer->due_ms).text);
        hop_table_add(&table, "%s", timer->operation);
        hop_table_add(&table, "%s", hop_or_dash(timer->name));
    }
    hop_table_flush(&table);
}

void hop_instance_print(const Twohop__Admin__Instance *instance) {
    hop_arena arena = {0};
    hop_print_field("component", instance->component);
    hop_print_field("key", instance->key);
    hop_print_field("state", hop_instance_state_text(instance, &arena));
    printf("%-12s %" PRIu64 "\n", "id", instance->id);
    printf("%-12s %" PRIu64 "\n", "steps", instance->steps);
    hop_print_field("started", hop_format_time(instance->started_ms).text);
    hop_print_field_if_any("last step", hop_time_if_any(instance->stepped_ms).text);
    hop_print_field_if_any("ended", hop_time_if_any(instance->ended_ms).text);
    hop_print_field_if_any("changed by", instance->changed_by);
    hop_print_field_if_any("error", instance->error);
    hop_print_field_if_any("failed event", instance->event);
    if (instance->data != NULL)
        hop_event_print_payload(hop_arena_printf(&arena, "\ndata (%s)",
                                                 hop_text_printable(&arena, instance->data_type)),
                                instance->data);
    print_timers(instance);
    hop_arena_free(&arena);
}
