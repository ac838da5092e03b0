/* What may become of a strand within one commit. */
#include "runtime/base/text.h"
#include "runtime/schema/terms.h"
#include "tests/sim/messaging/ledger.h"

#define FAILED_EVENTS UINT32_MAX
#define CRASHES_THAT_CONDEMN 4

static bool is_kind(const hop_destination_model *model, hop_destination_kind kind) {
    return model != NULL && model->kind == kind;
}

static uint32_t place_of_index(const sim_ledger *self, size_t index) {
    return index == HOP_TO_FAILED_EVENTS
               ? FAILED_EVENTS
               : survey_named(&self->survey, self->survey.assembly->destinations[index].name);
}

static bool has_ended(const sim_ledger *self, uint32_t number) {
    const sim_place *place = survey_place(&self->survey, number);
    return place->is_of_client && place->retired;
}

static bool is_removed(const sim_ledger *self, uint32_t number) {
    return survey_heir(&self->survey, number) == 0 && !has_ended(self, number);
}

static bool may_have_expired(const sim_ledger *self, const sim_strand *strand) {
    return strand->earliest_expiry_ms != 0 && strand->earliest_expiry_ms <= ledger_now_ms(self);
}

static uint64_t most_attempts(const sim_strand *strand) {
    return strand->attempts + (strand->handout != NULL && strand->handout->may_be_charged);
}

static bool is_disposable(const sim_strand *strand) {
    return strand->role == SIM_ITSELF && strand->letter->is_disposable;
}

/* Finds are claimed in order, so among replies that look alike the optional ones have to be last.
 */
static void let_go_first(const sim_ledger *self, sim_strand *due) {
    for (size_t index = 0; index < self->strand_count && !due->is_optional; index++) {
        sim_strand *twin = self->strands[index];
        if (twin->id == 0 && twin->is_optional && !twin->is_gone && twin->letter == due->letter &&
            twin->role == due->role) {
            twin->is_optional = false;
            due->is_optional = true;
        }
    }
}

static void expect_reply(sim_ledger *self, const sim_strand *strand, sim_role role) {
    const char *name = strand->letter->reply_to;
    LEDGER_NOTE(role == SIM_ITS_REPORT ? SIM_REPORT : SIM_REPLY, strand);
    sim_strand *due = ledger_expect(
        self, (sim_strand){.letter = strand->letter,
                           .role = role,
                           .place = survey_named(&self->survey, name),
                           .is_optional = hop_text_starts_with(name, HOP_TEMPORARY_QUEUE_PREFIX) ||
                                          has_ended(self, strand->place)});
    let_go_first(self, due);
}

/* ---- Topics */

static bool subscribes(const sim_ledger *self, uint32_t number, const sim_strand *strand) {
    const sim_place *place = survey_place(&self->survey, number);
    const hop_destination_model *model = survey_model(&self->survey, number);
    if (is_kind(model, HOP_DESTINATION_SUBSCRIPTION))
        return place_of_index(self, model->topic) == strand->place &&
               sim_filter_takes(model->filter, strand->letter);
    return place->is_of_client && !place->retired &&
           survey_heir(&self->survey, place->topic) == strand->place &&
           sim_filter_takes(place->filter, strand->letter);
}

static bool is_unrouted(const sim_ledger *self, const sim_strand *strand) {
    for (uint32_t number = 1; number <= self->survey.place_count; number++)
        if (subscribes(self, number, strand))
            return false;
    return is_kind(survey_model(&self->survey, strand->place), HOP_DESTINATION_TOPIC);
}

