/* The statements on a store's `control` row, and on its lock.
 *
 * Whoever writes to the store holds an advisory lock, which ends with its connection. The row has
 * the epoch, which each new holder raises and each commit checks, and counts the commits and the
 * beats, by which a holder shows that it is alive. */
#pragma once

#include "runtime/store/postgres/connection.h"

#define HOP_POSTGRES_LAYOUT 1 /* Of the tables. */

/* The states of a store. All but the first belong to a move, and no engine runs in them. */
#define HOP_STORE_READY "ready"
#define HOP_STORE_ARRIVING "arriving" /* It is being filled, and the true one is elsewhere. */
#define HOP_STORE_LEAVING "leaving"   /* It is whole, and its copy may not be in place yet. */
#define HOP_STORE_MOVED "moved"       /* It is empty. */

#define HOP_HOLDER_SIZE 256

typedef struct {
    char store_id[33]; /* Drawn when the tables are made. */
    char state[16];
    char holder[HOP_HOLDER_SIZE]; /* Of the epoch, or "" once it has ended in order. */
    char mover[HOP_HOLDER_SIZE];  /* The data directory of the last move, or "". */
    uint64_t epoch;
    uint64_t commit_count;
    uint64_t beat_count;
    uint64_t used; /* Bytes, by the records. */

    /* The server's processes, by id: the holder's latest, that of this connection, and that with
     * the lock or 0. */
    uint64_t holder_process;
    uint64_t own_process;
    uint64_t locker;
    uint64_t locker_statement_us; /* When its latest statement began, if this user may know. */
    bool is_locker_working;       /* So it is the server, and not its client, that takes time. */
} hop_control;

/* Adds to the pipeline what the rest needs after each opening. */
void hop_control_prepare(hop_postgres_connection *connection);

/* Refuses a layout that is newer than this release's, and closes the connection if the server has
 * turned fsync off. */
HOP_MUST_USE bool hop_control_read(hop_postgres_connection *connection, hop_control *control,
                                   hop_error *error);

/* Fails with HOP_CONFLICT unless the state is HOP_STORE_READY. */
HOP_MUST_USE bool hop_control_check_ready(const hop_postgres_connection *connection,
                                          const hop_control *control, hop_error *error);

/* Takes the lock if it is free. With it comes the certainty that every transaction of an earlier
 * holder has ended. */
HOP_MUST_USE bool hop_control_lock(hop_postgres_connection *connection, bool *is_locked,
                                   hop_error *error);
HOP_MUST_USE bool hop_control_unlock(hop_postgres_connection *connection, hop_error *error);

/* Has the server end that process, if it still holds the lock. It takes a moment to go. */
HOP_MUST_USE bool hop_control_evict(hop_postgres_connection *connection, uint64_t locker,
                                    hop_error *error);

/* These only add to the pipeline. Each does nothing unless `epoch` is the present one. */
void hop_control_raise_epoch(hop_postgres_connection *connection, uint64_t epoch,
                             const char *holder);
void hop_control_beat(hop_postgres_connection *connection, uint64_t epoch);
void hop_control_resign(hop_postgres_connection *connection, uint64_t epoch);

/* Adds the fence: a statement that counts one more commit, and fails the transaction unless the
 * epoch and the count are those given, and fsync is on. */
void hop_control_fence(hop_postgres_connection *connection, uint64_t epoch, uint64_t commit_count,
                       uint64_t used);

/* Adds a change of state, to follow the fence. */
void hop_control_set_state(hop_postgres_connection *connection, const char *state,
                           const char *mover);
