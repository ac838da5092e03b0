#include "bindings/cli/admin_client.h"

#include "bindings/cli/fleet/route.h"
#include "bindings/client/connection.h"
#include "runtime/admin/admin.h"
#include "runtime/base/text.h"
#include "runtime/host/held_store.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#define WAIT_MS 20
#define ASK_AGAIN_MS 1000

typedef struct {
    const char *path;
    hop_data_directory directory;
    hop_connection *connection;
    hop_bytes request;
    bool changes_nothing;
    uint64_t sent_ms; /* 0 until the request has left. */
    hop_arena *arena;
    hop_bytes response;
    bool is_answered;
} question;

static bool ask_store(question *self, hop_error *error) {
    hop_engine_options options = {.clock = hop_system_clock(), .logger = hop_silent_logger()};
    /* The ids of the messages that it makes are drawn from this. */
    if (getrandom(&options.seed, sizeof options.seed, 0) != sizeof options.seed)
        return hop_error_set_errno(error, "cannot draw a random number");
    hop_held_store held = {0};
    options.store = hop_held_store_borrow(&held, &self->directory, error) ? held.store : NULL;
    hop_engine *engine = options.store == NULL ? NULL : hop_engine_open(options, error);
    self->is_answered = engine != NULL &&
                        hop_admin_call(engine, self->request, self->arena, &self->response, error);
    hop_engine_close(engine);
    hop_held_store_close(&held);
    return self->is_answered || hop_error_prefix(error, "cannot use %s", self->path);
}

static bool take_reply(question *self, hop_error *error) {
    const Twohop__Wire__Reply *reply =
        hop_connection_receive(self->connection, self->arena, WAIT_MS);
    if (reply != NULL && reply->kind_case == TWOHOP__WIRE__REPLY__KIND_PROBLEM)
        return hop_error_set(error, HOP_STORE_FAILED, "nothing was done: %s", reply->problem->text);
    self->is_answered = reply != NULL && reply->kind_case == TWOHOP__WIRE__REPLY__KIND_ADMIN;
    if (self->is_answered)
        self->response = hop_bytes_of_field(reply->admin);
    return true;
}

static bool ask_engine(question *self, hop_error *error) {
    if (self->connection == NULL)
        self->connection = hop_connection_open(self->path, (hop_keys){0}, error);
    if (self->connection == NULL)
        return false;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_ADMIN;
    request.admin = hop_field_of_bytes(self->request);
    uint64_t now_ms = hop_system_steady_ms();
    bool is_due =
        self->sent_ms == 0 || (self->changes_nothing && now_ms > self->sent_ms + ASK_AGAIN_MS);
    if (is_due && hop_connection_send(self->connection, &request, WAIT_MS))
        self->sent_ms = now_ms;
    return self->sent_ms == 0 || take_reply(self, error);
}

static bool may_have_changed(const question *self) {
    return self->sent_ms != 0 && !self->changes_nothing;
}

static bool explain_silence(const question *self, hop_error *error) {
    if (may_have_changed(self))
        return hop_error_set(error, HOP_OUTCOME_UNKNOWN,
                             "outcome unknown: the engine in %s did not answer. Look with \"twohop "
                             "audit\" before you try again",
                             self->path);
    return hop_error_set(error, HOP_UNREACHABLE, "the engine in %s does not answer. See its log",
                         self->path);
}

/* An engine may start or stop at any moment, so each step looks anew. */
static bool take_step(question *self, hop_error *error) {
    if (hop_data_directory_has_standby(&self->directory) && !may_have_changed(self))
        return hop_error_set(
            error, HOP_UNREACHABLE,
            "the engine in %s is a standby. Ask the one that has the store, which its log names",
            self->path);
    if (hop_data_directory_has_engine(&self->directory))
        return ask_engine(self, error);
    if (may_have_changed(self))
        return take_reply(self, error) && (self->is_answered || explain_silence(self, error));
    if (hop_data_directory_borrow_store(&self->directory))
        return ask_store(self, error);
    hop_system_sleep_ms(1);
    return true;
}

static bool get_answer(question *self, uint64_t timeout_ms, hop_error *error) {
    uint64_t deadline_ms = hop_system_steady_ms() + timeout_ms;
    while (take_step(self, error)) {
        if (self->is_answered)
            return true;
        if (hop_system_steady_ms() >= deadline_ms)
            return explain_silence(self, error);
    }
    return false;
}

