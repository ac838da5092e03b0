#include "tests/sim/instances/roster.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

const char *roster_operation_name(sim_operation operation) {
    static const char *const names[] = {"", "Begin", "Go", "Wake", "Stray", "Run"};
    return names[operation];
}

const char *roster_key(size_t key_number) {
    static const char *const keys[ROSTER_KEY_COUNT + 1] = {"", "ann", "bob", "cy"};
    return keys[key_number];
}

void roster_begin(sim_roster *self, sim_journal *journal, hop_arena *arena) {
    *self = (sim_roster){.journal = journal, .arena = arena};
    for (size_t index = 0; index < HOP_COUNT(self->lines); index++) {
        sim_line *line = &self->lines[index];
        line->component = (sim_component)(index / ROSTER_KEY_COUNT);
        line->key_number = 1 + index % ROSTER_KEY_COUNT;
        line->key = line->component == SIM_ORDERED ? "" : roster_key(line->key_number);
    }
    roster_add(self, self->lines, SIM_GO); /* For the tag 0, which is never sent. */
}

sim_item *roster_add(sim_roster *self, sim_line *line, sim_operation operation) {
    sim_item *item = HOP_NEW(self->arena, sim_item);
    *item = (sim_item){
        .tag = (sim_tag)self->item_count, .line = line, .operation = operation, .name = ""};
    HOP_PUSH(self->arena, self->items, self->item_count, item);
    return item;
}

/* ---- The order of a line */

static void take_out(sim_item *item, sim_fate fate) {
    sim_line *line = item->line;
    size_t kept_count = 0;
    for (size_t index = 0; index < line->waiting_count; index++)
        if (line->waiting[index] != item)
            line->waiting[kept_count++] = line->waiting[index];
    line->waiting_count = kept_count;
    item->fate = fate;
}

/* The line has had room for it before. */
static void put_first(sim_item *item) {
    sim_line *line = item->line;
    take_out(item, SIM_LINED);
    memmove((void *)(line->waiting + 1), (const void *)line->waiting,
            line->waiting_count++ * sizeof(sim_item *));
    line->waiting[0] = item;
}

static void start_if_asked(sim_roster *self, sim_line *line) {
    for (size_t index = 0; line->instance == NULL && index < line->waiting_count; index++) {
        sim_item *starter = line->waiting[index];
        if (starter->operation != SIM_BEGIN)
            continue;
        sim_note(self->journal, index == 0 ? SIM_INSTANCE : SIM_OVERTAKING, "m%" PRIu32 " of %s",
                 starter->tag, line->key);
        put_first(starter);
        line->instance = HOP_NEW(self->arena, sim_instance);
        *line->instance = (sim_instance){.line = line, .phase = SIM_READY};
        HOP_PUSH(self->arena, self->instances, self->instance_count, line->instance);
    }
}

void roster_store(sim_roster *self, sim_item *item, uint64_t sender) {
    item->fate = SIM_ARRIVING;
    item->sender = sender;
    item->serial = ++self->serial;
    if (item->is_timer || sender == ROSTER_EXPORT_SENDER)
        item->turn_ms = self->journal->clock->steady_ms + item->delay_ms;
    sim_trace(self->journal, "m%" PRIu32 " is stored: %s of %d/%s, \"%s\" in %" PRIu64 " ms",
              item->tag, roster_operation_name(item->operation), (int)item->line->component,
              item->line->key, item->name, item->delay_ms);
}

/* Timers do not wait for an export that is paused while its target runs. */
static bool may_pass_exports(const sim_roster *self, const sim_item *item) {
    bool is_due = item->fate == SIM_ARRIVING && item->turn_ms <= self->journal->clock->steady_ms;
    return item->is_timer && (item->may_pass_exports || (is_due && self->are_exports_paused &&
                                                         !self->is_paused[item->line->component]));
}

void roster_note_due_timers(sim_roster *self) {
    for (size_t tag = 1; tag < self->item_count; tag++)
        self->items[tag]->may_pass_exports = may_pass_exports(self, self->items[tag]);
}

