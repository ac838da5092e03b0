/* The service window of the simulator's modules, which closes soon after a run has begun. */
#pragma once

#include "tests/sim/state.h"

#define SIM_WINDOW "service_window: {from: '09:00:25', to: '09:00:05', zone: Etc/GMT-1}"

/* Requires that neither the destination of a delivery nor its target is closed. */
void sim_require_open(simulation *self, size_t destination);
