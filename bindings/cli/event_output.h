/* Failed events, printed. */
#pragma once

#include "bindings/cli/output.h"
#include "twohop/admin.pb-c.h"

#define HOP_EVENT_HEADINGS "ID,TIME,DESTINATION,COMPONENT,OPERATION,KEY,REASON,ATTEMPTS,ERROR"

void hop_event_add_row(hop_table *table, const Twohop__Admin__Event *event);

/* All of it but its payloads. */
json_t *hop_event_json(const Twohop__Admin__Event *event);

/* With its payload and history, if it has come with them. `engine` is the name of the one that has
 * it, or NULL for a data directory. */
void hop_event_print_json(const Twohop__Admin__Event *event, const char *engine);

/* The whole story, for a person. */
void hop_event_print(const Twohop__Admin__Event *event, const char *engine);

void hop_event_print_payload(const char *heading, const Twohop__Admin__Payload *payload);

/* The parts that a message has too. In JSON, of two headers with one name the first counts. */
void hop_headers_print(Twohop__Wire__Header *const *headers, size_t count);
void hop_history_print(Twohop__Attempt *const *history, size_t count);
json_t *hop_headers_json(Twohop__Wire__Header *const *headers, size_t count);
json_t *hop_history_json(Twohop__Attempt *const *history, size_t count);

/* For hop_print_json_with. `payload` may be NULL. */
const char *hop_payload_members(const char *name, const Twohop__Admin__Payload *payload,
                                hop_arena *arena);

/* The difference that an order makes. */
HOP_NEVER_NULL char *hop_change_text(const Twohop__Remedy__Change *change, hop_arena *arena);
json_t *hop_changes_json(Twohop__Remedy__Change *const *changes, size_t count);
void hop_changes_print(Twohop__Remedy__Change *const *changes, size_t count);
