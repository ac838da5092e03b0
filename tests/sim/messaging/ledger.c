#include "tests/sim/messaging/ledger.h"

#include "runtime/base/text.h"
#include "runtime/schema/terms.h"

void ledger_store(sim_ledger *self, sim_letter *letter) {
    sim_require(self->journal, !letter->is_stored, "m%" PRIu32 " is stored twice", letter->tag);
    sim_trace(self->journal, "m%" PRIu32 " is stored in %s", letter->tag, letter->entrance);
    letter->is_stored = true;
    HOP_PUSH(self->arena, self->stored, self->stored_count, letter);
    self->has_news = true;
}

void ledger_hand_out(sim_ledger *self, sim_handout *handout) {
    sim_trace(self->journal, "m%" PRIu32 " (id %" PRIu64 ") is delivered from %s",
              handout->find.tag, handout->find.id, handout->source);
    HOP_PUSH(self->arena, self->handouts, self->handout_count, handout);
    self->has_news = true;
}

void ledger_revoke(sim_ledger *self, const char *name) {
    for (size_t index = self->grant_count; index-- > 0;)
        if (hop_text_equals(self->grants[index].name, name))
            self->grants[index] = self->grants[--self->grant_count];
    sim_grant removed = {.name = name, .is_removed = true};
    HOP_PUSH(self->arena, self->grants, self->grant_count, removed);
    self->has_news = true;
}

void ledger_grant(sim_ledger *self, sim_grant grant) {
    ledger_revoke(self, grant.name);
    self->grants[self->grant_count - 1] = grant;
}

static void check_grant(sim_ledger *self, const sim_grant *grant) {
    uint32_t number = survey_named(&self->survey, grant->name);
    if (grant->is_removed)
        sim_require(self->journal, number == 0, "%s outlives its removal", grant->name);
    else if (grant->owner == NULL || !ledger_may_have_ended(self, grant->owner))
        sim_require(self->journal,
                    number != 0 &&
                        hop_text_equals(survey_place(&self->survey, number)->filter, grant->filter),
                    "%s has ended, or changed its filter", grant->name);
}

sim_strand *ledger_expect(sim_ledger *self, sim_strand strand) {
    sim_strand *kept = HOP_NEW(self->arena, sim_strand);
    *kept = strand;
    HOP_PUSH(self->arena, self->strands, self->strand_count, kept);
    return kept;
}

/* A temporary queue may have been made anew later in the same commit. */
static void expect_stored(sim_ledger *self) {
    for (size_t index = 0; index < self->stored_count; index++) {
        const sim_letter *letter = self->stored[index];
        uint64_t expiry_ms = letter->expires_ms == 0 ? 0 : ledger_now_ms(self) + letter->expires_ms;
        ledger_expect(self, (sim_strand){.letter = letter,
                                         .place = survey_named(&self->survey, letter->entrance),
                                         .is_optional = hop_text_starts_with(
                                             letter->entrance, HOP_TEMPORARY_QUEUE_PREFIX),
                                         .not_before_ms = ledger_now_ms(self) + letter->delay_ms,
                                         .earliest_expiry_ms = expiry_ms,
                                         .latest_expiry_ms = expiry_ms,
                                         .wants_report = letter->wants_report,
                                         .wants_reply = letter->is_request});
    }
    self->stored = NULL;
    self->stored_count = 0;
}

/* What is never acknowledged is last seen as it leaves. */
static void add_parting_finds(sim_ledger *self) {
    sim_survey *survey = &self->survey;
    for (size_t index = 0; index < self->handout_count; index++) {
        sim_handout *handout = self->handouts[index];
        handout->find.place = survey_named(survey, handout->source);
        handout->find.has_left = true;
        if (sim_require(self->journal, handout->find.place != 0, "%s delivers after its end",
                        handout->source) &&
            handout->token == 0)
            HOP_PUSH(&survey->arena, survey->finds, survey->find_count, handout->find);
    }
}

static sim_strand *strand_with_id(const sim_ledger *self, uint64_t id) {
    for (size_t index = 0; index < self->strand_count; index++)
        if (self->strands[index]->id == id)
            return self->strands[index];
    return NULL;
}

