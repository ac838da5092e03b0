/* twohop pause, and twohop resume */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/output.h"
#include "runtime/base/text.h"

static void print_paused(const Twohop__Admin__Status *status, bool is_json) {
    json_t *names = json_array();
    for (size_t index = 0; index < status->n_destinations; index++) {
        const Twohop__Admin__Status__Destination *destination = status->destinations[index];
        if (!hop_text_equals(destination->state, "paused"))
            continue;
        json_array_append_new(names, json_string(destination->name));
        if (!is_json)
            printf("%s is paused\n", destination->name);
    }
    if (is_json)
        hop_print_json(json_pack("{sO}", "paused", names));
    else if (json_array_size(names) == 0)
        printf("no destination is paused\n");
    json_decref(names);
}

static bool set_paused(const hop_command_line *line, bool resumes, hop_error *error) {
    Twohop__Admin__Pause pause = TWOHOP__ADMIN__PAUSE__INIT;
    pause.destinations = (char **)line->operands.items;
    pause.n_destinations = line->operands.count;
    pause.all = hop_has_option(line, HOP_OPTION_ALL);
    pause.resumes = resumes;
    if (pause.all == (pause.n_destinations > 0))
        return hop_error_set(error, HOP_USAGE,
                             "name the destinations, as \"twohop status\" does, or give --all%s",
                             pause.all ? ", not both" : "");
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(PAUSE, line->arena);
    request.pause = &pause;
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response != NULL)
        print_paused(response->status, hop_has_option(line, HOP_OPTION_JSON));
    return response != NULL;
}

bool hop_command_pause(const hop_command_line *line, hop_error *error) {
    return set_paused(line, false, error);
}

bool hop_command_resume(const hop_command_line *line, hop_error *error) {
    return set_paused(line, true, error);
}
