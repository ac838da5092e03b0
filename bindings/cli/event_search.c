#include "bindings/cli/event_search.h"

/* Of another option the last value counts. Here that would widen a discard. */
static bool check_where(const hop_words *filters, hop_error *error) {
    return filters->count <= 1 ||
           hop_error_set(error, HOP_USAGE,
                         "give one --where, and join its conditions with AND or OR");
}

Twohop__Admin__Cursor *hop_search_begin(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Cursor *cursor =
        hop_arena_message(line->arena, &twohop__admin__cursor__descriptor);
    if (!check_where(&line->options[HOP_OPTION_WHERE], error) ||
        !hop_option_count(line, HOP_OPTION_LIMIT, UINT64_MAX, &cursor->limit, error))
        return NULL;
    if (hop_has_option(line, HOP_OPTION_WHERE))
        cursor->where = (char *)hop_option_value(line, HOP_OPTION_WHERE);
    return cursor;
}

bool hop_search_turn_page(Twohop__Admin__Cursor *cursor, const Twohop__Admin__Cursor *next) {
    if (next == NULL)
        return false;
    cursor->from = next->from;
    cursor->until = next->until;
    cursor->limit = next->limit;
    cursor->began_ms = next->began_ms;
    return true;
}
