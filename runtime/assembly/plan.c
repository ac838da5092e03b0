/* An assembly, as the plan that a worker is sent. Packing only reads the strings that are cast. */
#include "runtime/assembly/assembly.h"

static Twohop__Worker__Plan__Wire *plan_wire(const hop_wire_model *model, hop_arena *arena) {
    Twohop__Worker__Plan__Wire *wire =
        hop_arena_message(arena, &twohop__worker__plan__wire__descriptor);
    wire->reference = (char *)model->reference;
    wire->target = (uint32_t)model->target;
    wire->queues_one_way = model->queues_one_way;
    wire->queues_two_way = model->queues_two_way;
    wire->delivers_at_call = model->delivers_at_call;
    wire->timeout_ms = model->timeout_ms;
    return wire;
}

static Twohop__Worker__Plan__Component *plan_component(const hop_component_model *model,
                                                       hop_arena *arena) {
    Twohop__Worker__Plan__Component *component =
        hop_arena_message(arena, &twohop__worker__plan__component__descriptor);
    component->name = (char *)model->name;
    component->implementation = model->only_holds ? "" : (char *)model->implementation;
    component->properties = hop_field_of_bytes(model->properties);
    component->is_isolated = model->is_isolated;
    component->timeout_ms = model->timeout_ms;
    component->import = model->import;
    component->pipeline = model->pipeline;
    component->only_holds = model->only_holds;
    component->service = (char *)model->service->name;
    component->needs = model->needs;
    component->n_needs = model->need_count;
    component->first_level = (uint32_t)model->first_level;
    for (size_t index = 0; index < model->service->operation_count; index++)
        HOP_PUSH(arena, component->operations, component->n_operations,
                 (char *)model->service->operations[index].name);
    for (size_t index = 0; index < model->wire_count; index++)
        HOP_PUSH(arena, component->wires, component->n_wires,
                 plan_wire(&model->wires[index], arena));
    return component;
}

static Twohop__Worker__Plan__Destination *plan_destination(const hop_destination_model *model,
                                                           hop_arena *arena) {
    Twohop__Worker__Plan__Destination *destination =
        hop_arena_message(arena, &twohop__worker__plan__destination__descriptor);
    destination->name = (char *)model->name;
    destination->component = (uint32_t)model->component;
    return destination;
}

static Twohop__Worker__Plan__Database *plan_database(const hop_database_model *model,
                                                     hop_arena *arena) {
    Twohop__Worker__Plan__Database *database =
        hop_arena_message(arena, &twohop__worker__plan__database__descriptor);
    database->name = (char *)model->name;
    database->url = (char *)model->url->text;
    database->description = (char *)model->url->description;
    return database;
}

Twohop__Worker__Plan *hop_assembly_plan(const hop_assembly *assembly, hop_arena *arena) {
    Twohop__Worker__Plan *plan = hop_arena_message(arena, &twohop__worker__plan__descriptor);
    plan->library = (char *)assembly->library;
    plan->max_message_size = assembly->max_message_size;
    plan->propagated_headers = (char **)assembly->propagated_headers.items;
    plan->n_propagated_headers = assembly->propagated_headers.count;
    plan->sensitive_fields =
        (char **)hop_schema_sensitive_fields(assembly->schema, &plan->n_sensitive_fields);
    for (size_t index = 0; index < assembly->component_count; index++) {
        const hop_component_model *component = &assembly->components[index];
        HOP_PUSH(arena, plan->components, plan->n_components, plan_component(component, arena));
        plan->components[index]->keeps_order = assembly->destinations[index].ordering != NULL;
        if (component->pipeline != NULL ||
            (component->import != NULL && component->import->zmq == NULL))
            plan->schema = hop_field_of_bytes(assembly->descriptor_set);
    }
    for (size_t index = 0; index < assembly->destination_count; index++)
        HOP_PUSH(arena, plan->destinations, plan->n_destinations,
                 plan_destination(&assembly->destinations[index], arena));
    for (size_t index = 0; index < assembly->database_count; index++)
        HOP_PUSH(arena, plan->databases, plan->n_databases,
                 plan_database(&assembly->databases[index], arena));
    return plan;
}
