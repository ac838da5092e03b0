#include "bindings/cli/fleet/roll_call.h"

#include "bindings/cli/admin_client.h"
#include "bindings/cli/fleet/route.h"
#include "runtime/base/text.h"

static void forget(hop_fleet *fleet) {
    fleet->stranger = NULL;
    for (size_t index = 0; index < fleet->count; index++) {
        hop_member *member = &fleet->members[index];
        hop_arena_reset(&member->status_arena);
        member->status = NULL;
        member->presence = HOP_MEMBER_PRESENT;
        hop_route *route = member->line.route;
        if (route != NULL) {
            *route->mark = '\0';
            route->timeout_ms = fleet->timeout_ms;
        }
    }
}

static void ask_directory(hop_member *member, uint64_t timeout_ms) {
    member->status = hop_admin_ask_status(hop_data_path(&member->line), timeout_ms,
                                          &member->status_arena, &member->error);
    if (member->status == NULL)
        member->presence = HOP_MEMBER_MISSING;
}

static void ask_engines(hop_fleet *fleet) {
    hop_arena arena = {0};
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(GET_STATUS, &arena);
    HOP_EACH_PRESENT (member, fleet)
        member->request = &request;
    hop_fleet_ask(fleet);
    HOP_EACH_PRESENT (member, fleet)
        member->status = hop_admin_keep(&member->response->status->base, &member->status_arena);
    hop_arena_free(&arena);
}

static void drop_repeats(hop_fleet *fleet) {
    HOP_EACH_PRESENT (member, fleet) {
        for (hop_member *later = member; (later = hop_fleet_next(fleet, later)) != NULL;)
            if (hop_text_equals(later->line.route->mark, member->line.route->mark))
                later->presence = HOP_MEMBER_REPEATED;
    }
}

static size_t count_fellows(const hop_fleet *fleet, const hop_member *member) {
    size_t count = 0;
    HOP_EACH_PRESENT (other, fleet)
        count += hop_text_equals(other->status->module, member->status->module);
    return count;
}

static void drop_strangers(hop_fleet *fleet) {
    const hop_member *leader = hop_fleet_next(fleet, NULL);
    HOP_EACH_PRESENT (member, fleet) {
        if (count_fellows(fleet, member) > count_fellows(fleet, leader))
            leader = member;
    }
    HOP_EACH_PRESENT (member, fleet) {
        if (hop_text_equals(member->status->module, leader->status->module))
            continue;
        hop_error_set(
            &member->error, HOP_CONFLICT,
            "it runs module \"%.128s\", not \"%.128s\". Leave it out, or mend its address",
            member->status->module, leader->status->module);
        member->presence = HOP_MEMBER_MISSING;
        fleet->stranger = member;
    }
}

static bool is_seat_taken(const hop_fleet *fleet, size_t seat) {
    for (size_t index = 0; index < fleet->count; index++) {
        const hop_member *member = &fleet->members[index];
        if (member->seat == seat &&
            (member->presence == HOP_MEMBER_PRESENT || member->presence == HOP_MEMBER_REPEATED))
            return true;
    }
    return false;
}

/* Only silence is excused. One that refuses the token is up, and may have a store of its own. */
static void excuse_standbys(hop_fleet *fleet) {
    for (size_t index = 0; index < fleet->count; index++) {
        hop_member *member = &fleet->members[index];
        if (member->presence == HOP_MEMBER_MISSING && member->error.code == HOP_UNREACHABLE &&
            is_seat_taken(fleet, member->seat))
            member->presence = HOP_MEMBER_STANDBY;
    }
}

bool hop_fleet_call_roll(hop_fleet *fleet, hop_error *error) {
    forget(fleet);
    if (hop_fleet_is_remote(fleet)) {
        ask_engines(fleet);
        drop_repeats(fleet);
        drop_strangers(fleet);
        excuse_standbys(fleet);
    } else {
        ask_directory(&fleet->members[0], fleet->timeout_ms);
    }
    return hop_fleet_check_any(fleet, error);
}

bool hop_fleet_gather(hop_fleet *fleet, hop_error *error) {
    return !hop_fleet_is_remote(fleet) || hop_fleet_call_roll(fleet, error);
}

bool hop_fleet_gather_for_change(hop_fleet *fleet, hop_error *error) {
    return hop_fleet_gather(fleet, error) &&
           (fleet->stranger == NULL ||
            hop_error_set(error, HOP_CONFLICT,
                          "nothing was done, as the engines are not of one module"));
}

const hop_member *hop_fleet_gather_one(hop_fleet *fleet, const char *command, hop_error *error) {
    bool has_one_seat = fleet->members[fleet->count - 1].seat == 0;
    if (has_one_seat && !hop_fleet_gather_for_change(fleet, error))
        return NULL;
    if (has_one_seat && hop_fleet_count(fleet, HOP_MEMBER_PRESENT) == 1)
        return hop_fleet_next(fleet, NULL);
    hop_error_set(error, HOP_USAGE, "%s is for one engine at a time. Choose it with one --engine",
                  command);
    return NULL;
}
