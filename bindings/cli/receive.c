/* twohop receive. A message is acknowledged only once it has been written out, so a full disk or a
 * closed pipe is a failed delivery like any other. */
#include "bindings/cli/output.h"
#include "bindings/cli/remote.h"
#include "runtime/base/clock.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/schema/terms.h"

#include <inttypes.h>
#include <signal.h>
#include <twohop/client.h>

#define MOST_AT_ONCE 1024
#define SIGNAL_CHECK_MS 100
#define LEAST_CONNECT_MS 5000

typedef struct {
    const hop_command_line *line;
    hop_remote remote;
    hop_session *session;
    uint64_t limit;
    uint64_t patience_ms;
    uint64_t count;
    hop_arena arena; /* Of one message. */
} receiving;

static volatile sig_atomic_t is_interrupted;

static void interrupt(int signal_number) {
    (void)signal_number;
    is_interrupted = true;
}

static bool check_session(const receiving *self, hop_client_status status, hop_error *error) {
    hop_error_code code = status == HOP_CLIENT_OUTCOME_UNKNOWN ? HOP_OUTCOME_UNKNOWN : HOP_INVALID;
    return status == HOP_CLIENT_OK ||
           hop_error_set(error, code, "%s", hop_session_error(self->session));
}

static hop_bytes payload_of(const hop_received *received) {
    size_t size = 0;
    const void *data = hop_received_bytes(received, &size);
    return hop_bytes_at(data, size);
}

/* Returns NULL if the module does not know its type, or it does not decode. */
static const char *json_of(receiving *self, const hop_received *received) {
    const hop_type *type = hop_schema_type(self->remote.schema, hop_received_type(received));
    char *json = NULL;
    hop_error ignored;
    return type != NULL &&
                   hop_type_to_json(type, payload_of(received), &self->arena, &json, &ignored)
               ? json
               : NULL;
}

static json_t *headers_of(const hop_received *received) {
    json_t *headers = json_object();
    const char *name = NULL;
    const char *value = NULL;
    for (size_t index = 0; hop_received_header_at(received, index, &name, &value); index++)
        if (json_object_get(headers, name) == NULL)
            hop_json_add_text(headers, name, value);
    return headers;
}

static void print_json(receiving *self, const hop_received *received) {
    json_t *object = json_object();
    hop_json_add_text(object, "id", hop_received_id(received));
    hop_json_add_text(object, "destination", hop_received_destination(received));
    hop_json_add_text(object, "operation", hop_received_operation(received));
    hop_json_add_text(object, "type", hop_received_type(received));
    hop_json_add_text(object, "sent_at", hop_format_time(hop_received_sent_at(received)).text);
    hop_json_add_count(object, "attempt", hop_received_attempt(received));
    json_object_set_new(object, "redelivered", json_boolean(hop_received_redelivered(received)));
    if (hop_received_reply_to(received) != NULL)
        hop_json_add_text(object, "reply_to", hop_received_reply_to(received));
    json_object_set_new(object, "headers", headers_of(received));
    const char *json = json_of(self, received);
    if (json == NULL)
        hop_json_add_text(object, "payload_base64", hop_base64(payload_of(received), &self->arena));
    hop_print_json_with(
        object, hop_arena_printf(&self->arena, ",\"payload\":%s", json == NULL ? "null" : json));
}

static void print_line(receiving *self, const hop_received *received) {
    hop_arena *arena = &self->arena;
    const char *json = json_of(self, received);
    printf("%s %s %s%s\n", hop_text_printable(arena, hop_received_id(received)),
           hop_text_printable(arena, hop_received_operation(received)),
           json == NULL ? "base64:" : "",
           json == NULL ? hop_base64(payload_of(received), arena)
                        : hop_text_printable_json(arena, json));
}