static void claim_known(sim_ledger *self, sim_find *find) {
    find->is_claimed = strand_with_id(self, find->id) != NULL;
    if (!sim_require(self->journal, find->tag != 0 && find->tag < self->letter_count,
                     "id %" PRIu64 " is no message, or has lost its payload", find->id))
        return;
    sim_letter *letter = self->letters[find->tag];
    if (letter->is_offered && !letter->is_stored) {
        sim_note(self->journal, SIM_OFFER, "m%" PRIu32, letter->tag);
        ledger_store(self, letter);
    }
}

static bool may_be_new(const sim_ledger *self, const sim_strand *strand, const sim_find *find) {
    if (find->is_claimed || find->tag != strand->letter->tag || find->role != strand->role)
        return false;
    if (strand->is_copy)
        return find->place == strand->place;
    return !hop_text_starts_with(survey_place(&self->survey, find->place)->name,
                                 HOP_SUBSCRIPTION_PREFIX);
}

static const sim_find *find_of(sim_ledger *self, sim_strand *strand) {
    const sim_find *found = NULL;
    for (size_t index = 0; index < self->survey.find_count; index++) {
        sim_find *find = &self->survey.finds[index];
        if (strand->id == 0 ? !may_be_new(self, strand, find) : find->id != strand->id)
            continue;
        LEDGER_REQUIRE(found == NULL, strand, "is in two places");
        LEDGER_REQUIRE(find->tag == strand->letter->tag, strand, "has changed its payload");
        strand->id = find->id;
        strand->id_run = find->id_run;
        find->is_claimed = true;
        found = find;
    }
    return found;
}

/* Following one strand may add others. */
static void follow_all(sim_ledger *self) {
    for (size_t index = 0; index < self->strand_count && !self->journal->is_violated; index++) {
        sim_strand *strand = self->strands[index];
        if (!strand->is_gone)
            ledger_follow(self, strand, find_of(self, strand));
        expect_stored(self);
    }
    for (size_t index = 0; index < self->survey.find_count; index++) {
        const sim_find *find = &self->survey.finds[index];
        sim_require(self->journal, find->is_claimed,
                    "m%" PRIu32 " (id %" PRIu64 ") is in %s with no cause", find->tag, find->id,
                    survey_place(&self->survey, find->place)->name);
    }
}

static void judge_handouts(sim_ledger *self) {
    for (size_t index = 0; index < self->handout_count && !self->journal->is_violated; index++) {
        sim_handout *handout = self->handouts[index];
        handout->strand = strand_with_id(self, handout->find.id);
        if (sim_require(self->journal, handout->strand != NULL,
                        "m%" PRIu32 " is delivered, but is on no destination", handout->find.tag))
            ledger_judge_handout(self, handout);
    }
    self->handouts = NULL;
    self->handout_count = 0;
}

static void forget_gone(sim_ledger *self) {
    size_t kept_count = 0;
    for (size_t index = 0; index < self->strand_count; index++)
        if (!self->strands[index]->is_gone)
            self->strands[kept_count++] = self->strands[index];
    self->strand_count = kept_count;
}

void ledger_review(sim_ledger *self) {
    if (!self->has_news || self->journal->is_violated)
        return;
    sim_survey *survey = &self->survey;
    size_t stored_find_count = survey->find_count;
    add_parting_finds(self);
    for (size_t index = 0; index < survey->find_count; index++)
        claim_known(self, &survey->finds[index]);
    expect_stored(self);
    if (self->journal->is_violated)
        return;
    follow_all(self);
    judge_handouts(self);
    forget_gone(self);
    for (size_t index = 0; index < self->grant_count; index++)
        check_grant(self, &self->grants[index]);
    sim_require(self->journal, survey->expiry_entry_count <= survey->expiring_count,
                "the index of expiries has an entry for no message");
    survey->find_count = stored_find_count;
    self->has_news = false;
}

void ledger_commit(sim_ledger *self, hop_store *store, const hop_assembly *assembly) {
    ledger_review(self);
    survey_take(&self->survey, store, assembly);
    self->has_news = true;
}

void ledger_restart(sim_ledger *self, bool was_crash) {
    ledger_review(self);
    for (size_t index = 0; index < self->strand_count; index++) {
        sim_strand *strand = self->strands[index];
        strand->crashes_while_out += was_crash && strand->handout != NULL;
        strand->handout = NULL;
    }
}
