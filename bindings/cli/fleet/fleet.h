/* The engines that a command is for: those of --engine, or else the one of the data directory.
 *
 * A member that fails is left out, and the command goes on with the others. It is named once, when
 * the command has ended, so a command reports only its own errors. */
#pragma once

#include "bindings/cli/command.h"
#include "twohop/admin.pb-c.h"

typedef enum {
    HOP_MEMBER_PRESENT,
    HOP_MEMBER_UNCONCERNED, /* It has nothing of what the command is about. */
    HOP_MEMBER_STANDBY,     /* It is silent, and an alternative of it has answered. */
    HOP_MEMBER_REPEATED,    /* It is an earlier member, at another address. */
    HOP_MEMBER_MISSING,     /* It is left out, for its `error`. */
} hop_presence;

typedef struct {
    size_t index;
    const char *name;      /* Its address, or NULL for the engine of the data directory. */
    const char *place;     /* For a sentence: " on " and its name, or empty. */
    size_t seat;           /* Alternatives share one: an engine and its standbys. */
    hop_command_line line; /* The command's, but for this engine alone. */
    hop_presence presence;
    const Twohop__Admin__Status *status; /* From the roll call, if it has answered that. */

    const Twohop__Admin__Request *request; /* What it is asked next, or NULL. */
    const Twohop__Admin__Response
        *response; /* To the last round. It lasts until it is next asked. */
    hop_error error;

    hop_arena status_arena;
    hop_arena response_arena;
} hop_member;

typedef struct hop_fleet {
    hop_member *members;
    size_t count;
    struct hop_connector *connector; /* NULL for the data directory. */
    uint64_t timeout_ms;
    const hop_member *stranger; /* One that runs another module than the rest, or NULL. */
} hop_fleet;

static inline bool hop_fleet_is_remote(const hop_fleet *fleet) {
    return fleet->connector != NULL;
}

/* The first that is present after `member`, or of all if that is NULL. Returns NULL at the end. */
hop_member *hop_fleet_next(const hop_fleet *fleet, const hop_member *member);
#define HOP_EACH_PRESENT(member, fleet)                                                            \
    for (hop_member * (member) = hop_fleet_next(fleet, NULL); (member) != NULL;                    \
         (member) = hop_fleet_next(fleet, member))

size_t hop_fleet_count(const hop_fleet *fleet, hop_presence presence);

/* Fails if no member is present. */
HOP_MUST_USE bool hop_fleet_check_any(const hop_fleet *fleet, hop_error *error);

/* A round: asks each present member that has a `request`, all at once, and takes the request away.
 * Only those that answer have a `response` then, and the others that were asked are left out.
 * Returns whether there was one to ask. */
bool hop_fleet_ask(hop_fleet *fleet);

/* A round with one request for all. It fails if no member is left. */
HOP_MUST_USE bool hop_fleet_ask_all(hop_fleet *fleet, const Twohop__Admin__Request *request,
                                    hop_error *error);

/* The same for a request that an engine refuses only if it lacks the thing. Such a member stays
 * present, with no `response`. */
HOP_MUST_USE bool hop_fleet_probe(hop_fleet *fleet, const Twohop__Admin__Request *request,
                                  hop_error *error);

/* One line on standard error, under the member's name if it has one. */
void hop_member_complain(const hop_member *member, const char *text);

/* Tells on standard error who is missing, and why. Returns HOP_NO_ERROR if nobody is,
 * HOP_OUTCOME_UNKNOWN if one may have carried out a change, and else HOP_UNREACHABLE. */
hop_error_code hop_fleet_name_missing(const hop_fleet *fleet);
