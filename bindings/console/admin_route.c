/* The admin service over HTTP: in JSON for the pages, and packed for the command. */
#include "bindings/console/visit.h"
#include "runtime/admin/admin.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/schema/json.h"
#include "runtime/schema/payload.h"

#include <microhttpd.h>
#include <strings.h>

#define MAX_REQUEST_GROWTH (64 * HOP_MIB)

/* A cursor, a batch's number and a revision mean something only to the engine that gave them. */
static bool check_mark(hop_console_visit *visit) {
    return *visit->wanted_mark == '\0' ||
           hop_text_equals(visit->wanted_mark, visit->console->mark) ||
           hop_console_say(visit, MHD_HTTP_PRECONDITION_FAILED,
                           "it has restarted meanwhile, or its address leads to more than one "
                           "engine. Try again, with an address of its own for each");
}

void hop_console_serve_admin(hop_console_visit *visit) {
    visit->is_of_command = strcasecmp(visit->media_type, HOP_ADMIN_MEDIA_TYPE) == 0;
    visit->takes_body = hop_console_admit(visit) && check_mark(visit);
    if (visit->takes_body && visit->is_of_command && !visit->is_read_only)
        visit->largest_body_size = visit->console->assembly->max_message_size + HOP_ENVELOPE_SIZE;
}

static void conclude_packed(hop_console_visit *visit) {
    hop_console_respond(visit, HOP_ADMIN_MEDIA_TYPE,
                        hop_arena_copy(&visit->arena, visit->questions[0]));
}

static void conclude_in_json(hop_console_visit *visit) {
    char *json = NULL;
    hop_error error;
    if (hop_type_to_json(visit->console->response_type, visit->questions[0], &visit->arena, &json,
                         &error))
        hop_console_respond(visit, HOP_CONSOLE_JSON_TYPE, hop_bytes_of_text(json));
    else
        hop_console_say(visit, MHD_HTTP_INTERNAL_SERVER_ERROR, "%s", error.text);
}

static Twohop__Admin__Request *read_request(hop_console_visit *visit, hop_error *error) {
    const ProtobufCMessageDescriptor *type = &twohop__admin__request__descriptor;
    hop_bytes body = hop_buffer_bytes(&visit->body);
    hop_bytes packed = body;
    if (visit->is_of_command ? !hop_payload_check(type, body, error)
                             : !hop_json_to_payload(visit->console->request_type, body,
                                                    &visit->arena, &packed, error))
        return NULL;
    Twohop__Admin__Request *request =
        hop_arena_unpack_within(&visit->arena, type, packed, MAX_REQUEST_GROWTH);
    if (request == NULL)
        hop_error_set(error, HOP_INVALID, "the request has too many parts");
    return request;
}

/* The user's name is only the command's word. What is known comes first, so no name can hide it. */
static char *name_visitor(hop_console_visit *visit, const char *user) {
    if (!visit->is_of_command)
        return hop_arena_printf(&visit->arena, "console at %s", visit->peer);
    return hop_arena_printf(&visit->arena, "command at %s%s%s", visit->peer,
                            *user == '\0' ? "" : " for ",
                            hop_text_printable(&visit->arena, hop_text_keep(&visit->arena, user)));
}

void hop_console_read_body(hop_console_visit *visit) {
    hop_error error;
    Twohop__Admin__Request *request = read_request(visit, &error);
    if (request == NULL) {
        hop_console_say(visit, MHD_HTTP_BAD_REQUEST, "%s", error.text);
        return;
    }
    if (visit->is_read_only && !hop_admin_only_reads(request)) {
        hop_console_say(visit, MHD_HTTP_FORBIDDEN, "%s", HOP_READ_ONLY_TEXT);
        return;
    }
    request->who = name_visitor(visit, request->who);
    request->is_read_only = visit->is_read_only;
    visit->questions[visit->question_count++] = hop_arena_pack(&visit->arena, &request->base);
    visit->conclude = visit->is_of_command ? conclude_packed : conclude_in_json;
}
