#include "runtime/engine/forwarder.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"
#include "runtime/destinations/links.h"
#include "runtime/destinations/retry.h"
#include "runtime/schema/wire_headers.h"

#include <stdlib.h>

#define WINDOW 1024
#define LONGEST_BURST_NS (100 * HOP_NS_PER_MS)
#define MOST_HELD_SIZE (64 * HOP_MIB)
#define BATCH_SIZE (512 * HOP_KIB)
#define SILENCES_OF_AN_OUTAGE 3
#define LEAST_PATIENCE_MS 100

static const hop_retry_policy after_silence = {.delay_ms = 100, .factor = 2, .max_delay_ms = 2000};
static const hop_retry_policy after_no_room = {.delay_ms = 2, .factor = 2, .max_delay_ms = 200};

typedef struct held_message held_message;
struct held_message {
    held_message *next;
    uint64_t number;
    uint64_t expiry_tick;
    size_t size;
    size_t terms_size;
    uint8_t delivery[]; /* And then its terms. */
};

struct hop_forwarder {
    hop_engine *engine;
    const hop_listener *listener;
    uint64_t link;
    uint64_t floor;

    held_message *first;
    held_message **end;
    size_t count;
    size_t size;

    uint64_t remote_size_limit; /* 0 until the other module has answered. */
    uint64_t last_tag;
    uint64_t awaited_tag; /* The oldest request that is unanswered, or 0. */
    uint64_t due_tick;
    uint64_t silence_count;
    uint64_t pause_count;
    uint64_t full_since_tick; /* 0 unless the remote export has been full ever since. */
    bool insists;
    hop_error outage;
    bool is_stuck; /* What it holds has met that outage. */
};

hop_forwarder *hop_forwarder_new(hop_engine *engine, size_t destination, uint64_t link) {
    hop_forwarder *self = hop_allocate(1, sizeof *self);
    self->engine = engine;
    self->listener = &engine->listeners[destination];
    self->link = link;
    self->end = &self->first;
    return self;
}

static void drop_at(hop_forwarder *self, held_message **place) {
    held_message *held = *place;
    *place = held->next;
    if (held->next == NULL)
        self->end = place;
    self->count--;
    self->size -= held->size;
    free(held);
}

void hop_forwarder_free(hop_forwarder *forwarder) {
    while (forwarder != NULL && forwarder->first != NULL)
        drop_at(forwarder, &forwarder->first);
    free(forwarder);
}

hop_forwarder *hop_engine_forwarder(const hop_engine *engine, size_t destination) {
    return engine->listeners[destination].forwarder;
}

uint64_t hop_forwarder_link(const hop_forwarder *forwarder) {
    return forwarder->link;
}

size_t hop_forwarder_count(const hop_forwarder *forwarder) {
    return forwarder->count;
}

/* What it holds leaves at once when an outage ends, so with a rate it holds only a little. */
static size_t room_within_rate(const hop_forwarder *self) {
    uint64_t interval_ns = self->listener->destination->interval_ns;
    size_t window = interval_ns == 0 ? WINDOW : hop_max(LONGEST_BURST_NS / interval_ns, 1);
    return window - hop_min(window, self->count);
}

hop_room hop_forwarder_room(const hop_forwarder *forwarder, hop_room worker_room) {
    return (hop_room){.count = hop_min(WINDOW - hop_min(WINDOW, forwarder->listener->in_flight),
                                       room_within_rate(forwarder)),
                      .bytes = hop_min(worker_room.bytes,
                                       MOST_HELD_SIZE - hop_min(MOST_HELD_SIZE, forwarder->size))};
}

/* A reply destination is one of this module's, so it stays behind. */
static hop_terms terms_to_forward(const hop_forwarder *self, const hop_message *message) {
    const hop_terms *own = hop_message_terms(message);
    hop_terms terms = TWOHOP__WIRE__TERMS__INIT;
    terms.best_effort = own->best_effort;
    terms.discard = own->discard;
    const hop_component_model *import = self->listener->target;
    if (hop_text_starts_with(import->import->zmq->export_name, HOP_QUEUE_PREFIX))
        terms.type = (char *)hop_message_type(message, import->service);
    return terms;
}

void hop_forwarder_add(hop_forwarder *forwarder, const hop_delivery *delivery,
                       const hop_message *message, uint64_t floor) {
    hop_terms terms = terms_to_forward(forwarder, message);
    size_t size = hop_delivery_packed_size(delivery);
    size_t terms_size = protobuf_c_message_get_packed_size(&terms.base);
    held_message *held = hop_reallocate(NULL, sizeof *held + size + terms_size);
    *held = (held_message){.number = message->link_number,
                           .expiry_tick = message->expiry_tick,
                           .size = size,
                           .terms_size = terms_size};
    hop_delivery_pack(delivery, held->delivery);
    protobuf_c_message_pack(&terms.base, held->delivery + size);
    *forwarder->end = held;
    forwarder->end = &held->next;
    forwarder->count++;
    forwarder->size += size;
    forwarder->floor = floor;
}

