/* The store in PostgreSQL. A transaction gathers its writes in memory, and its commit sends them as
 * one pipeline, behind the fence. So the server has no transaction open between commits.
 *
 * During an outage each transaction fails at its start. A commit that fails has not been made,
 * unless the store is lost with it: see claimant.h. */
#pragma once

#include "runtime/base/bounds.h"
#include "runtime/store/postgres/tenure.h"
#include "runtime/store/store.h"

#define HOP_POSTGRES_CACHE_SIZE (32 * HOP_MIB)

/* It borrows the tenure, through which nothing else may change the records meanwhile. */
HOP_NEVER_NULL hop_store *hop_postgres_store_open(hop_tenure *tenure, size_t cache_size);

/* Opens a module's store for reading, beside its engine if it has one. It borrows the URL. A
 * transaction sees the store as it was at its start, and for as long as it lasts the server can
 * clear away no dead row. */
HOP_MUST_USE hop_store *hop_postgres_snapshot_open(const hop_database_url *url, const char *module,
                                                   hop_error *error);
