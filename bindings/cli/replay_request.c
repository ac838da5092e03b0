#include "bindings/cli/replay_request.h"

#include "runtime/base/delivery.h"
#include "runtime/base/hint.h"
#include "runtime/base/id.h"
#include "runtime/base/text.h"
#include "runtime/schema/answer.h"
#include "runtime/schema/json.h"
#include "runtime/schema/service.h"

/* ---- The delivery */

static const hop_destination_model *find_destination(const hop_assembly *assembly,
                                                     const Twohop__Admin__Event *event,
                                                     hop_error *error) {
    const hop_destination_model *found = hop_assembly_destination(assembly, event->destination);
    if (found == NULL) {
        hop_error_set(error, HOP_INVALID,
                      "it has failed on %s, which module %s does not have. Name the descriptor "
                      "that has it with --descriptor",
                      event->destination, assembly->module);
        return NULL;
    }
    const hop_component_model *target = &assembly->components[found->component];
    if (!found->is_for_clients && !target->only_holds &&
        (target->import == NULL || target->pipeline != NULL))
        return found;
    hop_error_set(error, HOP_INVALID,
                  "it has failed on %s, which runs no code of the module. \"twohop failed show "
                  "%s\" tells why",
                  event->destination, event->id);
    return NULL;
}

static bool starts_instance(const hop_ordering *ordering, const hop_service_type *service,
                            const Twohop__Admin__Event *event) {
    hop_error ignored;
    const hop_operation_type *operation = hop_service_find(service, event->operation, &ignored);
    return operation != NULL && ordering->operations != NULL &&
           event->delivery->for_instance == 0 &&
           ordering->operations[operation - service->operations].starts;
}

/* As the engine would decide, if the event were resubmitted now. */
static bool add_key_and_state(const hop_assembly *assembly,
                              const hop_destination_model *destination,
                              const Twohop__Admin__Event *event, hop_delivery *delivery,
                              hop_error *error) {
    const hop_ordering *ordering = assembly->destinations[destination->component].ordering;
    if (ordering == NULL)
        return true;
    if (destination->feeds_ordering || (ordering->operations != NULL && *event->key == '\0'))
        return hop_error_set(error, HOP_INVALID,
                             "it has failed before it had a key, so no handler has run. \"twohop "
                             "failed show %s\" tells why",
                             event->id);
    delivery->has_key = true;
    delivery->key = hop_bytes_of_text(event->key);
    if (ordering->state_type == NULL)
        return true;

    const Twohop__Admin__Delivery *stored = event->delivery;
    bool starts =
        starts_instance(ordering, assembly->components[destination->component].service, event);
    if (stored->is_fallback && !starts)
        return true;
    delivery->has_instance = true;
    delivery->state = hop_bytes_of_field(stored->state);
    bool lives = stored->instance != 0 &&
                 (stored->for_instance == 0 || stored->for_instance == stored->instance);
    return lives || starts ||
           hop_error_set(error, HOP_INVALID,
                         "its instance has ended or never began, so no handler would run. See "
                         "\"twohop instances show %s %s\"",
                         destination->short_name, event->key);
}

static bool add_delivery(Twohop__Worker__Replay *replay, const hop_assembly *assembly,
                         const Twohop__Admin__Event *event, hop_arena *arena, hop_error *error) {
    const Twohop__Admin__Delivery *stored = event->delivery;
    hop_id id = {0};
    if (stored == NULL || !hop_id_parse(event->id, &id))
        return hop_error_set(
            error, HOP_INVALID,
            "the engine is of another release. Use the twohop command that it runs");
    const hop_destination_model *destination = find_destination(assembly, event, error);
    if (destination == NULL)
        return false;
    hop_delivery delivery = {.token = 1,
                             .destination = (uint32_t)(destination - assembly->destinations),
                             .id_run = id.run,
                             .id_number = id.number,
                             .attempt = stored->attempt,
                             .sent_at_ms = stored->sent_at_ms,
                             .wants_answer = stored->wants_answer,
                             .redelivered = stored->is_redelivered,
                             .operation = event->operation,
                             .headers = hop_bytes_of_field(stored->headers),
                             .callback = hop_bytes_of_field(stored->callback),
                             .payload = hop_bytes_of_field(stored->payload)};
    if (!add_key_and_state(assembly, destination, event, &delivery, error))
        return false;
    replay->delivery.len = hop_delivery_packed_size(&delivery);
    replay->delivery.data = hop_arena_take(arena, replay->delivery.len);
    hop_delivery_pack(&delivery, replay->delivery.data);
    return true;
}

