#include "runtime/recovery/verification.h"

#include "runtime/recovery/failed_events.h"
#include "runtime/recovery/groups.h"
#include "runtime/store/counter.h"
#include "runtime/store/identity.h"
#include "runtime/store/record.h"
#include "runtime/store/seal.h"
#include "twohop/monitoring.pb-c.h"

#include <inttypes.h>

/* What a destination's record says, and what has been found of it. */
typedef struct {
    hop_queue_record stated;
    uint64_t queued;
    uint64_t scheduled;
    hop_queue_record waits; /* Only the counts of waits.h. */
    uint64_t lines;
} tally;

typedef struct {
    hop_verification *result;
    hop_transaction *transaction;
    hop_arena arena;
    hop_arena record_arena;
    hop_store_key key; /* Of the record at hand. */

    tally *tallies;
    size_t tally_count;
    uint64_t open_event_count;
    uint64_t grouped_event_count; /* Before an upgrade, none is. */
    uint64_t group_total;
    uint64_t group_entry_count;
    uint64_t payload_count;
    uint64_t payload_owner_count;
    bool has_met_damage; /* Then counts are bound to be off, and that is not reported as well. */
    bool has_set_aside;  /* A stand-in does not know its payload, its retry or its state. */
} verifier;

static void report(verifier *self, hop_bytes key, const char *text) {
    hop_key_text name = hop_key_format(key);
    self->result->problem_count++;
    self->result->discover(self->result->self, &(hop_discovery){.record = name.text, .text = text});
}

static void require(verifier *self, bool is_right, const char *otherwise) {
    if (!is_right)
        report(self, hop_key_bytes(&self->key), otherwise);
}

static uint64_t key_number(const verifier *self, size_t index) {
    return hop_key_number(hop_key_bytes(&self->key), index);
}

static bool exists(const verifier *self, hop_store_key key) {
    hop_bytes value = {0};
    return hop_transaction_get(self->transaction, hop_key_bytes(&key), &value);
}

/* Returns NULL if the record at hand names no destination that is known. */
static tally *find_tally(verifier *self) {
    for (size_t index = 0; index < self->tally_count; index++)
        if (self->tallies[index].stated.number == key_number(self, 0))
            return &self->tallies[index];
    require(self, self->has_met_damage, "belongs to no destination");
    return NULL;
}

static void check_destination(verifier *self, const void *record) {
    const hop_queue_record *stated = record;
    require(self, stated->number == key_number(self, 0), "has another number than its key");
    HOP_PUSH(&self->arena, self->tallies, self->tally_count, (tally){.stated = *stated});
}

static void count_message(verifier *self, const hop_message *message) {
    self->result->message_count++;
    if (message == NULL || !message->payload_is_apart)
        return;
    self->payload_owner_count++;
    require(self, exists(self, HOP_KEY(HOP_KEY_PAYLOAD, message->id_number)),
            "has lost its payload");
}

static void check_event(verifier *self, const void *record) {
    const hop_event *event = record;
    if (event->state != HOP_STATE(OPEN))
        return;
    self->open_event_count++;
    self->grouped_event_count += event->group != 0;
    count_message(self, event->message);
}

static void check_commit(verifier *self, const void *record) {
    const Twohop__Store__CommitRecord *commit = record;
    require(self,
            commit->is_call || *commit->damaged_record != '\0' ||
                exists(self, HOP_KEY(HOP_KEY_QUEUED, commit->destination, commit->position)),
            "has lost its message");
}

static void check_withheld(verifier *self, const void *record) {
    count_message(self, ((const Twohop__Store__Withheld *)record)->message);
    require(self, exists(self, HOP_KEY(HOP_KEY_BRANCH, key_number(self, 0))),
            "belongs to no branch");
}

static void check_group(verifier *self, const void *record) {
    self->group_total += ((const hop_group *)record)->count;
}

static void check_group_entry(verifier *self, const void *record) {
    (void)record;
    self->group_entry_count++;
}

static void check_set_aside(verifier *self, const void *record) {
    const Twohop__Store__SetAside *aside = record;
    hop_key_text name = hop_key_format(hop_bytes_of_field(aside->key));
    hop_discovery discovery = {.record = name.text,
                               .text = "was damaged, and has been set aside",
                               .is_set_aside = true,
                               .evidence = hop_bytes_of_field(aside->value)};
    self->has_set_aside = true;
    self->result->discover(self->result->self, &discovery);
}

static void check_payload(verifier *self, const void *record) {
    (void)record;
    self->payload_count++;
}

static void check_scheduled(verifier *self, const void *record) {
    tally *found = find_tally(self);
    if (found != NULL)
        found->scheduled++;
    count_message(self, record);
}

static void check_retry(verifier *self, const void *record) {
    (void)record;
    tally *found = find_tally(self);
    if (found != NULL)
        ++*hop_wait_count(&found->waits, key_number(self, 1));
    hop_store_key message = HOP_KEY(HOP_KEY_QUEUED, key_number(self, 0), key_number(self, 2));
    require(self, self->has_met_damage || exists(self, message), "is a retry of no message");
}

