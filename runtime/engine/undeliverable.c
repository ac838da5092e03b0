#include "runtime/engine/undeliverable.h"

#include "runtime/base/headers.h"
#include "runtime/base/text.h"
#include "runtime/engine/answers.h"
#include "runtime/engine/notices.h"
#include "runtime/engine/remedy.h"
#include "runtime/engine/replies.h"
#include "runtime/engine/route.h"

#include <inttypes.h>

/* A message on its way out of a queue. */
typedef struct {
    hop_turn *turn;
    hop_queue *origin;
    const hop_service_type *service; /* Of that. May be NULL. */
    hop_message *message;
    hop_downfall why;
} farewell;

void hop_message_forget(hop_turn *turn, const hop_message *message, hop_event_state state) {
    if (message->resubmitted)
        hop_remedy_conclude(turn, message->id_number, state);
    if (message->payload_is_apart)
        hop_message_remove_payload(turn->transaction, message->id_number);
    if (message->attempts > 0 || message->interrupted)
        hop_requests_release(turn->transaction, message->id_number);
}

void hop_message_discard(hop_turn *turn, hop_queue *queue, const hop_message *message,
                         const char *error) {
    hop_queue_amend(queue)->discarded++;
    hop_message_forget(turn, message, HOP_STATE(DISCARDED));
    bool wants_answer = hop_message_wants_answer(message);
    bool is_for_replier =
        hop_queue_record_of(queue)->is_for_clients && *hop_message_terms(message)->reply_to != '\0';
    if (!wants_answer && !is_for_replier)
        return;
    const hop_answer *answer = hop_answer_failure(turn->arena, HOP_ANSWER(REJECTED),
                                                  "the request has been discarded: %s", error);
    if (wants_answer)
        hop_answer_message(turn, message, answer);
    else
        hop_reply_with_answer(turn, message, answer);
}

static const char *origin_name(const farewell *self) {
    return hop_queue_record_of(self->origin)->name;
}

static hop_bytes headers_with_origin(const farewell *self) {
    const hop_turn *turn = self->turn;
    const hop_message *message = self->message;
    hop_time_text time = hop_format_time(turn->now.wall_ms);
    const hop_header_field added[] = {
        {HOP_ORIGIN_HEADER, origin_name(self)},
        {HOP_ORIGIN_MODULE_HEADER, turn->engine->module},
        {HOP_ORIGIN_REASON_HEADER, hop_reason_name(self->why.reason)},
        {HOP_ORIGIN_TIME_HEADER, time.text},
        {HOP_ORIGIN_COUNT_HEADER,
         hop_arena_printf(turn->arena, "%" PRIu64, message->attempts - message->earlier_attempts)},
    };
    hop_bytes headers = hop_bytes_of_field(message->headers);
    for (size_t index = 0; index < HOP_COUNT(added); index++)
        headers = hop_headers_with(headers, added[index], turn->arena);
    return hop_headers_with_error(headers, self->why.error, turn->arena);
}

static void report(const farewell *self) {
    hop_message *message = self->message;
    hop_message copy = *message;
    hop_message_keep_type(&copy, self->service, self->turn->arena);
    hop_reply_with_report(self->turn, &copy, headers_with_origin(self));
    message->terms = hop_terms_copy(message->terms, self->turn->arena);
    message->terms->report = false;
}

static void note(const farewell *self, hop_level level, const char *event, const char *fate) {
    uint64_t attempts = self->message->attempts;
    hop_log_line line = {.level = level,
                         .event = event,
                         .destination = origin_name(self),
                         .component = self->why.component};
    hop_turn_note(self->turn, line, self->message, "%s after %" PRIu64 " attempt%s (%s)", fate,
                  attempts, hop_plural(attempts), hop_reason_name(self->why.reason));
}

hop_event hop_event_of(const hop_turn *turn, const hop_queue *origin, hop_message *message,
                       hop_downfall why) {
    hop_event event = TWOHOP__STORE__FAILED_EVENT__INIT;
    event.message = message;
    event.destination = hop_queue_record_of(origin)->number;
    event.failed_at_ms = turn->now.wall_ms;
    event.component = (char *)why.component;
    event.reason = why.reason;
    event.error = (char *)why.error;
    return event;
}

static void make_event(const farewell *self) {
    hop_turn *turn = self->turn;
    hop_message *message = self->message;
    /* A request with a callback or a reply destination stays silent, as it can still be mended. */
    if (message->is_request &&
        hop_answer_message(turn, message,
                           hop_answer_of_exception(self->why.reason, self->why.error, turn->arena)))
        message->is_abandoned = true;

    hop_event event = hop_event_of(turn, self->origin, message, self->why);
    if (hop_events_add(turn->transaction, &event, self->why.cause))
        hop_notice_send(turn, &event);
    note(self, HOP_LEVEL_ERROR, "failed_event", "failed event");
}

