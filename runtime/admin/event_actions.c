/* Resubmitting and discarding failed events. One that is refused does not stop the others. */
#include "runtime/admin/event_scan.h"
#include "runtime/admin/operations.h"
#include "runtime/base/text.h"
#include "runtime/engine/answers.h"

typedef struct {
    hop_turn *turn;
    const Twohop__Admin__Selection *selection;
    Twohop__Admin__ActionPage *page;
} bulk_action;

/* Returns false if it refuses. In a dry run it changes nothing. */
typedef bool event_action(const bulk_action *self, hop_event *event, hop_error *error);

static bool resubmit(const bulk_action *self, hop_event *event, hop_error *error) {
    hop_turn *turn = self->turn;
    if (event->message->is_abandoned && !self->selection->force)
        return hop_error_set(error, HOP_CONFLICT,
                             "%s is a request whose caller has been told that it failed, so nobody "
                             "would get its answer. To run it all the same, add --force",
                             hop_id_format(hop_message_id_of(event->message)).text);
    if (!hop_event_can_return(event, &turn->engine->directory, error))
        return false;
    if (self->selection->dry_run)
        return true;
    hop_event_resubmit(turn->transaction, event, &turn->engine->directory, turn->now.wall_ms);
    hop_log_line line = {.level = HOP_LEVEL_INFO,
                         .event = "resubmit",
                         .destination = hop_admin_destination_of(turn, event)};
    hop_turn_note(turn, line, event->message, "failed event resubmitted");
    return true;
}

static void call_back_discarded(hop_turn *turn, const hop_event *event) {
    hop_answer_message(turn, event->message,
                       hop_answer_failure(turn->arena, HOP_ANSWER(REJECTED),
                                          "the request failed, and has been discarded: %s",
                                          event->error));
}

static bool discard(const bulk_action *self, hop_event *event, hop_error *error) {
    (void)error;
    if (self->selection->dry_run)
        return true;
    hop_turn *turn = self->turn;
    hop_event_discard(turn->transaction, event);
    if (hop_message_wants_answer(event->message) && !event->message->is_request)
        call_back_discarded(turn, event);
    hop_log_line line = {.level = HOP_LEVEL_INFO, .event = "discard"};
    hop_turn_note(turn, line, event->message, "failed event discarded");
    return true;
}

/* If `event` is NULL, `error` says why. */
static void act(const bulk_action *self, event_action *action, const char *id, hop_event *event,
                hop_error *error) {
    hop_arena *arena = self->turn->arena;
    Twohop__Admin__ActionPage__Action *result =
        hop_arena_message(arena, &twohop__admin__action_page__action__descriptor);
    result->id = hop_text_keep(arena, id);
    if (event != NULL && action(self, event, error))
        result->destination = hop_admin_destination_of(self->turn, event);
    else
        result->refusal = hop_text_keep(arena, error->text);
    HOP_PUSH(arena, self->page->actions, self->page->n_actions, result);
}

static void act_on_ids(const bulk_action *self, event_action *action, hop_error *error) {
    for (size_t index = 0; index < self->selection->n_ids; index++) {
        const char *id = self->selection->ids[index];
        act(self, action, id, hop_events_find_open(self->turn->transaction, id, error), error);
    }
}

static bool act_on_found(const bulk_action *self, event_action *action, hop_error *error) {
    hop_event_scan scan;
    if (!hop_event_scan_begin(&scan, self->turn, self->selection->all, error))
        return false;
    for (hop_event *event; (event = hop_event_scan_next(&scan)) != NULL;)
        act(self, action, hop_id_format(hop_message_id_of(event->message)).text, event, error);
    self->page->next = hop_event_scan_end(&scan);
    return true;
}

static Twohop__Admin__ActionPage *act_on_selection(hop_turn *turn, event_action *action,
                                                   const Twohop__Admin__Selection *selection,
                                                   hop_error *error) {
    bulk_action self = {turn, selection,
                        hop_arena_message(turn->arena, &twohop__admin__action_page__descriptor)};
    if (selection->all != NULL)
        return act_on_found(&self, action, error) ? self.page : NULL;
    act_on_ids(&self, action, error);
    return self.page;
}

Twohop__Admin__ActionPage *
hop_admin_resubmit(hop_turn *turn, const Twohop__Admin__Selection *selection, hop_error *error) {
    return act_on_selection(turn, resubmit, selection, error);
}

Twohop__Admin__ActionPage *
hop_admin_discard(hop_turn *turn, const Twohop__Admin__Selection *selection, hop_error *error) {
    return act_on_selection(turn, discard, selection, error);
}
