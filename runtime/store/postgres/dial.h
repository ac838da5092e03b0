/* Connecting to PostgreSQL, and putting what libpq says into words that hold no secret. */
#pragma once

#include "runtime/assembly/database_url.h"

#include <libpq-fe.h>

/* Returns a blocking connection that drops notices; or NULL with HOP_STORE_FAILED, and an error
 * that says what is wrong and what to do. */
HOP_MUST_USE PGconn *hop_postgres_dial(const hop_database_url *url, hop_error *error);

typedef struct {
    char text[400];
} hop_postgres_reason;

/* The one line of a message of libpq's that has the reason. */
hop_postgres_reason hop_postgres_reason_in(const char *message);
