#include "runtime/engine/transactions/coordinator.h"

#include "runtime/base/memory.h"
#include "runtime/store/counter.h"

#include <stdlib.h>

/* A worker that has died may still have its PREPARE on the way, so surveys go on after a setback,
 * further and further apart. */
#define SHORTEST_INTERVAL_MS 25
#define LONGEST_INTERVAL_MS 2000

#define RESULT(name) TWOHOP__WORKER__OUTCOME__RESULT__##name

typedef struct {
    const char *name;
    uint64_t survey_tick;
    uint64_t interval_ms;
    size_t recovery_count; /* The survey, or its rollbacks, that have no report yet. */
    bool is_clean;         /* No delivery has gone wrong since the last survey was ordered. */
    uint64_t prepared_limit;
    bool has_warned;
    hop_error outage;
} database;

struct hop_coordinator {
    hop_engine *engine;
    hop_databases link; /* Its `order` is NULL until it is attached. */
    hop_branch_name origin;
    database databases[HOP_MAX_DATABASES];
    size_t database_count;
    TAILQ_HEAD(, hop_decided_unit) units; /* The oldest first, which is how they mostly end. */
    size_t ordered_count;                 /* Commits that have no report yet. */
    uint64_t demand;                      /* The `most_branches` of all listeners together. */
};

void hop_coordinator_open(hop_turn *turn) {
    hop_engine *engine = turn->engine;
    if (engine->assembly->database_count == 0)
        return;
    hop_coordinator *self = hop_allocate(1, sizeof *self);
    engine->coordinator = self;
    self->engine = engine;
    TAILQ_INIT(&self->units);
    self->origin.epoch = engine->start_number;
    self->origin.store = hop_counter_get(turn->transaction, HOP_COUNTER_BRANCH_OWNER);
    if (self->origin.store == 0) {
        self->origin.store = hop_random_next(&engine->random) | 1;
        hop_counter_set(turn->transaction, HOP_COUNTER_BRANCH_OWNER, self->origin.store);
    }
    self->database_count = engine->assembly->database_count;
    for (size_t index = 0; index < self->database_count; index++)
        self->databases[index] = (database){.name = engine->assembly->databases[index].name,
                                            .interval_ms = SHORTEST_INTERVAL_MS,
                                            .prepared_limit = UINT64_MAX};
}

void hop_coordinator_free(hop_coordinator *coordinator) {
    hop_decided_unit *next = coordinator == NULL ? NULL : TAILQ_FIRST(&coordinator->units);
    for (hop_decided_unit *unit = next; unit != NULL; unit = next) {
        next = TAILQ_NEXT(unit, link);
        free(unit);
    }
    free(coordinator);
}

void hop_engine_attach_databases(hop_engine *engine, hop_databases databases) {
    engine->coordinator->link = databases;
}

hop_branch_name hop_engine_branch_origin(const hop_engine *engine) {
    return engine->coordinator == NULL ? (hop_branch_name){0} : engine->coordinator->origin;
}

static bool is_attached(const hop_coordinator *self) {
    return self != NULL && self->link.order != NULL;
}

static bool is_down(const database *subject) {
    return subject->outage.code != HOP_NO_ERROR;
}

/* ---- Units that have been decided */

static hop_listener *listener_of(const hop_coordinator *self, const hop_decided_unit *unit) {
    hop_engine *engine = self->engine;
    return &engine->listeners[hop_dispatches_find(&engine->dispatches, unit->token)->destination];
}

static void order_commits(hop_coordinator *self, hop_decided_unit *unit) {
    for (size_t index = 0; is_attached(self) && index < unit->branch_count; index++) {
        hop_decided_branch *branch = &unit->branches[index];
        if (branch->progress != HOP_BRANCH_DUE || is_down(&self->databases[branch->database]))
            continue;
        branch->progress = HOP_BRANCH_ORDERED;
        self->ordered_count++;
        hop_database_order order = {HOP_COMMIT_BRANCH, branch->database, unit->name};
        order.branch.number = branch->number;
        self->link.order(self->link.self, order);
    }
}

void hop_coordinator_add(hop_coordinator *coordinator, hop_decided_unit *unit) {
    TAILQ_INSERT_TAIL(&coordinator->units, unit, link);
    listener_of(coordinator, unit)->decided_count++;
    order_commits(coordinator, unit);
}

hop_decided_unit *hop_coordinator_unit(const hop_coordinator *coordinator, uint64_t token) {
    hop_decided_unit *unit = TAILQ_FIRST(&coordinator->units);
    while (unit->token != token)
        unit = TAILQ_NEXT(unit, link);
    return unit;
}

void hop_coordinator_remove(hop_coordinator *coordinator, uint64_t token) {
    hop_decided_unit *unit = hop_coordinator_unit(coordinator, token);
    listener_of(coordinator, unit)->decided_count--;
    TAILQ_REMOVE(&coordinator->units, unit, link);
    free(unit);
}

