#include "bindings/cli/fleet/fleet.h"

#include "bindings/cli/admin_client.h"
#include "bindings/cli/fleet/route.h"
#include "bindings/cli/output.h"
#include "runtime/base/buffer.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"

#include <stdlib.h>

hop_member *hop_fleet_next(const hop_fleet *fleet, const hop_member *member) {
    for (size_t index = member == NULL ? 0 : member->index + 1; index < fleet->count; index++)
        if (fleet->members[index].presence == HOP_MEMBER_PRESENT)
            return &fleet->members[index];
    return NULL;
}

size_t hop_fleet_count(const hop_fleet *fleet, hop_presence presence) {
    size_t count = 0;
    for (size_t index = 0; index < fleet->count; index++)
        count += fleet->members[index].presence == presence;
    return count;
}

bool hop_fleet_check_any(const hop_fleet *fleet, hop_error *error) {
    if (hop_fleet_next(fleet, NULL) != NULL)
        return true;
    if (hop_fleet_is_remote(fleet))
        return hop_error_set(error, HOP_UNREACHABLE, "%s", "");
    *error = fleet->members[0].error;
    return false;
}

/* ---- Rounds */

static void ask_remote_members(hop_fleet *fleet) {
    hop_exchange *exchanges = hop_allocate(fleet->count, sizeof *exchanges);
    size_t count = 0;
    HOP_EACH_PRESENT (member, fleet) {
        if (member->request != NULL)
            exchanges[count++] =
                (hop_exchange){.route = member->line.route,
                               .request = member->request,
                               .changes_nothing = hop_admin_changes_nothing(member->request),
                               .arena = &member->response_arena};
    }
    hop_exchanges_run(exchanges, count);

    const hop_exchange *exchange = exchanges;
    uint64_t rest_ms = 0;
    HOP_EACH_PRESENT (member, fleet) {
        if (member->request == NULL)
            continue;
        member->response = exchange->response;
        member->error = exchange->error;
        rest_ms = hop_max(rest_ms, member->response == NULL ? 0 : member->response->rest_ms);
        exchange++;
    }
    free(exchanges);
    hop_system_sleep_ms(rest_ms);
}

static bool prepare_round(hop_fleet *fleet) {
    bool has_request = false;
    for (size_t index = 0; index < fleet->count; index++)
        fleet->members[index].response = NULL;
    HOP_EACH_PRESENT (member, fleet) {
        if (member->request != NULL)
            hop_arena_reset(&member->response_arena);
        has_request |= member->request != NULL;
    }
    return has_request;
}

static bool hold_round(hop_fleet *fleet, bool forgives_refusal) {
    if (!prepare_round(fleet))
        return false;
    hop_member *local = &fleet->members[0];
    if (hop_fleet_is_remote(fleet))
        ask_remote_members(fleet);
    else
        local->response =
            hop_admin_ask(&local->line, local->request, &local->response_arena, &local->error);

    HOP_EACH_PRESENT (member, fleet) {
        bool is_forgiven = forgives_refusal && member->error.code == HOP_INVALID;
        if (member->request != NULL && member->response == NULL && !is_forgiven)
            member->presence = HOP_MEMBER_MISSING;
        member->request = NULL;
    }
    return true;
}

static void address_all(hop_fleet *fleet, const Twohop__Admin__Request *request) {
    HOP_EACH_PRESENT (member, fleet)
        member->request = request;
}

bool hop_fleet_ask(hop_fleet *fleet) {
    return hold_round(fleet, false);
}

bool hop_fleet_ask_all(hop_fleet *fleet, const Twohop__Admin__Request *request, hop_error *error) {
    address_all(fleet, request);
    hold_round(fleet, false);
    return hop_fleet_check_any(fleet, error);
}

bool hop_fleet_probe(hop_fleet *fleet, const Twohop__Admin__Request *request, hop_error *error) {
    address_all(fleet, request);
    hold_round(fleet, true);
    return hop_fleet_check_any(fleet, error);
}

/* ---- Telling */

void hop_member_complain(const hop_member *member, const char *text) {
    hop_arena arena = {0};
    hop_complain(member->name == NULL ? text
                                      : hop_arena_printf(&arena, "%s: %s", member->name, text));
    hop_arena_free(&arena);
}

static bool is_missing_for(const hop_member *member, const char *text) {
    return member->presence == HOP_MEMBER_MISSING && hop_text_equals(member->error.text, text);
}

/* A wrong filter is refused by all, and is told once: when the first of them comes up. */
static void name_with_fellows(const hop_fleet *fleet, const hop_member *member) {
    for (size_t index = 0; index < member->index; index++)
        if (is_missing_for(&fleet->members[index], member->error.text))
            return;
    hop_buffer line = {0};
    for (size_t index = member->index; index < fleet->count; index++)
        if (is_missing_for(&fleet->members[index], member->error.text))
            hop_buffer_printf(&line, "%s%s", index == member->index ? "" : ", ",
                              fleet->members[index].name);
    hop_buffer_printf(&line, ": %s", member->error.text);
    hop_complain(hop_buffer_text(&line));
    hop_buffer_free(&line);
}

hop_error_code hop_fleet_name_missing(const hop_fleet *fleet) {
    hop_error_code worst = HOP_NO_ERROR;
    for (size_t index = 0; hop_fleet_is_remote(fleet) && index < fleet->count; index++) {
        const hop_member *member = &fleet->members[index];
        if (member->presence != HOP_MEMBER_MISSING)
            continue;
        name_with_fellows(fleet, member);
        if (worst != HOP_OUTCOME_UNKNOWN)
            worst =
                member->error.code == HOP_OUTCOME_UNKNOWN ? HOP_OUTCOME_UNKNOWN : HOP_UNREACHABLE;
    }
    return worst;
}
