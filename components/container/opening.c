/* Opening a component, once in each worker. */
#include "components/container/unit.h"

static void note_beginning(const hop_container *container) {
    hop_clock clock = container->options.clock;
    atomic_store(&container->options.progress->began_ns, clock.steady_ns(clock.self));
}

/* Returns NULL on success, else the exception in `arena`. */
static hop_exception *run_open(hop_container *container, hop_hosted_component *component,
                               hop_arena *arena) {
    hop_unit opening = {.container = container, .arena = &component->open_arena};
    hop_ctx ctx = {.unit = &opening, .component = component, .depth = 1};
    container->options.progress->opening = component->index + 1;
    hop_status status = component->implementation.open(&ctx, &component->self);
    container->options.progress->opening = 0;
    /* The time that it took is not the message's. */
    note_beginning(container);
    if (hop_judge(&ctx, status) == HOP_OK)
        return NULL;

    hop_exception *exception = hop_arena_unpack(arena, &twohop__worker__failure__descriptor,
                                                hop_arena_pack(arena, &ctx.exception->base));
    hop_arena_free(&component->open_arena);
    component->self = NULL;
    return exception;
}

bool hop_ensure_open(hop_unit *unit, hop_hosted_component *component) {
    hop_container *container = unit->container;
    if (unit->open_failure != NULL || component->is_open)
        return unit->open_failure == NULL;
    if (component->implementation.open != NULL)
        unit->open_failure = run_open(container, component, unit->arena);
    if (unit->open_failure != NULL)
        return false;
    component->is_open = true;
    HOP_PUSH(&container->arena, container->opened, container->opened_count, component);
    return true;
}

Twohop__Worker__Outcome *hop_container_open(hop_container *container, uint32_t component,
                                            hop_arena *arena) {
    hop_unit unit = {.container = container, .arena = arena};
    Twohop__Worker__Outcome *outcome =
        hop_arena_message(arena, &twohop__worker__outcome__descriptor);
    if (!hop_ensure_open(&unit, &container->components[component])) {
        outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN;
        outcome->failure = unit.open_failure;
    }
    return outcome;
}
