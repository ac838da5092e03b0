#include "components/container/container.h"

#include <stdlib.h>

#include "components/container/unit.h"
#include "runtime/base/memory.h"
#include "runtime/base/sized.h"
#include "runtime/base/text.h"

static const hop_component *find_implementation(const hop_module_contents *module,
                                                const char *name) {
    for (const hop_component *const *each = module->components; each != module->components_end;
         each++)
        if (hop_text_equals((*each)->name, name))
            return *each;
    return NULL;
}

static bool implement(hop_container *container, hop_hosted_component *component) {
    const Twohop__Worker__Plan__Component *plan = component->plan;
    if (plan->import != NULL || plan->pipeline != NULL || plan->only_holds)
        return true;
    hop_component *implementation = &component->implementation;
    hop_read_sized(implementation, sizeof *implementation,
                   find_implementation(container->options.module, plan->implementation));
    if (implementation->service == NULL)
        return false;
    if (implementation->properties == NULL)
        return true;
    component->properties = hop_arena_unpack(&container->arena, implementation->properties,
                                             hop_bytes_of_field(plan->properties));
    return component->properties != NULL;
}

static bool offers(const hop_hosted_component *target, const hop_service *service) {
    if (target->plan->import != NULL || target->plan->only_holds)
        return hop_text_equals(target->plan->service, service->name);
    return target->implementation.service->service == service;
}

static bool wire_reference(hop_container *container, hop_hosted_component *component,
                           const hop_reference *reference) {
    hop_wired_reference wired = {.reference = reference};
    for (size_t index = 0; index < component->plan->n_wires; index++) {
        const Twohop__Worker__Plan__Wire *wire = component->plan->wires[index];
        if (!hop_text_equals(wire->reference, reference->name))
            continue;
        if (!offers(&container->components[wire->target], reference->service))
            return false;
        HOP_PUSH(&container->arena, wired.wires, wired.wire_count, wire);
    }
    HOP_PUSH(&container->arena, component->references, component->reference_count, wired);
    return wired.wire_count > 0;
}

static bool wire(hop_container *container, hop_hosted_component *component) {
    const hop_reference *const *references = component->implementation.references;
    for (; references != NULL && *references != NULL; references++)
        if (!wire_reference(container, component, *references))
            return false;
    return true;
}

/* The plan was checked against the library, so this fails only if the file has changed since. */
static bool for_each_component(hop_container *container,
                               bool (*step)(hop_container *, hop_hosted_component *),
                               hop_error *error) {
    for (size_t index = 0; index < container->options.plan->n_components; index++)
        if (!step(container, &container->components[index]))
            return hop_error_set(error, HOP_INVALID,
                                 "%s has changed, and no longer fits component \"%s\". Restart the "
                                 "module",
                                 container->options.plan->library,
                                 container->components[index].plan->name);
    return true;
}

hop_container *hop_container_new(hop_container_options options, hop_error *error) {
    hop_container *container = hop_allocate(1, sizeof *container);
    container->options = options;
    container->components =
        HOP_NEW_ARRAY(&container->arena, hop_hosted_component, options.plan->n_components);
    for (uint32_t index = 0; index < options.plan->n_components; index++) {
        container->components[index].index = index;
        container->components[index].plan = options.plan->components[index];
    }
    if (for_each_component(container, implement, error) &&
        for_each_component(container, wire, error))
        return container;
    hop_container_close(container);
    return NULL;
}

void hop_container_close(hop_container *container) {
    if (container == NULL)
        return;
    for (size_t index = container->opened_count; index-- > 0;) {
        hop_hosted_component *component = container->opened[index];
        if (component->implementation.close != NULL)
            component->implementation.close(component->self);
        hop_arena_free(&component->open_arena);
    }
    for (size_t index = 0; index < container->options.plan->n_components; index++)
        if (container->components[index].binding != NULL)
            container->components[index].binding->close(container->components[index].self);
    if (container->pipelines_self != NULL)
        container->pipelines->close(container->pipelines_self);
    hop_enlistments_close(container);
    hop_arena_free(&container->arena);
    free(container);
}
