/* What has to hold of every delivery. */
#include "runtime/sessions/lease.h"
#include "tests/sim/messaging/ledger.h"

bool ledger_may_have_ended(const sim_ledger *self, const sim_lease *lease) {
    return lease->is_shaken || lease->heard_ms + HOP_LEASE_SILENCE_MS <= ledger_now_ms(self);
}

/* A lease that nothing has shaken can only have ended in silence. */
static bool is_left_to_blame(const sim_handout *handout) {
    const sim_lease *lease = handout->lease;
    return lease != NULL && !handout->is_given_back && (lease->is_closed || !lease->is_shaken) &&
           handout->number <= lease->received_through;
}

/* The ledger forgets a delivery once it is charged. */
static void judge_repeat(sim_ledger *self, const sim_strand *strand) {
    const sim_handout *last = strand->handout;
    LEDGER_REQUIRE(last->is_given_back ||
                       (last->lease != NULL && ledger_may_have_ended(self, last->lease)),
                   strand, "is delivered while its last delivery is not settled");
    LEDGER_REQUIRE(!last->must_be_charged && !is_left_to_blame(last), strand,
                   "is not charged with its failure");
}

/* One that leaves for good has no position any more. */
static void judge_order(sim_ledger *self, const sim_handout *handout) {
    const sim_strand *strand = handout->strand;
    LEDGER_NOTE(SIM_ORDERED_DELIVERY, strand);
    for (size_t index = 0; index < self->strand_count; index++) {
        const sim_strand *other = self->strands[index];
        if (other != strand && !other->is_gone && other->is_queued && other->place == strand->place)
            LEDGER_REQUIRE(!strand->is_queued || other->position > strand->position, strand,
                           "overtakes another, though its destination keeps order");
    }
}

void ledger_judge_handout(sim_ledger *self, sim_handout *handout) {
    sim_strand *strand = handout->strand;
    uint64_t now_ms = ledger_now_ms(self);
    LEDGER_REQUIRE(!strand->is_gone && !strand->is_failed_event &&
                       strand->place == handout->find.place,
                   strand, "is delivered from where it is not");
    LEDGER_REQUIRE(handout->find.tag == strand->letter->tag, strand, "has another's payload");
    LEDGER_REQUIRE(strand->earliest_expiry_ms == 0 || now_ms < strand->latest_expiry_ms, strand,
                   "is delivered after it has expired");
    LEDGER_REQUIRE(now_ms >= strand->not_before_ms, strand,
                   "is delivered before its delay is over");
    LEDGER_REQUIRE(handout->is_flagged || !strand->has_begun, strand,
                   "has been received before, but is not flagged");
    LEDGER_REQUIRE(handout->lease == NULL || !survey_place(&self->survey, strand->place)->is_paused,
                   strand, "is delivered from a paused destination");
    if (strand->has_begun)
        LEDGER_NOTE(SIM_REDELIVERY, strand);
    if (strand->handout != NULL && handout->token != 0) /* Or else its charge was not seen. */
        judge_repeat(self, strand);
    const hop_destination_model *model = survey_model(&self->survey, strand->place);
    if (model != NULL && model->keeps_order)
        judge_order(self, handout);
    strand->handout = handout;
    if (handout->token == 0) {
        LEDGER_NOTE(SIM_UNACKNOWLEDGED_DELIVERY, strand);
        strand->is_gone = true;
    }
}
