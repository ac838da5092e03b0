#include "runtime/engine/offers.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/admission.h"
#include "runtime/engine/pressure.h"
#include "runtime/engine/room.h"
#include "runtime/engine/splitting.h"

#define GATHERING_MS 5
#define MOST_GATHERED_SIZE (8 * HOP_MIB)

static void keep(hop_offers *offers, const Twohop__Wire__Message *message, uint64_t tick) {
    hop_arena *arena = &offers->arena;
    if (offers->count == 0)
        hop_arena_reset(arena);
    Twohop__Wire__Message *copy = hop_arena_unpack(arena, &twohop__wire__message__descriptor,
                                                   hop_arena_pack(arena, &message->base));
    copy->terms = hop_terms_copy(copy->terms, arena);
    copy->terms->best_effort = true;
    if (offers->count == 0)
        offers->due_tick = tick + GATHERING_MS;
    if (arena->used >= MOST_GATHERED_SIZE)
        offers->due_tick = 0;
    HOP_PUSH(arena, offers->messages, offers->count, copy);
}

bool hop_offers_add(hop_engine *engine, const Twohop__Wire__Message *message, hop_error *error) {
    hop_parcel parcel;
    hop_listener *entrance = hop_admit(engine, message, &parcel, &engine->inbox, error);
    if (entrance == NULL)
        return false;
    const char *wait_reason = hop_trouble_obstacle(engine);
    if (wait_reason == NULL)
        wait_reason = hop_room_obstacle(engine, &engine->inbox);
    if (wait_reason == NULL)
        wait_reason = hop_pressure_refusal(engine, entrance, &engine->inbox);
    if (wait_reason != NULL)
        return hop_error_set(error, HOP_CONFLICT, "%s", wait_reason);
    keep(&engine->offers, message, hop_engine_tick(engine));
    return true;
}

/* They have been confirmed, so they may pass a max_depth, but not the store's own limit. */
static void store(hop_task *task, hop_turn *turn) {
    const hop_offers *offers = (hop_offers *)task;
    hop_intake_room room = hop_room_for_intake(turn);
    for (size_t index = 0; index < offers->count; index++) {
        hop_parcel parcel;
        hop_error ignored;
        const hop_listener *entrance =
            hop_admit(turn->engine, offers->messages[index], &parcel, turn->arena, &ignored);
        parcel.is_for_nobody |=
            hop_room_take(&room, parcel.payload.size + parcel.headers.size) != NULL;
        if (entrance != NULL)
            hop_turn_send(turn, entrance->queue, &parcel);
    }
}

/* Deliveries of this turn still borrow from the arena. */
static void forget(hop_task *task, const hop_error *failure) {
    (void)failure;
    hop_offers *offers = (hop_offers *)task;
    offers->messages = NULL;
    offers->count = 0;
}

void hop_offers_submit(hop_engine *engine, uint64_t tick) {
    hop_offers *offers = &engine->offers;
    if (offers->count == 0 || (hop_offers_next_tick(engine) > tick && engine->task_count == 0))
        return;
    offers->task = (hop_task){.apply = store, .finish = forget, .next = engine->tasks};
    if (engine->task_count++ == 0)
        engine->tasks_end = &offers->task.next;
    engine->tasks = &offers->task;
}

uint64_t hop_offers_next_tick(const hop_engine *engine) {
    if (engine->offers.count == 0)
        return HOP_NEVER;
    return engine->is_draining ? 0 : engine->offers.due_tick;
}
