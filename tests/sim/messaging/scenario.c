/* The scenario of messaging: queues, topics, exception destinations and sessions. Its wall clock
 * never steps, so that the ledger knows to the millisecond when a message expires. */
#include "runtime/base/bounds.h"
#include "runtime/engine/splitting.h"
#include "runtime/sessions/lease.h"
#include "tests/sim/messaging/state.h"

#define MOST_CALM_STEPS 3000
#define CALM_STEP_MS 200
#define ROUNDS_AT_THE_END 40
#define DAY_MS (UINT64_C(24) * 3600 * 1000)

#define COMMON                                                                                     \
    "retry: {max_failed_deliveries: 2, delay: 20ms, max_delay: 1s}\n"                              \
    "imports: {far: {service: probe.Step, zmq: 'tcp://127.0.0.1:1', export: queue.remote}}\n"
#define EXPORTS(queue, topic)                                                                      \
    "exports: {in: {target: a}, ask: {target: q}, put: {target: " queue "}, tell: {target: " topic \
    "}}\n"
#define QUEUES "queues:\n  answers: {}\n  remote: {}\n"

/* Between them jobs and news are renamed, and alerts, rejects and some subscriptions removed. */
static const char *const descriptors[] = {
    COMMON EXPORTS(
        "jobs",
        "news") "components:\n"
                "  a: {implementation: relay, references: {next: [jobs, news]}}\n"
                "  q: {implementation: answerer}\n" QUEUES
                "  jobs: {service: probe.Step, renamed_from: [tasks]}\n"
                "  strict: {service: probe.Step, exception_destination: none}\n"
                "topics:\n"
                "  news: {service: probe.Step, renamed_from: [bulletin]}\n"
                "  alerts: {service: probe.Step, unrouted: fail}\n"
                "subscriptions:\n"
                "  audit: {topic: news, target: a, filter: \"label = 'red'\"}\n"
                "  abroad: {topic: news, target: far, filter: \"headers.region = 'north'\"}\n"
                "  inbox: {topic: alerts, filter: \"label = 'red'\"}\n",

    COMMON EXPORTS(
        "tasks", "bulletin") "components:\n"
                             "  a: {implementation: leaf, exception_destination: queue.rejects}\n"
                             "  q: {implementation: answerer, exception_destination: "
                             "system.exception}\n" QUEUES
                             "  tasks: {service: probe.Step, renamed_from: [jobs], "
                             "exception_destination: queue.rejects}\n"
                             "  strict: {service: probe.Step, exception_destination: import.far}\n"
                             "  rejects: {max_depth: 2}\n"
                             "topics:\n"
                             "  bulletin: {service: probe.Step, renamed_from: [news], "
                             "exception_destination: queue.rejects}\n"
                             "subscriptions:\n"
                             "  audit: {topic: bulletin, target: a, exception_destination: none}\n"
                             "  abroad: {topic: bulletin, target: far, filter: \"label = 'red'\"}\n"
                             "  inbox: {topic: bulletin, exception_destination: queue.rejects}\n",

    COMMON EXPORTS(
        "strict",
        "news") "store: {quota: 256KiB}\n"
                "components:\n"
                "  a: {implementation: leaf, exception_destination: none}\n"
                "  q: {implementation: answerer, style: async}\n" QUEUES
                "  strict: {service: probe.Step, exception_destination: none, max_depth: 6}\n"
                "topics:\n"
                "  news: {service: probe.Step, renamed_from: [bulletin], unrouted: fail}\n"
                "  alerts: {service: probe.Step}\n"
                "subscriptions:\n"
                "  abroad: {topic: news, target: far, filter: \"count < 40 AND label <> 'red'\"}\n",

    COMMON EXPORTS(
        "jobs",
        "news") "components:\n"
                "  a: {implementation: leaf, style: async, max_depth: 5}\n"
                "  q: {implementation: answerer, exception_destination: queue.rejects}\n" QUEUES
                "  jobs: {service: probe.Step, exception_destination: system.failed, rate: 20/s}\n"
                "  rejects: {max_depth: 1, exception_destination: none}\n"
                "topics:\n"
                "  news: {service: probe.Step, renamed_from: [bulletin]}\n"
                "subscriptions:\n"
                "  audit: {topic: news, target: a, exception_destination: queue.rejects, "
                "max_depth: 4}\n"
                "  abroad: {topic: news, target: far, exception_destination: none}\n"
                "  inbox: {topic: news, exception_destination: none, filter: \"label = 'red'\"}\n",
};

/* Leases mostly outlast it. */
static void pass_time(simulation *self) {
    uint64_t longest_ms = sim_mishap(self, 2) ? 2 * HOP_LEASE_SILENCE_MS : 40;
    if (sim_mishap(self, 15))
        longest_ms = 1500;
    fake_clock_advance(&self->clock,
                       sim_below(self, 1000) == 0 ? 2 * DAY_MS : sim_below(self, longest_ms));
}

/* If an early turn finds work, the engine would have slept over it. Only closed events may be left
 * over like that: a full store sheds them in any turn, as that of the next producer. */