/* What its unit of work has committed ahead is let go, as it may never come back. */
static void move(const farewell *self, hop_queue *target) {
    hop_turn *turn = self->turn;
    hop_message *message = self->message;
    note(self, HOP_LEVEL_ERROR, "exception",
         hop_arena_printf(turn->arena, "moved to %s", hop_queue_record_of(target)->name));
    hop_requests_release(turn->transaction, message->id_number);
    message->headers = hop_field_of_bytes(headers_with_origin(self));
    hop_message_keep_type(message, self->service, turn->arena);
    hop_message_unbind(message);
    hop_message_begin_again(message, turn->now.wall_ms);
    hop_queue_append(target, turn->transaction, message);
}

/* A `target` of NULL stands for the failed events. */
static void see_off(const farewell *self, hop_queue *target) {
    hop_message *message = self->message;
    message->expiry_tick = 0;
    bool is_reported = hop_message_terms(message)->report;
    if (is_reported)
        report(self);
    if (hop_route_discards(message)) {
        if (is_reported) { /* The report has told its sender. */
            message->reply_type = "";
            message->terms->reply_to = "";
        }
        hop_message_discard(self->turn, self->origin, message, self->why.error);
        note(self, HOP_LEVEL_WARNING, "drop", "discarded");
    } else if (target == NULL) {
        make_event(self);
    } else {
        move(self, target);
    }
}

static const hop_listener *listener_at(const hop_engine *engine, size_t destination) {
    return destination == HOP_TO_FAILED_EVENTS ? NULL : &engine->listeners[destination];
}

static bool is_full(const hop_listener *listener) {
    return listener != NULL &&
           hop_queue_record_of(listener->queue)->depth >= listener->destination->max_depth;
}

bool hop_undeliverable_must_wait(hop_turn *turn, hop_listener *listener,
                                 const hop_message *message) {
    bool must_wait =
        !hop_route_discards(message) &&
        is_full(listener_at(turn->engine, hop_route_exception(listener->destination, message)));
    listener->awaits_exception_room |= must_wait;
    return must_wait;
}

const hop_listener *hop_undeliverable_blocker(const hop_engine *engine,
                                              const hop_listener *listener) {
    if (!listener->awaits_exception_room || hop_queue_record_of(listener->queue)->retrying == 0)
        return NULL;
    const hop_listener *target = listener_at(engine, listener->destination->exception_destination);
    return is_full(target) ? target : NULL;
}

static void see_off_to(hop_turn *turn, const hop_listener *listener, hop_message *message,
                       hop_downfall why, size_t destination) {
    const hop_listener *target = listener_at(turn->engine, destination);
    farewell self = {turn, listener->queue, listener->target->service, message, why};
    if (hop_has_ended(listener))
        hop_message_forget(turn, message, HOP_STATE(DISCARDED));
    else
        see_off(&self, target == NULL ? NULL : target->queue);
}

void hop_undeliverable(hop_turn *turn, const hop_listener *listener, hop_message *message,
                       hop_downfall why) {
    see_off_to(turn, listener, message, why, hop_route_exception(listener->destination, message));
}

/* An event names its destination by a number, and that of a client's is used again. */
void hop_undeliverable_as_event(hop_turn *turn, const hop_listener *listener, hop_message *message,
                                hop_downfall why) {
    see_off_to(turn, listener, message, why,
               listener->place == NULL ? HOP_TO_FAILED_EVENTS
                                       : turn->engine->assembly->system_exception);
}

/* Returns NULL for the failed events. */
static hop_queue *last_exception_queue(const hop_directory *directory,
                                       const hop_queue_record *removed) {
    if (removed->exception_destination == HOP_FAILED_EVENTS_NUMBER)
        return NULL;
    hop_queue *named = hop_directory_resolve(directory, removed->exception_destination);
    if (named != NULL && !hop_queue_record_of(named)->retired)
        return named;
    return removed->is_for_clients ? hop_directory_find(directory, HOP_SYSTEM_EXCEPTION) : NULL;
}

void hop_undeliverable_as_removed(hop_turn *turn, hop_queue *queue, hop_message *message) {
    const hop_queue_record *record = hop_queue_record_of(queue);
    const char *error =
        hop_arena_printf(turn->arena, "%s is no longer in the descriptor", record->name);
    hop_event_types types = hop_turn_types(turn);
    farewell self = {turn,
                     queue,
                     hop_event_types_service(&types, queue),
                     message,
                     {record->component, TWOHOP__REASON__REMOVED, error, error}};
    bool is_watched = hop_message_is_tied(message) || message->resubmitted;
    see_off(&self, is_watched ? NULL : last_exception_queue(types.directory, record));
}
