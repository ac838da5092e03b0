/* What arrives on a destination with `key` or `ordered` first joins the line of its key. That needs
 * no worker, and goes on during a pause. */
#pragma once

#include "runtime/engine/undeliverable.h"
#include "runtime/instances/line.h"

static inline bool hop_has_unsorted(const hop_listener *listener) {
    return listener->destination->ordering != NULL && hop_queue_next_untried(listener->queue) == 0;
}

/* Sorts up to `step_limit` messages, oldest first. */
void hop_sort(hop_listener *listener, hop_turn *turn, size_t step_limit);

/* Sorts a taken message that is in no line. One that has no key becomes a failed event. */
void hop_sort_one(hop_listener *listener, hop_turn *turn, hop_slot slot, hop_message *message);

/* The key that a payload names, or NULL if it names none. Returns false if it is not of the
 * service. */
HOP_MUST_USE bool hop_key_in_payload(const hop_listener *listener, const char *operation,
                                     hop_bytes payload, hop_arena *arena, const char **key);

/* The key of a message; or NULL, and why it has none. */
const char *hop_key_of_message(const hop_listener *listener, hop_turn *turn,
                               const hop_message *message, hop_downfall *why);

bool hop_starts_instance(const hop_listener *listener, const hop_message *message);

/* Whether it has followed `on_unknown` to an operation that starts nothing. Then it has nothing to
 * do with an instance that its key has meanwhile. */
static inline bool hop_is_stray(const hop_listener *listener, const hop_message *message) {
    return message->is_fallback && !hop_starts_instance(listener, message);
}

/* Drops a taken timer that has been withdrawn on its way, and returns whether it was one. */
HOP_MUST_USE bool hop_drop_withdrawn_timer(hop_turn *turn, const hop_line *line, hop_slot slot,
                                           hop_message *message);