static bool goes_before(const sim_roster *self, const sim_item *left, const sim_item *right) {
    if (left->sender == ROSTER_EXPORT_SENDER && may_pass_exports(self, right))
        return false;
    if (left->sender != 0 && left->sender == right->sender && !left->is_timer && !right->is_timer)
        return left->serial < right->serial;
    return left->turn_ms != 0 && left->turn_ms < right->turn_ms;
}

/* It never shrinks, so that what has left can always come back first. */
static void append(sim_roster *self, sim_line *line, sim_item *item) {
    sim_item **longer = HOP_NEW_ARRAY(self->arena, sim_item *, line->waiting_count + 2);
    for (size_t index = 0; index < line->waiting_count; index++)
        longer[index] = line->waiting[index];
    longer[line->waiting_count++] = item;
    line->waiting = longer;
}

void roster_join(sim_roster *self, sim_item *item) {
    sim_line *line = item->line;
    item->joined_ms = self->journal->clock->steady_ms;
    sim_trace(self->journal, "m%" PRIu32 " joins its line", item->tag);
    sim_require(self->journal, item->turn_ms <= item->joined_ms, "timer m%" PRIu32 " is early",
                item->tag);
    for (size_t tag = 1; tag < self->item_count; tag++) {
        const sim_item *other = self->items[tag];
        if (other->fate == SIM_ARRIVING && other->line == line && goes_before(self, other, item))
            sim_require(self->journal, false, "m%" PRIu32 " joins its line before m%zu", item->tag,
                        tag);
    }
    item->fate = SIM_LINED;
    append(self, line, item);
    if (item->operation == SIM_BEGIN && !line->is_out)
        start_if_asked(self, line);
}

/* ---- The end of an instance */

/* A `name` of NULL stands for all. */
static void withdraw_timers(sim_roster *self, const sim_instance *owner, const char *name) {
    for (size_t tag = 1; tag < self->item_count; tag++) {
        sim_item *item = self->items[tag];
        if (!item->is_timer || item->owner != owner ||
            (item->fate != SIM_ARRIVING && item->fate != SIM_LINED) ||
            (name != NULL && !hop_text_equals(item->name, name)))
            continue;
        sim_note(self->journal, item->fate == SIM_LINED ? SIM_LATE_WITHDRAWAL : SIM_WITHDRAWAL,
                 "m%zu", tag);
        take_out(item, SIM_WITHDRAWN);
    }
}

static void end(sim_roster *self, sim_instance *instance, sim_phase phase) {
    withdraw_timers(self, instance, NULL);
    instance->phase = phase;
    instance->pending = SIM_NO_PHASE;
    instance->line->instance = NULL;
}

static void keep(const sim_instance *keeper, sim_item *item) {
    item->keeper = keeper;
    take_out(item, SIM_KEPT);
}

static void complete(sim_roster *self, sim_line *line) {
    sim_instance *instance = line->instance;
    end(self, instance, SIM_COMPLETED);
    while (line->waiting_count > 0 && roster_first(line)->operation != SIM_BEGIN) {
        if (self->policy->on_unknown == SIM_UNKNOWN_IS_DISCARDED) {
            take_out(roster_first(line), SIM_DISCARDED);
        } else {
            keep(instance, roster_first(line));
            instance->phase = SIM_ZOMBIE;
        }
    }
    sim_trace(self->journal, "%s is %s", line->key, sim_phase_name(instance->phase));
}

void roster_terminate(sim_roster *self, sim_instance *instance) {
    sim_line *line = instance->line;
    if (instance != line->instance) {
        instance->phase = SIM_TERMINATED;
        return;
    }
    end(self, instance, SIM_TERMINATED);
    if (line->holder != NULL)
        keep(instance, line->holder);
    line->holder = NULL;
    while (line->waiting_count > 0)
        keep(instance, roster_first(line));
}

/* ---- The end of a delivery */

void roster_interrupt(sim_roster *self, sim_line *line) {
    sim_instance *instance = line->instance;
    line->is_out = false;
    line->is_reserved = false;
    if (instance == NULL || instance->pending == SIM_NO_PHASE)
        return;
    sim_note(self->journal, SIM_PENDING_OPERATION, "makes %s %s", line->key,
             sim_phase_name(instance->pending));
    if (instance->pending == SIM_TERMINATED)
        roster_terminate(self, instance);
    else if (instance->phase == SIM_READY)
        instance->phase = SIM_SUSPENDED;
    instance->pending = SIM_NO_PHASE;
}

