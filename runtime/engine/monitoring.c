#include "runtime/engine/monitoring.h"

#include "runtime/base/text.h"
#include "runtime/engine/room.h"
#include "runtime/events/watches.h"
#include "runtime/schema/service.h"

#define US_PER_MS 1000

void hop_monitor_prepare(const hop_turn *turn, hop_delivery *delivery) {
    hop_trace trace;
    delivery->levels = turn->levels;
    if (turn->levels.size == 0 || hop_trace_find(delivery->headers, &trace))
        return;
    trace = hop_trace_of((hop_id){delivery->id_run, delivery->id_number}, delivery->headers);
    delivery->headers = hop_trace_put(delivery->headers, trace, turn->arena);
}

/* A worker has only the bytes of what goes to an import. */
static const char *find_payload_type(const hop_assembly *assembly, const hop_observation *seen) {
    for (size_t index = 0; index < assembly->component_count; index++) {
        const hop_component_model *component = &assembly->components[index];
        hop_error ignored;
        const hop_operation_type *operation =
            hop_text_equals(component->name, seen->component)
                ? hop_service_find(component->service, seen->operation, &ignored)
                : NULL;
        if (operation != NULL && (seen->kind != HOP_KIND(EXIT) || !operation->is_one_way))
            return hop_type_layout(seen->kind == HOP_KIND(EXIT) ? operation->output
                                                                : operation->input)
                ->name;
    }
    return "";
}

void hop_engine_observe(hop_engine *engine, hop_observation *observation) {
    if (observation->payload.len > HOP_MAX_OBSERVED_SIZE)
        return;
    char **texts[] = {
        &observation->component,   &observation->operation, &observation->destination,
        &observation->message_id,  &observation->trace,     &observation->span,
        &observation->parent_span, &observation->error,     &observation->payload_type};
    for (size_t index = 0; index < HOP_COUNT(texts); index++)
        *texts[index] = hop_text_keep(&engine->inbox, *texts[index]);
    if (*observation->payload_type == '\0')
        observation->payload_type = (char *)find_payload_type(engine->assembly, observation);
    observation->base.n_unknown_fields = 0;
    HOP_PUSH(&engine->inbox, engine->observations, engine->observation_count, observation);
}

void hop_monitor_keep(hop_turn *turn, hop_observation *const *observations, size_t count) {
    if (count > 0 && !hop_room_is_short(turn))
        hop_observations_add(turn->transaction, observations, count, turn->now.tick,
                             turn->engine->assembly->retention.observations_size);
}

static hop_observation *describe_failure(hop_turn *turn, const hop_listener *listener,
                                         const hop_message *message,
                                         const Twohop__Worker__Failure *failure) {
    hop_arena *arena = turn->arena;
    hop_observation *seen = hop_arena_message(arena, &twohop__monitoring__observation__descriptor);
    seen->kind = HOP_KIND(FAILURE);
    seen->time_us = turn->now.wall_ms * US_PER_MS;
    seen->destination = (char *)listener->destination->name;
    seen->message_id = hop_turn_id_of(turn, message);
    seen->attempt = message->attempts - message->earlier_attempts + 1;
    seen->trace = hop_text_keep(arena, hop_trace_format(hop_message_trace(message)).text);
    seen->reason = failure->reason;
    seen->error = hop_text_repair(arena, hop_bytes_of_field(failure->error));
    return seen;
}

static void attach_input(hop_turn *turn, hop_observation *seen, const hop_message *message,
                         hop_detail detail) {
    hop_bytes payload = hop_message_payload(turn->transaction, message);
    seen->payload_type = (char *)find_payload_type(turn->engine->assembly, seen);
    seen->payload_size = payload.size;
    seen->has_payload = detail == HOP_RECORD_FULL && payload.size <= HOP_MAX_OBSERVED_SIZE;
    if (seen->has_payload)
        seen->payload = hop_field_of_bytes(payload);
}

/* What a synchronous callee was given, and for which operation, has gone with its worker. */
void hop_monitor_failure(hop_turn *turn, const hop_listener *listener, const hop_message *message,
                         const Twohop__Worker__Failure *failure) {
    if (turn->levels.size == 0 || failure->is_observed || !hop_has_handlers(listener))
        return;
    for (size_t depth = hop_max(failure->n_path, 1); depth > 0; depth--) {
        const hop_component_model *component =
            depth == 1 ? listener->target
                       : &turn->engine->assembly->components[failure->path[depth - 1]];
        const char *operation = depth == 1 ? message->operation : "";
        hop_detail detail =
            hop_levels_get(hop_levels_of(turn->levels, component, operation), HOP_KIND(FAILURE));
        if (detail == HOP_RECORD_NONE)
            continue;
        hop_observation *seen = describe_failure(turn, listener, message, failure);
        seen->component = (char *)component->name;
        seen->operation = (char *)operation;
        seen->depth = (uint32_t)depth;
        if (depth == 1 && message->sent_at_ms != 0) /* A call's has gone with its caller. */
            attach_input(turn, seen, message, detail);
        hop_monitor_keep(turn, &seen, 1);
    }
}
