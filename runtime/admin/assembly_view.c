/* The components, queues, topics and wires of a running module, for a diagram. */
#include "runtime/admin/operations.h"
#include "runtime/engine/route.h"
#include "runtime/events/watches.h"

typedef Twohop__Admin__Assembly__Wire wire_view;
typedef Twohop__Admin__Assembly__Operation operation_view;
typedef Twohop__Admin__Assembly__Component component_view;
typedef Twohop__Admin__Assembly__Export export_view;
typedef Twohop__Admin__Assembly__Holder holder_view;

static wire_view *describe_wire(const char *reference, const hop_component_model *target,
                                bool is_async, hop_arena *arena) {
    wire_view *view = hop_arena_message(arena, &twohop__admin__assembly__wire__descriptor);
    view->reference = (char *)reference;
    view->target = (char *)target->name;
    view->is_async = is_async;
    return view;
}

static operation_view *describe_operation(const hop_turn *turn,
                                          const hop_component_model *component,
                                          const hop_operation_type *operation) {
    hop_levels levels = hop_levels_of(turn->levels, component, operation->name);
    operation_view *view =
        hop_arena_message(turn->arena, &twohop__admin__assembly__operation__descriptor);
    view->name = (char *)operation->name;
    view->is_one_way = operation->is_one_way;
    view->watch = hop_arena_message(turn->arena, &twohop__monitoring__watch__descriptor);
    view->watch->entry = HOP_WATCH_LEVEL(NONE) + hop_levels_get(levels, HOP_KIND(ENTRY));
    view->watch->exit = HOP_WATCH_LEVEL(NONE) + hop_levels_get(levels, HOP_KIND(EXIT));
    view->watch->failure = HOP_WATCH_LEVEL(NONE) + hop_levels_get(levels, HOP_KIND(FAILURE));
    return view;
}

/* Whether any operation of the target goes through its queue. */
static bool queues_any(const hop_wire_model *wire, const hop_service_type *service) {
    for (size_t index = 0; index < service->operation_count; index++)
        if (service->operations[index].is_one_way ? wire->queues_one_way : wire->queues_two_way)
            return true;
    return false;
}

static component_view *describe_component(const hop_turn *turn, size_t place) {
    const hop_assembly *assembly = turn->engine->assembly;
    const hop_component_model *component = &assembly->components[place];
    hop_arena *arena = turn->arena;
    component_view *view =
        hop_arena_message(arena, &twohop__admin__assembly__component__descriptor);
    view->name = (char *)component->name;
    view->destination = (char *)assembly->destinations[place].name;
    view->service = (char *)component->service->name;
    view->is_import = component->import != NULL;
    for (size_t index = 0; index < component->wire_count; index++) {
        const hop_wire_model *wire = &component->wires[index];
        const hop_component_model *target = &assembly->components[wire->target];
        HOP_PUSH(arena, view->wires, view->n_wires,
                 describe_wire(wire->reference, target, queues_any(wire, target->service), arena));
    }
    for (size_t index = 0; index < component->service->operation_count; index++)
        HOP_PUSH(arena, view->operations, view->n_operations,
                 describe_operation(turn, component, &component->service->operations[index]));
    return view;
}

static export_view *describe_export(const hop_turn *turn, const hop_destination_model *export) {
    const hop_assembly *assembly = turn->engine->assembly;
    export_view *view =
        hop_arena_message(turn->arena, &twohop__admin__assembly__export__descriptor);
    view->name = (char *)export->short_name;
    view->destination = (char *)export->name;
    view->wire = describe_wire("", &assembly->components[export->component],
                               !hop_route_may_bypass(assembly, export), turn->arena);
    return view;
}

static holder_view *describe_holder(const hop_turn *turn, const hop_listener *listener) {
    const hop_destination_model *model = listener->destination;
    holder_view *view =
        hop_arena_message(turn->arena, &twohop__admin__assembly__holder__descriptor);
    view->name = (char *)listener->target->name;
    view->destination = (char *)model->name;
    view->service = (char *)listener->target->service->name;
    view->is_of_client = listener->place != NULL;
    if (model->kind != HOP_DESTINATION_SUBSCRIPTION)
        return view;
    view->name = view->destination + strlen(HOP_SUBSCRIPTION_PREFIX);
    view->filter = (char *)model->filter;
    if (model->topic != HOP_NO_COMPONENT)
        view->topic = (char *)turn->engine->assembly->components[model->topic].name;
    if (!model->is_for_clients)
        view->target = (char *)listener->target->name;
    return view;
}

static void add_holder(const hop_turn *turn, const hop_listener *listener,
                       Twohop__Admin__Assembly *view) {
    hop_destination_kind kind = listener->destination->kind;
    if (kind == HOP_DESTINATION_QUEUE && listener->place == NULL)
        HOP_PUSH(turn->arena, view->queues, view->n_queues, describe_holder(turn, listener));
    if (kind == HOP_DESTINATION_TOPIC)
        HOP_PUSH(turn->arena, view->topics, view->n_topics, describe_holder(turn, listener));
    if (kind == HOP_DESTINATION_SUBSCRIPTION)
        HOP_PUSH(turn->arena, view->subscriptions, view->n_subscriptions,
                 describe_holder(turn, listener));
}

static void add_diversion(const hop_turn *turn, const hop_destination_model *from, size_t to,
                          Twohop__Admin__Assembly *view) {
    Twohop__Admin__Assembly__Diversion *diversion =
        hop_arena_message(turn->arena, &twohop__admin__assembly__diversion__descriptor);
    diversion->from = (char *)from->name;
    diversion->to = (char *)turn->engine->assembly->destinations[to].name;
    HOP_PUSH(turn->arena, view->diversions, view->n_diversions, diversion);
}

/* An export that follows its target adds nothing to the picture. */
static void add_diversions(const hop_turn *turn, const hop_destination_model *from,
                           Twohop__Admin__Assembly *view) {
    const hop_assembly *assembly = turn->engine->assembly;
    size_t to = from->exception_destination;
    if (from->has_backup && from->backup != to)
        add_diversion(turn, from, from->backup, view);
    if (to == HOP_TO_FAILED_EVENTS || to == assembly->system_exception ||
        (from->kind == HOP_DESTINATION_EXPORT &&
         to == assembly->destinations[from->component].exception_destination))
        return;
    add_diversion(turn, from, to, view);
}

void *hop_admin_get_assembly(hop_errand *errand, hop_error *error) {
    const hop_turn *turn = errand->turn;
    const hop_assembly *assembly = turn->engine->assembly;
    if (assembly == NULL) {
        hop_error_set(error, HOP_CONFLICT, "module %s is not running. Start it first",
                      turn->engine->module);
        return NULL;
    }
    Twohop__Admin__Assembly *view =
        hop_arena_message(turn->arena, &twohop__admin__assembly__descriptor);
    for (size_t index = 0; index < assembly->system_exception; index++)
        HOP_PUSH(turn->arena, view->components, view->n_components,
                 describe_component(turn, index));
    for (size_t index = assembly->first_export; index < assembly->destination_count; index++)
        HOP_PUSH(turn->arena, view->exports, view->n_exports,
                 describe_export(turn, &assembly->destinations[index]));
    for (size_t index = 0; index < turn->engine->listener_count; index++)
        if (!hop_has_ended(&turn->engine->listeners[index]))
            add_holder(turn, &turn->engine->listeners[index], view);
    for (size_t index = 0; index < assembly->destination_count; index++)
        add_diversions(turn, &assembly->destinations[index], view);
    return view;
}
