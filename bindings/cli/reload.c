/* twohop reload */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/output.h"
#include "runtime/base/clock.h"
#include "runtime/base/text.h"

#define PAUSE_MS 20

typedef Twohop__Admin__Reloading reloading;

static const reloading *ask(const hop_command_line *line, const Twohop__Admin__Request *request,
                            hop_error *error) {
    const Twohop__Admin__Response *response = hop_admin_ask(line, request, line->arena, error);
    return response == NULL ? NULL : response->reloading;
}

static const reloading *begin_and_follow(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Reload order = TWOHOP__ADMIN__RELOAD__INIT;
    order.is_forced = hop_has_option(line, HOP_OPTION_FORCE);
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(RELOAD, line->arena);
    request.reload = &order;
    const reloading *progress = ask(line, &request, error);
    while (progress != NULL && !progress->has_ended) {
        hop_system_sleep_ms(PAUSE_MS);
        request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_FOLLOW_RELOAD;
        request.follow_reload = progress->number;
        progress = ask(line, &request, error);
    }
    return progress;
}

bool hop_command_reload(const hop_command_line *line, hop_error *error) {
    const reloading *result = begin_and_follow(line, error);
    if (result == NULL)
        return false;
    json_t *findings = json_array();
    for (char *rest = result->report, *finding; (finding = strsep(&rest, "\n")) != NULL;) {
        if (*finding == '\0')
            continue;
        fprintf(stderr, "%s\n", hop_text_printable(line->arena, finding));
        json_array_append_new(findings, json_string(finding));
    }
    json_t *object = json_pack("{s:s, s:b, s:o}", "module", result->module, "reloaded",
                               result->has_succeeded, "findings", findings);
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_print_json(json_incref(object));
    else if (result->has_succeeded)
        hop_print_line("module %s runs the new build", result->module);
    json_decref(object);
    return result->has_succeeded ||
           hop_error_set(error, HOP_CONFLICT,
                         "nothing was reloaded, and module %s goes on as it was", result->module);
}
