/* twohop events, and twohop trace */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/browsing.h"
#include "bindings/cli/event_output.h"
#include "runtime/base/clock.h"
#include "runtime/destinations/message.h"
#include "runtime/events/observations.h"

#include <inttypes.h>

#define US_PER_MS 1000
#define NS_PER_SECOND 1e9

static hop_page page_of(const Twohop__Admin__Response *response) {
    const Twohop__Admin__ObservationPage *page = response->observations;
    return (hop_page){(void *const *)page->observations, page->n_observations, page->next};
}

static void print_json(const void *item) {
    const Twohop__Admin__Observed *view = item;
    const hop_observation *seen = view->observation;
    json_t *object = json_object();
    hop_json_add_text(object, "kind", hop_observation_kind_name(seen->kind));
    hop_json_add_text(object, "time", hop_format_time(seen->time_us / US_PER_MS).text);
    hop_json_add_text(object, "component", seen->component);
    hop_json_add_text(object, "operation", seen->operation);
    hop_json_add_text(object, "destination", seen->destination);
    hop_json_add_text(object, "message", seen->message_id);
    hop_json_add_count(object, "attempt", seen->attempt);
    hop_json_add_count(object, "depth", seen->depth);
    hop_json_add_text(object, "trace", seen->trace);
    hop_json_add_text(object, "span", seen->span);
    hop_json_add_text(object, "parent_span", seen->parent_span);
    if (seen->duration_ns != 0)
        json_object_set_new(object, "duration",
                            json_real((double)seen->duration_ns / NS_PER_SECOND));
    if (seen->kind == HOP_KIND(EXIT))
        json_object_set_new(object, "fault", json_boolean(seen->is_fault));
    if (seen->kind == HOP_KIND(FAILURE)) {
        hop_json_add_text(object, "reason", hop_reason_name(seen->reason));
        hop_json_add_text(object, "error", seen->error);
    }
    hop_json_add_text(object, "payload_type", seen->payload_type);
    hop_json_add_count(object, "payload_size", seen->payload_size);
    hop_arena arena = {0};
    hop_print_json_with(object, hop_payload_members("payload", view->payload, &arena));
    hop_arena_free(&arena);
}

static const char *details_of(const Twohop__Admin__Observed *view, hop_arena *arena) {
    const hop_observation *seen = view->observation;
    bool has_json =
        view->payload != NULL && view->payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_JSON;
    const char *json = has_json ? view->payload->json : "";
    if (seen->kind == HOP_KIND(FAILURE))
        return hop_arena_printf(arena, "%s: %s", hop_reason_name(seen->reason), seen->error);
    return seen->is_fault ? hop_arena_printf(arena, "fault %s %s", seen->payload_type, json) : json;
}

/* All but the time. A synchronous call is indented under its caller. */
static void add_cells(hop_table *table, const Twohop__Admin__Observed *view) {
    const hop_observation *seen = view->observation;
    int indent = 2 * (int)hop_min(hop_max(seen->depth, 1) - 1, HOP_MAX_CALL_DEPTH);
    hop_table_add(table, "%s", seen->message_id);
    hop_table_add(table, "%" PRIu64, seen->attempt);
    hop_table_add(table, "%s", hop_observation_kind_name(seen->kind));
    hop_table_add(table, "%*s%s%s%s", indent, "", seen->component,
                  *seen->operation == '\0' ? "" : ".", seen->operation);
    if (seen->duration_ns == 0)
        hop_table_add(table, "-");
    else
        hop_table_add(table, "%.3fms", (double)seen->duration_ns / HOP_NS_PER_MS);
    hop_table_add(table, "%s", details_of(view, &table->arena));
}

#define HEADINGS "TIME,MESSAGE,ATTEMPT,KIND,CALL,TOOK,DETAILS"

static void add_row(hop_table *table, const void *item) {
    const Twohop__Admin__Observed *view = item;
    hop_table_add(table, "%s", hop_format_time(view->observation->time_us / US_PER_MS).text);
    add_cells(table, view);
}

bool hop_command_events(const hop_command_line *line, hop_error *error) {
    hop_browsing browsing = {
        .kind = TWOHOP__ADMIN__REQUEST__KIND_LIST_OBSERVATIONS,
        .where = hop_option_text(line, HOP_OPTION_WHERE),
        .headings = HEADINGS,
        .if_empty = "no such monitoring events. \"twohop monitor\" shows which are recorded",
        .page_of = page_of,
        .print_json = print_json,
        .add_row = add_row};
    return hop_browse(line, &browsing, error);
}

static void print_trace(const Twohop__Admin__Trace *trace) {
    hop_print_line("trace %s", trace->id);
    putchar('\n');
    hop_table table = {0};
    if (trace->n_observations > 0)
        hop_table_add_headings(&table, HEADINGS);
    for (size_t index = 0; index < trace->n_observations; index++)
        add_row(&table, trace->observations[index]);
    hop_table_flush(&table);
    if (trace->n_events == 0)
        return;

    printf("%sfailed events\n", trace->n_observations > 0 ? "\n" : "");
    table = (hop_table){0};
    hop_table_add_headings(&table, "STATE," HOP_EVENT_HEADINGS);
    for (size_t index = 0; index < trace->n_events; index++) {
        hop_table_add(&table, "%s", trace->events[index]->state);
        hop_event_add_row(&table, trace->events[index]);
    }
    hop_table_flush(&table);
}

static void print_trace_json(const Twohop__Admin__Trace *trace) {
    for (size_t index = 0; index < trace->n_observations; index++)
        print_json(trace->observations[index]);
    for (size_t index = 0; index < trace->n_events; index++) {
        json_t *object = hop_event_json(trace->events[index]);
        hop_json_add_text(object, "kind", "failed_event");
        hop_print_json(object);
    }
}

bool hop_command_trace(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(SHOW_TRACE, line->arena);
    request.show_trace = (char *)line->operands.items[0];
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;
    const Twohop__Admin__Trace *trace = response->trace;
    if (trace->n_observations + trace->n_events == 0)
        return hop_error_set(error, HOP_INVALID,
                             "nothing is recorded of %s. \"twohop monitor\" shows what is",
                             request.show_trace);
    (hop_has_option(line, HOP_OPTION_JSON) ? print_trace_json : print_trace)(trace);
    if (trace->is_cut)
        hop_complain(hop_arena_printf(
            line->arena, "the trace is cut. See: twohop events --where \"trace = '%s'\"",
            trace->id));
    return true;
}