/* ---- The answers */

static bool find_target(const hop_assembly *assembly, const char *name, uint32_t *target,
                        hop_error *error) {
    hop_hint hint = {.wanted = name};
    for (*target = 0; *target < assembly->component_count; ++*target) {
        const hop_component_model *component = &assembly->components[*target];
        if (component->only_holds)
            continue;
        if (hop_text_equals(component->name, name))
            return true;
        hop_hint_offer(&hint, component->name);
    }
    return hop_error_set(error, HOP_INVALID, "no component or import is called \"%s\". %s", name,
                         hop_hint_sentence(&hint));
}

/* `text` is JSON, which for a fault follows the name of its type. */
static bool read_result(const hop_operation_type *operation, const char *text, hop_answer *answer,
                        hop_arena *arena, hop_error *error) {
    if (operation->is_one_way)
        return hop_error_set(error, HOP_INVALID, "%s is one-way, and needs no answer",
                             operation->name);
    const hop_type *type = operation->output;
    size_t name_length = strcspn(text, " {");
    if (name_length > 0) {
        answer->kind = HOP_ANSWER(FAULT);
        answer->fault_type = hop_arena_text(arena, hop_bytes_at(text, name_length));
        type = hop_operation_fault(operation, answer->fault_type);
    }
    if (type == NULL)
        return hop_error_set(error, HOP_INVALID,
                             "%s declares no fault \"%s\". Write a JSON object, and before it the "
                             "full name of a fault if it is one",
                             operation->name, answer->fault_type);
    hop_bytes payload = {0};
    if (!hop_json_to_payload(type, hop_bytes_of_text(text + name_length), arena, &payload, error))
        return false;
    answer->payload = hop_field_of_bytes(payload);
    return true;
}

static bool add_answer(Twohop__Worker__Replay *replay, const hop_assembly *assembly,
                       const char *text, hop_arena *arena, hop_error *error) {
    char *target = hop_arena_text(arena, hop_bytes_at(text, strcspn(text, "=")));
    const char *rest = text + strlen(target);
    char *dot = strrchr(target, '.');
    if (dot == NULL || *rest != '=')
        return hop_error_set(error, HOP_INVALID, "write it as TARGET.OPERATION=JSON");
    *dot = '\0';
    Twohop__Worker__Replay__Answer *given =
        hop_arena_message(arena, &twohop__worker__replay__answer__descriptor);
    given->operation = dot + 1;
    given->answer = hop_answer_new(arena);
    HOP_PUSH(arena, replay->answers, replay->n_answers, given);
    if (!find_target(assembly, target, &given->target, error))
        return false;
    const hop_operation_type *operation =
        hop_service_find(assembly->components[given->target].service, given->operation, error);
    return operation != NULL && read_result(operation, rest + 1, given->answer, arena, error);
}

const Twohop__Worker__Replay *hop_replay_request(const hop_command_line *line,
                                                 const hop_assembly *assembly,
                                                 const Twohop__Admin__Event *event,
                                                 hop_error *error) {
    hop_arena *arena = line->arena;
    Twohop__Worker__Replay *replay = hop_arena_message(arena, &twohop__worker__replay__descriptor);
    replay->plan = hop_assembly_plan(assembly, arena);
    replay->uses_databases = hop_has_option(line, HOP_OPTION_DATABASES);
    if (!add_delivery(replay, assembly, event, arena, error)) {
        hop_error_prefix(error, "cannot replay %s", event->id);
        return NULL;
    }
    const hop_words *answers = &line->options[HOP_OPTION_ANSWER];
    for (size_t index = 0; index < answers->count; index++) {
        if (add_answer(replay, assembly, answers->items[index], arena, error))
            continue;
        hop_error_prefix(error, "--answer %.64s", answers->items[index]);
        error->code = HOP_USAGE;
        return NULL;
    }
    return replay;
}
