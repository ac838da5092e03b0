#include "runtime/engine/notices.h"

#include "runtime/base/bounds.h"
#include "runtime/base/headers.h"
#include "runtime/base/text.h"
#include "runtime/engine/remedy.h"
#include "runtime/recovery/groups.h"
#include "twohop/recovery.pb-c.h"

/* Returns NULL if there is none. */
static const hop_listener *handler_of(const hop_engine *engine) {
    const hop_assembly *assembly = engine->assembly;
    return assembly == NULL || assembly->failure_handler == HOP_NO_COMPONENT
               ? NULL
               : hop_internal_listener(engine, assembly->failure_handler);
}

hop_bytes hop_notice_describe(hop_turn *turn, const hop_event *event, bool has_payload) {
    hop_event_types types = hop_turn_types(turn);
    hop_error ignored;
    const hop_type *type = hop_event_type(&types, event, &ignored);
    const hop_queue *queue = hop_directory_resolve(types.directory, event->destination);
    hop_group_text group = hop_group_format(event->group);

    Twohop__FailedEvent told = TWOHOP__FAILED_EVENT__INIT;
    told.id = hop_turn_id_of(turn, event->message);
    told.time_ms = event->failed_at_ms;
    told.destination = queue == NULL ? "" : hop_queue_record_of(queue)->name;
    told.component = event->component;
    told.operation = event->message->operation;
    told.reason = (char *)hop_reason_name(event->reason);
    told.error = event->error;
    told.attempts = event->message->attempts;
    told.group = event->group == 0 ? "" : group.text;
    told.key = event->message->key;
    told.resumable = hop_message_is_resumable(event->message);
    told.payload_type = type == NULL ? "" : (char *)hop_type_layout(type)->name;
    if (has_payload)
        told.payload = hop_field_of_bytes(hop_message_payload(turn->transaction, event->message));
    return hop_arena_pack(turn->arena, &told.base);
}

void hop_notice_send(hop_turn *turn, const hop_event *event) {
    const hop_listener *handler = handler_of(turn->engine);
    hop_bytes headers = hop_bytes_of_field(event->message->headers);
    if (handler == NULL || hop_text_equals(event->component, handler->target->name) ||
        hop_headers_find(headers, HOP_NOTICE_HEADER) != NULL)
        return;

    hop_parcel parcel = {.operation = handler->target->service->operations->name,
                         .payload = hop_notice_describe(turn, event, !turn->engine->is_tight),
                         .notice =
                             hop_arena_message(turn->arena, &twohop__store__notice__descriptor)};
    parcel.notice->id = hop_turn_id_of(turn, event->message);
    parcel.notice->revision = event->revision;
    parcel.headers = hop_trace_put(
        parcel.headers, hop_trace_of(hop_message_id_of(event->message), headers), turn->arena);
    hop_error ignored;
    if (hop_headers_add(&parcel.headers, (hop_header_field){HOP_NOTICE_HEADER, parcel.notice->id},
                        turn->arena, &ignored))
        hop_turn_send(turn, handler->queue, &parcel);
}

/* Returns false if the event is to be left. */
static bool read_decision(const hop_answer *answer, hop_order *order, hop_arena *arena) {
    const Twohop__Decision *decision = answer->kind == HOP_ANSWER(DONE)
                                           ? hop_arena_unpack(arena, &twohop__decision__descriptor,
                                                              hop_bytes_of_field(answer->payload))
                                           : NULL;
    if (decision == NULL)
        return false;
    bool resubmits = decision->action == TWOHOP__DECISION__ACTION__RESUBMIT;
    order->action = resubmits ? HOP_ACTION(RESUBMIT) : HOP_ACTION(DISCARD);
    order->delay_ms = hop_min(decision->delay_ms, HOP_MAX_DURATION_MS);
    return resubmits || decision->action == TWOHOP__DECISION__ACTION__DISCARD;
}

void hop_notice_answer(hop_turn *turn, const Twohop__Store__Notice *notice,
                       const hop_answer *answer) {
    hop_order order = TWOHOP__REMEDY__ORDER__INIT;
    hop_error error;
    if (!read_decision(answer, &order, turn->arena))
        return;
    hop_event *event = hop_events_find_open(turn->transaction, notice->id, &error);
    if (event == NULL || event->revision != notice->revision)
        return;

    hop_remedy remedy = {.order = &order, .who = "on_failed_event", .is_automatic = true};
    if (!hop_remedy_apply(turn, &remedy, event, NULL, &error))
        hop_turn_note(turn, (hop_log_line){.level = HOP_LEVEL_WARNING, .event = "resubmit"},
                      event->message, "left open by on_failed_event: %s", error.text);
}