/* An instance whose starting message has never succeeded has no state for the others to meet. */
static void move_on(sim_roster *self, sim_line *line) {
    sim_instance *instance = line->instance;
    if (instance != NULL)
        instance->passed = NULL;
    if (instance != NULL && instance->steps == 0 && instance->phase != SIM_NOT_RESUMABLE &&
        instance->pending != SIM_TERMINATED) {
        sim_note(self->journal, SIM_FAILED_START, "of %s", line->key);
        end(self, instance, SIM_TERMINATED);
    }
    roster_interrupt(self, line);
    start_if_asked(self, line);
}

void roster_pass_over(sim_roster *self, sim_line *line, sim_fate fate) {
    sim_item *first = roster_first(line);
    first->is_timer = false;
    take_out(first, fate);
    move_on(self, line);
}

static void change_instance(sim_roster *self, sim_instance *instance, const sim_effects *effects) {
    instance->steps++;
    if (effects->sets_state)
        instance->state = effects->state;
    if (effects->cancelled != NULL)
        withdraw_timers(self, instance, effects->cancelled);
}

void roster_succeed(sim_roster *self, sim_line *line, const sim_effects *effects) {
    sim_item *item = roster_first(line);
    sim_instance *instance = roster_instance_for_first(line);
    take_out(item, SIM_CONSUMED);
    if (instance != NULL)
        change_instance(self, instance, effects);
    for (size_t index = 0; index < effects->send_count; index++) {
        sim_item *sent = effects->sends[index];
        if (*sent->name != '\0')
            withdraw_timers(self, line->instance, sent->name);
        sent->owner = sent->is_timer ? line->instance : NULL;
        roster_store(self, sent, item->tag);
    }
    if (effects->completes && line->instance != NULL)
        complete(self, line);
    move_on(self, line);
}

void roster_fail(sim_roster *self, sim_line *line, bool is_final) {
    sim_item *item = roster_first(line);
    item->attempts++;
    if (++item->failures < ROSTER_FAILURE_LIMIT && !is_final) {
        roster_interrupt(self, line);
        return;
    }

    bool skips = self->policy->skips[line->component] && !item->has_aborted;
    if (skips || (line->component == SIM_FLOW && roster_instance_for_first(line) == NULL)) {
        sim_note(self->journal, SIM_SKIP, "m%" PRIu32, item->tag);
        roster_pass_over(self, line, SIM_EVENT);
        return;
    }
    sim_note(self->journal, SIM_HELD_KEY, "by m%" PRIu32, item->tag);
    take_out(item, SIM_EVENT);
    item->is_timer = false;
    line->holder = item;
    if (line->instance != NULL)
        line->instance->phase = item->has_aborted ? SIM_NOT_RESUMABLE : SIM_SUSPENDED;
    roster_interrupt(self, line);
}

void roster_restart(sim_roster *self, bool was_crash) {
    for (size_t index = 0; index < HOP_COUNT(self->lines); index++)
        roster_interrupt(self, &self->lines[index]);
    for (size_t tag = 1; tag < self->item_count; tag++)
        self->items[tag]->crashes += was_crash && self->items[tag]->fate == SIM_LINED;
}

/* ---- What operators do to messages */

void roster_delete(sim_roster *self, sim_item *item) {
    if (item == roster_first(item->line) && item->line->holder == NULL)
        roster_pass_over(self, item->line, SIM_DISCARDED);
    else
        take_out(item, SIM_DISCARDED);
}

static void release(sim_line *line) {
    line->holder = NULL;
    if (line->instance != NULL && line->instance->phase == SIM_SUSPENDED)
        line->instance->phase = SIM_READY;
}

void roster_resubmit(sim_item *event) {
    sim_line *line = event->line;
    event->fate = SIM_ARRIVING;
    event->failures = 0;
    event->sender = 0;
    event->turn_ms = 0;
    if (line->holder != event)
        return;
    release(line);
    put_first(event);
    line->is_resumed = line->instance != NULL;
}

void roster_discard(sim_roster *self, sim_item *event) {
    event->fate = SIM_DISCARDED;
    if (event->line->holder != event)
        return;
    release(event->line);
    move_on(self, event->line);
}
