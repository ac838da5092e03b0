#include "tests/sim/model.h"

#include "tests/sim/backups.h"
#include "twohop/failure.pb-c.h"

#include <inttypes.h>

/* The fifth may be one at which the message was only thought to be out. */
#define CRASHES_THAT_CONDEMN 4

#define REQUIRE(holds, tag, text) sim_require(self->journal, holds, "m%" PRIu32 " " text, tag)

sim_model *model_new(sim_journal *journal, hop_arena *arena) {
    sim_model *self = HOP_NEW(arena, sim_model);
    self->journal = journal;
    self->arena = arena;
    self->deliveries_left = UINT64_MAX;
    self->resubmitting_batches = SIM_TRIAGE_RESUBMITS;
    self->discarding_batches = SIM_TRIAGE_DISCARDS;
    model_add(self, (sim_message){0}); /* For the tag 0. */
    return self;
}

sim_tag model_add(sim_model *self, sim_message message) {
    sim_message *kept = HOP_NEW(self->arena, sim_message);
    *kept = message;
    HOP_PUSH(self->arena, self->messages, self->count, kept);
    return (sim_tag)self->count - 1;
}

static bool is_same_id(hop_id left, hop_id right) {
    return left.run == right.run && left.number == right.number;
}

static uint64_t now_ms(const sim_model *self) {
    return self->journal->clock->steady_ms;
}

static bool may_be_abandoned(const sim_model *self, const sim_message *message) {
    uint64_t patient_until_ms = self->messages[message->caller]->patient_until_ms;
    return message->caller != 0 && patient_until_ms != 0 && patient_until_ms <= now_ms(self);
}

static bool is_stored_remotely(const sim_model *self, sim_tag tag) {
    return self->messages[tag]->is_for_link && self->messages[tag + 1]->stage != SIM_UNBORN;
}

static bool is_taken_by(sim_model *self, sim_tag tag, uint64_t batches) {
    if ((self->messages[tag]->batch_permits & batches) == 0)
        return false;
    sim_note(self->journal, SIM_BATCH_STEP, "m%" PRIu32, tag);
    return true;
}

static void see_birth(sim_model *self, sim_message *message, const sim_sighting *sighting) {
    REQUIRE(message->is_offered || message->parent != 0 || message->caller != 0, sighting->tag,
            "is stored, though it was refused or its outcome does not count");
    REQUIRE(sighting->id.number > self->highest_id_number, sighting->tag,
            "has an id that was used before");
    message->id = sighting->id;
    message->born_in_commit = self->commit_number;
    message->not_before_ms = self->journal->clock->steady_ms + message->delay_ms;
}

/* An outage may be charged only once a success, or the end of the hold, has shown it up. */
static bool is_unmasked(sim_model *self, sim_tag tag) {
    const sim_message *message = self->messages[tag];
    if (message->delivery != SIM_UNAVAILABLE ||
        (self->success_count < message->known_successes && now_ms(self) < self->shortest_hold_ms))
        return false;
    sim_note(self->journal, SIM_UNMASKED_POISON, "m%" PRIu32, tag);
    return true;
}

static bool is_turned_back(sim_model *self, sim_tag tag) {
    if (!self->messages[tag]->is_for_link || is_stored_remotely(self, tag))
        return false;
    sim_note(self->journal, SIM_FULL_LINK, "m%" PRIu32, tag);
    return true;
}

/* A link with a backup gives up on an answer, so its message may have arrived all the same. */
static bool is_yielded(const sim_message *message, const sim_sighting *sighting) {
    return message->is_for_link && strstr(sighting->error, "the link to") != NULL;
}

static void see_attempts(sim_model *self, sim_message *message, const sim_sighting *sighting) {
    if (sighting->attempts == message->attempts)
        return;
    bool is_killer = strstr(sighting->error, "the engine was killed") != NULL &&
                     message->crashes_while_out >= CRASHES_THAT_CONDEMN;
    REQUIRE(message->is_malformed ||
                (sighting->attempts == message->attempts + 1 &&
                 (message->delivery == SIM_THREW || is_killer || is_unmasked(self, sighting->tag) ||
                  is_turned_back(self, sighting->tag) || is_yielded(message, sighting))),
            sighting->tag, "is charged with a failure that it has not had");
    if (is_killer && message->delivery != SIM_THREW)
        sim_note(self->journal, SIM_ENGINE_KILLER, "m%" PRIu32 " is found out", sighting->tag);
    message->attempts = sighting->attempts;
    message->delivery = SIM_NOT_OUT;
}

