/* All that is known of one request: its monitoring events, and its failed events. */
#include "runtime/admin/operations.h"
#include "runtime/base/text.h"

#define MOST_OBSERVATIONS 1000
#define MOST_EVENTS 100

static hop_trace_id trace_of_message(hop_transaction *transaction, hop_id message, const char *id) {
    hop_error ignored;
    const hop_event *event = hop_events_find(transaction, id, &ignored);
    if (event != NULL)
        return hop_message_trace(event->message);
    hop_trace_id trace = hop_trace_of(message, (hop_bytes){0}).id;
    const hop_observation *first =
        hop_observations_get(transaction, hop_observations_next_in_trace(transaction, trace, 0));
    hop_trace_id named = {0};
    return first != NULL && hop_trace_id_parse(first->trace, &named) ? named : trace;
}

static bool find_trace(hop_transaction *transaction, const char *id, hop_trace_id *trace,
                       hop_error *error) {
    hop_id message = {0};
    if (!hop_id_parse_any(id, &message))
        return hop_trace_id_parse(id, trace) ||
               hop_error_set(error, HOP_INVALID,
                             "\"%.64s\" is not the id of a message or a failed event, nor of a "
                             "trace, which has 32 hexadecimal digits",
                             id);
    *trace = trace_of_message(transaction, message, id);
    return true;
}

static void add_observations(const hop_turn *turn, hop_trace_id trace, Twohop__Admin__Trace *view) {
    hop_transaction *transaction = turn->transaction;
    for (uint64_t number = 0;
         (number = hop_observations_next_in_trace(transaction, trace, number + 1)) != 0;) {
        view->is_cut = view->n_observations == MOST_OBSERVATIONS || hop_turn_is_full(turn);
        if (view->is_cut)
            return;
        hop_observation *observation = hop_observations_get(transaction, number);
        if (observation != NULL)
            HOP_PUSH(turn->arena, view->observations, view->n_observations,
                     hop_admin_show_observation(turn, observation));
    }
}

static void add_events(const hop_turn *turn, hop_trace_id trace, Twohop__Admin__Trace *view) {
    for (uint64_t number = 0;
         (number = hop_events_next_in_trace(turn->transaction, trace, number + 1)) != 0;) {
        if (view->n_events == MOST_EVENTS) {
            view->is_cut = true;
            return;
        }
        const hop_event *event = hop_events_get(turn->transaction, number);
        if (event == NULL)
            continue;
        Twohop__Admin__Event *summary = hop_admin_summarise(turn, event);
        summary->history = event->message->history;
        summary->n_history = event->message->n_history;
        HOP_PUSH(turn->arena, view->events, view->n_events, summary);
    }
}

void *hop_admin_show_trace(hop_errand *errand, hop_error *error) {
    const hop_turn *turn = errand->turn;
    hop_trace_id trace = {0};
    if (!find_trace(turn->transaction, errand->request->show_trace, &trace, error))
        return NULL;
    Twohop__Admin__Trace *view = hop_arena_message(turn->arena, &twohop__admin__trace__descriptor);
    view->id = hop_text_keep(turn->arena, hop_trace_format(trace).text);
    add_observations(turn, trace, view);
    add_events(turn, trace, view);
    return view;
}
