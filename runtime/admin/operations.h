/* The operations of the admin service. Each answer is in the turn's arena. One that returns NULL
 * has refused, and has written nothing. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/recovery/failed_events.h"
#include "twohop/admin.pb-c.h"

/* status.c */
Twohop__Admin__Status *hop_admin_status(hop_turn *turn);

/* event_views.c */
Twohop__Admin__EventPage *hop_admin_list_events(hop_turn *turn, const Twohop__Admin__Cursor *cursor,
                                                hop_error *error);
Twohop__Admin__Event *hop_admin_show_event(hop_turn *turn, const char *id, hop_error *error);

/* event_views.c: the destination that an event would return to, by name. */
char *hop_admin_destination_of(const hop_turn *turn, const hop_event *event);

/* event_edit.c */
Twohop__Admin__Event *hop_admin_edit_event(hop_turn *turn, const Twohop__Admin__Edit *edit,
                                           hop_error *error);

/* event_actions.c */
Twohop__Admin__ActionPage *
hop_admin_resubmit(hop_turn *turn, const Twohop__Admin__Selection *selection, hop_error *error);
Twohop__Admin__ActionPage *
hop_admin_discard(hop_turn *turn, const Twohop__Admin__Selection *selection, hop_error *error);
