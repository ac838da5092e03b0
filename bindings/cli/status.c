/* twohop status */
#include <inttypes.h>

#include "bindings/cli/fleet/roll_call.h"
#include "bindings/cli/output.h"
#include "bindings/cli/status_totals.h"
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
    if (destination->broker != NULL)
        hop_json_add_count(object, "broker_depth", destination->broker->depth);
    if (destination->is_for_clients)
        hop_json_add_count(object, "consumers", destination->consumers);
    if (*destination->error != '\0')
        hop_json_add_text(object, "error", destination->error);
    if (destination->opens_at_ms != 0)
        hop_json_add_text(object, "opens_at", hop_format_time(destination->opens_at_ms).text);
    return object;
}

static json_t *add_status(json_t *object, const Twohop__Admin__Status *status) {
    json_t *destinations = json_array();
    for (size_t index = 0; index < status->n_destinations; index++)
        json_array_append_new(destinations, destination_json(status->destinations[index]));
    hop_json_add_text(object, "module", status->module);
    json_object_set_new(object, "running", json_boolean(status->running));
    hop_json_add_count(object, "failed", status->failed);
    hop_json_add_count(object, "batches", status->batches);
    hop_json_add_count(object, "in_doubt", status->in_doubt);
    hop_json_add_count(object, "oldest_in_doubt_ms", status->oldest_in_doubt_ms);
    hop_json_add_count(object, "workers", status->workers);
    json_object_set_new(object, "destinations", destinations);
    return object;
}

static const char *state_of(const hop_member *member) {
    if (member->presence == HOP_MEMBER_PRESENT)
        return member->status->stopping ? "stopping" : "running";
    return member->presence == HOP_MEMBER_STANDBY ? "standby" : "missing";
}

static json_t *member_json(const hop_member *member) {
    json_t *object = hop_json_with_engine(json_object(), member->name);
    hop_json_add_text(object, "state", state_of(member));
    if (member->presence == HOP_MEMBER_MISSING)
        hop_json_add_text(object, "error", hop_text_keep(member->line.arena, member->error.text));
    return member->presence == HOP_MEMBER_PRESENT ? add_status(object, member->status) : object;
}

static void print_json(const hop_fleet *fleet, const Twohop__Admin__Status *total) {
    json_t *object = add_status(json_object(), total);
    if (hop_fleet_is_remote(fleet)) {
        json_t *engines = json_array();
        for (size_t index = 0; index < fleet->count; index++)
            if (fleet->members[index].presence != HOP_MEMBER_REPEATED)
                json_array_append_new(engines, member_json(&fleet->members[index]));
        json_object_set_new(object, "partial",
                            json_boolean(hop_fleet_count(fleet, HOP_MEMBER_MISSING) > 0));
        json_object_set_new(object, "engines", engines);
    }
    hop_print_json(object);
}

