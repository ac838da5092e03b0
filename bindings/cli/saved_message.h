/* One line of a file of saved messages. docs/messages.md describes it. */
#pragma once

#include <stdio.h>

#include "runtime/schema/schema.h"
#include "twohop/admin.pb-c.h"

/* Takes a message that has come with its bytes. */
void hop_saved_message_write(FILE *stream, const Twohop__Admin__Message *message);

/* The types of the destination that a line is for. */
typedef struct {
    hop_schema *schema;
    const hop_service_type *service; /* NULL if it takes any type. */
} hop_saved_types;

/* Returns the message of `line` in `arena`, or NULL with HOP_INVALID. Whether it fits the
 * destination is for the admin service to say. */
HOP_MUST_USE Twohop__Wire__Message *hop_saved_message_read(hop_bytes line, hop_saved_types types,
                                                           hop_arena *arena, hop_error *error);