static void see_place(sim_model *self, sim_message *message, const sim_sighting *sighting) {
    bool is_charged = sighting->attempts > message->attempts;
    if (sighting->is_failed_event && message->stage != SIM_FAILED) {
        sim_note(self->journal, SIM_FAILED_EVENT, "m%" PRIu32, sighting->tag);
        REQUIRE(is_charged || sighting->reason == TWOHOP__REASON__REMOVED ||
                    may_be_abandoned(self, message),
                sighting->tag, "is a failed event with no failure");
    }
    /* It may have failed and been resubmitted within one commit. */
    message->has_failed_for_good |= sighting->is_failed_event || message->may_be_resubmitted;
    if (!sighting->is_failed_event && message->stage == SIM_FAILED)
        REQUIRE(message->may_be_resubmitted ||
                    is_taken_by(self, sighting->tag, self->resubmitting_batches),
                sighting->tag, "was not resubmitted, but is back");
    if (hop_bytes_compare(hop_key_bytes(&message->key), hop_key_bytes(&sighting->key)) != 0)
        sim_trace(self->journal, "m%" PRIu32 " is at %s", sighting->tag,
                  hop_key_format(hop_key_bytes(&sighting->key)).text);
    if (sighting->is_failed_event)
        message->not_before_ms = 0;
    message->key = sighting->key;
    message->stage = sighting->is_failed_event ? SIM_FAILED : SIM_WAITING;
}

static void see(sim_model *self, const sim_sighting *sighting) {
    sim_tag tag = sighting->tag;
    if (!REQUIRE(tag != 0 && tag < self->count, tag,
                 "is stored, and is no message or has lost its payload"))
        return;
    sim_message *message = self->messages[tag];
    REQUIRE(message->seen_in_commit != self->commit_number, tag, "is in two places");
    REQUIRE(message->stage != SIM_GONE, tag, "is stored again after its end");
    message->seen_in_commit = self->commit_number;

    if (message->stage == SIM_UNBORN)
        see_birth(self, message, sighting);
    REQUIRE(is_same_id(message->id, sighting->id), tag, "has changed its id");
    REQUIRE(message->may_be_edited || message->padding_size == sighting->padding_size ||
                is_taken_by(self, tag, self->editing_batches),
            tag, "has changed its payload");
    bool has_changed = message->padding_size != sighting->padding_size ||
                       message->attempts != sighting->attempts || !sighting->is_failed_event;
    message->padding_size = sighting->padding_size;
    model_see_outlet(self, message, sighting);
    see_place(self, message, sighting);
    see_attempts(self, message, sighting);
    if (has_changed)
        model_release_from_batches(message);
    message->is_as_first_opened |= sighting->is_failed_event && !message->has_been_failed_event;
    message->has_been_failed_event |= sighting->is_failed_event;
}

static void notice_absence(sim_model *self, sim_tag tag) {
    sim_message *message = self->messages[tag];
    if (message->stage == SIM_UNBORN || message->stage == SIM_GONE ||
        message->seen_in_commit == self->commit_number)
        return;
    if (message->delivery != SIM_SUCCEEDED && !message->may_be_discarded &&
        !is_taken_by(self, tag, self->discarding_batches)) {
        bool is_dropped = may_be_abandoned(self, message) && message->attempts == 0 &&
                          (!message->has_begun || message->known_successes != 0);
        REQUIRE(is_dropped || is_stored_remotely(self, tag), tag, "is lost");
        sim_note(self->journal, is_dropped ? SIM_DROPPED_REQUEST : SIM_FORWARDING, "m%" PRIu32,
                 tag);
    }
    message->has_failed_for_good |= message->delivery != SIM_SUCCEEDED;
    /* Once more, as failed commits may have put it behind a failure that was reported later. */
    self->success_count += message->delivery == SIM_SUCCEEDED;
    sim_trace(self->journal, "m%" PRIu32 " is gone", tag);
    message->stage = SIM_GONE;
    model_release_from_batches(message);
    message->gone_in_commit = self->commit_number;
}

static void check_new_request(sim_model *self, sim_tag tag) {
    sim_message *caller = self->messages[self->messages[tag]->caller];
    if (caller->request != 0) {
        REQUIRE(self->messages[caller->request]->has_failed_for_good, tag,
                "repeats a request that has had its answer, or can still get one");
        sim_note(self->journal, SIM_RENEWED_REQUEST, "m%" PRIu32, tag);
    }
    caller->request = tag;
}