const char *hop_forwarder_outage(const hop_forwarder *forwarder) {
    return forwarder->outage.code == HOP_NO_ERROR ? NULL : forwarder->outage.text;
}

static const Twohop__Worker__Import__Zmq *remote_of(const hop_forwarder *self) {
    return self->listener->target->import->zmq;
}

static void log_line(const hop_forwarder *self, hop_level level, const char *event,
                     const char *text) {
    hop_log_line line = {.level = level,
                         .event = event,
                         .text = text,
                         .destination = self->listener->destination->name};
    self->engine->logger.write(self->engine->logger.self, &line);
}

static void note_outage(hop_forwarder *self, const char *cause) {
    self->is_stuck = true;
    bool is_news = self->outage.code == HOP_NO_ERROR;
    hop_error_set(&self->outage, HOP_UNREACHABLE, "the link to %s waits: %s",
                  remote_of(self)->endpoint, cause);
    if (is_news)
        log_line(self, HOP_LEVEL_WARNING, "hold", self->outage.text);
}

static void end_outage(hop_forwarder *self) {
    if (self->outage.code != HOP_NO_ERROR)
        log_line(self, HOP_LEVEL_INFO, "release", "the link works again");
    self->outage.code = HOP_NO_ERROR;
    self->is_stuck = false;
}

static hop_delivery delivery_of(const held_message *held) {
    return hop_delivery_unpack(hop_bytes_at(held->delivery, held->size));
}

/* One that has expired on the way arrives as such, and is not delivered there. */
static hop_terms *terms_of(const hop_forwarder *self, const held_message *held, hop_arena *arena) {
    if (held->terms_size == 0 && held->expiry_tick == 0)
        return NULL;
    hop_terms *terms =
        hop_arena_unpack(arena, &twohop__wire__terms__descriptor,
                         hop_bytes_at(held->delivery + held->size, held->terms_size));
    uint64_t tick = hop_engine_tick(self->engine);
    terms->has_expired = held->expiry_tick != 0 && held->expiry_tick <= tick;
    terms->expires_ms = held->expiry_tick - hop_min(held->expiry_tick, tick);
    return terms;
}

/* A frame that is too large would be dropped with no reply, time after time. */
static Twohop__Wire__Forward__Item *make_item(const hop_forwarder *self, const held_message *held,
                                              hop_arena *arena) {
    hop_delivery delivery = delivery_of(held);
    Twohop__Wire__Forward__Item *item =
        hop_arena_message(arena, &twohop__wire__forward__item__descriptor);
    item->number = held->number;
    if (delivery.payload.size > self->remote_size_limit) {
        item->withheld_size = delivery.payload.size;
        return item;
    }
    item->message = hop_arena_message(arena, &twohop__wire__message__descriptor);
    item->message->export_name = remote_of(self)->export_name;
    item->message->operation = (char *)delivery.operation;
    item->message->payload = hop_field_of_bytes(delivery.payload);
    item->message->terms = terms_of(self, held, arena);
    item->message->headers =
        hop_headers_to_wire(delivery.headers, &item->message->n_headers, arena);
    return item;
}

static void fill_batch(const hop_forwarder *self, Twohop__Wire__Forward *forward,
                       hop_arena *arena) {
    size_t size = 0;
    for (const held_message *held = self->first; held != NULL; held = held->next) {
        size += held->size;
        if (size > BATCH_SIZE && forward->n_items > 0)
            return;
        HOP_PUSH(arena, forward->items, forward->n_items, make_item(self, held, arena));
    }
}

uint64_t hop_forwarder_wait_ms(const hop_forwarder *forwarder) {
    if (forwarder->count == 0 || hop_is_closed(forwarder->listener))
        return HOP_NEVER;
    return forwarder->due_tick - hop_min(forwarder->due_tick, hop_engine_tick(forwarder->engine));
}

/* After a silence it only asks whether anybody is there. A reply to that shows that the batch was
 * lost, and not just slow. */
const Twohop__Wire__Request *hop_forwarder_next(hop_forwarder *forwarder, hop_arena *arena) {
    if (hop_forwarder_wait_ms(forwarder) > 0)
        return NULL;
    Twohop__Wire__Request *request = hop_arena_message(arena, &twohop__wire__request__descriptor);
    request->tag = ++forwarder->last_tag;
    request->kind_case = TWOHOP__WIRE__REQUEST__KIND_FORWARD;
    request->forward = hop_arena_message(arena, &twohop__wire__forward__descriptor);
    request->forward->link = forwarder->link;
    request->forward->floor = forwarder->floor;
    request->forward->insists = forwarder->insists;

    if (forwarder->awaited_tag == 0 && forwarder->remote_size_limit != 0)
        fill_batch(forwarder, request->forward, arena);
    if (forwarder->awaited_tag == 0)
        forwarder->awaited_tag = request->tag;
    if (forwarder->silence_count >= SILENCES_OF_AN_OUTAGE)
        note_outage(forwarder, "no engine answers. Is the module running there, and do the two "
                               "agree on their curve keys?");
    forwarder->due_tick = hop_engine_tick(forwarder->engine) +
                          hop_retry_wait_ms(after_silence, ++forwarder->silence_count, 0);
    return request;
}

