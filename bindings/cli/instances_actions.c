/* twohop instances suspend, resume, continue and terminate */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/instance_output.h"
#include "bindings/cli/instance_requests.h"

#include <stdio.h>

#define OPERATION(name) TWOHOP__ADMIN__STEER_INSTANCE__OPERATION__##name

static bool steer(const hop_command_line *line, Twohop__Admin__SteerInstance__Operation operation,
                  hop_error *error) {
    Twohop__Admin__SteerInstance order = TWOHOP__ADMIN__STEER_INSTANCE__INIT;
    order.operation = operation;
    order.name = hop_instance_name_read(line, error);
    if (order.name == NULL)
        return false;

    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(STEER_INSTANCE, line->arena);
    request.steer_instance = &order;
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;

    const Twohop__Admin__Instance *instance = response->instance;
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_instance_print_json(instance, "");
    else
        hop_print_line("%s \"%s\" is %s", instance->component, instance->key,
                       hop_instance_state_text(instance, line->arena));
    return true;
}

bool hop_command_instances_suspend(const hop_command_line *line, hop_error *error) {
    return steer(line, OPERATION(SUSPEND), error);
}

bool hop_command_instances_resume(const hop_command_line *line, hop_error *error) {
    bool breaks = hop_has_option(line, HOP_OPTION_BREAK);
    return steer(line, breaks ? OPERATION(RESUME_IN_BREAKPOINT) : OPERATION(RESUME), error);
}

bool hop_command_instances_continue(const hop_command_line *line, hop_error *error) {
    return steer(line, OPERATION(CONTINUE), error);
}

bool hop_command_instances_terminate(const hop_command_line *line, hop_error *error) {
    return steer(line, OPERATION(TERMINATE), error);
}
