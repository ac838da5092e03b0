/* Failed events, printed. */
#pragma once

#include "bindings/cli/output.h"
#include "twohop/admin.pb-c.h"

#define HOP_EVENT_HEADINGS "ID,TIME,DESTINATION,COMPONENT,OPERATION,REASON,ATTEMPTS,ERROR"

void hop_event_add_row(hop_table *table, const Twohop__Admin__Event *event);

/* With its payload and history, if it has come with them. */
void hop_event_print_json(const Twohop__Admin__Event *event);

/* The whole story, for a person. */
void hop_event_print(const Twohop__Admin__Event *event);

void hop_event_print_payload(const char *heading, const Twohop__Admin__Payload *payload);
