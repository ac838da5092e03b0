#include "bindings/cli/instance_requests.h"

#include "bindings/cli/admin_client.h"

Twohop__Admin__InstanceName *hop_instance_name_read(const hop_command_line *line,
                                                    hop_error *error) {
    Twohop__Admin__InstanceName *name =
        hop_arena_message(line->arena, &twohop__admin__instance_name__descriptor);
    name->component = (char *)line->operands.items[0];
    name->key = (char *)line->operands.items[1];
    return hop_option_count(line, HOP_OPTION_ID, UINT64_MAX, &name->id, error) ? name : NULL;
}

const Twohop__Admin__Instance *
hop_instance_ask(const hop_command_line *line, Twohop__Admin__ShowInstance show, hop_error *error) {
    show.name = hop_instance_name_read(line, error);
    if (show.name == NULL)
        return NULL;

    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(SHOW_INSTANCE, line->arena);
    request.show_instance = &show;
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    return response == NULL ? NULL : response->instance;
}

Twohop__Admin__Selection *hop_instance_selection(const Twohop__Admin__Instance *instance,
                                                 hop_arena *arena) {
    Twohop__Admin__Selection *selection =
        hop_arena_message(arena, &twohop__admin__selection__descriptor);
    selection->destination = instance->destination;
    selection->key = instance->key;
    selection->instance = instance->id;
    return selection;
}
