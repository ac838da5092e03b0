/* What is known of the table `records`, with the changes of the open transaction on top.
 *
 * Nobody else writes to the table, so what has been read or written stays true. The cache keeps
 * rows, and also which gaps between them are empty. So most turns read nothing from the database,
 * and no seek has the server step over the same dead rows twice. Every write lands on known ground,
 * which tells an insert from an update and keeps the count of bytes exact.
 *
 * It holds about its capacity, and what one transaction that writes has touched. */
#pragma once

#include "runtime/store/postgres/rows.h"

typedef struct hop_row_cache hop_row_cache;

/* It borrows the connection, and reads through it what it does not know. */
HOP_NEVER_NULL hop_row_cache *hop_row_cache_new(hop_postgres_connection *connection,
                                                size_t capacity);
void hop_row_cache_free(hop_row_cache *cache);

/* As the operations in store.h. */
HOP_MUST_USE bool hop_row_cache_seek(hop_row_cache *cache, hop_bytes from, size_t prefix_size,
                                     hop_entry *entry, hop_error *error);
HOP_MUST_USE bool hop_row_cache_put(hop_row_cache *cache, hop_bytes key, hop_bytes value,
                                    hop_error *error);
HOP_MUST_USE bool hop_row_cache_remove(hop_row_cache *cache, hop_bytes key, hop_error *error);

/* The bytes that the changes add to the table, or take from it. */
int64_t hop_row_cache_growth(const hop_row_cache *cache);

/* Adds the statements that make the changes to the connection's pipeline. */
void hop_row_cache_send_changes(const hop_row_cache *cache);

/* One of these ends a transaction. To undo changes it forgets all that it knows, as that is rare.
 */
void hop_row_cache_keep_changes(hop_row_cache *cache);
void hop_row_cache_undo_changes(hop_row_cache *cache);

/* For a table that may have changed behind it. */
void hop_row_cache_forget(hop_row_cache *cache);