static void publish(sim_ledger *self, const sim_strand *strand) {
    LEDGER_NOTE(is_unrouted(self, strand) ? SIM_UNROUTED : SIM_PUBLICATION, strand);
    LEDGER_REQUIRE(strand->not_before_ms <= ledger_now_ms(self), strand, "is published early");
    for (uint32_t number = 1; number <= self->survey.place_count; number++)
        if (subscribes(self, number, strand))
            ledger_expect(self, (sim_strand){.letter = strand->letter,
                                             .place = number,
                                             .is_copy = true,
                                             .earliest_expiry_ms = strand->earliest_expiry_ms,
                                             .latest_expiry_ms = strand->latest_expiry_ms,
                                             .wants_report = strand->wants_report});
}

/* ---- Links */

static void expect_remote(sim_ledger *self, sim_strand *strand) {
    const hop_destination_model *model = survey_model(&self->survey, strand->place);
    if (strand->remote != NULL || model == NULL ||
        !hop_destination_feeds_link(self->survey.assembly, model))
        return;
    strand->remote =
        ledger_expect(self, (sim_strand){.letter = strand->letter,
                                         .place = survey_named(&self->survey, SIM_REMOTE_QUEUE),
                                         .is_optional = true,
                                         .is_remote = true,
                                         .earliest_expiry_ms = strand->earliest_expiry_ms,
                                         .latest_expiry_ms = UINT64_MAX});
}

void ledger_cancel_remote(sim_ledger *self, sim_strand *strand) {
    if (strand->remote == NULL)
        return;
    LEDGER_REQUIRE(strand->remote->id == 0, strand, "is taken off a link that it has crossed");
    strand->remote->is_gone = true;
    strand->remote = NULL;
}

/* ---- What cannot be delivered */

static bool may_be_exhausted(const sim_ledger *self, const sim_strand *strand, uint64_t attempts) {
    const hop_destination_model *model = survey_model(&self->survey, strand->place);
    return attempts >= SIM_MAX_FAILED_DELIVERIES && !is_kind(model, HOP_DESTINATION_TOPIC) &&
           (model == NULL || !model->retries_for_ever || is_disposable(strand));
}

static bool fails_unrouted(const sim_ledger *self, const sim_strand *strand) {
    return is_unrouted(self, strand) && survey_model(&self->survey, strand->place)->fails_unrouted;
}

static bool is_killer(const sim_strand *strand) {
    return strand->crashes_while_out >= CRASHES_THAT_CONDEMN;
}

static bool has_reason(const sim_ledger *self, const sim_strand *strand, const sim_find *find) {
    const char *reason = find->reason == NULL ? "" : find->reason;
    if (hop_text_equals(reason, "expired"))
        return may_have_expired(self, strand);
    if (hop_text_equals(reason, "removed"))
        return is_removed(self, strand->place);
    if (hop_text_equals(reason, "unrouted"))
        return fails_unrouted(self, strand);
    return may_be_exhausted(self, strand,
                            find->has_left ? most_attempts(strand) : find->attempts) ||
           is_killer(strand);
}

static uint32_t exception_place(const sim_ledger *self, const sim_strand *strand) {
    const sim_place *place = survey_place(&self->survey, strand->place);
    const hop_destination_model *model = survey_model(&self->survey, strand->place);
    if (strand->is_resubmitted || place->exception_destination == FAILED_EVENTS)
        return FAILED_EVENTS;
    if (model != NULL)
        return place_of_index(self, model->exception_destination);
    uint32_t last = survey_heir(&self->survey, place->exception_destination);
    if (last != 0)
        return last;
    return place->is_for_clients ? survey_named(&self->survey, HOP_SYSTEM_EXCEPTION)
                                 : FAILED_EVENTS;
}

static void see_off(sim_ledger *self, sim_strand *strand) {
    if (is_removed(self, strand->place))
        LEDGER_NOTE(SIM_REMOVAL, strand);
    else if (may_have_expired(self, strand))
        LEDGER_NOTE(SIM_EXPIRY, strand);
    ledger_cancel_remote(self, strand);
    if (strand->wants_report)
        expect_reply(self, strand, SIM_ITS_REPORT);
    strand->wants_report = false;
    strand->earliest_expiry_ms = 0;
    strand->not_before_ms = 0;
}