static hop_decided_unit *find_unit(const hop_coordinator *self, hop_branch_name name) {
    hop_decided_unit *unit = TAILQ_FIRST(&self->units);
    while (unit != NULL && (unit->name.epoch != name.epoch || unit->name.token != name.token))
        unit = TAILQ_NEXT(unit, link);
    return unit;
}

static void release_if_committed(const hop_coordinator *self, const hop_decided_unit *unit) {
    for (size_t index = 0; index < unit->branch_count; index++)
        if (unit->branches[index].progress != HOP_BRANCH_COMMITTED)
            return;
    hop_engine *engine = self->engine;
    hop_outcome *outcome = hop_arena_unpack(&engine->inbox, &twohop__worker__outcome__descriptor,
                                            hop_bytes_at(unit->outcome, unit->outcome_size));
    outcome->token = unit->token;
    outcome->n_databases = 0;
    HOP_PUSH(&engine->inbox, engine->outcomes, engine->outcome_count, outcome);
}

static void hear_of_commit(hop_coordinator *self, const hop_database_report *report) {
    self->ordered_count--;
    hop_decided_unit *unit = find_unit(self, report->order.branch);
    assert(unit != NULL); /* It stays until each of its commits has been reported. */
    hop_decided_branch *branch = unit->branches;
    while (branch->number != report->order.branch.number)
        branch++;
    if (report->was_gone && !branch->may_have_committed)
        hop_logger_printf(self->engine->logger, HOP_LEVEL_ERROR, "database",
                          "database \"%s\" no longer had branch %s, which was to commit. Somebody "
                          "else has settled it, or a failover has lost it. Check its rows",
                          self->databases[branch->database].name,
                          hop_branch_name_format(report->order.branch).text);
    branch->may_have_committed = true;
    branch->progress = report->failure == NULL ? HOP_BRANCH_COMMITTED : HOP_BRANCH_DUE;
    release_if_committed(self, unit);
}

/* ---- Recovery */

static void survey_soon(database *subject, uint64_t tick) {
    subject->interval_ms = SHORTEST_INTERVAL_MS;
    subject->survey_tick = hop_min(subject->survey_tick, tick + SHORTEST_INTERVAL_MS);
}

void hop_coordinator_note_outcome(hop_engine *engine, hop_listener *listener,
                                  const hop_outcome *outcome) {
    hop_coordinator *self = engine->coordinator;
    if (self == NULL || !hop_has_handlers(listener))
        return;
    uint64_t most_branches = hop_max(listener->most_branches, outcome->n_databases);
    self->demand += most_branches - listener->most_branches;
    listener->most_branches = most_branches;
    if (outcome->result == RESULT(DONE) || outcome->result == RESULT(NOT_BEGUN))
        return;
    for (size_t index = 0; index < self->database_count; index++) {
        self->databases[index].is_clean = false;
        if (!is_down(&self->databases[index]))
            survey_soon(&self->databases[index], hop_engine_tick(engine));
    }
}

static uint64_t next_survey_tick(const database *subject) {
    return subject->recovery_count > 0 ? HOP_NEVER : subject->survey_tick;
}

void hop_coordinator_tend(hop_coordinator *coordinator, uint64_t tick) {
    for (size_t index = 0; is_attached(coordinator) && index < coordinator->database_count;
         index++) {
        database *subject = &coordinator->databases[index];
        if (next_survey_tick(subject) > tick)
            continue;
        subject->recovery_count = 1;
        subject->is_clean = true;
        subject->survey_tick = tick + subject->interval_ms;
        subject->interval_ms = hop_min(2 * subject->interval_ms, LONGEST_INTERVAL_MS);
        coordinator->link.order(coordinator->link.self,
                                (hop_database_order){.verb = HOP_SURVEY, .database = index});
    }
}

uint64_t hop_coordinator_next_tick(const hop_coordinator *coordinator) {
    uint64_t tick = HOP_NEVER;
    for (size_t index = 0; is_attached(coordinator) && index < coordinator->database_count; index++)
        tick = hop_min(tick, next_survey_tick(&coordinator->databases[index]));
    return tick;
}

/* A dispatch lasts until its unit has committed everywhere, or can never be decided. */
static bool is_abandoned(const hop_coordinator *self, hop_branch_name name) {
    if (name.epoch == self->origin.epoch)
        return hop_dispatches_find(&self->engine->dispatches, name.token) == NULL;
    return name.epoch < self->origin.epoch && find_unit(self, name) == NULL;
}

static void warn_of_later_epoch(const hop_coordinator *self, database *subject,
                                hop_branch_name name) {
    if (!subject->has_warned)
        hop_logger_printf(self->engine->logger, HOP_LEVEL_WARNING, "database",
                          "database \"%s\" has branch %s, from a later start of this store than "
                          "this one. Either a copy of the store is in use, or this one has been "
                          "restored. Settle it by hand",
                          subject->name, hop_branch_name_format(name).text);
    subject->has_warned = true;
}

