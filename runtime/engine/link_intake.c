#include "runtime/engine/link_intake.h"

#include "runtime/destinations/links.h"
#include "runtime/engine/admission.h"
#include "runtime/engine/pressure.h"
#include "runtime/engine/room.h"

#define MOST_ITEMS 1024
/* A sender that raises its floor as it should never comes near this. */
#define MOST_VERDICTS 4096

typedef struct {
    hop_turn *turn;
    const Twohop__Wire__Forward *forward;
    hop_linked *linked;
    hop_intake_room room;
    Twohop__Wire__Verdicts *reply;
    bool is_changed;
} reception;

/* A refusal takes room too. Returns why there is none, or NULL. */
static const char *judge(reception *self, uint64_t number, Twohop__Wire__Verdict__Kind kind,
                         const char *error) {
    const char *wait_reason =
        kind == TWOHOP__WIRE__VERDICT__KIND__STORED ? NULL : hop_room_take(&self->room, 0);
    if (wait_reason != NULL)
        return wait_reason;
    hop_linked_add(self->linked, number, kind, error, self->turn->arena);
    self->is_changed = true;
    return NULL;
}

static hop_listener *admit(hop_turn *turn, const Twohop__Wire__Forward__Item *item,
                           hop_parcel *parcel, hop_error *error) {
    if (item->message != NULL && item->withheld_size == 0)
        return hop_admit(turn->engine, item->message, parcel, turn->arena, error);
    if (hop_admit_size(turn->engine->assembly, item->withheld_size, error))
        hop_error_set(error, HOP_INVALID, "the message came without its payload");
    return NULL;
}

/* Returns why the item has to wait, or NULL once it has its verdict. */
static const char *receive_new(reception *self, const Twohop__Wire__Forward__Item *item) {
    hop_turn *turn = self->turn;
    hop_parcel parcel;
    hop_error refusal;
    const hop_listener *export = admit(turn, item, &parcel, &refusal);
    if (export == NULL)
        return judge(self, item->number, TWOHOP__WIRE__VERDICT__KIND__REFUSED, refusal.text);

    if (!hop_queue_record_of(export->queue)->is_fed_by_link)
        hop_queue_amend(export->queue)->is_fed_by_link = true;
    const char *wait_reason = hop_pressure_own_refusal(export, turn->arena);
    if (wait_reason != NULL && self->forward->insists)
        return judge(self, item->number, TWOHOP__WIRE__VERDICT__KIND__FULL, wait_reason);
    self->reply->is_full = wait_reason != NULL;
    if (wait_reason == NULL)
        wait_reason = hop_room_take(&self->room, parcel.payload.size + parcel.headers.size);
    if (wait_reason != NULL)
        return wait_reason;
    hop_turn_send(turn, export->queue, &parcel);
    return judge(self, item->number, TWOHOP__WIRE__VERDICT__KIND__STORED, "");
}

static const char *receive(reception *self, const Twohop__Wire__Forward__Item *item) {
    const hop_linked *linked = self->linked;
    if (item->number < linked->floor)
        return "this link has used the number before, so the sender's data directory has been "
               "copied or rolled back. Make it anew with twohop backup and twohop restore";
    if (hop_verdict_of(linked->verdicts, linked->n_verdicts, item->number) != NULL)
        return NULL;
    if (linked->n_verdicts >= MOST_VERDICTS)
        return "the link has too many numbers above its floor";
    return receive_new(self, item);
}

/* Returns why some of the items have to wait, or NULL. */
static const char *receive_all(reception *self) {
    hop_turn *turn = self->turn;
    const Twohop__Wire__Forward *forward = self->forward;
    if (forward->n_items > MOST_ITEMS)
        return "a request is past the limit of 1024 items";
    if (hop_turn_is_full(turn))
        return "the module is busy";
    self->linked = hop_linked_load(turn->transaction, forward->link, forward->floor);
    const char *wait_reason = NULL;
    for (size_t index = 0; wait_reason == NULL && index < forward->n_items; index++)
        wait_reason = receive(self, forward->items[index]);
    if (self->is_changed)
        hop_linked_save(turn->transaction, forward->link, self->linked);
    self->reply->verdicts = self->linked->verdicts;
    self->reply->n_verdicts = self->linked->n_verdicts;
    return wait_reason;
}

Twohop__Wire__Verdicts *hop_link_receive(hop_turn *turn, const Twohop__Wire__Forward *forward) {
    reception self = {
        .turn = turn,
        .forward = forward,
        .room = hop_room_with_reserve(turn),
        .reply = hop_arena_message(turn->arena, &twohop__wire__verdicts__descriptor),
    };
    const char *wait_reason = receive_all(&self);
    self.reply->wait_reason = wait_reason == NULL ? "" : (char *)wait_reason;
    self.reply->max_message_size = turn->engine->assembly->max_message_size;
    return self.reply;
}