static void check_relations(sim_model *self, sim_tag tag) {
    const sim_message *message = self->messages[tag];
    bool is_new = message->born_in_commit == self->commit_number;
    if (message->parent != 0)
        REQUIRE(is_new == (self->messages[message->parent]->gone_in_commit == self->commit_number),
                tag, "is not committed together with the acknowledgement of its sender");
    if (is_new && message->caller != 0)
        check_new_request(self, tag);
    if (is_new && message->is_callback)
        sim_note(self->journal, SIM_CALLBACK, "m%" PRIu32, tag);
    if (is_new && message->predecessor != 0)
        REQUIRE(self->messages[message->predecessor]->stage != SIM_UNBORN, tag,
                "is stored before an earlier message of its producer");
    if (is_new && message->id.number > self->highest_id_number)
        self->highest_id_number = message->id.number;
    self->waiting_count += message->stage == SIM_WAITING;
    self->failed_count += message->stage == SIM_FAILED;
}

void model_commit(sim_model *self, hop_store *store) {
    self->commit_number++;
    hop_arena arena = {0};
    sim_census census = sim_take_census(store, &arena);
    for (size_t index = 0; index < census.count; index++)
        see(self, &census.sightings[index]);
    hop_arena_free(&arena);

    self->remnant_count = census.remnant_count;
    self->waiting_count = 0;
    self->failed_count = 0;
    for (sim_tag tag = 1; tag < self->count; tag++)
        notice_absence(self, tag);
    for (sim_tag tag = 1; tag < self->count; tag++)
        check_relations(self, tag);
}

void model_confirm(sim_model *self, sim_tag tag) {
    sim_note(self->journal, SIM_CONFIRMATION, "m%" PRIu32, tag);
    REQUIRE(self->messages[tag]->stage != SIM_UNBORN, tag, "is confirmed, but was never stored");
}

void model_deliver(sim_model *self, sim_tag tag, hop_id id, bool is_redelivered) {
    sim_message *message = self->messages[tag < self->count ? tag : 0];
    REQUIRE(message->stage == SIM_WAITING && is_same_id(message->id, id), tag,
            "is delivered, but is on no destination");
    bool is_uncharged = message->delivery == SIM_INTERRUPTED ||
                        message->delivery == SIM_UNAVAILABLE ||
                        (message->delivery == SIM_THREW && self->may_hold_failures);
    REQUIRE(message->delivery == SIM_NOT_OUT || is_uncharged, tag,
            "is delivered while its last delivery is not settled");
    REQUIRE(!message->is_malformed, tag, "is malformed, but reaches a handler");
    REQUIRE(is_redelivered || !message->has_begun, tag, "has run before, but is not flagged");
    REQUIRE(self->journal->clock->steady_ms >= message->not_before_ms, tag,
            "is delivered before its delay is over");
    REQUIRE(self->deliveries_left > 0, tag, "is delivered from a paused destination");
    self->deliveries_left -= self->deliveries_left != UINT64_MAX;
    message->delivery = SIM_OUT;
}

void model_end_delivery(sim_model *self, sim_tag tag, sim_delivery ending) {
    sim_message *message = self->messages[tag];
    message->delivery = ending;
    self->success_count += ending == SIM_SUCCEEDED;
    self->has_had_web_outage |= ending == SIM_UNAVAILABLE && message->outlet == SIM_WEB;
    if (ending != SIM_THREW && ending != SIM_UNAVAILABLE)
        return;
    if (message->known_successes == 0)
        message->known_successes = self->success_count + 1;
    if (self->shortest_hold_ms == 0)
        self->shortest_hold_ms = now_ms(self) + SIM_MAX_HOLD_MS;
}

void model_respond(sim_model *self, sim_tag caller, sim_tag request) {
    const sim_message *asker = self->messages[caller];
    const sim_message *latest = self->messages[asker->request];
    if (request == 0) {
        REQUIRE(latest->has_failed_for_good || may_be_abandoned(self, latest), caller,
                "is told of a failure that its request has not had");
        return;
    }
    REQUIRE(request == asker->request && latest->stage == SIM_GONE, caller,
            "gets an answer that is not committed, or is not its own");
}

void model_restart(sim_model *self, bool was_crash) {
    for (sim_tag tag = 1; tag < self->count; tag++) {
        sim_message *message = self->messages[tag];
        message->crashes_while_out += was_crash && message->delivery != SIM_NOT_OUT;
        if (message->stage != SIM_GONE)
            message->delivery = SIM_NOT_OUT;
        if (message->stage == SIM_UNBORN && !message->is_callback)
            message->parent = 0;
    }
}

void model_step_clock(sim_model *self) {
    self->shortest_hold_ms = 1;
    for (sim_tag tag = 1; tag < self->count; tag++)
        self->messages[tag]->not_before_ms = 0;
}
