#include "runtime/engine/broker/shelf.h"

#include "runtime/base/clock.h"
#include "runtime/base/memory.h"
#include "runtime/base/quantity.h"

#include <stdlib.h>
#include <xxhash.h>

#define KEPT_OPEN_MS 2000
#define MADE_UP_NUMBERS UINT64_C(1000000000000)

hop_shelf_wishes hop_shelf_wishes_of(const hop_shelf *shelf) {
    return (hop_shelf_wishes){shelf->opening, shelf->is_open ? shelf->asked_round : 0};
}

static void close_shelf(hop_shelf *shelf) {
    for (size_t index = 0; index < shelf->count; index++)
        free(shelf->items[index]);
    free(shelf->items);
    shelf->items = NULL;
    shelf->count = 0;
    shelf->has_more = false;
    shelf->is_open = false;
    shelf->filled_round = 0;
}

static hop_id made_up_id(const hop_arrival *arrival, uint64_t hash) {
    return (hop_id){(uint32_t)arrival->imprint.high, 1 + hash % MADE_UP_NUMBERS};
}

/* Others may put messages there too. Such a one gets an id that follows from its content. */
static void label(hop_arrival *arrival) {
    const char *id = hop_headers_find(arrival->headers, HOP_ORIGIN_ID_HEADER);
    const char *time = hop_headers_find(arrival->headers, HOP_ORIGIN_TIME_HEADER);
    hop_error ignored;
    if (time == NULL || !hop_parse_time(time, &arrival->backed_out_ms, &ignored) ||
        arrival->backed_out_ms < 0)
        arrival->backed_out_ms = 0;
    arrival->has_id = id != NULL && hop_id_parse(id, &arrival->id) && arrival->id.number != 0;
    if (!arrival->has_id)
        arrival->id = made_up_id(arrival, arrival->imprint.low);
}

static bool is_before(const hop_arrival *arrival, int64_t backed_out_ms, uint64_t id_number) {
    return arrival->backed_out_ms != backed_out_ms ? arrival->backed_out_ms < backed_out_ms
                                                   : arrival->id.number < id_number;
}

static int compare_arrivals(const void *left, const void *right) {
    const hop_arrival *first = *(hop_arrival *const *)left;
    const hop_arrival *second = *(hop_arrival *const *)right;
    return is_before(second, first->backed_out_ms, first->id.number) -
           is_before(first, second->backed_out_ms, second->id.number);
}

/* A search goes by time and number, and would step over the second of two that share both. So that
 * one gets a made-up id. Returns whether there was any, and then they are out of order. */
static bool part_twins(const hop_shelf *shelf) {
    bool has_parted = false;
    for (size_t first = 0, index = 1; index < shelf->count; index++) {
        hop_arrival *later = shelf->items[index];
        if (is_before(shelf->items[first], later->backed_out_ms, later->id.number)) {
            first = index;
            continue;
        }
        uint64_t seed = later->imprint.low + later->id.number + index - first;
        later->id = made_up_id(later, XXH3_64bits(&seed, sizeof seed));
        has_parted = true;
    }
    return has_parted;
}

void hop_shelf_fill(hop_shelf *shelf, hop_shelf_wishes served, hop_arrivals *fetched,
                    bool has_more) {
    if (!shelf->is_open || served.opening != shelf->opening) {
        hop_arrivals_free(fetched);
        return;
    }
    shelf->filled_round = served.round;
    shelf->has_more = has_more;
    shelf->is_counted = false;
    if (fetched->count == 0)
        return;
    shelf->items =
        hop_reallocate(shelf->items, (shelf->count + fetched->count) * sizeof(hop_arrival *));
    for (hop_arrival *arrival; (arrival = hop_arrivals_pop(fetched)) != NULL;) {
        label(arrival);
        shelf->items[shelf->count++] = arrival;
    }
    do
        qsort(shelf->items, shelf->count, sizeof(hop_arrival *), compare_arrivals);
    while (part_twins(shelf));
}

void hop_shelf_fail(hop_shelf *shelf, uint64_t opening, const char *cause) {
    if (opening != shelf->opening)
        return;
    close_shelf(shelf);
    shelf->failed_round = shelf->asked_round;
    hop_error_set(&shelf->failure, HOP_CONFLICT, "%s", cause);
}

hop_arrivals *hop_shelf_removed(hop_shelf *shelf) {
    return &shelf->removed;
}

hop_shelf_state hop_shelf_use(hop_shelf *shelf, uint64_t *round, uint64_t tick) {
    if (*round != 0 && *round <= shelf->failed_round)
        return HOP_SHELF_FAILED;
    if (*round == 0 || *round > shelf->asked_round || !shelf->is_open)
        *round = ++shelf->asked_round;
    shelf->opening += !shelf->is_open;
    shelf->is_open = true;
    shelf->used_tick = tick;
    return *round <= shelf->filled_round ? HOP_SHELF_READY : HOP_SHELF_FILLING;
}

hop_arrival *hop_shelf_seek(const hop_shelf *shelf, int64_t backed_out_ms, uint64_t id_number) {
    size_t low = 0;
    for (size_t high = shelf->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (is_before(shelf->items[middle], backed_out_ms, id_number))
            low = middle + 1;
        else
            high = middle;
    }
    while (low < shelf->count && shelf->items[low]->fate != HOP_FATE_OPEN)
        low++;
    return low < shelf->count ? shelf->items[low] : NULL;
}

void hop_shelf_remove(hop_shelf *shelf, hop_arrival *arrival) {
    arrival->fate = HOP_FATE_ACKNOWLEDGE;
    shelf->is_changed = true;
}

void hop_shelf_conclude(hop_shelf *shelf, uint64_t tick) {
    if (shelf->is_changed) {
        size_t former_count = shelf->count;
        shelf->count = 0;
        for (size_t index = 0; index < former_count; index++) {
            if (shelf->items[index]->fate == HOP_FATE_OPEN)
                shelf->items[shelf->count++] = shelf->items[index];
            else
                hop_arrivals_push(&shelf->removed, shelf->items[index]);
        }
    }
    shelf->is_changed = false;
    if (hop_shelf_next_tick(shelf) <= tick)
        close_shelf(shelf);
}

void hop_shelf_undo(hop_shelf *shelf) {
    for (size_t index = 0; shelf->is_changed && index < shelf->count; index++)
        shelf->items[index]->fate = HOP_FATE_OPEN;
    shelf->is_changed = false;
}

uint64_t hop_shelf_next_tick(const hop_shelf *shelf) {
    return shelf->is_open ? shelf->used_tick + KEPT_OPEN_MS : HOP_NEVER;
}

void hop_shelf_free(hop_shelf *shelf) {
    close_shelf(shelf);
    hop_arrivals_free(&shelf->removed);
}
