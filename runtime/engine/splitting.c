#include "runtime/engine/splitting.h"

#include <stdlib.h>

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/destinations/retry.h"

#define PAUSE_MS 100
#define MOST_FAILURES_PER_ROUND 24
#define STEP_DIVISOR 16

static const hop_retry_policy backoff = {.delay_ms = 50, .factor = 2, .max_delay_ms = 2000};

struct hop_waiting_outcome {
    hop_waiting_outcome *next;
    hop_listener *listener;
    size_t size;
    uint8_t packed[];
};

static void push(hop_trouble *trouble, hop_waiting_outcome *outcome) {
    outcome->next = NULL;
    if (trouble->first == NULL)
        trouble->first = outcome;
    else
        trouble->last->next = outcome;
    trouble->last = outcome;
    trouble->count++;
    outcome->listener->waiting_count++;
    outcome->listener->waiting_size += outcome->size;
}

static hop_waiting_outcome *pop(hop_trouble *trouble) {
    hop_waiting_outcome *outcome = trouble->first;
    trouble->first = outcome->next;
    trouble->count--;
    outcome->listener->waiting_count--;
    outcome->listener->waiting_size -= outcome->size;
    return outcome;
}

static void keep(hop_engine *engine, const hop_outcome *outcome) {
    size_t size = protobuf_c_message_get_packed_size(&outcome->base);
    hop_waiting_outcome *kept = hop_reallocate(NULL, sizeof *kept + size);
    kept->listener =
        &engine->listeners[hop_dispatches_find(&engine->dispatches, outcome->token)->destination];
    kept->size = protobuf_c_message_pack(&outcome->base, kept->packed);
    push(&engine->trouble, kept);
}

static bool settle_oldest(hop_engine *engine, size_t count) {
    hop_trouble *trouble = &engine->trouble;
    hop_arena arena = {0};
    const hop_outcome **outcomes = HOP_NEW_ARRAY(&arena, const hop_outcome *, count);
    const hop_waiting_outcome *kept = trouble->first;
    for (size_t index = 0; index < count; index++, kept = kept->next)
        outcomes[index] = hop_arena_unpack(&arena, &twohop__worker__outcome__descriptor,
                                           hop_bytes_at(kept->packed, kept->size));

    hop_agenda part = {.outcomes = outcomes, .outcome_count = count};
    bool is_settled = hop_agenda_commit(engine, part, &trouble->cause);
    hop_arena_free(&arena);
    for (size_t index = 0; is_settled && index < count; index++)
        free(pop(trouble));
    return is_settled;
}

/* The part halves at a failure and doubles at a success. One that fails alone goes to the back. */
void hop_settle_waiting(hop_engine *engine) {
    hop_trouble *trouble = &engine->trouble;
    size_t untried_count = trouble->count;
    size_t part_size = untried_count;
    size_t earlier_count = trouble->count;
    for (size_t failures = 0; untried_count > 0 && failures < MOST_FAILURES_PER_ROUND;) {
        part_size = hop_min(part_size, untried_count);
        if (settle_oldest(engine, part_size)) {
            untried_count -= part_size;
            part_size *= 2;
            continue;
        }
        failures++;
        if (part_size == 1) {
            push(trouble, pop(trouble));
            untried_count--;
        }
        part_size = hop_max(part_size / 2, 1);
    }

    trouble->failed_rounds = trouble->count < earlier_count ? 1 : trouble->failed_rounds + 1;
    trouble->retry_tick =
        hop_engine_tick(engine) + hop_retry_wait_ms(backoff, trouble->failed_rounds, 0);
}

static bool apply_alone(hop_engine *engine, hop_task *task) {
    hop_agenda part = {.tasks = task, .task_count = 1};
    if (hop_agenda_commit(engine, part, &engine->trouble.cause))
        return true;
    task->finish(task, &engine->trouble.cause);
    return false;
}

static bool take_alone(hop_engine *engine, size_t listener) {
    hop_agenda part = {.first_listener = listener, .listener_count = 1};
    for (part.step_limit = HOP_MOST_STEPS; part.step_limit > 0; part.step_limit /= STEP_DIVISOR)
        if (hop_agenda_commit(engine, part, &engine->trouble.cause))
            return true;
    return false;
}

static void log_outage(hop_engine *engine) {
    if (!engine->trouble.is_logged)
        hop_logger_printf(engine->logger, HOP_LEVEL_ERROR, "store",
                          "%s. What it does not take is not confirmed, and is tried again",
                          engine->trouble.cause.text);
    engine->trouble.is_logged = true;
}

void hop_split(hop_engine *engine, hop_agenda agenda) {
    for (size_t index = 0; index < agenda.outcome_count; index++)
        keep(engine, agenda.outcomes[index]);
    if (agenda.outcome_count > 0)
        hop_settle_waiting(engine);

    bool is_cured = true;
    hop_task *next = agenda.tasks;
    for (size_t count = 0; count < agenda.task_count; count++) {
        hop_task *task = next;
        next = task->next;
        is_cured &= apply_alone(engine, task);
    }
    for (size_t count = 0; count < agenda.listener_count; count++)
        is_cured &= take_alone(engine, agenda.first_listener + count);

    if (!is_cured)
        engine->trouble.pause_tick = hop_engine_tick(engine) + PAUSE_MS;
}

const char *hop_trouble_obstacle(const hop_engine *engine) {
    const hop_trouble *trouble = &engine->trouble;
    return trouble->count > 0 || trouble->pause_tick > hop_engine_tick(engine) ? trouble->cause.text
                                                                               : NULL;
}

void hop_trouble_log(hop_engine *engine, bool has_written) {
    if (hop_trouble_obstacle(engine) != NULL) {
        log_outage(engine);
    } else if (engine->trouble.is_logged && has_written) {
        hop_logger_printf(engine->logger, HOP_LEVEL_INFO, "store", "the store works again");
        engine->trouble.is_logged = false;
    }
}

void hop_trouble_free(hop_trouble *trouble) {
    while (trouble->first != NULL)
        free(pop(trouble));
}