static void wake_early(simulation *self) {
    if (self->turn_due_ms <= self->clock.steady_ms || hop_trouble_obstacle(self->engine) != NULL)
        return;
    uint64_t earlier_count = self->journal.report->commit_count;
    const sim_survey *survey = &self->messaging->ledger.survey;
    size_t earlier_remnant_count = survey->remnant_count;
    self->turn_due_ms = 0;
    sim_turn(self);
    sim_turn(self); /* For what a lease has given back as it ended. */
    bool has_shed =
        self->assembly->quota != UINT64_MAX && survey->remnant_count < earlier_remnant_count;
    sim_require(&self->journal, self->journal.report->commit_count == earlier_count || has_shed,
                "the engine sleeps while there is work");
}

static const sim_step steps[] = {
    {sim_turn, 300, false},       {sim_consume, 300, false},     {sim_use_session, 70, false},
    {sim_keep_leases, 20, false}, {sim_handle, 100, false},      {sim_send_batch, 50, false},
    {pass_time, 100, false},      {sim_carry, 50, false},        {sim_offer, 15, true},
    {sim_mend_event, 15, true},   {sim_shift_message, 25, true}, {sim_repeat_exchange, 6, true},
    {sim_change_disk, 8, true},   {sim_crash, 5, true},          {sim_stop_in_order, 4, true},
    {sim_pause, 4, true},         {sim_idle, 6, false},          {wake_early, 40, false},
};

static void begin(simulation *self) {
    self->messaging = HOP_NEW(&self->arena, sim_messaging);
    sim_ledger *ledger = &self->messaging->ledger;
    *ledger = (sim_ledger){.journal = &self->journal, .arena = &self->arena};
    HOP_PUSH(&self->arena, ledger->letters, ledger->letter_count, NULL); /* For the tag 0. */
}

static void see_commit(simulation *self) {
    ledger_commit(&self->messaging->ledger, self->watch.memory, self->assembly);
}

static void see_turn(simulation *self) {
    sim_messaging *messaging = self->messaging;
    ledger_review(&messaging->ledger);
    for (size_t index = 0; index < messaging->tenure_count; index++) {
        const sim_lease *lease = &messaging->tenures[index]->lease;
        sim_require(&self->journal,
                    ledger_may_have_ended(&messaging->ledger, lease) ||
                        self->turn_due_ms <= lease->heard_ms + HOP_LEASE_SILENCE_MS,
                    "the engine would sleep past the end of a lease");
    }
}

static void see_restart(simulation *self, bool was_crash) {
    sim_messaging *messaging = self->messaging;
    for (size_t index = 0; index < messaging->tenure_count; index++)
        messaging->tenures[index]->lease.is_shaken = true;
    ledger_restart(&messaging->ledger, was_crash);
}

static hop_consumer start_workers(simulation *self) {
    ledger_review(&self->messaging->ledger); /* Of the start, before the clock moves. */
    return sim_handlers_start(self);
}

static void take_calm_step(simulation *self, bool is_last) {
    sim_carry(self);
    sim_sweep(self, is_last);
    sim_mend_event(self);
    while (self->messaging->job_count > 0 && !self->journal.is_violated)
        sim_handle(self);
    sim_turn(self);
    if (self->assembly->quota != UINT64_MAX && sim_link_is_held(self))
        sim_lift_quota(self);
    fake_clock_advance(&self->clock, CALM_STEP_MS);
}

static void check_nothing_is_left(simulation *self) {
    const sim_survey *survey = &self->messaging->ledger.survey;
    sim_require(&self->journal, survey->remnant_count == 0, "%zu records outlive their messages",
                survey->remnant_count);
    for (size_t index = 0; index < survey->place_count; index++) {
        const sim_place *place = survey->places[index];
        sim_require(&self->journal, place->depth == 0 && (place->retired || !place->is_of_client),
                    "\"%s\" outlives its client, or counts a message", place->name);
    }
}

/* All the sessions of the storm die. */
static void drain(simulation *self) {
    const sim_ledger *ledger = &self->messaging->ledger;
    self->messaging->sessions[0] = NULL;
    for (size_t count = 0; ledger->strand_count > 0 && !self->journal.is_violated; count++) {
        sim_require(&self->journal, count < MOST_CALM_STEPS, "m%" PRIu32 " never drains",
                    ledger->strands[0]->letter->tag);
        take_calm_step(self, false);
    }
    fake_clock_advance(&self->clock, HOP_LEASE_SILENCE_MS);
    for (size_t round = 0; round < ROUNDS_AT_THE_END && !self->journal.is_violated; round++) {
        if (round >= ROUNDS_AT_THE_END / 2)
            fake_clock_advance(&self->clock, 7 * DAY_MS);
        take_calm_step(self, true);
    }
    check_nothing_is_left(self);
}

static void end(simulation *self) {
    hop_arena_free(&self->messaging->ledger.survey.arena);
}

const sim_scenario sim_messaging_scenario = {
    .descriptors = descriptors,
    .descriptor_count = HOP_COUNT(descriptors),
    .steps = steps,
    .step_count = HOP_COUNT(steps),
    .begin = begin,
    .see_commit = see_commit,
    .see_turn = see_turn,
    .see_restart = see_restart,
    .start_workers = start_workers,
    .stop_workers = sim_handlers_stop,
    .drain = drain,
    .end = end,
};
