/* twohop pause, and twohop resume */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/fleet/roll_call.h"
#include "bindings/cli/output.h"
#include "runtime/base/text.h"

static bool is_paused(const Twohop__Admin__Status__Destination *destination) {
    return hop_text_equals(destination->state, "paused");
}

static void add_once(json_t *names, const char *name) {
    for (size_t index = 0; index < json_array_size(names); index++)
        if (hop_text_equals(json_string_value(json_array_get(names, index)), name))
            return;
    json_array_append_new(names, json_string(name));
}

static json_t *add_paused(json_t *names, const hop_member *member) {
    const Twohop__Admin__Status *status = member->response->status;
    for (size_t index = 0; index < status->n_destinations; index++)
        if (is_paused(status->destinations[index]))
            add_once(names, status->destinations[index]->name);
    return names;
}

static void print_json(const hop_fleet *fleet) {
    json_t *names = json_array();
    json_t *engines = json_array();
    HOP_EACH_PRESENT (member, fleet) {
        add_paused(names, member);
        json_t *own = hop_json_with_engine(json_object(), member->name);
        json_object_set_new(own, "paused", add_paused(json_array(), member));
        json_array_append_new(engines, own);
    }
    json_t *object = json_pack("{so}", "paused", names);
    if (hop_fleet_is_remote(fleet))
        json_object_set(object, "engines", engines);
    json_decref(engines);
    hop_print_json(object);
}

static void print_text(const hop_fleet *fleet) {
    size_t count = 0;
    HOP_EACH_PRESENT (member, fleet) {
        const Twohop__Admin__Status *status = member->response->status;
        for (size_t index = 0; index < status->n_destinations; index++) {
            if (!is_paused(status->destinations[index]))
                continue;
            hop_print_line("%s is paused%s", status->destinations[index]->name, member->place);
            count++;
        }
    }
    if (count == 0)
        printf("no destination is paused\n");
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
    if (!hop_fleet_gather_for_change(line->fleet, error) ||
        !hop_fleet_ask_all(line->fleet, &request, error))
        return false;
    (hop_has_option(line, HOP_OPTION_JSON) ? print_json : print_text)(line->fleet);
    return true;
}

bool hop_command_pause(const hop_command_line *line, hop_error *error) {
    return set_paused(line, false, error);
}

bool hop_command_resume(const hop_command_line *line, hop_error *error) {
    return set_paused(line, true, error);
}
