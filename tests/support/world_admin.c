/* What an operator asks of a world. */
#include "tests/support/world.h"

#include "runtime/admin/admin.h"
#include "runtime/base/text.h"

static const Twohop__Admin__Response *ask(world *self, Twohop__Admin__Request *request) {
    hop_bytes response = {0};
    hop_error error;
    request->who = "tester";
    cr_assert(hop_admin_call(self->engine, hop_arena_pack(test_arena(), &request->base),
                             test_arena(), &response, &error),
              "%s", error.text);
    return hop_arena_unpack(test_arena(), &twohop__admin__response__descriptor, response);
}

const Twohop__Admin__Response *world_admin(world *self, Twohop__Admin__Request__KindCase kind,
                                           const void *argument) {
    Twohop__Admin__Nothing nothing = TWOHOP__ADMIN__NOTHING__INIT;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = kind;
    request.get_status = argument == NULL ? &nothing : (void *)argument; /* They are a union. */
    return ask(self, &request);
}

const char *refusal_of(const Twohop__Admin__Response *response) {
    return response->kind_case == TWOHOP__ADMIN__RESPONSE__KIND_REFUSAL ? response->refusal : "";
}

static const Twohop__Admin__Response *granted(const Twohop__Admin__Response *response) {
    cr_assert_str_empty(refusal_of(response), "%s", refusal_of(response));
    return response;
}

const Twohop__Admin__Status *world_status(world *self) {
    return WORLD_ADMIN(self, GET_STATUS, NULL)->status;
}

const Twohop__Admin__Status__Destination *world_destination(world *self, const char *name) {
    const Twohop__Admin__Status *status = world_status(self);
    size_t index = 0;
    while (index < status->n_destinations &&
           !hop_text_equals(status->destinations[index]->name, name))
        index++;
    cr_assert_lt(index, status->n_destinations, "there is no destination %s", name);
    return status->destinations[index];
}

static void set_paused(world *self, const char *destination, bool resumes) {
    Twohop__Admin__Pause pause = TWOHOP__ADMIN__PAUSE__INIT;
    pause.destinations = (char **)&destination;
    pause.n_destinations = 1;
    pause.resumes = resumes;
    granted(WORLD_ADMIN(self, PAUSE, &pause));
}

void world_pause(world *self, const char *destination) {
    set_paused(self, destination, false);
}

void world_resume(world *self, const char *destination) {
    set_paused(self, destination, true);
}

Twohop__Remedy__Search *search_of(const char *where) {
    Twohop__Remedy__Search *search =
        hop_arena_message(test_arena(), &twohop__remedy__search__descriptor);
    search->where = (char *)where;
    return search;
}

const Twohop__Admin__EventPage *world_search(world *self, Twohop__Remedy__Search *search) {
    Twohop__Admin__List list = TWOHOP__ADMIN__LIST__INIT;
    list.search = search;
    return granted(WORLD_ADMIN(self, LIST_EVENTS, &list))->events;
}

const Twohop__Admin__EventPage *world_events(world *self) {
    return world_search(self, search_of(""));
}

const Twohop__Admin__Event *world_event(world *self, const char *id) {
    Twohop__Admin__Show show = TWOHOP__ADMIN__SHOW__INIT;
    show.id = (char *)id;
    return granted(WORLD_ADMIN(self, SHOW_EVENT, &show))->event;
}

const Twohop__Admin__Event *world_only_event(world *self) {
    const Twohop__Admin__EventPage *page = world_events(self);
    cr_assert_eq(page->n_events, 1, "%zu events are open:\n%s", page->n_events, world_log(self));
    return world_event(self, page->events[0]->id);
}

Twohop__Remedy__Order *order_of(Twohop__Remedy__Order__Action action) {
    Twohop__Remedy__Order *order =
        hop_arena_message(test_arena(), &twohop__remedy__order__descriptor);
    order->action = action;
    return order;
}

Twohop__Remedy__Order *setting(Twohop__Remedy__Order *order, const char *field, const char *value) {
    Twohop__Remedy__Order__Assignment *assignment =
        hop_arena_message(test_arena(), &twohop__remedy__order__assignment__descriptor);
    assignment->field = (char *)field;
    assignment->value = (char *)value;
    HOP_PUSH(test_arena(), order->assignments, order->n_assignments, assignment);
    return order;
}