/* Nothing but exceptions is ever sent to the exception destination that has a limit. */
static void see_exception(sim_ledger *self, sim_strand *strand, const sim_find *find) {
    const hop_destination_model *target = survey_model(&self->survey, find->place);
    LEDGER_NOTE(SIM_EXCEPTION_MOVE, strand);
    LEDGER_REQUIRE(find->place == exception_place(self, strand), strand,
                   "has gone to the wrong exception destination");
    const sim_place *origin = survey_place(&self->survey, strand->place);
    LEDGER_REQUIRE(has_ended(self, strand->place) ||
                       (find->origin != NULL && hop_text_equals(find->origin, origin->name)),
                   strand, "does not say where it comes from");
    LEDGER_REQUIRE(is_removed(self, strand->place) || target == NULL ||
                       survey_place(&self->survey, find->place)->depth <= target->max_depth,
                   strand, "has gone to a full exception destination");
    strand->wants_reply = false;
}

static void see_downfall(sim_ledger *self, sim_strand *strand, const sim_find *find) {
    LEDGER_REQUIRE(has_reason(self, strand, find), strand, "is undeliverable for no reason");
    LEDGER_REQUIRE(!is_disposable(strand), strand, "was to be discarded, but is kept");
    if (find->is_failed_event) {
        LEDGER_NOTE(SIM_FAILED_EVENT, strand);
        LEDGER_REQUIRE(exception_place(self, strand) == FAILED_EVENTS || is_killer(strand) ||
                           fails_unrouted(self, strand),
                       strand, "is a failed event, but has an exception destination");
    } else {
        see_exception(self, strand, find);
    }
    see_off(self, strand);
}

/* ---- Strands that are nowhere */

/* A topic runs no handler, so it passes on even a killer that an operator has moved there. */
static bool may_be_dropped(const sim_ledger *self, const sim_strand *strand) {
    bool is_in_topic = is_kind(survey_model(&self->survey, strand->place), HOP_DESTINATION_TOPIC);
    return is_disposable(strand) &&
           (may_have_expired(self, strand) || is_removed(self, strand->place) ||
            fails_unrouted(self, strand) || (is_killer(strand) && !is_in_topic) ||
            may_be_exhausted(self, strand, most_attempts(strand)));
}

/* A component would have answered it, or a session might have. */
static bool is_awaited(const sim_ledger *self, const sim_strand *strand) {
    return strand->wants_reply ||
           (strand->role == SIM_ITSELF && !strand->is_remote && *strand->letter->reply_to != '\0' &&
            survey_place(&self->survey, strand->place)->is_for_clients);
}

static void see_drop(sim_ledger *self, sim_strand *strand) {
    LEDGER_NOTE(SIM_DROP, strand);
    if (is_awaited(self, strand) && !strand->wants_report)
        expect_reply(self, strand, SIM_ITS_REPLY);
    see_off(self, strand);
}

static void see_success(sim_ledger *self, const sim_strand *strand) {
    for (size_t index = 0; index < strand->handout->send_count; index++)
        ledger_store(self, strand->handout->sends[index]);
    if (strand->wants_reply)
        expect_reply(self, strand, SIM_ITS_REPLY);
}

/* One that crosses a link, has expired and is dropped there is never seen. Its original then cannot
 * be told from one that is dropped before it crosses, and reported. */
static void see_end_at_link(sim_ledger *self, sim_strand *strand) {
    if (strand->remote->id != 0) {
        LEDGER_NOTE(SIM_LINK_COPY, strand);
        return;
    }
    LEDGER_REQUIRE(may_be_dropped(self, strand), strand, "is lost on the link");
    size_t earlier_count = self->strand_count;
    see_drop(self, strand);
    if (self->strand_count > earlier_count)
        self->strands[earlier_count]->is_optional = true;
}

