/* twohop send */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <strings.h>
#include <sys/stat.h>
#include <twohop/client.h>
#include <unistd.h>

#include "bindings/cli/command.h"
#include "bindings/cli/json_lines.h"
#include "bindings/cli/output.h"
#include "bindings/cli/remote.h"
#include "bindings/cli/spool.h"
#include "runtime/base/bounds.h"
#include "runtime/base/hint.h"
#include "runtime/base/quantity.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"
#include "runtime/schema/document.h"
#include "runtime/schema/json.h"

#define DEFAULT_WINDOW 1024
#define LARGEST_WINDOW 1000000

typedef struct {
    const hop_command_line *line;
    hop_remote remote;
    uint64_t repeat;
    uint64_t window;
    hop_send_options options;
    hop_client *client; /* Opened for the first message. */
} sending;

static bool read_terms(sending *self, hop_error *error) {
    const hop_command_line *line = self->line;
    self->options = *HOP_SEND(.headers = self->remote.headers,
                              .best_effort = hop_has_option(line, HOP_OPTION_BEST_EFFORT),
                              .report = hop_has_option(line, HOP_OPTION_REPORT),
                              .discard = hop_has_option(line, HOP_OPTION_DISCARD),
                              .reply_to = hop_option_value(line, HOP_OPTION_REPLY_TO),
                              .correlation_id = hop_option_value(line, HOP_OPTION_CORRELATION_ID),
                              .type = hop_option_value(line, HOP_OPTION_TYPE));
    if (!hop_option_duration(line, HOP_OPTION_DELAY, &self->options.delay_ms, error) ||
        !hop_option_duration(line, HOP_OPTION_EXPIRES, &self->options.expires_ms, error))
        return false;
    return self->options.expires_ms != 0 || !hop_has_option(line, HOP_OPTION_EXPIRES) ||
           hop_error_set(error, HOP_USAGE, "--expires has to be at least 1ms");
}

static bool read_arguments(sending *self, hop_error *error) {
    const hop_command_line *line = self->line;
    size_t source_count = (line->operands.count > 2) + line->options[HOP_OPTION_FILE].count +
                          line->options[HOP_OPTION_RAW].count;
    if (source_count != 1)
        return hop_error_set(error, HOP_USAGE,
                             "send takes one of JSON, --file FILE and --raw FILE");
    return hop_remote_read(&self->remote, line, error) && read_terms(self, error) &&
           hop_option_count(line, HOP_OPTION_REPEAT, INT64_MAX, &self->repeat, error) &&
           hop_option_count(line, HOP_OPTION_WINDOW, LARGEST_WINDOW, &self->window, error);
}

static const hop_type *find_named_type(sending *self, hop_error *error) {
    const char *name = self->options.type;
    if (hop_remote_schema(&self->remote, error) == NULL)
        return NULL;
    const hop_type *type = name == NULL ? NULL : hop_schema_type(self->remote.schema, name);
    if (name == NULL)
        hop_error_set(error, HOP_USAGE,
                      "%s holds any type. Name this one, with --type PACKAGE.MESSAGE",
                      self->remote.export_name);
    else if (type == NULL)
        hop_error_set(error, HOP_INVALID,
                      "the module has no type \"%.128s\". Write its name with its package", name);
    return type;
}

static const hop_type *find_type(sending *self, hop_error *error) {
    const char *service = self->remote.description->service;
    if (*service == '\0')
        return find_named_type(self, error);
    const hop_operation_type *operation = hop_remote_operation(&self->remote, error);
    if (operation == NULL)
        return NULL;
    if (self->options.type != NULL &&
        !hop_text_equals(self->options.type, hop_type_layout(operation->input)->name))
        hop_error_set(error, HOP_INVALID, "%s.%s takes a %s. Leave --type out", service,
                      operation->name, hop_type_layout(operation->input)->name);
    else if (!operation->is_one_way && self->options.reply_to == NULL)
        hop_error_set(
            error, HOP_INVALID,
            "%s.%s has an answer. Use \"twohop call\", or name a queue for it with --reply-to",
            service, operation->name);
    else
        return operation->input;
    return NULL;
}