static void check_queued(verifier *self, const void *record) {
    const hop_message *message = record;
    count_message(self, message);
    tally *found = find_tally(self);
    if (found == NULL)
        return;
    found->queued++;

    uint64_t position = key_number(self, 1);
    hop_store_key retry =
        HOP_KEY(HOP_KEY_RETRY, key_number(self, 0), message->retry_tick, position);
    bool is_within_reach =
        message->retry_tick != 0 ? exists(self, retry) : position >= found->stated.first_untried;
    bool is_stand_in = *message->damaged_record != '\0';
    require(self, self->has_met_damage || is_stand_in || is_within_reach,
            "would never be delivered");
    require(self, position < found->stated.next_position, "lies beyond the end of its queue");
}

static void check_line(verifier *self, const void *record) {
    const Twohop__Store__Line *line = record;
    for (size_t index = 0; index < self->tally_count; index++) {
        tally *found = &self->tallies[index];
        if (found->stated.line_space != key_number(self, 0))
            continue;
        found->lines++;
        require(self,
                !line->has_front || self->has_met_damage || self->has_set_aside ||
                    exists(self, HOP_KEY(HOP_KEY_QUEUED, found->stated.number, line->front)),
                "has lost the message whose turn it is");
    }
    if (line->holder != 0)
        require(self, exists(self, HOP_KEY(HOP_KEY_HOLDER, line->holder)),
                "is held by a failed event that cannot free it");
    if (line->instance != NULL && line->instance->state_is_apart)
        require(self, exists(self, HOP_KEY(HOP_KEY_STATE, line->instance->number)),
                "has lost its state");
}

typedef struct {
    const ProtobufCMessageDescriptor *type; /* NULL for plain bytes. */
    void (*check)(verifier *self, const void *record);
} record_kind;

static const record_kind kinds[UINT8_MAX + 1] = {
    [HOP_KEY_IDENTITY] = {&twohop__store__identity__descriptor, NULL},
    [HOP_KEY_SCHEMA] = {NULL, NULL},
    [HOP_KEY_TIMELINE] = {&twohop__store__timeline__descriptor, NULL},
    [HOP_KEY_COUNTER] = {&twohop__store__counter__descriptor, NULL},
    [HOP_KEY_DESTINATION] = {&twohop__store__destination__descriptor, check_destination},
    [HOP_KEY_PRODUCER] = {&twohop__store__producer__descriptor, NULL},
    [HOP_KEY_LINK] = {&twohop__store__link__descriptor, NULL},
    [HOP_KEY_LINKED] = {&twohop__store__linked__descriptor, NULL},
    [HOP_KEY_EVENT] = {&twohop__store__failed_event__descriptor, check_event},
    [HOP_KEY_ORIGINAL] = {NULL, NULL},
    [HOP_KEY_WATCHES] = {&twohop__monitoring__watches__descriptor, NULL},
    [HOP_KEY_BATCH] = {&twohop__remedy__batch__descriptor, NULL},
    [HOP_KEY_ENDED_BATCH] = {&twohop__remedy__batch__descriptor, NULL},
    [HOP_KEY_AUDIT] = {&twohop__remedy__audit_entry__descriptor, NULL},
    [HOP_KEY_COMMIT] = {&twohop__store__commit_record__descriptor, check_commit},
    [HOP_KEY_BRANCH] = {&twohop__store__xa_branch__descriptor, NULL},
    [HOP_KEY_WITHHELD] = {&twohop__store__withheld__descriptor, check_withheld},
    [HOP_KEY_MINOR_AUDIT] = {NULL, NULL},
    [HOP_KEY_CLOSED] = {&twohop__store__failed_event__descriptor, NULL},
    [HOP_KEY_CLOSING] = {NULL, NULL},
    [HOP_KEY_GROUP] = {&twohop__remedy__group__descriptor, check_group},
    [HOP_KEY_GROUPED] = {NULL, check_group_entry},
    [HOP_KEY_TRACED_EVENT] = {NULL, NULL},
    [HOP_KEY_OBSERVATION] = {&twohop__monitoring__observation__descriptor, NULL},
    [HOP_KEY_TRACED_OBSERVATION] = {NULL, NULL},
    [HOP_KEY_SET_ASIDE] = {&twohop__store__set_aside__descriptor, check_set_aside},
    [HOP_KEY_IDEMPOTENCY] = {&twohop__store__idempotency_key__descriptor, NULL},
    [HOP_KEY_KEY_EXPIRY] = {NULL, NULL},
    [HOP_KEY_SIGHTING] = {&twohop__store__sighting__descriptor, NULL},
    [HOP_KEY_JOURNAL] = {&twohop__store__journal_page__descriptor, NULL},
    [HOP_KEY_ASKED] = {&twohop__store__asked__descriptor, NULL},
    [HOP_KEY_REQUEST] = {&twohop__store__request__descriptor, NULL},
    [HOP_KEY_TRANSMITTED] = {NULL, NULL},
    [HOP_KEY_BREAKPOINTS] = {&twohop__store__breakpoints__descriptor, NULL},
    [HOP_KEY_PENDING] = {NULL, NULL},
    [HOP_KEY_LINE] = {&twohop__store__line__descriptor, check_line},
    [HOP_KEY_STATE] = {NULL, NULL},
    [HOP_KEY_TIMER] = {&twohop__store__timer__descriptor, NULL},
    [HOP_KEY_ZOMBIE] = {&twohop__store__instance__descriptor, NULL},
    [HOP_KEY_ENDED] = {&twohop__store__instance__descriptor, NULL},
    [HOP_KEY_ENDING] = {NULL, NULL},
    [HOP_KEY_LEFTOVER] = {&twohop__store__message__descriptor, NULL},
    [HOP_KEY_CLEARING] = {NULL, NULL},
    [HOP_KEY_HOLDER] = {NULL, NULL},
    [HOP_KEY_PAYLOAD] = {NULL, check_payload},
    [HOP_KEY_SCHEDULED] = {&twohop__store__message__descriptor, check_scheduled},
    [HOP_KEY_RETRY] = {NULL, check_retry},
    [HOP_KEY_EXPIRY] = {NULL, NULL},
    [HOP_KEY_QUEUED] = {&twohop__store__message__descriptor, check_queued},
};