/* Prints those that have come, and waits a moment only for the first. */
static bool print_some(receiving *self, hop_error *error) {
    for (size_t count = 0; count < MOST_AT_ONCE && self->count < self->limit; count++) {
        hop_received *received = NULL;
        if (!check_session(
                self,
                hop_session_receive(self->session, count == 0 ? SIGNAL_CHECK_MS : 0, &received),
                error))
            return false;
        if (received == NULL)
            break;
        hop_arena_reset(&self->arena);
        (hop_has_option(self->line, HOP_OPTION_JSON) ? print_json : print_line)(self, received);
        self->count++;
    }
    return true;
}

static bool acknowledge(const receiving *self, hop_error *error) {
    if (fflush(stdout) != 0 || ferror(stdout))
        return hop_error_set_errno(error,
                                   "cannot write, so the last messages count as failed deliveries");
    hop_client_status status = hop_session_acknowledge(self->session);
    if (status == HOP_CLIENT_ROLLED_BACK)
        hop_complain("the connection was lost, so the last messages will come again");
    return status == HOP_CLIENT_ROLLED_BACK || check_session(self, status, error);
}

static bool receive_all(receiving *self, hop_error *error) {
    uint64_t heard_ms = hop_system_steady_ms();
    while (self->count < self->limit && !is_interrupted) {
        uint64_t earlier_count = self->count;
        if (!print_some(self, error) || (self->count > earlier_count && !acknowledge(self, error)))
            return false;
        if (self->count > earlier_count)
            heard_ms = hop_system_steady_ms();
        else if (hop_system_steady_ms() - heard_ms >= self->patience_ms)
            return self->limit == UINT64_MAX ||
                   hop_error_set(error, HOP_CONFLICT,
                                 "%" PRIu64 " of %" PRIu64 " messages came, and then none for %s",
                                 self->count, self->limit,
                                 hop_format_duration(self->patience_ms).text);
    }
    return true;
}

static bool subscribe(receiving *self, hop_error *error) {
    const hop_remote *remote = &self->remote;
    const hop_session_options *options =
        HOP_SESSION(.mode = HOP_CLIENT_ACKNOWLEDGE,
                    .prefetch = (uint32_t)hop_min(self->limit, MOST_AT_ONCE),
                    .server_key = remote->keys.server_key, .secret_key = remote->keys.secret_key);
    const hop_subscribe_options *wish =
        HOP_SUBSCRIBE(.filter = hop_option_value(self->line, HOP_OPTION_WHERE),
                      .durable_name = hop_option_value(self->line, HOP_OPTION_DURABLE));
    return check_session(self, hop_session_open(&self->session, remote->address, options), error) &&
           check_session(self,
                         hop_session_subscribe(self->session, self->line->operands.items[0], wish),
                         error);
}

/* Every destination has the module's whole schema, and this one is always there. */
static bool learn_types(hop_remote *remote, hop_error *error) {
    remote->export_name = HOP_SYSTEM_EXCEPTION;
    remote->timeout_ms = hop_max(remote->timeout_ms, LEAST_CONNECT_MS);
    return hop_remote_describe(remote, error) && hop_remote_schema(remote, error) != NULL;
}

static void catch_signals(void) {
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    signal(SIGPIPE, SIG_IGN);
}

bool hop_command_receive(const hop_command_line *line, hop_error *error) {
    receiving self = {.line = line, .limit = UINT64_MAX, .patience_ms = HOP_NEVER};
    bool is_ready = hop_remote_read(&self.remote, line, error) &&
                    hop_option_count(line, HOP_OPTION_LIMIT, INT64_MAX, &self.limit, error) &&
                    hop_option_timeout(line, &self.patience_ms, error) &&
                    learn_types(&self.remote, error) && subscribe(&self, error);
    if (is_ready)
        catch_signals();
    bool is_done = is_ready && receive_all(&self, error);
    hop_session_close(self.session);
    hop_remote_close(&self.remote);
    hop_arena_free(&self.arena);
    return is_done;
}