static void report(const hop_forwarder *self, const held_message *held,
                   const hop_verdict *verdict) {
    hop_arena *inbox = hop_engine_inbox(self->engine);
    hop_outcome *outcome = hop_arena_message(inbox, &twohop__worker__outcome__descriptor);
    outcome->token = delivery_of(held).token;
    if (verdict->kind != TWOHOP__WIRE__VERDICT__KIND__STORED) {
        outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
        outcome->failure = hop_arena_message(inbox, &twohop__worker__failure__descriptor);
        if (verdict->kind != TWOHOP__WIRE__VERDICT__KIND__FULL)
            outcome->failure->reason = TWOHOP__REASON__REJECTED;
        outcome->failure->error = hop_field_of_bytes(hop_bytes_of_text(hop_arena_printf(
            inbox, "%s did not take it: %.1000s", remote_of(self)->endpoint,
            *verdict->error != '\0' ? verdict->error : "its reason was lost on the way")));
    }
    hop_engine_report(self->engine, outcome);
}

static void report_outage(const hop_forwarder *self, const held_message *held) {
    hop_arena *inbox = hop_engine_inbox(self->engine);
    hop_outcome *outcome = hop_arena_message(inbox, &twohop__worker__outcome__descriptor);
    outcome->token = delivery_of(held).token;
    outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    outcome->failure = hop_arena_message(inbox, &twohop__worker__failure__descriptor);
    outcome->failure->is_unavailable = true;
    outcome->failure->error =
        hop_field_of_bytes(hop_arena_copy(inbox, hop_bytes_of_text(self->outage.text)));
    hop_engine_report(self->engine, outcome);
}

void hop_forwarder_yield(hop_forwarder *forwarder) {
    if (!forwarder->is_stuck || !forwarder->listener->destination->has_backup)
        return;
    while (forwarder->first != NULL) {
        report_outage(forwarder, forwarder->first);
        drop_at(forwarder, &forwarder->first);
    }
    /* The next probe gets as long to be answered. */
    forwarder->is_stuck = false;
    forwarder->silence_count = 0;
    forwarder->due_tick = 0;
}

/* A verdict is for good, so it counts however late it comes. */
static void take_verdicts(hop_forwarder *self, const Twohop__Wire__Verdicts *verdicts) {
    size_t earlier_count = self->count;
    for (held_message **place = &self->first; *place != NULL;) {
        const hop_verdict *verdict =
            hop_verdict_of(verdicts->verdicts, verdicts->n_verdicts, (*place)->number);
        if (verdict == NULL) {
            place = &(*place)->next;
            continue;
        }
        report(self, *place, verdict);
        drop_at(self, place);
    }
    if (self->count == earlier_count)
        return;
    self->pause_count = 0;
    self->full_since_tick = 0;
    self->insists = false;
    end_outage(self);
}

static void pause_for(hop_forwarder *self, const char *cause, bool is_full) {
    uint64_t tick = hop_engine_tick(self->engine);
    self->due_tick = tick + hop_retry_wait_ms(after_no_room, ++self->pause_count, 0);
    if (!is_full) {
        note_outage(self, cause);
        return;
    }
    end_outage(self);
    if (self->full_since_tick == 0)
        self->full_since_tick = tick;
    uint64_t patience_ms = hop_max(self->listener->destination->retry.delay_ms, LEAST_PATIENCE_MS);
    self->insists = tick >= self->full_since_tick + patience_ms;
}

void hop_forwarder_take(hop_forwarder *forwarder, const Twohop__Wire__Reply *reply) {
    bool has_verdicts = reply->kind_case == TWOHOP__WIRE__REPLY__KIND_VERDICTS;
    if (has_verdicts) {
        forwarder->remote_size_limit = reply->verdicts->max_message_size;
        take_verdicts(forwarder, reply->verdicts);
    }
    if (forwarder->awaited_tag == 0 || reply->tag < forwarder->awaited_tag)
        return;
    forwarder->awaited_tag = 0;
    forwarder->silence_count = 0;
    forwarder->due_tick = 0;
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_PROBLEM)
        pause_for(forwarder, reply->problem->text, false);
    else if (!has_verdicts || forwarder->remote_size_limit == 0)
        pause_for(forwarder, "what answers is not a twohop engine", false);
    else if (*reply->verdicts->wait_reason != '\0' && forwarder->count > 0)
        pause_for(forwarder, reply->verdicts->wait_reason, reply->verdicts->is_full);
}
