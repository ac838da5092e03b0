/* Messages on their destinations, printed. */
#pragma once

#include "bindings/cli/output.h"
#include "twohop/admin.pb-c.h"

#define HOP_MESSAGE_HEADINGS "ID,STATE,TIME,OPERATION,KEY,ATTEMPTS,ORIGIN,REASON,ERROR"

void hop_message_add_row(hop_table *table, const Twohop__Admin__Message *message);

/* With its headers, payload and history, if it has come with them. */
HOP_NEVER_NULL char *hop_message_json(const Twohop__Admin__Message *message, hop_arena *arena);
void hop_message_print_json(const Twohop__Admin__Message *message);

/* All of a message that has come whole, for a person. */
void hop_message_print(const Twohop__Admin__Message *message);

/* Adds those of `reply_to`, `best_effort`, `report` and `discard` that are set. */
void hop_json_add_terms(json_t *object, const Twohop__Wire__Terms *terms);