static void review_branch(hop_coordinator *self, size_t index, hop_branch_name name) {
    if (name.store != self->origin.store)
        return;
    if (name.epoch > self->origin.epoch)
        warn_of_later_epoch(self, &self->databases[index], name);
    if (!is_abandoned(self, name))
        return;
    self->databases[index].recovery_count++;
    self->link.order(self->link.self, (hop_database_order){HOP_ROLL_BACK_BRANCH, index, name});
}

static void hear_of_survey(hop_coordinator *self, const hop_database_report *report) {
    database *subject = &self->databases[report->order.database];
    if (is_down(subject))
        hop_logger_printf(self->engine->logger, HOP_LEVEL_INFO, "database",
                          "database \"%s\" answers again", subject->name);
    subject->outage.code = HOP_NO_ERROR;
    subject->prepared_limit = report->prepared_limit;
    for (hop_decided_unit *unit = TAILQ_FIRST(&self->units); unit != NULL;
         unit = TAILQ_NEXT(unit, link))
        order_commits(self, unit);
    for (size_t index = 0; index < report->prepared_count; index++)
        review_branch(self, report->order.database, report->prepared[index]);
}

/* The surveys do not come closer again for a commit that keeps failing while they succeed. */
static void hear_of_failure(const hop_coordinator *self, database *subject, const char *cause) {
    bool is_news = !is_down(subject);
    hop_error_set(&subject->outage, HOP_UNREACHABLE, "database \"%s\": %s", subject->name, cause);
    subject->is_clean = false;
    if (is_news)
        hop_logger_printf(self->engine->logger, HOP_LEVEL_WARNING, "database",
                          "%s. It is tried again", subject->outage.text);
}

void hop_engine_hear_database(hop_engine *engine, const hop_database_report *report) {
    hop_coordinator *self = engine->coordinator;
    database *subject = &self->databases[report->order.database];
    if (report->order.verb == HOP_COMMIT_BRANCH)
        hear_of_commit(self, report);
    else
        subject->recovery_count--;
    if (report->failure != NULL)
        hear_of_failure(self, subject, report->failure);
    else if (report->order.verb == HOP_SURVEY)
        hear_of_survey(self, report);
}

/* ---- What others ask */

static bool awaits(const hop_decided_unit *unit, size_t database_index) {
    for (size_t index = 0; index < unit->branch_count; index++)
        if (unit->branches[index].database == database_index &&
            unit->branches[index].progress != HOP_BRANCH_COMMITTED)
            return true;
    return false;
}

static bool is_awaited(const hop_coordinator *self, size_t database_index,
                       const hop_listener *listener) {
    for (const hop_decided_unit *unit = TAILQ_FIRST(&self->units); unit != NULL;
         unit = TAILQ_NEXT(unit, link))
        if (awaits(unit, database_index) &&
            (listener == NULL || listener_of(self, unit) == listener))
            return true;
    return false;
}

bool hop_engine_awaits_databases(const hop_engine *engine) {
    const hop_coordinator *self = engine->coordinator;
    for (size_t index = 0; is_attached(self) && index < self->database_count; index++) {
        const database *subject = &self->databases[index];
        if (!is_down(subject) && (engine->outcome_count > 0 || !subject->is_clean ||
                                  subject->recovery_count > 0 || is_awaited(self, index, NULL)))
            return true;
    }
    return false;
}

bool hop_engine_expects_commits(const hop_engine *engine) {
    return engine->coordinator != NULL && engine->coordinator->ordered_count > 0;
}

/* Each has a share of its own, so that none can shut another out. */
uint64_t hop_coordinator_room(const hop_coordinator *coordinator, const hop_listener *listener) {
    uint64_t limit = UINT64_MAX;
    for (size_t index = 0; index < coordinator->database_count; index++)
        limit = hop_min(limit, coordinator->databases[index].prepared_limit);
    uint64_t share = hop_max(limit / coordinator->demand, 1);
    return share - hop_min(share, listener->in_flight);
}

const char *hop_coordinator_outage(const hop_coordinator *coordinator, size_t database_index) {
    const database *subject = coordinator == NULL ? NULL : &coordinator->databases[database_index];
    return subject != NULL && is_down(subject) ? subject->outage.text : NULL;
}

const char *hop_coordinator_outage_of(const hop_coordinator *coordinator,
                                      const hop_listener *listener) {
    for (size_t index = 0; listener->decided_count > 0 && index < coordinator->database_count;
         index++)
        if (is_down(&coordinator->databases[index]) && is_awaited(coordinator, index, listener))
            return coordinator->databases[index].outage.text;
    return NULL;
}
