#include "bindings/cli/fleet/lookup.h"

#include "bindings/cli/admin_client.h"
#include "runtime/base/buffer.h"

#include <inttypes.h>

static bool has_choice(const hop_fleet *fleet) {
    return hop_fleet_count(fleet, HOP_MEMBER_PRESENT) != 1;
}

static size_t count_holders(const hop_fleet *fleet) {
    size_t count = 0;
    HOP_EACH_PRESENT (member, fleet)
        count += member->response != NULL;
    return count;
}

static void refuse_to_guess(const hop_fleet *fleet, const char *subject, hop_error *error) {
    hop_buffer names = {0};
    HOP_EACH_PRESENT (member, fleet) {
        if (member->response != NULL)
            hop_buffer_printf(&names, "%s%s", hop_buffer_size(&names) == 0 ? "" : " and ",
                              member->name);
    }
    hop_error_set(error, HOP_CONFLICT, "%s is on %.800s. Say which you mean, with one --engine",
                  subject, hop_buffer_text(&names));
    hop_buffer_free(&names);
}

static hop_member *find_holder(hop_fleet *fleet, const Twohop__Admin__Request *probe,
                               const char *subject, hop_error *error) {
    if (!has_choice(fleet))
        return hop_fleet_next(fleet, NULL);
    if (!hop_fleet_probe(fleet, probe, error))
        return NULL;
    if (count_holders(fleet) > 1) {
        refuse_to_guess(fleet, subject, error);
        return NULL;
    }
    HOP_EACH_PRESENT (member, fleet) {
        if (member->response != NULL)
            return member;
        *error = member->error;
    }
    return NULL;
}

hop_member *hop_fleet_find_event(hop_fleet *fleet, const char *id, hop_error *error) {
    hop_arena arena = {0};
    Twohop__Admin__Show show = TWOHOP__ADMIN__SHOW__INIT;
    show.id = (char *)id;
    Twohop__Admin__Request probe = HOP_ADMIN_REQUEST(SHOW_EVENT, &arena);
    probe.show_event = &show;
    hop_member *holder =
        find_holder(fleet, &probe, hop_arena_printf(&arena, "failed event %.64s", id), error);
    hop_arena_free(&arena);
    return holder;
}

hop_member *hop_fleet_find_batch(hop_fleet *fleet, uint64_t id, hop_error *error) {
    hop_arena *arena = fleet->members[0].line.arena;
    Twohop__Admin__Request probe = HOP_ADMIN_REQUEST(FOLLOW_BATCH, arena);
    probe.follow_batch = id;
    hop_member *holder =
        find_holder(fleet, &probe, hop_arena_printf(arena, "batch %" PRIu64, id), error);
    if (holder == NULL || hop_fleet_count(fleet, HOP_MEMBER_MISSING) == 0)
        return holder;
    hop_error_set(error, HOP_CONFLICT,
                  "batch %" PRIu64 " could be on an engine that is left out. Say which you mean, "
                  "with one --engine",
                  id);
    return NULL;
}

bool hop_fleet_narrow_to_group(hop_fleet *fleet, const char *group, hop_error *error) {
    if (*group == '\0' || !has_choice(fleet))
        return true;
    Twohop__Remedy__Search search = TWOHOP__REMEDY__SEARCH__INIT;
    search.group = (char *)group;
    search.limit = 1;
    Twohop__Admin__List list = TWOHOP__ADMIN__LIST__INIT;
    list.search = &search;
    Twohop__Admin__Request probe = HOP_ADMIN_REQUEST(LIST_EVENTS, fleet->members[0].line.arena);
    probe.list_events = &list;
    if (!hop_fleet_probe(fleet, &probe, error))
        return false;
    bool is_anywhere = count_holders(fleet) > 0;
    HOP_EACH_PRESENT (member, fleet) {
        if (is_anywhere && member->response == NULL)
            member->presence = HOP_MEMBER_UNCONCERNED;
    }
    return true;
}

void hop_fleet_narrow_to(hop_fleet *fleet, const hop_member *chosen) {
    HOP_EACH_PRESENT (member, fleet) {
        if (member != chosen)
            member->presence = HOP_MEMBER_UNCONCERNED;
    }
}
