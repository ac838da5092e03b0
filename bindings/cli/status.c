/* twohop status */
#include <inttypes.h>

#include "bindings/cli/admin_client.h"
#include "bindings/cli/output.h"
#include "runtime/base/clock.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

typedef Twohop__Admin__Status__Destination destination_status;

static json_t *destination_json(const destination_status *destination) {
    json_t *object = json_object();
    hop_json_add_text(object, "name", destination->name);
    hop_json_add_text(object, "state", destination->state);
    hop_json_add_count(object, "depth", destination->depth);
    json_object_set_new(object, "oldest_age", json_real((double)destination->oldest_age_ms / 1000));
    hop_json_add_count(object, "in_flight", destination->in_flight);
    hop_json_add_count(object, "completed", destination->completed);
    hop_json_add_count(object, "retrying", destination->retrying);
    hop_json_add_count(object, "scheduled", destination->scheduled);
    hop_json_add_count(object, "awaiting_order", destination->awaiting_order);
    hop_json_add_count(object, "discarded", destination->discarded);
    if (destination->has_instances) {
        hop_json_add_count(object, "instances", destination->instances);
        hop_json_add_count(object, "stopped_instances", destination->stopped_instances);
    }
    if (destination->is_for_clients)
        hop_json_add_count(object, "consumers", destination->consumers);
    if (*destination->error != '\0')
        hop_json_add_text(object, "error", destination->error);
    if (destination->opens_at_ms != 0)
        hop_json_add_text(object, "opens_at", hop_format_time(destination->opens_at_ms).text);
    return object;
}

static void print_json(const Twohop__Admin__Status *status) {
    json_t *destinations = json_array();
    for (size_t index = 0; index < status->n_destinations; index++)
        json_array_append_new(destinations, destination_json(status->destinations[index]));
    json_t *object = json_object();
    hop_json_add_text(object, "module", status->module);
    json_object_set_new(object, "running", json_boolean(status->running));
    hop_json_add_count(object, "failed", status->failed);
    hop_json_add_count(object, "batches", status->batches);
    hop_json_add_count(object, "workers", status->workers);
    json_object_set_new(object, "destinations", destinations);
    hop_print_json(object);
}

static void add_row(hop_table *table, const destination_status *destination) {
    bool has_oldest = destination->depth > destination->scheduled;
    hop_table_add(table, "%s", destination->name);
    hop_table_add(table, "%s", destination->state);
    hop_table_add(table, "%" PRIu64, destination->depth);
    hop_table_add(table, "%s",
                  has_oldest ? hop_format_duration(destination->oldest_age_ms).text : "-");
    hop_table_add(table, "%" PRIu64, destination->in_flight);
    hop_table_add(table, "%" PRIu64, destination->retrying);
    hop_table_add(table, "%" PRIu64, destination->scheduled);
    hop_table_add(table, "%" PRIu64, destination->awaiting_order);
    hop_table_add(table, "%" PRIu64, destination->completed);
    hop_table_add(table, "%" PRIu64, destination->discarded);
}

static void print_remarks(const destination_status *destination, hop_arena *arena) {
    if (destination->has_instances)
        printf("\n%s has %" PRIu64 " live instance%s, and %" PRIu64 " waiting for an operator\n",
               destination->name, destination->instances, hop_plural(destination->instances),
               destination->stopped_instances);
    if (destination->opens_at_ms != 0)
        printf("\n%s is closed until %s\n", destination->name,
               hop_format_time(destination->opens_at_ms).text);
    if (*destination->error != '\0')
        printf("\n%s is %s: %s\n", destination->name, destination->state,
               hop_text_printable(arena, destination->error));
}

static void print_table(const Twohop__Admin__Status *status, hop_arena *arena) {
    printf("module %s is ", status->module);
    if (status->running)
        printf("running with %" PRIu64 " worker%s", status->workers, hop_plural(status->workers));
    else
        printf("stopped");
    printf(", and has %" PRIu64 " failed event%s", status->failed, hop_plural(status->failed));
    if (status->batches > 0)
        printf(" and %" PRIu64 " unfinished batch%s", status->batches,
               status->batches == 1 ? "" : "es");
    printf("\n\n");

    hop_table table = {0};
    hop_table_add_headings(&table, "DESTINATION,STATE,DEPTH,OLDEST,IN FLIGHT,RETRYING,SCHEDULED,"
                                   "AWAITING ORDER,COMPLETED,DISCARDED");
    for (size_t index = 0; index < status->n_destinations; index++)
        add_row(&table, status->destinations[index]);
    hop_table_flush(&table);
    for (size_t index = 0; index < status->n_destinations; index++)
        print_remarks(status->destinations[index], arena);
}

bool hop_command_status(const hop_command_line *line, hop_error *error) {
    const Twohop__Admin__Status *status =
        hop_admin_ask_status(hop_data_path(line), HOP_DEFAULT_TIMEOUT_MS, line->arena, error);
    if (status == NULL)
        return false;
    if (hop_has_option(line, HOP_OPTION_JSON))
        print_json(status);
    else
        print_table(status, line->arena);
    return true;
}
