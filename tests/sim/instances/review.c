/* Holds each commit against the roster. A commit has outcomes first, then tasks, and then what the
 * listeners do. The engine itself is asked only which deliveries it has ended or holds back. */
#include <inttypes.h>

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/engine/state.h"
#include "tests/sim/instances/state.h"

#define CRASHES_TO_FAIL 3

static void apply_deed(hop_task *task, hop_turn *turn) {
    sim_deed *deed = (sim_deed *)task;
    sim_review(deed->run);
    deed->apply(deed, turn);
}

static void finish_deed(hop_task *task, const hop_error *failure) {
    sim_deed *deed = (sim_deed *)task;
    sim_instances *world = deed->run->instances;
    if (failure == NULL)
        HOP_PUSH(&deed->run->arena, world->deeds, world->deed_count, deed);
}

void sim_do(simulation *self, sim_deed *deed) {
    deed->task = (hop_task){.apply = apply_deed, .finish = finish_deed};
    deed->run = self;
    sim_submit(self, &deed->task);
}

/* ---- Outcomes */

/* Whether an outage costs an attempt depends on the other messages. */
static bool is_charged(const sim_instances *world, const sim_job *job) {
    const Twohop__Store__Message *stored = stock_whereabouts(&world->stock, job->item).message;
    if (job->ending == SIM_IS_UNAVAILABLE)
        return stored != NULL && stored->attempts > job->item->attempts;
    return job->ending != SIM_STOPS;
}

static void settle(sim_instances *world, const sim_job *job) {
    sim_line *line = job->item->line;
    job->item->has_aborted = job->ending == SIM_ABORTS;
    if (job->ending == SIM_SUCCEEDS)
        roster_succeed(&world->roster, line, &job->effects);
    else if (is_charged(world, job))
        roster_fail(&world->roster, line, job->ending == SIM_REJECTS || job->ending == SIM_ABORTS);
    else
        roster_interrupt(&world->roster, line);
}

static void review_outcomes(simulation *self) {
    sim_instances *world = self->instances;
    for (size_t index = 0; index < HOP_COUNT(world->jobs); index++) {
        const sim_job *job = world->jobs[index];
        if (job == NULL || hop_dispatches_find(&self->engine->dispatches, job->token) != NULL)
            continue;
        world->jobs[index] = NULL;
        if (sim_require(&self->journal, job->is_reported, "m%" PRIu32 " ends with no outcome",
                        job->item->tag))
            settle(world, job);
    }
}

/* ---- What the listeners have done */

/* One that has gone already must have been the first. */
static sim_item *next_to_join(const sim_instances *world) {
    sim_item *next = NULL;
    uint64_t lowest = UINT64_MAX;
    for (size_t tag = 1; tag < world->roster.item_count; tag++) {
        sim_item *item = world->roster.items[tag];
        if (item->fate != SIM_ARRIVING)
            continue;
        sim_whereabouts seen = stock_whereabouts(&world->stock, item);
        if (seen.fate != SIM_ARRIVING && seen.position < lowest) {
            next = item;
            lowest = seen.position;
        }
    }
    return next;
}

/* Returns whether the line's first message has gone or changed, for a good reason. */
static bool follow_first(sim_instances *world, sim_line *line) {
    sim_item *first = roster_first(line);
    sim_whereabouts seen = stock_whereabouts(&world->stock, first);
    if (seen.fate == SIM_LINED && seen.message->is_fallback == first->is_fallback)
        return false;
    if (roster_is_unknown(line)) {
        roster_follow_on_unknown(&world->roster, line);
        return true;
    }
    if (seen.reason != TWOHOP__REASON__CRASH || first->crashes < CRASHES_TO_FAIL)
        return false;
    roster_take(&world->roster, first);
    roster_fail(&world->roster, line, true);
    return true;
}

/* The store's instances of one key are in the order of the roster's. */
static const sim_stocked_instance *find_stocked(const sim_instances *world,
                                                const sim_instance *instance) {
    size_t elder_count = 0;
    for (size_t index = 0; world->roster.instances[index] != instance; index++)
        elder_count += world->roster.instances[index]->line == instance->line;
    for (size_t index = 0; index < world->stock.instance_count; index++)
        if (hop_text_equals(world->stock.instances[index].key, instance->line->key) &&
            elder_count-- == 0)
            return &world->stock.instances[index];
    return NULL;
}

