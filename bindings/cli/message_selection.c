#include "bindings/cli/message_selection.h"

#include "bindings/cli/admin_client.h"
#include "bindings/cli/event_search.h"
#include "bindings/cli/output.h"

Twohop__Admin__Selection *hop_selection_read(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Selection *selection =
        hop_arena_message(line->arena, &twohop__admin__selection__descriptor);
    selection->destination = (char *)line->operands.items[0];
    selection->where = hop_option_text(line, HOP_OPTION_WHERE);
    bool is_read = hop_search_check_single(line, error) &&
                   hop_option_count(line, HOP_OPTION_LIMIT, UINT64_MAX, &selection->limit, error);
    return is_read ? selection : NULL;
}

/* Each request is made of the page before, so two arenas take turns. */
bool hop_selection_follow(const hop_command_line *line, const Twohop__Admin__Request *request,
                          Twohop__Admin__Selection **selection, hop_page_taker *take, void *self,
                          hop_error *error) {
    hop_arena arenas[2] = {0};
    for (size_t turn = 0; *selection != NULL; turn = 1 - turn) {
        hop_arena_reset(&arenas[turn]);
        const Twohop__Admin__Response *response =
            hop_admin_ask(line, request, &arenas[turn], error);
        if (response == NULL)
            break;
        *selection = (Twohop__Admin__Selection *)take(self, response);
        if (*response->remark != '\0')
            hop_complain(response->remark);
    }
    bool has_ended = *selection == NULL;
    *selection = NULL;
    hop_arena_free(&arenas[0]);
    hop_arena_free(&arenas[1]);
    return has_ended;
}