const char *world_act(world *self, const char *id, Twohop__Remedy__Order *order,
                      uint64_t revision) {
    Twohop__Admin__Act act = TWOHOP__ADMIN__ACT__INIT;
    act.order = order;
    act.ids = (char **)&id;
    act.n_ids = 1;
    act.revision = revision;
    const Twohop__Admin__Response *response = WORLD_ADMIN(self, ACT, &act);
    if (response->kind_case != TWOHOP__ADMIN__RESPONSE__KIND_RESULT)
        return response->refusal;
    return response->result->done == 1 ? "" : response->result->refusals[0]->text;
}

const char *world_resubmit(world *self, const char *id) {
    return world_act(self, id, ORDER(RESUBMIT), 0);
}

const char *world_force(world *self, const char *id) {
    Twohop__Remedy__Order *order = ORDER(RESUBMIT);
    order->force = true;
    return world_act(self, id, order, 0);
}

const char *world_discard(world *self, const char *id) {
    return world_act(self, id, ORDER(DISCARD), 0);
}

const char *world_set_field(world *self, const char *id, const char *field, const char *value) {
    return world_act(self, id, setting(ORDER(EDIT), field, value), 0);
}

const char *world_set_payload(world *self, const char *id, const char *json) {
    Twohop__Remedy__Order *order = ORDER(EDIT);
    order->payload_json = (char *)json;
    return world_act(self, id, order, 0);
}

uint64_t world_start_batch(world *self, Twohop__Remedy__Order *order,
                           Twohop__Remedy__Search *search, uint64_t interval_ms) {
    Twohop__Admin__Start start = TWOHOP__ADMIN__START__INIT;
    start.order = order;
    start.search = search;
    start.interval_ns = interval_ms * HOP_NS_PER_MS;
    return granted(WORLD_ADMIN(self, START_BATCH, &start))->batch->id;
}

static const Twohop__Admin__Response *
ask_of_batch(world *self, Twohop__Admin__Request__KindCase kind, uint64_t id) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = kind;
    request.follow_batch = id;
    return ask(self, &request);
}

const Twohop__Remedy__Batch *world_batch(world *self, uint64_t id) {
    return granted(ask_of_batch(self, TWOHOP__ADMIN__REQUEST__KIND_FOLLOW_BATCH, id))->batch;
}

const char *world_cancel_batch(world *self, uint64_t id) {
    return refusal_of(ask_of_batch(self, TWOHOP__ADMIN__REQUEST__KIND_CANCEL_BATCH, id));
}

const Twohop__Admin__Groups *world_groups(world *self) {
    return WORLD_ADMIN(self, LIST_GROUPS, NULL)->groups;
}

const Twohop__Admin__ObservationPage *world_observations(world *self, const char *where) {
    Twohop__Admin__Browse browse = TWOHOP__ADMIN__BROWSE__INIT;
    browse.is_oldest_first = true;
    browse.where = (char *)where;
    return granted(WORLD_ADMIN(self, LIST_OBSERVATIONS, &browse))->observations;
}

static void append_word(hop_buffer *text, const char *word) {
    if (*word != '\0')
        hop_buffer_printf(text, " %s", word);
}

const char *world_audit(world *self, const char *subject) {
    Twohop__Admin__Browse browse = TWOHOP__ADMIN__BROWSE__INIT;
    browse.is_oldest_first = true;
    browse.where = (char *)subject;
    const Twohop__Admin__AuditPage *page = granted(WORLD_ADMIN(self, LIST_AUDIT, &browse))->audit;
    hop_buffer text = {0};
    for (size_t index = 0; index < page->n_entries; index++) {
        const Twohop__Remedy__AuditEntry *entry = page->entries[index];
        hop_buffer_printf(&text, "%s %s", entry->who, entry->action);
        append_word(&text, entry->subject);
        append_word(&text, entry->details);
        for (size_t each = 0; each < entry->n_changes; each++)
            hop_buffer_printf(&text, " %s:%s>%s", entry->changes[each]->field,
                              entry->changes[each]->before, entry->changes[each]->after);
        hop_buffer_printf(&text, "\n");
    }
    return hop_buffer_move_text(&text, test_arena());
}
