/* SIGKILL for the engine and its workers, while instances note their messages in their state. */
#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"
#include "tests/crash/load.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

SUITE(instance_kills);

#define KILL_COUNT 20
#define KEY_COUNT 6
#define STEPS_PER_ROUND 25
#define LONGEST_PAUSE_MS 30

#define MODULE                                                                                     \
    "retry: {max_failed_deliveries: 1000, delay: 5ms, factor: 1}\n"                                \
    "workers: {min: 2, max: 3}\n" LONE_FLOW("", "")

static int64_t completed_count(void) {
    return number_at(destination_status("component.f"), "completed");
}

/* Some fail once after they have changed the state, which has to come to nothing. */
static process *start_round(size_t round) {
    hop_buffer lines = {0};
    for (size_t step = round * STEPS_PER_ROUND; step < (round + 1) * STEPS_PER_ROUND; step++)
        for (size_t key = 0; key < KEY_COUNT; key++)
            hop_buffer_printf(&lines, "%s",
                              job_line(text_of("k%zu", key),
                                       text_of("note(%zu,)%s", step,
                                               (step + key) % 2 == 0 ? " once(fail)" : "")));
    const char *path = write_scratch("round.jsonl", hop_buffer_move_text(&lines, test_arena()));
    return start_process(WORDS(TWOHOP_COMMAND, "send", "in", "Go", "--file", path, "--window", "8",
                               "--timeout", "2m"));
}

static void send_beginnings(void) {
    for (size_t key = 0; key < KEY_COUNT; key++)
        output_of(TWOHOP("send", "in", "Begin", text_of("{\"label\": \"k%zu\"}", key)));
}

/* Five kills in a row may make an innocent message a failed event, which holds its key. */
static bool has_completed(int64_t count) {
    if (number_at(module_status(), "failed") > 0)
        output_of(TWOHOP("failed", "resubmit", "--all"));
    return completed_count() >= count;
}

static void expect_every_step_once_and_in_order(void) {
    hop_buffer steps = {0};
    for (size_t step = 0; step < (size_t)KILL_COUNT * STEPS_PER_ROUND; step++)
        hop_buffer_printf(&steps, "%zu,", step);
    const char *expected = hop_buffer_move_text(&steps, test_arena());
    for (size_t key = 0; key < KEY_COUNT; key++) {
        const json_t *instance =
            parse_json(output_of(TWOHOP("instances", "show", "f", text_of("k%zu", key), "--json")));
        EXPECT_TEXT(text_at(json_object_get(instance, "data"), "notes"), expected);
    }
}

Test(instance_kills, instances_keep_their_order_and_count_in_a_kill_storm) {
    hop_random random = seeded_random();
    process *engine = start_engine(MODULE);
    send_beginnings();
    for (size_t round = 0; round < KILL_COUNT; round++) {
        int64_t earlier_count = completed_count();
        process *sender = start_round(round);
        AWAIT(has_completed(earlier_count + 1));
        hop_system_sleep_ms(hop_random_next(&random) % LONGEST_PAUSE_MS);
        if (hop_random_next(&random) % 2 == 0) {
            AWAIT(kill_a_worker(engine));
        } else {
            kill_engine(engine);
            engine = start_engine(NULL);
        }
        output_of(finish_process(sender));
    }

    int64_t confirmed = (int64_t)KEY_COUNT * (1 + KILL_COUNT * STEPS_PER_ROUND);
    AWAIT(has_completed(confirmed));
    wait_until_idle();
    expect_every_step_once_and_in_order();
    audit found = {.confirmed = (uint64_t)confirmed,
                   .doubled = (uint64_t)(completed_count() - confirmed)};
    stop_engine(engine);
    output_of(TWOHOP("verify"));
    expect_clean_audit(found, "instance-kills", KILL_COUNT);
}