static bool check_client(const sending *self, hop_client_status status, hop_error *error) {
    hop_error_code code = status == HOP_CLIENT_OUTCOME_UNKNOWN ? HOP_OUTCOME_UNKNOWN : HOP_INVALID;
    return status == HOP_CLIENT_OK ||
           hop_error_set(error, code, "%s", hop_client_error(self->client));
}

static bool send_payload(void *argument, hop_bytes payload, hop_error *error) {
    sending *self = argument;
    const hop_remote *remote = &self->remote;
    const hop_client_options *options =
        HOP_CLIENT(.window = (uint32_t)self->window,
                   .timeout_ms = (uint32_t)hop_min(remote->timeout_ms, UINT32_MAX),
                   .server_key = remote->keys.server_key, .secret_key = remote->keys.secret_key);
    if (self->client == NULL &&
        !check_client(self, hop_client_open(&self->client, remote->address, options), error))
        return false;
    hop_client_status status =
        hop_client_send_bytes(self->client, remote->export_name, remote->operation, payload.data,
                              payload.size, &self->options);
    return check_client(self, status, error);
}

static bool send_repeatedly(sending *self, hop_bytes payload, hop_error *error) {
    for (uint64_t count = 0; count < self->repeat; count++)
        if (!send_payload(self, payload, error))
            return false;
    return true;
}

static bool send_json(sending *self, const char *json, hop_error *error) {
    const hop_type *type = find_type(self, error);
    hop_bytes payload = {0};
    return type != NULL &&
           hop_json_to_payload(type, hop_bytes_of_text(json), self->line->arena, &payload, error) &&
           send_repeatedly(self, payload, error);
}

static bool send_raw(sending *self, int descriptor, const char *name, hop_error *error) {
    hop_buffer bytes = {0};
    bool is_read =
        hop_stream_read_all(descriptor, self->remote.description->max_message_size, &bytes);
    if (!is_read && errno == EFBIG)
        hop_error_set(error, HOP_INVALID, "%s is past the max_message_size of %s", name,
                      hop_format_size(self->remote.description->max_message_size).text);
    else if (!is_read)
        hop_error_set_errno(error, "cannot read %s", name);
    bool is_sent = is_read && send_repeatedly(self, hop_buffer_bytes(&bytes), error);
    hop_buffer_free(&bytes);
    return is_sent;
}

/* A pipe may never end, so its lines leave as they come. A file's leave once all are known good. */
static bool send_lines(sending *self, hop_json_lines *lines, hop_spool *spool, hop_error *error) {
    struct stat source;
    bool is_stream = fstat(lines->descriptor, &source) != 0 || !S_ISREG(source.st_mode);
    uint64_t replay_count = self->repeat - is_stream;
    hop_bytes payload = {0};
    for (hop_lines_result result;
         (result = hop_json_lines_next(lines, &payload, error)) != HOP_LINES_END;)
        if (result == HOP_LINES_FAILED || (is_stream && !send_payload(self, payload, error)) ||
            (replay_count > 0 && !hop_spool_add(spool, payload, error)))
            return false;
    for (uint64_t count = 0; count < replay_count; count++)
        if (!hop_spool_replay(spool, send_payload, self, error))
            return false;
    return true;
}

static bool send_json_lines(sending *self, int descriptor, const char *name, hop_error *error) {
    hop_json_lines lines = {.descriptor = descriptor,
                            .name = name,
                            .type = find_type(self, error),
                            .max_message_size = self->remote.description->max_message_size};
    hop_spool spool = {0};
    bool is_sent = lines.type != NULL && send_lines(self, &lines, &spool, error);
    hop_spool_free(&spool);
    hop_json_lines_free(&lines);
    return is_sent;
}

static bool takes_documents(const sending *self) {
    return hop_service_takes_documents(self->remote.description->service);
}

