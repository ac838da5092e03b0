/* The fleet that a command line and the environment name. */
#pragma once

#include "bindings/cli/fleet/fleet.h"

#define HOP_MAX_ENGINES 256

/* Asks nobody yet. Start `fleet` zeroed, and close it even after a failure, which is HOP_USAGE. */
HOP_MUST_USE bool hop_fleet_open(hop_fleet *fleet, const hop_command_line *line, hop_error *error);
void hop_fleet_close(hop_fleet *fleet);

/* Whether the command line or the environment names engines in place of a data directory. */
bool hop_names_engines(const hop_command_line *line);
