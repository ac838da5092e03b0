/* Resubmitting and discarding failed events. One that is refused does not stop the others. */
#include "runtime/admin/event_scan.h"
#include "runtime/admin/operations.h"
#include "runtime/base/text.h"
#include "runtime/engine/answers.h"

typedef Twohop__Admin__ActionPage__Action action_result;
typedef bool event_action(hop_turn *turn, hop_event *event, hop_error *error);

static bool resubmit_by_force(hop_turn *turn, hop_event *event, hop_error *error) {
    if (!hop_event_resubmit(turn->transaction, event, &turn->engine->directory, turn->now.wall_ms,
                            error))
        return false;
    hop_log_line line = {.level = HOP_LEVEL_INFO,
                         .event = "resubmit",
                         .destination = hop_admin_destination_of(turn, event)};
    hop_turn_note(turn, line, event->message, "failed event resubmitted");
    return true;
}

static bool resubmit(hop_turn *turn, hop_event *event, hop_error *error) {
    if (event->message->is_abandoned)
        return hop_error_set(error, HOP_CONFLICT,
                             "%s is a request whose caller has been told that it failed, so nobody "
                             "would get its answer. To run it all the same, add --force",
                             hop_id_format(hop_message_id_of(event->message)).text);
    return resubmit_by_force(turn, event, error);
}

static void call_back_discarded(hop_turn *turn, const hop_event *event) {
    hop_answer_message(turn, event->message,
                       hop_answer_failure(turn->arena, HOP_ANSWER(REJECTED),
                                          "the request failed, and has been discarded: %s",
                                          event->error));
}

static bool discard(hop_turn *turn, hop_event *event, hop_error *error) {
    (void)error;
    hop_event_discard(turn->transaction, event);
    if (hop_message_wants_answer(event->message) && !event->message->is_request)
        call_back_discarded(turn, event);
    hop_log_line line = {.level = HOP_LEVEL_INFO, .event = "discard"};
    hop_turn_note(turn, line, event->message, "failed event discarded");
    return true;
}

/* If `event` is NULL, `error` says why. */
static action_result *act(hop_turn *turn, event_action *action, const char *id, hop_event *event,
                          hop_error *error) {
    action_result *result =
        hop_arena_message(turn->arena, &twohop__admin__action_page__action__descriptor);
    result->id = hop_text_keep(turn->arena, id);
    if (event != NULL && action(turn, event, error))
        result->destination = hop_admin_destination_of(turn, event);
    else
        result->refusal = hop_text_keep(turn->arena, error->text);
    return result;
}

static Twohop__Admin__ActionPage *act_on_selection(hop_turn *turn, event_action *action,
                                                   const Twohop__Admin__Selection *selection) {
    Twohop__Admin__ActionPage *page =
        hop_arena_message(turn->arena, &twohop__admin__action_page__descriptor);
    hop_error error;
    for (size_t index = 0; index < selection->n_ids; index++) {
        const char *id = selection->ids[index];
        hop_event *event = hop_events_find_open(turn->transaction, id, &error);
        HOP_PUSH(turn->arena, page->actions, page->n_actions, act(turn, action, id, event, &error));
    }
    if (selection->all == NULL)
        return page;

    hop_event_scan scan = hop_event_scan_begin(turn, selection->all);
    for (hop_event *event; (event = hop_event_scan_next(&scan)) != NULL;) {
        hop_id_text id = hop_id_format(hop_message_id_of(event->message));
        HOP_PUSH(turn->arena, page->actions, page->n_actions,
                 act(turn, action, id.text, event, &error));
    }
    page->next = scan.cursor;
    return page;
}

Twohop__Admin__ActionPage *hop_admin_resubmit(hop_turn *turn,
                                              const Twohop__Admin__Selection *selection) {
    return act_on_selection(turn, selection->force ? resubmit_by_force : resubmit, selection);
}

Twohop__Admin__ActionPage *hop_admin_discard(hop_turn *turn,
                                             const Twohop__Admin__Selection *selection) {
    return act_on_selection(turn, discard, selection);
}
