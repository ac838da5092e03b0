/* twohop debug */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/check.h"
#include "bindings/cli/debug_tools.h"
#include "bindings/cli/output.h"
#include "bindings/cli/replay_request.h"

#include <unistd.h>

static const Twohop__Admin__Event *fetch_event(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Show show = TWOHOP__ADMIN__SHOW__INIT;
    show.id = (char *)line->operands.items[0];
    show.replays = true;
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(SHOW_EVENT, line->arena);
    request.show_event = &show;
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    return response == NULL ? NULL : response->event;
}

static hop_assembly *load_build(const hop_command_line *line, hop_error *error) {
    const char *path = hop_option_value(line, HOP_OPTION_DESCRIPTOR);
    if (path == NULL && access("module.yaml", F_OK) != 0) {
        hop_error_set(error, HOP_USAGE,
                      "there is no module.yaml here. Name that of the build, as in --descriptor "
                      "build/module.yaml");
        return NULL;
    }
    if (path == NULL)
        path = "module.yaml";
    hop_command_line check = {.operands = {&path, 1}, .arena = line->arena};
    return hop_load_descriptor(&check, error);
}

static void introduce(const Twohop__Admin__Event *event) {
    hop_print_line("replaying %s, %s on %s, which has failed in %s: %s", event->id,
                   event->operation, event->destination, event->component, event->error);
    if (event->delivery->instance != 0 && !event->holds_key)
        hop_print_line("its instance has not waited for it, so the state may have changed since");
}

bool hop_command_debug(const hop_command_line *line, hop_error *error) {
    hop_debug_tool tool = HOP_TOOL_GDB;
    hop_assembly *assembly =
        hop_debug_tool_choose(line, &tool, error) ? load_build(line, error) : NULL;
    const Twohop__Admin__Event *event = assembly == NULL ? NULL : fetch_event(line, error);
    const Twohop__Worker__Replay *replay =
        event == NULL ? NULL : hop_replay_request(line, assembly, event, error);
    if (replay != NULL) {
        introduce(event);
        hop_debug_tool_become(line, tool, replay, error);
    }
    hop_assembly_free(assembly);
    return false;
}
