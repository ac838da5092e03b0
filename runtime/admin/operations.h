/* The operations of the admin service. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/recovery/event_search.h"
#include "twohop/admin.pb-c.h"

/* One request, as it is served. All of its response is in the turn's arena. */
typedef struct {
    hop_turn *turn;
    const Twohop__Admin__Request *request;
    const char *who;
    uint64_t rest_ms;
    const char *remark; /* May be NULL. */
} hop_errand;

/* Returns its response, of the kind that admin.c lists for it; or NULL if it refuses, and has
 * written nothing. */
typedef void *hop_admin_operation(hop_errand *errand, hop_error *error);

hop_admin_operation hop_admin_get_status;         /* status.c */
hop_admin_operation hop_admin_get_assembly;       /* assembly_view.c */
hop_admin_operation hop_admin_pause;              /* controls.c */
hop_admin_operation hop_admin_watch;              /* controls.c */
hop_admin_operation hop_admin_list_groups;        /* event_lists.c */
hop_admin_operation hop_admin_list_events;        /* event_lists.c */
hop_admin_operation hop_admin_show_event;         /* event_views.c */
hop_admin_operation hop_admin_act;                /* event_actions.c */
hop_admin_operation hop_admin_start_batch;        /* batch_requests.c */
hop_admin_operation hop_admin_list_batches;       /* batch_requests.c */
hop_admin_operation hop_admin_follow_batch;       /* batch_requests.c */
hop_admin_operation hop_admin_cancel_batch;       /* batch_requests.c */
hop_admin_operation hop_admin_list_observations;  /* history.c */
hop_admin_operation hop_admin_list_audit;         /* history.c */
hop_admin_operation hop_admin_show_trace;         /* traces.c */
hop_admin_operation hop_admin_list_messages;      /* message_views.c */
hop_admin_operation hop_admin_act_on_messages;    /* message_actions.c */
hop_admin_operation hop_admin_prepare_load;       /* message_loads.c */
hop_admin_operation hop_admin_load_messages;      /* message_loads.c */
hop_admin_operation hop_admin_unsubscribe;        /* controls.c */
hop_admin_operation hop_admin_list_instances;     /* instance_lists.c */
hop_admin_operation hop_admin_show_instance;      /* instance_views.c */
hop_admin_operation hop_admin_steer_instance;     /* instance_actions.c */
hop_admin_operation hop_admin_list_breakpoints;   /* instance_actions.c */
hop_admin_operation hop_admin_set_breakpoint;     /* instance_actions.c */
hop_admin_operation hop_admin_list_transactions;  /* transactions.c */
hop_admin_operation hop_admin_decide_transaction; /* transactions.c */
hop_admin_operation hop_admin_reload;             /* reloads.c */
hop_admin_operation hop_admin_follow_reload;      /* reloads.c */

/* transactions.c */
void hop_admin_count_in_doubt(const hop_turn *turn, Twohop__Admin__Status *status);

/* event_lists.c: a filter on a sensitive field tells of its values, so it is refused and audited as
 * revealing them is. `subject` may be empty. */
HOP_MUST_USE bool hop_admin_allow_sensitive_filter(const hop_errand *errand, const char *subject,
                                                   const char *where, bool is_first_page,
                                                   hop_error *error);

/* event_lists.c: begins a scan, if that allows it. `search` may be NULL. */
HOP_MUST_USE bool hop_admin_begin_scan(const hop_errand *errand, hop_event_scan *scan,
                                       const hop_search *search, hop_error *error);

/* event_lists.c: a copy of where it has come to, or NULL at its end. */
hop_search *hop_admin_rest_of(const hop_errand *errand, const hop_event_scan *scan);

/* event_views.c: an event as a list shows it. */
Twohop__Admin__Event *hop_admin_summarise(const hop_turn *turn, const hop_event *event);

/* payload_views.c: how much of a payload may be shown. */
typedef struct {
    const hop_type *type; /* May be NULL. */
    bool may_be_sensitive;
    bool is_revealed;
} hop_payload_terms;

Twohop__Admin__Payload *hop_admin_show_payload(hop_bytes bytes, hop_payload_terms terms,
                                               hop_arena *arena);
Twohop__Admin__Observed *hop_admin_show_observation(const hop_turn *turn,
                                                    hop_observation *observation);

/* payload_views.c: adds `type`, and each that it holds, to those of the view. */
void hop_admin_add_types(Twohop__Admin__Event *view, const hop_type *type, hop_arena *arena);
