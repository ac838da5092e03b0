/* Stands between engines and the database, and spoils one commit or statement: the first that
 * holds a mark. */
#pragma once

#include "tests/support/database.h"

typedef struct commit_relay commit_relay;

typedef enum {
    CUT_BEFORE_THE_END,   /* The server gets all but the word to commit, and both sides are cut. */
    CUT_THE_ANSWER,       /* The server commits, and both sides are cut. */
    CUT_THE_ENGINE_ALONE, /* As the first, but the server goes on waiting. */
    STALL,                /* As the first, but both go on waiting. */
    HOLD_THE_STATEMENT,   /* It stays on its way until it is released, even if its sender dies. */
    HOLD_THE_ANSWER,      /* The server carries it out, and its answer is held likewise. */
} commit_mishap;

/* It ends with the test. */
HOP_NEVER_NULL commit_relay *commit_relay_start(const database_server *server);
const char *commit_relay_url(const commit_relay *self);

/* If `then_refuses`, it takes no new connection afterwards, until it is told to. */
void commit_relay_spoil(commit_relay *self, const char *mark, commit_mishap mishap,
                        bool then_refuses);
bool commit_relay_has_spoilt(const commit_relay *self);
void commit_relay_release(commit_relay *self);

/* Cuts every connection, and refuses likewise. */
void commit_relay_cut_off(commit_relay *self);
void commit_relay_accept_again(commit_relay *self);

/* A listener on loopback. Until it accepts, it is a server that does not answer. */
int listen_on(int port);