static void see_absence(sim_ledger *self, sim_strand *strand) {
    const hop_destination_model *model = survey_model(&self->survey, strand->place);
    if (strand->must_go) {
        if (strand->is_deleted ? is_awaited(self, strand) : strand->wants_reply)
            expect_reply(self, strand, SIM_ITS_REPLY);
    } else if (strand->is_failed_event) {
        LEDGER_REQUIRE(false, strand, "is lost from the failed events");
    } else if (strand->handout != NULL && strand->handout->has_succeeded) {
        see_success(self, strand);
    } else if (strand->remote != NULL) {
        see_end_at_link(self, strand);
    } else if (may_be_dropped(self, strand)) {
        see_drop(self, strand);
    } else if (has_ended(self, strand->place)) {
        LEDGER_NOTE(SIM_SHEDDING, strand);
    } else if (is_kind(model, HOP_DESTINATION_TOPIC)) {
        LEDGER_REQUIRE(!may_have_expired(self, strand) && !fails_unrouted(self, strand), strand,
                       "is lost from its topic");
        publish(self, strand);
    } else {
        LEDGER_REQUIRE(false, strand, "is lost");
    }
    strand->is_gone = true;
}

/* ---- Strands that are somewhere */

static void see_attempts(sim_ledger *self, sim_strand *strand, const sim_find *find) {
    if (find->has_left || find->attempts == strand->attempts)
        return;
    LEDGER_REQUIRE(find->attempts == most_attempts(strand) || is_killer(strand), strand,
                   "is charged with a failure that it has not had");
    strand->attempts = find->attempts;
    strand->handout = NULL;
}

/* It may have come to its export's target and expired there within one commit. */
static void follow_export(const sim_ledger *self, sim_strand *strand, const sim_find *find) {
    const hop_destination_model *model = survey_model(&self->survey, strand->place);
    if (!is_kind(model, HOP_DESTINATION_EXPORT))
        return;
    uint32_t target = place_of_index(self, model->component);
    if (find->place == target ||
        (find->origin != NULL && survey_named(&self->survey, find->origin) == target))
        strand->place = target;
}

static void see_presence(sim_ledger *self, sim_strand *strand, const sim_find *find) {
    LEDGER_REQUIRE(!strand->must_go, strand, "is settled, but is still there");
    LEDGER_REQUIRE(find->is_failed_event || !strand->is_failed_event, strand,
                   "was not resubmitted, but is back");
    see_attempts(self, strand, find);
    follow_export(self, strand, find);
    if (find->is_failed_event ? !strand->is_failed_event : find->place != strand->place)
        see_downfall(self, strand, find);
    if (find->is_doomed)
        LEDGER_NOTE(SIM_BLOCKED, strand);
    strand->place = find->place;
    strand->is_failed_event = find->is_failed_event;
    strand->is_queued = find->is_queued;
    strand->position = find->position;
    strand->is_optional = false;
    if (!strand->is_failed_event)
        expect_remote(self, strand);
}

/* A start moves the messages of a renamed destination in a commit of their own. */
static void follow_renaming(sim_ledger *self, sim_strand *strand, const sim_find *find) {
    uint32_t heir = survey_heir(&self->survey, strand->place);
    if (heir == 0 || heir == strand->place || (find != NULL && find->place == strand->place))
        return;
    LEDGER_NOTE(SIM_INHERITANCE, strand);
    strand->place = heir;
}

void ledger_follow(sim_ledger *self, sim_strand *strand, const sim_find *find) {
    if (find == NULL && strand->is_optional) {
        strand->is_gone = !strand->is_remote;
        return;
    }
    if (strand->place == 0 && find != NULL && has_ended(self, find->place))
        strand->place = find->place;
    if (!LEDGER_REQUIRE(strand->place != 0, strand, "is stored for a place that is not there"))
        return;
    follow_renaming(self, strand, find);
    if (find == NULL)
        see_absence(self, strand);
    else
        see_presence(self, strand, find);
}
