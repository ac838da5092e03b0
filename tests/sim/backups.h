/* The imports of the handlers' scenario, and where their backups may take a message. */
#pragma once

#include "tests/sim/model.h"

#define SIM_WEB_IMPORTS                                                                            \
    "  web: {service: probe.Step, http: 'http://127.0.0.1:1', backup: spare,\n"                    \
    "    retry: {max_failed_deliveries: 2, delay: 50ms}}\n"                                        \
    "  spare: {service: probe.Step, http: 'http://127.0.0.1:1'}\n"

/* Which import a destination is. The link may have `web` as its backup. */
sim_outlet sim_outlet_of(const char *destination);

/* Before the model takes in the rest of a sighting. */
void model_see_outlet(sim_model *self, sim_message *message, const sim_sighting *sighting);