static void add_row(hop_table *table, const destination_status *destination) {
    bool has_oldest = destination->depth > destination->scheduled && !destination->is_backout;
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

static void print_instances(const destination_status *destination) {
    if (!destination->has_instances)
        return;
    putchar('\n');
    hop_print_line("%s has %" PRIu64 " live instance%s, and %" PRIu64 " waiting for an operator",
                   destination->name, destination->instances, hop_plural(destination->instances),
                   destination->stopped_instances);
}

static void print_broker(const destination_status *destination) {
    if (destination->broker == NULL || destination->broker->depth == 0)
        return;
    putchar('\n');
    hop_print_line("%s has %" PRIu64 " more message%s waiting at its broker", destination->name,
                   destination->broker->depth, hop_plural(destination->broker->depth));
}

static void print_obstacles(const destination_status *destination, const char *place) {
    if (destination->opens_at_ms != 0) {
        putchar('\n');
        hop_print_line("%s is closed%s until %s", destination->name, place,
                       hop_format_time(destination->opens_at_ms).text);
    }
    if (*destination->error != '\0') {
        putchar('\n');
        hop_print_line("%s is %s%s: %s", destination->name, destination->state, place,
                       destination->error);
    }
}

/* Where the engines differ, the table cannot say which is in what state. */
static void print_remarks(const hop_fleet *fleet, const destination_status *total) {
    print_instances(total);
    print_broker(total);
    HOP_EACH_PRESENT (member, fleet) {
        const destination_status *own = hop_status_find(member->status, total->name);
        if (own == NULL)
            continue;
        print_obstacles(own, member->place);
        if (hop_text_equals(own->state, "paused") && !hop_text_equals(total->state, own->state)) {
            putchar('\n');
            hop_print_line("%s is paused%s", own->name, member->place);
        }
    }
}

static void print_engine_count(const hop_fleet *fleet) {
    size_t present = hop_fleet_count(fleet, HOP_MEMBER_PRESENT);
    size_t expected = present + hop_fleet_count(fleet, HOP_MEMBER_MISSING);
    if (present < expected)
        printf(" on %zu of %zu engines", present, expected);
    else
        printf(" on %zu engine%s", present, hop_plural(present));
}

static void print_headline(const hop_fleet *fleet, const Twohop__Admin__Status *total) {
    hop_print_text("module %s is %s", total->module, total->running ? "running" : "stopped");
    if (hop_fleet_is_remote(fleet))
        print_engine_count(fleet);
    if (total->running)
        printf(" with %" PRIu64 " worker%s", total->workers, hop_plural(total->workers));
    printf(", and has %" PRIu64 " failed event%s", total->failed, hop_plural(total->failed));
    if (total->batches > 0)
        printf(" and %" PRIu64 " unfinished batch%s", total->batches,
               total->batches == 1 ? "" : "es");
    if (total->in_doubt > 0)
        printf("\n%" PRIu64 " transaction%s in doubt, the oldest for %s", total->in_doubt,
               total->in_doubt == 1 ? " is" : "s are",
               hop_format_duration(total->oldest_in_doubt_ms).text);
    printf("\n\n");
}

static void add_member_row(hop_table *table, const hop_member *member) {
    hop_table_begin_row(table, "STATE,WORKERS,DEPTH,IN FLIGHT,COMPLETED,FAILED,BATCHES",
                        member->name);
    hop_table_add(table, "%s", state_of(member));
    if (member->presence != HOP_MEMBER_PRESENT) {
        while (table->cell_count % table->column_count != 0)
            hop_table_add(table, "-");
        return;
    }
    const Twohop__Admin__Status *status = member->status;
    destination_status all = hop_status_sum_destinations(status);
    const uint64_t counts[] = {status->workers, all.depth,      all.in_flight,
                               all.completed,   status->failed, status->batches};
    for (size_t index = 0; index < HOP_COUNT(counts); index++)
        hop_table_add(table, "%" PRIu64, counts[index]);
}

static void print_members(const hop_fleet *fleet) {
    hop_table table = {0};
    for (size_t index = 0; index < fleet->count; index++)
        if (fleet->members[index].presence != HOP_MEMBER_REPEATED)
            add_member_row(&table, &fleet->members[index]);
    hop_table_flush(&table);
    putchar('\n');
}

static void print_tables(const hop_fleet *fleet, const Twohop__Admin__Status *total) {
    print_headline(fleet, total);
    if (hop_fleet_is_remote(fleet))
        print_members(fleet);
    hop_table table = {0};
    hop_table_add_headings(&table, "DESTINATION,STATE,DEPTH,OLDEST,IN FLIGHT,RETRYING,SCHEDULED,"
                                   "AWAITING ORDER,COMPLETED,DISCARDED");
    for (size_t index = 0; index < total->n_destinations; index++)
        add_row(&table, total->destinations[index]);
    hop_table_flush(&table);
    for (size_t index = 0; index < total->n_destinations; index++)
        print_remarks(fleet, total->destinations[index]);
}

bool hop_command_status(const hop_command_line *line, hop_error *error) {
    if (!hop_fleet_call_roll(line->fleet, error))
        return false;
    const Twohop__Admin__Status *total = hop_status_total(line->fleet, line->arena);
    (hop_has_option(line, HOP_OPTION_JSON) ? print_json : print_tables)(line->fleet, total);
    return true;
}