static void report_damage(verifier *self, hop_bytes key, const char *text) {
    self->has_met_damage = true;
    report(self, key, text);
}

static void check_entry(verifier *self, hop_entry entry) {
    bool is_mirror = hop_key_is_mirror(entry.key.data[0]);
    const record_kind *kind = &kinds[entry.key.data[0] - (is_mirror ? HOP_KEY_MIRROR : 0)];
    if (!hop_key_is_well_formed(entry.key)) {
        report_damage(self, entry.key, "has a damaged key");
        return;
    }

    hop_bytes content = {0};
    bool is_sealed = hop_unseal(entry, &content);
    const void *record = NULL;
    if (is_sealed && kind->type != NULL)
        record = hop_arena_unpack(&self->record_arena, kind->type, content);
    if (!is_sealed || (kind->type != NULL && record == NULL)) {
        report_damage(self, entry.key, "is damaged");
        return;
    }

    self->key.size = entry.key.size;
    memcpy(self->key.data, entry.key.data, entry.key.size);
    if (!is_mirror && kind->check != NULL)
        kind->check(self, record);
}

static void compare(verifier *self, const char *what, uint64_t stated, uint64_t found) {
    require(self, stated == found,
            hop_arena_printf(&self->record_arena, "counts %" PRIu64 " %s, but there are %" PRIu64,
                             stated, what, found));
}

static void compare_counts(verifier *self) {
    for (size_t index = 0; index < self->tally_count; index++) {
        const tally *found = &self->tallies[index];
        self->key = HOP_KEY(HOP_KEY_DESTINATION, found->stated.number);
        compare(self, "messages", found->stated.depth, found->queued + found->scheduled);
        compare(self, "delayed messages", found->stated.scheduled, found->scheduled);
        compare(self, "retries", found->stated.retrying, found->waits.retrying);
        compare(self, "messages that await their turn", found->stated.lined, found->waits.lined);
        compare(self, "messages whose turn it is", found->stated.ready + found->stated.resumed,
                found->waits.ready + found->waits.resumed);
        compare(self, "locked messages", found->stated.locked, found->waits.locked);
        if (!self->has_set_aside)
            compare(self, "keys", found->stated.lines, found->lines);
    }

    if (self->has_set_aside)
        return;

    self->key = HOP_KEY(HOP_KEY_COUNTER, HOP_COUNTER_OPEN_EVENTS);
    const Twohop__Store__Counter *events = hop_record_peek(
        self->transaction, self->key, &twohop__store__counter__descriptor, &self->record_arena);
    compare(self, "open failed events", events == NULL ? 0 : events->value, self->open_event_count);

    self->key = hop_key_alone(HOP_KEY_GROUP);
    compare(self, "open failed events", self->group_total, self->grouped_event_count);
    self->key = hop_key_alone(HOP_KEY_GROUPED);
    compare(self, "open failed events", self->group_entry_count, self->grouped_event_count);

    self->key = hop_key_alone(HOP_KEY_PAYLOAD);
    require(self, self->payload_count <= self->payload_owner_count,
            "has entries that belong to no message");
}

static void check_entries(verifier *self) {
    for (hop_entry entry; hop_transaction_walk(self->transaction, &entry);) {
        self->result->record_count++;
        check_entry(self, entry);
        hop_arena_reset(&self->record_arena);
    }
    if (!self->has_met_damage && !hop_transaction_has_failed(self->transaction))
        compare_counts(self);
}

bool hop_store_verify(hop_store *store, hop_verification *verification, hop_error *error) {
    verifier self = {.result = verification};
    self.transaction = hop_store_begin(store, &self.arena);
    bool is_known = hop_identity_peek(self.transaction, error) != NULL;
    if (is_known)
        check_entries(&self);
    bool is_read = hop_transaction_commit(self.transaction, error) && is_known;
    hop_arena_free(&self.record_arena);
    hop_arena_free(&self.arena);
    return is_read;
}
