/* How many deliveries a worker gets at once. */
#include "runtime/host/lane.h"
#include "tests/support/suite.h"

SUITE(lane);

#define WORKER_COUNT 8

static size_t batch_count(uint64_t handler_us, size_t running_count, size_t waiting_count) {
    hop_lane lane = {.most_workers = WORKER_COUNT, .held_count = running_count};
    hop_lane_measure(&lane, handler_us * 1000);
    for (size_t count = 0; count < waiting_count; count++)
        hop_lane_add(&lane, &(hop_delivery){.operation = "Take"}, 0);

    hop_jobs batch = hop_lane_take_batch(&lane, UINT64_MAX, false, 0);
    size_t count = batch.count;
    hop_jobs_free(&batch);
    hop_lane_free(&lane);
    return count;
}

Test(lane, quick_deliveries_go_in_batches_of_a_few_milliseconds) {
    EXPECT_NUMBER(batch_count(100, 0, 500), 40);
    EXPECT_NUMBER(batch_count(1, 0, 5000), 1024);
}

Test(lane, slow_deliveries_go_in_pairs_only_under_a_backlog) {
    EXPECT_NUMBER(batch_count(10000, 0, WORKER_COUNT + 1), 2);
    EXPECT_NUMBER(batch_count(10000, 0, WORKER_COUNT), 1);
}

Test(lane, pair_that_would_be_overdue_is_not_made) {
    EXPECT_NUMBER(batch_count(13000, 0, WORKER_COUNT + 1), 1);
}

Test(lane, pair_leaves_work_for_the_next_worker) {
    EXPECT_NUMBER(batch_count(10000, WORKER_COUNT - 1, 3), 2);
    EXPECT_NUMBER(batch_count(10000, WORKER_COUNT - 1, 2), 1);
}

static uint8_t level_of_next(hop_lane *lane, bool is_for_requests, uint64_t now_ns) {
    hop_jobs batch = hop_lane_take_batch(lane, 1, is_for_requests, now_ns);
    uint8_t level = batch.first->level;
    hop_lane_finish(lane, hop_jobs_pop(&batch));
    return level;
}

Test(lane, overdue_work_takes_turns_with_requests) {
    hop_lane lane = {.most_workers = 1};
    hop_lane_add(&lane, &(hop_delivery){.operation = "Take"}, 0);
    for (size_t count = 0; count < 4; count++)
        hop_lane_add(&lane, &(hop_delivery){.operation = "Ask", .level = 1}, 0);
    EXPECT_NUMBER(level_of_next(&lane, false, 0), 1);
    EXPECT_NUMBER(level_of_next(&lane, false, 0), 1);
    EXPECT_NUMBER(level_of_next(&lane, true, HOP_OVERDUE_BATCH_NS), 1);
    EXPECT_NUMBER(level_of_next(&lane, false, HOP_OVERDUE_BATCH_NS), 0);
    hop_lane_free(&lane);
}

Test(lane, call_takes_no_room_and_is_not_recalled_by_a_hold) {
    hop_lane lane = {.most_workers = 1};
    hop_lane_add(&lane, &(hop_delivery){.token = 1, .operation = "Ask", .is_extra = true}, 0);
    EXPECT_NUMBER(hop_lane_room(&lane).count, 1);
    EXPECT_NUMBER(hop_lane_remove(&lane, HOP_EVERY_TOKEN).count, 0);
    hop_lane_free(&lane);
}
