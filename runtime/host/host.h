/* The loop that runs an engine in the real world: it waits for bindings, workers, signals and
 * timers, and gives the engine a turn whenever any of them has something. It never polls. */
#pragma once

#include "runtime/host/binding.h"
#include "runtime/host/pool.h"

typedef struct {
    hop_pool_options pool;
    const hop_binding *bindings;
    size_t binding_count;
    bool *is_stopping;        /* The loop sets it when it has read a signal to stop. */
    const bool *is_reloading; /* A binding sets it, to end the loop for another engine. */
} hop_host_options;

/* Holds back the signals that the loop will read, so that one which comes early is not fatal. */
void hop_host_hold_signals(void);

/* Whether a signal to stop is being held back. */
bool hop_host_holds_stop_signal(void);

/* Runs until SIGINT, SIGTERM, SIGHUP or a reload, then drains and stops the engine. A second such
 * signal ends the grace for running deliveries. The signals must be held. */
HOP_MUST_USE bool hop_host_run(hop_host_options options, hop_error *error);