/* A document's operation is that of its records. Where there is only one, it can be left out. */
static bool check_operation(sending *self, hop_error *error) {
    hop_remote *remote = &self->remote;
    const Twohop__Wire__Description *description = remote->description;
    bool is_given = self->line->operands.count > 1;
    if (!takes_documents(self))
        return is_given ||
               hop_error_set(error, HOP_USAGE, "name the OPERATION, after %s", remote->export_name);
    if (!is_given && description->n_operations == 1)
        remote->operation = description->operations[0];

    hop_hint hint = {.wanted = remote->operation};
    for (size_t index = 0; index < description->n_operations; index++) {
        if (hop_text_equals(description->operations[index], remote->operation))
            return true;
        hop_hint_offer(&hint, description->operations[index]);
    }
    return hop_error_set(error, is_given ? HOP_INVALID : HOP_USAGE,
                         "after %s, name the operation of the document's records, which is one "
                         "of: %s",
                         remote->export_name, hop_hint_names(&hint));
}

static bool send_operand(sending *self, const char *json, hop_error *error) {
    if (!takes_documents(self))
        return send_json(self, json, error);
    return hop_error_set(error, HOP_USAGE,
                         "export \"%s\" has a pipeline, and takes documents. Name a file with "
                         "--file FILE, or pipe one into --file -",
                         self->remote.export_name);
}

static bool has_ending_of_document(const char *path) {
    static const char *const endings[] = {".csv", ".tsv", ".xml", ".gz"};
    const char *ending = strrchr(path, '.');
    for (size_t index = 0; ending != NULL && index < HOP_COUNT(endings); index++)
        if (strcasecmp(ending, endings[index]) == 0)
            return true;
    return false;
}

static bool send_file(sending *self, int descriptor, const char *name, hop_error *error) {
    if (takes_documents(self) || hop_has_option(self->line, HOP_OPTION_RAW))
        return send_raw(self, descriptor, name, error);
    if (send_json_lines(self, descriptor, name, error))
        return true;
    if (self->client == NULL && has_ending_of_document(name))
        hop_error_set(error, error->code,
                      "%s. %s has no pipeline, so --file takes JSON Lines. For such a document, "
                      "give an export one, like \"pipeline: [csv]\"",
                      error->text, self->remote.export_name);
    return false;
}

static bool send_input(sending *self, hop_error *error) {
    if (self->line->operands.count > 2)
        return hop_remote_describe(&self->remote, error) &&
               send_operand(self, self->line->operands.items[2], error);

    bool is_raw = hop_has_option(self->line, HOP_OPTION_RAW);
    const char *path = hop_option_value(self->line, is_raw ? HOP_OPTION_RAW : HOP_OPTION_FILE);
    bool is_standard = hop_text_equals(path, "-");
    const char *name = is_standard ? "standard input" : path;
    int descriptor = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return hop_error_set_errno(error, "cannot read %s", name);
    bool is_sent = hop_remote_describe(&self->remote, error) && check_operation(self, error) &&
                   send_file(self, descriptor, name, error);
    close(descriptor);
    return is_sent;
}

static void add_count_to_error(uint64_t count, hop_error *error) {
    size_t length = strlen(error->text);
    const char *stop = length > 0 && strchr(".?", error->text[length - 1]) != NULL ? "" : ".";
    if (count == 0 && error->code != HOP_OUTCOME_UNKNOWN)
        hop_error_set(error, error->code, "%s%s Nothing was sent.", error->text, stop);
    else
        hop_error_set(error, error->code, "%s%s %" PRIu64 " message%s sent and stored before that.",
                      error->text, stop, count, count == 1 ? " was" : "s were");
}

bool hop_command_send(const hop_command_line *line, hop_error *error) {
    sending self = {.line = line, .repeat = 1, .window = DEFAULT_WINDOW};
    if (!read_arguments(&self, error))
        return false;
    bool is_sent = send_input(&self, error);
    /* Also after a bad line, so that the count of what came before it is exact. */
    if (self.client != NULL && !check_client(&self, hop_client_flush(self.client), error))
        is_sent = false;
    uint64_t count = self.client == NULL ? 0 : hop_client_confirmed(self.client);
    hop_client_close(self.client);
    hop_remote_close(&self.remote);

    if (!is_sent)
        add_count_to_error(count, error);
    else if (hop_has_option(line, HOP_OPTION_JSON))
        hop_print_json(json_pack("{s:I}", "sent", (json_int_t)count));
    else
        printf("sent %" PRIu64 " message%s\n", count, hop_plural(count));
    return is_sent;
}
