#include "bindings/console/metrics.h"

#include "runtime/base/buffer.h"
#include "runtime/base/text.h"
#include "runtime/destinations/message.h"
#include "runtime/events/meter.h"

#define NS_PER_SECOND 1e9
#define MS_PER_SECOND 1e3

typedef Twohop__Admin__Status__Destination destination_status;

/* Every label's value is a name that the descriptor has allowed, so none needs escaping. */
typedef struct {
    hop_buffer text;
    const Twohop__Admin__Status *status;
    hop_arena *arena;
} exposition;

static void begin(exposition *self, const char *name, const char *type, const char *help) {
    hop_buffer_printf(&self->text, "# HELP twohop_%s %s\n# TYPE twohop_%s %s\n", name, help, name,
                      type);
}

/* `labels` is "", or begins with a comma. */
static void add(exposition *self, const char *name, const char *labels, double value) {
    hop_buffer_printf(&self->text, "twohop_%s{module=\"%s\"%s} %.15g\n", name, self->status->module,
                      labels, value);
}

static const char *labels_of(const exposition *self, const destination_status *destination,
                             const char *name, const char *value) {
    if (name == NULL)
        return hop_arena_printf(self->arena, ",destination=\"%s\"", destination->name);
    return hop_arena_printf(self->arena, ",destination=\"%s\",%s=\"%s\"", destination->name, name,
                            value);
}

typedef struct {
    const char *name;
    const char *type;
    const char *help;
    double value;
} figure;

static void add_module(exposition *self) {
    const Twohop__Admin__Status *status = self->status;
    const figure figures[] = {
        {"failed_events", "gauge", "Failed events that are open.", (double)status->failed},
        {"batches", "gauge", "Bulk actions that have not ended.", (double)status->batches},
        {"transactions_in_doubt", "gauge", "Transactions that are prepared and have not ended.",
         (double)status->in_doubt},
        {"oldest_in_doubt_age_seconds", "gauge", "How long the oldest of them has been so.",
         (double)status->oldest_in_doubt_ms / 1000},
        {"workers", "gauge", "Worker processes.", (double)status->workers},
        {"store_bytes", "gauge", "What the store's records take.", (double)status->store_size},
        {"ready", "gauge", "Whether the module takes messages.",
         !status->stopping && *status->trouble == '\0'},
    };
    for (size_t index = 0; index < HOP_COUNT(figures); index++) {
        begin(self, figures[index].name, figures[index].type, figures[index].help);
        add(self, figures[index].name, "", figures[index].value);
    }
}

/* Its name is NULL past the last. */
static figure figure_of(const destination_status *of, size_t index) {
    const figure figures[] = {
        {"depth", "gauge", "Messages on the destination.", (double)of->depth},
        {"broker_depth", "gauge", "Messages that still wait at its broker.",
         of->broker == NULL ? 0 : (double)of->broker->depth},
        {"oldest_age_seconds", "gauge", "How long the oldest has been there.",
         (double)of->oldest_age_ms / MS_PER_SECOND},
        {"in_flight", "gauge", "Deliveries that are out.", (double)of->in_flight},
        {"retrying", "gauge", "Messages that await a retry.", (double)of->retrying},
        {"scheduled", "gauge", "Messages whose delay is not over.", (double)of->scheduled},
        {"awaiting_order", "gauge", "Messages that wait for their key or their instance.",
         (double)of->awaiting_order},
        {"instances", "gauge", "Instances that have not ended.", (double)of->instances},
        {"stopped_instances", "gauge", "Instances that wait for an operator.",
         (double)of->stopped_instances},
        {"paused", "gauge", "Whether an operator has paused it.",
         hop_text_equals(of->state, "paused")},
        {"closed", "gauge", "Whether it is outside its service window.",
         hop_text_equals(of->state, "closed")},
        {"held", "gauge", "Whether it waits out an outage.", hop_text_equals(of->state, "held")},
        {"blocked", "gauge", "Whether something else holds it up.",
         hop_text_equals(of->state, "blocked")},
        {"completed_total", "counter", "Messages that it is done with.", (double)of->completed},
        {"discarded_total", "counter", "Messages that it has thrown away.", (double)of->discarded},
        {"consumers", "gauge", "Sessions that consume it.", (double)of->consumers},
        {"successes_total", "counter", "Deliveries and calls that succeeded.",
         (double)of->meter->successes},
        {"crashes_total", "counter", "Workers that died of one.",
         (double)of->meter->failures[TWOHOP__REASON__CRASH]},
        {"holds_total", "counter", "Outages that it has met.", (double)of->meter->holds},
        {0},
    };
    return figures[index];
}

