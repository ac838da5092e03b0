#include "runtime/host/openings.h"

#include "runtime/base/clock.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"
#include "runtime/destinations/retry.h"

#include <stdlib.h>

static const hop_retry_policy backoff = {.delay_ms = 100, .factor = 2, .max_delay_ms = 10000};

typedef struct {
    const char *doubt; /* NULL if there is none. */
    hop_arena doubt_arena;
    size_t trial_count;
    uint64_t failures;
    uint64_t trial_ns;
    /* What units that begin here have turned out to need, through a `_sync` call. */
    size_t extra_need;
} opening;

struct hop_openings {
    const hop_assembly *assembly;
    opening components[];
};

hop_openings *hop_openings_new(const hop_assembly *assembly) {
    hop_openings *openings =
        hop_allocate(1, sizeof *openings + assembly->component_count * sizeof(opening));
    openings->assembly = assembly;
    for (size_t index = 0; index < assembly->component_count; index++) {
        opening *component = &openings->components[index];
        component->extra_need = HOP_NO_TRIAL;
        if (assembly->components[index].has_open)
            component->doubt = hop_arena_printf(&component->doubt_arena,
                                                "the open of component \"%s\" has not returned yet",
                                                assembly->components[index].name);
    }
    return openings;
}

void hop_openings_free(hop_openings *openings) {
    for (size_t index = 0; index < openings->assembly->component_count; index++)
        hop_arena_free(&openings->components[index].doubt_arena);
    free(openings);
}

/* The needs of `entry` by index, and then HOP_NO_TRIAL. */
static size_t need_at(const hop_openings *openings, size_t entry, size_t index) {
    const hop_component_model *component = &openings->assembly->components[entry];
    if (index < component->need_count)
        return component->needs[index];
    return index == component->need_count ? openings->components[entry].extra_need : HOP_NO_TRIAL;
}

size_t hop_openings_missing(const hop_openings *openings, size_t entry, const bool *is_open) {
    size_t need = need_at(openings, entry, 0);
    for (size_t index = 1; need != HOP_NO_TRIAL && is_open[need]; index++)
        need = need_at(openings, entry, index);
    return need;
}

/* One that is failing says more than one that has not been tried yet. */
const char *hop_openings_doubt(const hop_openings *openings, size_t entry) {
    const char *doubt = NULL;
    for (size_t index = 0, need; (need = need_at(openings, entry, index)) != HOP_NO_TRIAL;
         index++) {
        const opening *component = &openings->components[need];
        if (component->doubt != NULL && (doubt == NULL || component->failures > 0))
            doubt = component->doubt;
    }
    return doubt;
}

size_t hop_openings_next_trial(const hop_openings *openings, uint64_t *due_ns) {
    size_t next = HOP_NO_TRIAL;
    *due_ns = HOP_NEVER;
    for (size_t index = 0; index < openings->assembly->component_count; index++) {
        const opening *component = &openings->components[index];
        if (component->doubt != NULL && component->trial_count == 0 &&
            component->trial_ns < *due_ns) {
            next = index;
            *due_ns = component->trial_ns;
        }
    }
    return next;
}

void hop_openings_begin_trial(hop_openings *openings, size_t component) {
    openings->components[component].trial_count++;
}

void hop_openings_end_trial(hop_openings *openings, size_t component) {
    openings->components[component].trial_count--;
}

bool hop_openings_succeed(hop_openings *openings, size_t component) {
    opening *opened = &openings->components[component];
    bool was_failing = opened->failures > 0;
    opened->failures = 0;
    opened->doubt = NULL;
    return was_failing;
}

void hop_openings_let_be(hop_openings *openings, size_t component) {
    openings->components[component].doubt = NULL;
}

uint64_t hop_openings_fail(hop_openings *openings, size_t component, size_t entry, hop_bytes error,
                           uint64_t now_ns) {
    opening *failed = &openings->components[component];
    if (component != entry)
        openings->components[entry].extra_need = component;
    if (failed->doubt != NULL && now_ns < failed->trial_ns)
        return 0;

    hop_arena_reset(&failed->doubt_arena);
    failed->doubt = hop_arena_printf(&failed->doubt_arena, "component \"%s\" does not open: %s",
                                     openings->assembly->components[component].name,
                                     hop_text_repair(&failed->doubt_arena, error));
    failed->failures++;
    uint64_t wait_ms = hop_retry_wait_ms(backoff, failed->failures, 0);
    failed->trial_ns = now_ns + wait_ms * HOP_NS_PER_MS;
    return wait_ms;
}
