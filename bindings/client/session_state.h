/* What the files behind hop_session share. Each public call holds the lock while it runs. */
#pragma once

#include "bindings/client/keeper.h"
#include "bindings/client/pending_sends.h"

/* A commit that has left, and whose reply has not come. */
typedef struct {
    uint64_t number; /* 0 if there is none. */
    uint64_t forgotten_count;
} hop_doubt;

struct hop_session {
    pthread_mutex_t lock; /* Guards `holder`, which is all that the keeper touches. */
    hop_leaseholder holder;
    hop_keeper keeper; /* It runs unless the opening has failed. */
    hop_session_mode mode;
    uint64_t timeout_ms;

    uint64_t commit_count;
    hop_doubt doubt;        /* That the program has been told of, and has to ask about. */
    hop_received *doubtful; /* The one message that it acknowledges, or NULL for all. */
    hop_pending_sends sends;

    bool is_of_switch; /* Only xa_close closes it. */
    bool is_in_branch;

    uint32_t place_count;
    uint64_t told_ms;       /* When the engine last confirmed what the program has received. */
    uint64_t idle_since_ms; /* Since when a receive has found nothing, or 0. */

    hop_error error;
    hop_arena scratch;       /* Of one call. */
    hop_arena subscriptions; /* Of the session's whole life. */
};

/* Takes the lock. Returns false, without it, if the session has failed to open. */
static inline bool hop_session_enter(hop_session *session) {
    if (!session->keeper.is_running)
        return false;
    pthread_mutex_lock(&session->lock);
    hop_arena_reset(&session->scratch);
    return true;
}

static inline hop_client_status hop_session_leave(hop_session *session, hop_client_status status) {
    pthread_mutex_unlock(&session->lock);
    return status;
}

/* The status for the session's error. */
hop_client_status hop_session_failure(const hop_session *session);

/* Sets the session's error, and returns HOP_CLIENT_REFUSED. */
HOP_PRINTF(2, 3)
hop_client_status hop_session_refuse(hop_session *session, const char *format, ...);
