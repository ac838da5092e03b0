/* Where an operator may put a message. */
#pragma once

#include "runtime/engine/turn.h"

/* The destination of this module that the message's origin headers name. Otherwise returns NULL,
 * with HOP_INVALID and a text that can follow the message's id. */
HOP_MUST_USE hop_queue *hop_message_origin(const hop_turn *turn, const hop_message *message,
                                           hop_error *error);

typedef struct {
    const char *operation;
    const hop_terms *terms; /* With the payload's type, if that is known. */
    hop_bytes payload;      /* It is looked at only if that is not. */
    bool has_been_there;    /* A queue of one service holds replies and exceptions of others too. */
} hop_newcomer;

/* Sets HOP_INVALID unless `queue` takes it. Gives the service to fit it to, which may be NULL. */
HOP_MUST_USE bool hop_queue_check_fit(const hop_turn *turn, const hop_queue *queue,
                                      hop_newcomer newcomer, const hop_service_type **service,
                                      hop_error *error);
