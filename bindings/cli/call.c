/* twohop call */
#include "bindings/cli/output.h"
#include "bindings/cli/remote.h"
#include "bindings/client/caller.h"
#include "runtime/base/text.h"
#include "runtime/schema/json.h"
#include "runtime/schema/service.h"

static bool print_payload(const hop_command_line *line, const hop_type *type,
                          const hop_answer *answer, hop_error *error) {
    char *json = NULL;
    if (type == NULL)
        return hop_error_set(error, HOP_INVALID, "the answer is a fault of the unknown type %s",
                             answer->fault_type);
    if (!hop_type_to_json(type, hop_bytes_of_field(answer->payload), line->arena, &json, error))
        return hop_error_prefix(error, "cannot show the answer");
    json = hop_text_printable_json(line->arena, json);
    puts(hop_has_option(line, HOP_OPTION_JSON) ? json : hop_indent_json(json, line->arena));
    return true;
}

static bool report(const hop_command_line *line, const hop_operation_type *operation,
                   const hop_answer *answer, hop_error *error) {
    switch (answer->kind) {
    case HOP_ANSWER(DONE):
        return print_payload(line, operation->output, answer, error);
    case HOP_ANSWER(FAULT):
        return print_payload(line, hop_operation_fault(operation, answer->fault_type), answer,
                             error) &&
               hop_error_set(error, HOP_FAULTED, "fault %s", answer->fault_type);
    case HOP_ANSWER(TIMEOUT):
        return hop_error_set(error, HOP_OUTCOME_UNKNOWN, "outcome unknown: %s", answer->error);
    case HOP_ANSWER(UNAVAILABLE):
        return hop_error_set(error, HOP_CONFLICT, "unavailable: %s", answer->error);
    case HOP_ANSWER(REFUSED):
        return hop_error_set(error, HOP_INVALID, "%s", answer->error);
    default:
        return hop_error_set(error, HOP_INVALID, "the call failed: %s", answer->error);
    }
}

static bool call_remote(hop_remote *remote, const hop_command_line *line, hop_error *error) {
    const hop_operation_type *operation = hop_remote_operation(remote, error);
    if (operation != NULL && operation->is_one_way)
        return hop_error_set(error, HOP_INVALID, "%s.%s has no answer. Use \"twohop send\"",
                             remote->description->service, operation->name);
    const char *key = hop_option_value(line, HOP_OPTION_IDEMPOTENCY_KEY);
    hop_remote_call call = {.export_name = remote->export_name,
                            .operation = remote->operation,
                            .headers = remote->packed_headers,
                            .idempotency_key = key == NULL ? NULL : hop_text_keep(line->arena, key),
                            .connect_timeout_ms = remote->timeout_ms,
                            .timeout_ms = remote->timeout_ms};
    if (operation == NULL ||
        !hop_json_to_payload(operation->input, hop_bytes_of_text(line->operands.items[2]),
                             line->arena, &call.payload, error))
        return false;
    const hop_answer *answer = hop_connection_call(remote->connection, &call, line->arena, error);
    return answer != NULL && report(line, operation, answer, error);
}

bool hop_command_call(const hop_command_line *line, hop_error *error) {
    hop_remote remote;
    bool is_answered = hop_remote_read(&remote, line, error) &&
                       hop_remote_describe(&remote, error) && call_remote(&remote, line, error);
    hop_remote_close(&remote);
    return is_answered;
}
