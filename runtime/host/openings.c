#include "runtime/host/openings.h"

#include <stdlib.h>

#include "runtime/base/clock.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"
#include "runtime/destinations/retry.h"

static const hop_retry_policy backoff = {.delay_ms = 100, .factor = 2, .max_delay_ms = 10000};

typedef struct opening opening;
struct opening {
    bool is_proven;
    bool is_on_trial;
    uint64_t failures;
    uint64_t trial_ns;
    const char *error; /* NULL unless it is failing. */
    hop_arena error_arena;
    /* What units that begin here have turned out to need, through a `_sync` call. */
    const opening *extra_need;
};

struct hop_openings {
    const hop_assembly *assembly;
    opening components[];
};

hop_openings *hop_openings_new(const hop_assembly *assembly) {
    hop_openings *openings =
        hop_allocate(1, sizeof *openings + assembly->component_count * sizeof(opening));
    openings->assembly = assembly;
    for (size_t index = 0; index < assembly->component_count; index++)
        openings->components[index].is_proven = !assembly->components[index].has_open;
    return openings;
}

void hop_openings_free(hop_openings *openings) {
    for (size_t index = 0; index < openings->assembly->component_count; index++)
        hop_arena_free(&openings->components[index].error_arena);
    free(openings);
}

/* Prefers one that is failing to one that has not been tried yet. */
static const opening *find_unproven_need(const hop_openings *openings, size_t entry) {
    const hop_component_model *component = &openings->assembly->components[entry];
    const opening *found = openings->components[entry].extra_need;
    if (found != NULL && found->is_proven)
        found = NULL;
    for (size_t index = 0; index < component->need_count; index++) {
        const opening *need = &openings->components[component->needs[index]];
        if (!need->is_proven && (found == NULL || found->error == NULL))
            found = need;
    }
    return found;
}

bool hop_openings_allow(const hop_openings *openings, size_t entry) {
    return find_unproven_need(openings, entry) == NULL;
}

const char *hop_openings_obstacle(const hop_openings *openings, size_t entry) {
    const opening *need = find_unproven_need(openings, entry);
    return need == NULL ? NULL : need->error;
}

size_t hop_openings_next_trial(const hop_openings *openings, uint64_t *due_ns) {
    size_t next = HOP_NO_TRIAL;
    *due_ns = HOP_NEVER;
    for (size_t index = 0; index < openings->assembly->component_count; index++) {
        const opening *component = &openings->components[index];
        if (!component->is_proven && !component->is_on_trial && component->trial_ns < *due_ns) {
            next = index;
            *due_ns = component->trial_ns;
        }
    }
    return next;
}

void hop_openings_set_on_trial(hop_openings *openings, size_t component, bool is_on_trial) {
    openings->components[component].is_on_trial = is_on_trial;
}

bool hop_openings_succeed(hop_openings *openings, size_t component) {
    opening *opened = &openings->components[component];
    bool was_failing = opened->error != NULL;
    opened->is_proven = true;
    opened->failures = 0;
    opened->error = NULL;
    return was_failing;
}

uint64_t hop_openings_fail(hop_openings *openings, size_t component, size_t entry, hop_bytes error,
                           uint64_t now_ns) {
    opening *failed = &openings->components[component];
    openings->components[entry].extra_need = failed;
    if (!failed->is_proven && now_ns < failed->trial_ns)
        return 0;

    hop_arena_reset(&failed->error_arena);
    failed->error = hop_arena_printf(&failed->error_arena, "component \"%s\" does not open: %s",
                                     openings->assembly->components[component].name,
                                     hop_text_repair(&failed->error_arena, error));
    failed->is_proven = false;
    failed->failures++;
    uint64_t wait_ms = hop_retry_wait_ms(backoff, failed->failures, 0);
    failed->trial_ns = now_ns + wait_ms * HOP_NS_PER_MS;
    return wait_ms;
}