static sim_phase phase_in_store(const sim_stocked_instance *stocked) {
    static const sim_phase phases[] = {SIM_READY,         SIM_IN_BREAKPOINT, SIM_SUSPENDED,
                                       SIM_NOT_RESUMABLE, SIM_ZOMBIE,        SIM_COMPLETED,
                                       SIM_TERMINATED};
    return stocked == NULL ? SIM_NO_PHASE : phases[stocked->record->standing];
}

static void follow_line(simulation *self, sim_line *line) {
    sim_instances *world = self->instances;
    while (line->waiting_count > 0 && !self->journal.is_violated && follow_first(world, line))
        continue;
    if (line->instance != NULL && line->instance->phase == SIM_READY &&
        phase_in_store(find_stocked(world, line->instance)) == SIM_IN_BREAKPOINT)
        roster_stop_at_breakpoint(&world->roster, line);

    const hop_suspect *suspect = &self->engine->suspect;
    sim_item *first = roster_first(line);
    if (first != NULL && !line->is_reserved && suspect->state == HOP_SUSPECT_HELD &&
        suspect->destination == line->component &&
        suspect->slot.position == stock_whereabouts(&world->stock, first).position) {
        roster_take(&world->roster, first);
        line->is_reserved = true;
    }
}

/* ---- The store against the roster */

static void compare_item(const sim_instances *world, const sim_item *item) {
    static const char *const names[] = {"nowhere",  "arriving",  "in its line", "a failed event",
                                        "consumed", "discarded", "withdrawn",   "kept"};
    sim_journal *journal = world->roster.journal;
    sim_whereabouts seen = stock_whereabouts(&world->stock, item);
    bool is_gone = item->fate >= SIM_CONSUMED && item->fate <= SIM_WITHDRAWN;
    if (item->fate == SIM_WITHDRAWN && seen.fate == SIM_ARRIVING)
        return; /* It had fallen due, and is dropped before it joins. */
    if (!sim_require(journal, seen.fate == (is_gone ? SIM_UNSENT : item->fate),
                     "m%" PRIu32 " is %s, but should be %s", item->tag, names[seen.fate],
                     names[item->fate]) ||
        seen.message == NULL)
        return;
    sim_require(journal, seen.message->attempts == item->attempts,
                "m%" PRIu32 " has been charged %" PRIu64 " attempts, not %" PRIu64, item->tag,
                seen.message->attempts, item->attempts);
    sim_require(journal, item->fate != SIM_KEPT || seen.place == item->keeper->number,
                "m%" PRIu32 " is kept by the wrong instance", item->tag);
}

static void compare_instance(const sim_instances *world, sim_instance *instance) {
    static const sim_phase pendings[] = {SIM_NO_PHASE, SIM_SUSPENDED, SIM_TERMINATED};
    sim_journal *journal = world->roster.journal;
    const char *key = instance->line->key;
    const sim_stocked_instance *stocked = find_stocked(world, instance);
    if (!sim_require(journal, phase_in_store(stocked) == instance->phase,
                     "%s is stored as %s, but is %s", key, sim_phase_name(phase_in_store(stocked)),
                     sim_phase_name(instance->phase)) ||
        stocked == NULL)
        return;
    instance->number = stocked->record->number;
    sim_require(journal, pendings[stocked->record->pending] == instance->pending,
                "%s has the wrong operation pending", key);
    sim_require(journal,
                hop_bytes_compare(stocked->state, instance->state) == 0 &&
                    stocked->record->steps == instance->steps,
                "%s has the wrong state", key);
}

static void compare(const sim_instances *world) {
    const sim_roster *roster = &world->roster;
    for (size_t index = 0; index < roster->instance_count; index++)
        compare_instance(world, roster->instances[index]);
    sim_require(roster->journal, world->stock.instance_count == roster->instance_count,
                "there is an instance that nothing has started");
    for (size_t tag = 0; tag < roster->item_count; tag++)
        compare_item(world, roster->items[tag]);
}

void sim_review(simulation *self) {
    sim_instances *world = self->instances;
    if (world->is_starting || world->has_closed_its_books || self->journal.is_violated)
        return;
    review_outcomes(self);
    for (size_t index = 0; index < world->deed_count && !self->journal.is_violated; index++)
        world->deeds[index]->conclude(world->deeds[index]);
    world->deed_count = 0;

    for (sim_item *item; !world->is_reviewed && (item = next_to_join(world)) != NULL;)
        roster_join(&world->roster, item);
    for (size_t index = 0; index < HOP_COUNT(world->roster.lines); index++)
        follow_line(self, &world->roster.lines[index]);
    if (!world->is_reviewed)
        compare(world);
    world->is_reviewed = true;
}
