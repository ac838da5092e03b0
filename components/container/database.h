/* A worker's connections to databases, as the container uses them. They come from a library of
 * their own, which is loaded on first use, so that a module without databases never meets libpq.
 *
 * The code of an error says what it amounts to: HOP_UNREACHABLE is an outage, HOP_INVALID is a
 * mistake that no retry may repeat, and any other is an ordinary exception. */
#pragma once

#include "runtime/base/error.h"
#include "twohop/worker.pb-c.h"

typedef struct hop_database_link hop_database_link;

typedef struct {
    /* Connects to nothing yet. It borrows `database`. */
    hop_database_link *(*open)(const Twohop__Worker__Plan__Database *database);
    /* Returns the PGconn, or NULL. */
    void *(*begin)(hop_database_link *link, const char *message_id, hop_error *error);
    /* Whether the transaction is still the one that was begun, and can go on. */
    bool (*check)(hop_database_link *link, hop_error *error);
    /* Sets a savepoint; and ends it and all later ones, with or without what came since. */
    bool (*save)(hop_database_link *link, uint32_t depth, hop_error *error);
    bool (*release)(hop_database_link *link, uint32_t depth, bool undoes, hop_error *error);
    /* A transaction ends with one of these three. The last may follow either of the others. */
    bool (*prepare)(hop_database_link *link, const char *branch, hop_error *error);
    bool (*commit)(hop_database_link *link, hop_error *error);
    void (*abandon)(hop_database_link *link);
    void (*close)(hop_database_link *link);
} hop_database_library;

/* The one symbol of that library. */
#define HOP_DATABASE_LIBRARY_NAME "hop_databases_of_library"
__attribute__((visibility("default"))) extern const hop_database_library hop_databases_of_library;
