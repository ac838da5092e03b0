#include "runtime/admin/backouts.h"

#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/engine/broker/inlet_state.h"

hop_inlet *hop_backout_named(const hop_engine *engine, const char *name) {
    hop_inlet *inlet = engine->inlets;
    while (inlet != NULL && !hop_text_equals(inlet->amqp->backout_name, name))
        inlet = inlet->next;
    return inlet;
}

bool hop_backout_explain(const hop_engine *engine, const char *name, hop_error *error) {
    if (engine->assembly == NULL)
        return hop_error_set(error, HOP_INVALID,
                             "a backout queue lies on a broker, which only a running module "
                             "reaches. Start it; with --paused it delivers nothing");
    if (hop_backout_named(engine, name) != NULL)
        return hop_error_set(error, HOP_INVALID,
                             "%s lies on a broker. Messages can be taken from it, but only its "
                             "export adds to it",
                             name);
    hop_hint hint = {.wanted = name};
    for (const hop_inlet *inlet = engine->inlets; inlet != NULL; inlet = inlet->next)
        hop_hint_offer(&hint, inlet->amqp->backout_name);
    return hop_error_set(error, HOP_INVALID, "no export has the backout queue \"%.128s\". %s", name,
                         hop_hint_sentence(&hint));
}

/* Its position is a time, and its end lies just past the latest that the shelf then has. */
bool hop_backout_begin(hop_message_scan *scan, hop_error *error) {
    hop_selection *selection = &scan->selection;
    hop_shelf *shelf = &scan->inlet->shelf;
    selection->destination = (char *)scan->inlet->amqp->backout_name;
    selection->instance = 0;
    hop_shelf_state state = hop_shelf_use(shelf, &selection->shelf_round, scan->turn->now.tick);
    if (state == HOP_SHELF_FAILED)
        return hop_error_set(error, HOP_CONFLICT, "%s cannot be read: %s", selection->destination,
                             shelf->failure.text);
    scan->is_waiting = state == HOP_SHELF_FILLING;
    if (!scan->is_waiting && selection->end_position == 0)
        selection->end_position =
            shelf->count == 0 ? 1 : (uint64_t)shelf->items[shelf->count - 1]->backed_out_ms + 1;
    return true;
}

/* The acknowledgement of one that was moved or deleted may have been lost. */
static bool was_recovered(const hop_message_scan *scan, const hop_arrival *arrival) {
    return arrival->has_id && arrival->is_redelivered &&
           hop_sighting_find(scan->turn->transaction, arrival->imprint) != NULL;
}

void hop_backout_step(hop_message_scan *scan, hop_found_message *found) {
    hop_selection *selection = &scan->selection;
    hop_shelf *shelf = &scan->inlet->shelf;
    hop_arrival *arrival =
        hop_shelf_seek(shelf, (int64_t)selection->position, selection->id_number);
    scan->has_ended =
        arrival == NULL || (uint64_t)arrival->backed_out_ms >= selection->end_position;
    if (scan->has_ended)
        return;
    selection->position = (uint64_t)arrival->backed_out_ms;
    selection->id_number = arrival->id.number + 1;
    if (was_recovered(scan, arrival)) {
        hop_shelf_remove(shelf, arrival);
        return;
    }
    found->arrival = arrival;
    found->message = hop_inlet_message(scan->inlet, scan->turn, arrival);
    found->message->arrived_at_ms =
        arrival->backed_out_ms != 0 ? arrival->backed_out_ms : arrival->sent_at_ms;
    if (found->message->sent_at_ms == 0)
        found->message->sent_at_ms = found->message->arrived_at_ms;
}

const char *hop_backout_remark(const hop_message_scan *scan) {
    if (!scan->has_ended || !scan->inlet->shelf.has_more)
        return NULL;
    return hop_arena_printf(scan->turn->arena,
                            "%s may have more: only %d messages or %zuMiB are looked at each time. "
                            "Move or delete those to reach the rest",
                            scan->selection.destination, HOP_SHELF_MAX_COUNT,
                            HOP_SHELF_MAX_SIZE / HOP_MIB);
}

bool hop_backout_decode(const hop_message_scan *scan, const hop_found_message *found,
                        const char *operation, bool is_replaced, hop_error *error) {
    hop_turn *turn = scan->turn;
    if (found->arrival->has_excess_headers)
        return hop_error_set(
            error, HOP_INVALID,
            "its headers are past the limit of %d or %zuKiB, and a move would lose "
            "some. Publish it again with fewer, and delete this one",
            HOP_MAX_HEADER_COUNT, HOP_MAX_HEADERS_SIZE / HOP_KIB);
    const hop_operation_type *type =
        hop_export_operation(scan->inlet->listener->destination, operation, error);
    if (type == NULL)
        return hop_error_prefix(error, "it needs an --operation");

    hop_arrival mended = *found->arrival;
    mended.operation = type->name;
    mended.wants_answer = !type->is_one_way;
    if (mended.wants_answer && hop_headers_find(mended.headers, HOP_RETURN_TO_HEADER) == NULL)
        return hop_error_set(error, HOP_INVALID,
                             "%s has an answer, and it has no reply_to. It can only be deleted",
                             type->name);
    if (!hop_arrival_decode(found->arrival, turn->engine->assembly, type, turn->arena,
                            &mended.payload, error)) {
        if (!is_replaced)
            return hop_error_prefix(error,
                                    "it does not decode, so replace it whole, with --payload");
        mended.payload = (hop_bytes){0};
    }
    int64_t sent_at_ms = found->message->sent_at_ms;
    *found->message = *hop_inlet_message(scan->inlet, turn, &mended);
    found->message->sent_at_ms = sent_at_ms != 0 ? sent_at_ms : turn->now.wall_ms;
    return true;
}

void hop_backout_remove(const hop_message_scan *scan, const hop_found_message *found) {
    hop_shelf_remove(&scan->inlet->shelf, found->arrival);
    if (!found->arrival->has_id)
        return;
    hop_sighting sighting = TWOHOP__STORE__SIGHTING__INIT;
    sighting.kind = HOP_SIGHTING(RECOVERED);
    sighting.tick = scan->turn->now.tick;
    hop_sighting_save(scan->turn->transaction, found->arrival->imprint, &sighting);
}
