/* The threads that work for the engine on one database, each with an agent. A commit waits for the
 * server's disk, and only those on different connections share a sync. So a thread is added
 * whenever an order finds none idle, up to a limit. */
#pragma once

#include "bindings/postgres/agent.h"

typedef struct hop_crew hop_crew;

/* `first` is not connected yet. `news_signal` is an eventfd, which it writes to when it has
 * reports.
 */
HOP_MUST_USE hop_crew *hop_crew_start(hop_agent first, size_t most_threads, int news_signal,
                                      hop_error *error);

/* The agents' stop signal has to be readable by now. Takes NULL. */
void hop_crew_stop(hop_crew *crew);

void hop_crew_order(hop_crew *crew, hop_database_order order);

/* Moves those that have their reports to the end of `done`. */
void hop_crew_collect(hop_crew *crew, hop_commissions *done);
