#include "bindings/cli/event_search.h"

bool hop_search_check_single(const hop_command_line *line, hop_error *error) {
    if (line->options[HOP_OPTION_GROUP].count > 1)
        return hop_error_set(error, HOP_USAGE, "give one --group at a time");
    return line->options[HOP_OPTION_WHERE].count <= 1 ||
           hop_error_set(error, HOP_USAGE,
                         "give one --where, and join its conditions with AND or OR");
}

Twohop__Remedy__Search *hop_search_begin(const hop_command_line *line, hop_error *error) {
    static const char *const states[] = {"open", "resubmitted", "resolved", "discarded", NULL};
    Twohop__Remedy__Search *search =
        hop_arena_message(line->arena, &twohop__remedy__search__descriptor);
    unsigned state = 0;
    if (!hop_search_check_single(line, error) ||
        !hop_option_count(line, HOP_OPTION_LIMIT, UINT64_MAX, &search->limit, error) ||
        !hop_option_choice(line, HOP_OPTION_STATE, states, &state, error))
        return NULL;
    search->state = state;
    search->where = hop_option_text(line, HOP_OPTION_WHERE);
    search->group = hop_option_text(line, HOP_OPTION_GROUP);
    return search;
}

/* The texts stay its own, since those of a page go with the page. */
bool hop_search_turn_page(Twohop__Remedy__Search *search, const Twohop__Remedy__Search *next) {
    if (next == NULL)
        return false;
    Twohop__Remedy__Search moved = *next;
    moved.base = search->base;
    moved.where = search->where;
    moved.group = search->group;
    *search = moved;
    return true;
}