static const Twohop__Admin__Response *read_response(const question *self, hop_error *error) {
    const Twohop__Admin__Response *response =
        hop_arena_unpack(self->arena, &twohop__admin__response__descriptor, self->response);
    if (response == NULL || response->kind_case == TWOHOP__ADMIN__RESPONSE__KIND__NOT_SET)
        hop_error_set(error, HOP_INVALID, "the engine's answer is of another release of twohop");
    else if (response->kind_case == TWOHOP__ADMIN__RESPONSE__KIND_REFUSAL)
        hop_error_set(error, HOP_INVALID, "%s", response->refusal);
    else
        return response;
    return NULL;
}

static bool is_dry_run(const Twohop__Admin__Request *request) {
    switch (request->kind_case) {
    case TWOHOP__ADMIN__REQUEST__KIND_ACT:
        return request->act->dry_run;
    case TWOHOP__ADMIN__REQUEST__KIND_ACT_ON_MESSAGES:
        return request->act_on_messages->dry_run;
    case TWOHOP__ADMIN__REQUEST__KIND_LOAD_MESSAGES:
        return request->load_messages->dry_run;
    default:
        return false;
    }
}

bool hop_admin_changes_nothing(const Twohop__Admin__Request *request) {
    return hop_admin_only_reads(request) || is_dry_run(request);
}

static const Twohop__Admin__Response *ask(const char *data_path,
                                          const Twohop__Admin__Request *request,
                                          uint64_t timeout_ms, hop_arena *arena, hop_error *error) {
    question self = {.path = data_path,
                     .request = hop_arena_pack(arena, &request->base),
                     .changes_nothing = hop_admin_changes_nothing(request),
                     .arena = arena};
    bool is_answered = hop_data_directory_visit(&self.directory, data_path, error) &&
                       get_answer(&self, timeout_ms, error);
    hop_data_directory_close(&self.directory);
    hop_connection_close(self.connection);
    return is_answered ? read_response(&self, error) : NULL;
}

static const Twohop__Admin__Response *ask_over(hop_route *route,
                                               const Twohop__Admin__Request *request,
                                               hop_arena *arena, hop_error *error) {
    hop_exchange exchange = {.route = route,
                             .request = request,
                             .changes_nothing = hop_admin_changes_nothing(request),
                             .arena = arena};
    hop_exchanges_run(&exchange, 1);
    if (exchange.response == NULL) {
        *error = exchange.error;
        hop_error_prefix(error, "%s", route->address.text);
    }
    return exchange.response;
}

void *hop_admin_keep(const ProtobufCMessage *part, hop_arena *arena) {
    return hop_arena_unpack(arena, part->descriptor, hop_arena_pack(arena, part));
}

char *hop_operator_name(hop_arena *arena) {
    const struct passwd *user = getpwuid(geteuid());
    char *name = user == NULL ? hop_arena_printf(arena, "user %u", geteuid())
                              : hop_text_keep(arena, user->pw_name);
    const char *real_name = getenv("SUDO_USER");
    return real_name == NULL
               ? name
               : hop_arena_printf(arena, "%.64s as %s", hop_text_printable(arena, real_name), name);
}

Twohop__Admin__Request hop_admin_request(Twohop__Admin__Request__KindCase kind, hop_arena *arena) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = kind;
    request.get_status = hop_arena_message(arena, &twohop__admin__nothing__descriptor);
    request.who = hop_operator_name(arena);
    return request;
}

const Twohop__Admin__Response *hop_admin_ask(const hop_command_line *line,
                                             const Twohop__Admin__Request *request,
                                             hop_arena *arena, hop_error *error) {
    const Twohop__Admin__Response *response =
        line->route != NULL
            ? ask_over(line->route, request, arena, error)
            : ask(hop_data_path(line), request, HOP_DEFAULT_TIMEOUT_MS, arena, error);
    if (response != NULL)
        hop_system_sleep_ms(response->rest_ms);
    return response;
}

const Twohop__Admin__Status *hop_admin_ask_status(const char *data_path, uint64_t timeout_ms,
                                                  hop_arena *arena, hop_error *error) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(GET_STATUS, arena);
    const Twohop__Admin__Response *response = ask(data_path, &request, timeout_ms, arena, error);
    return response == NULL ? NULL : response->status;
}

const Twohop__Admin__Event *hop_admin_ask_event(const hop_command_line *line, const char *id,
                                                hop_error *error) {
    Twohop__Admin__Show show = TWOHOP__ADMIN__SHOW__INIT;
    show.id = (char *)id;
    show.reveal = hop_has_option(line, HOP_OPTION_REVEAL);
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(SHOW_EVENT, line->arena);
    request.show_event = &show;
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    return response == NULL ? NULL : response->event;
}