static void add_destinations(exposition *self) {
    destination_status *const *destinations = self->status->destinations;
    for (size_t kind = 0; figure_of(destinations[0], kind).name != NULL; kind++) {
        for (size_t index = 0; index < self->status->n_destinations; index++) {
            figure each = figure_of(destinations[index], kind);
            if (index == 0)
                begin(self, each.name, each.type, each.help);
            add(self, each.name, labels_of(self, destinations[index], NULL, NULL), each.value);
        }
    }
}

static void add_failures(exposition *self) {
    begin(self, "failures_total", "counter", "Deliveries and calls that failed.");
    for (size_t index = 0; index < self->status->n_destinations; index++) {
        const destination_status *destination = self->status->destinations[index];
        for (size_t reason = 0; reason < TWOHOP__REASON__REMOVED; reason++)
            add(self, "failures_total",
                labels_of(self, destination, "reason", hop_reason_name(reason)),
                (double)destination->meter->failures[reason]);
    }
}

static void add_durations_of(exposition *self, const destination_status *destination) {
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < HOP_DURATION_BUCKETS; bucket++) {
        uint64_t limit_ns = hop_bucket_limits_ns[bucket];
        const char *limit =
            limit_ns == UINT64_MAX
                ? "+Inf"
                : hop_arena_printf(self->arena, "%g", (double)limit_ns / NS_PER_SECOND);
        count += destination->meter->durations[bucket];
        add(self, "delivery_duration_seconds_bucket", labels_of(self, destination, "le", limit),
            (double)count);
    }
    const char *labels = labels_of(self, destination, NULL, NULL);
    add(self, "delivery_duration_seconds_sum", labels,
        (double)destination->meter->duration_sum_ns / NS_PER_SECOND);
    add(self, "delivery_duration_seconds_count", labels, (double)count);
}

static void add_durations(exposition *self) {
    begin(self, "delivery_duration_seconds", "histogram", "How long units of work have run.");
    for (size_t index = 0; index < self->status->n_destinations; index++)
        add_durations_of(self, self->status->destinations[index]);
}

static void add_open_events(exposition *self, const Twohop__Admin__Groups *groups) {
    begin(self, "component_failed_events", "gauge", "Open failed events, by where they began.");
    for (size_t index = 0; index < self->status->n_destinations; index++) {
        const char *name = self->status->destinations[index]->name;
        bool is_of_export =
            hop_text_starts_with(name, "pipeline.") || hop_text_starts_with(name, "reply.");
        if (!hop_text_starts_with(name, "component.") && !hop_text_starts_with(name, "import.") &&
            !hop_text_starts_with(name, HOP_TOPIC_PREFIX) && !is_of_export)
            continue;
        const char *component = is_of_export ? name : strchr(name, '.') + 1;
        uint64_t count = 0;
        for (size_t each = 0; each < groups->n_groups; each++)
            if (hop_text_equals(groups->groups[each]->component, component))
                count += groups->groups[each]->count;
        add(self, "component_failed_events",
            hop_arena_printf(self->arena, ",component=\"%s\"", component), (double)count);
    }
}

char *hop_metrics_text(const Twohop__Admin__Status *status, const Twohop__Admin__Groups *groups,
                       hop_arena *arena) {
    exposition self = {.status = status, .arena = arena};
    add_module(&self);
    add_open_events(&self, groups);
    add_destinations(&self);
    add_failures(&self);
    add_durations(&self);
    return hop_buffer_move_text(&self.text, arena);
}
