/* What a test does as a client. */
#include "components/container/send_options.h"
#include "components/testkit/kit.h"
#include "runtime/base/sized.h"
#include "runtime/base/text.h"
#include "runtime/engine/calls.h"
#include "runtime/schema/wire_headers.h"

typedef struct {
    hop_test *test;
    const char *export_name;
    const char *operation;
    const char *type; /* NULL if it is not known. */
    hop_bytes payload;
    const hop_send_options *options;

    const hop_operation_type *offered; /* NULL for a queue that holds any type. */
    hop_id id;
} request;

/* The engine sees only bytes, and those of one type often pass for another. */
static bool check_type(request *self, hop_error *error) {
    const hop_assembly *assembly = self->test->assembly;
    const hop_destination_model *entrance =
        hop_assembly_entrance(assembly, self->export_name, error);
    if (entrance == NULL)
        return false;
    if (hop_component_takes_any_type(&assembly->components[entrance->component]))
        return true;
    self->offered = hop_export_operation(entrance, self->operation, error);
    if (self->offered == NULL)
        return false;
    const char *input = hop_type_layout(self->offered->input)->name;
    return self->type == NULL || hop_text_equals(self->type, input) ||
           hop_error_set(error, HOP_INVALID, "it takes a %s, and this is a %s", input, self->type);
}

static bool fill_call(const request *self, Twohop__Wire__Call *call, hop_error *error) {
    hop_arena *arena = &self->test->arena;
    hop_send_options options;
    hop_read_sized(&options, sizeof options, self->options);
    Twohop__Wire__Message *message = hop_arena_message(arena, &twohop__wire__message__descriptor);
    hop_bytes headers = {0};
    if (!hop_read_send_options(&options, arena, &headers, &message->terms, error))
        return false;
    message->export_name = (char *)self->export_name;
    message->operation = (char *)self->operation;
    message->payload = hop_field_of_bytes(self->payload);
    message->delay_ms = options.delay_ms;
    message->headers = hop_headers_to_wire(headers, &message->n_headers, arena);

    const char *type = self->type != NULL ? self->type : options.type;
    if (self->offered == NULL && type != NULL) {
        message->terms = hop_terms_copy(message->terms, arena);
        message->terms->type = (char *)type;
    }
    call->message = message;
    if (options.idempotency_key != NULL)
        call->idempotency_key = (char *)options.idempotency_key;
    return true;
}

static void take_answer(void *argument, const hop_answer *answer, hop_id id) {
    request *self = argument;
    self->test->answer = hop_kit_copy(&answer->base, &self->test->arena);
    self->id = id;
}

static const char *type_of_answer(const request *self, const hop_answer *answer) {
    if (answer->kind == HOP_ANSWER(FAULT))
        return answer->fault_type;
    bool has_output =
        answer->kind == HOP_ANSWER(DONE) && self->offered != NULL && !self->offered->is_one_way;
    return has_output ? hop_type_layout(self->offered->output)->name : NULL;
}

static bool refuse(const request *self, const char *why) {
    hop_kit_mistake(self->test, "%s of \"%s\" is refused: %s", self->operation, self->export_name,
                    why);
    return false;
}

/* Returns false after a mistake. Otherwise the test has the answer. */
static bool submit(request *self, bool is_call) {
    hop_test *test = self->test;
    if (!hop_kit_is_at_rest(test))
        return false;
    if (self->operation == NULL)
        self->operation = "";
    test->answer = NULL;
    test->answer_type = NULL;
    Twohop__Wire__Call call = TWOHOP__WIRE__CALL__INIT;
    hop_error error;
    if (!check_type(self, &error) || !fill_call(self, &call, &error))
        return refuse(self, error.text);

    (is_call ? hop_engine_call : hop_engine_post)(test->engine, &call,
                                                  (hop_caller){take_answer, self});
    hop_kit_await(test, &test->answer);
    hop_kit_run(test);
    if (is_call)
        test->answer_type = type_of_answer(self, test->answer);
    return test->answer->kind != HOP_ANSWER(REFUSED) || refuse(self, test->answer->error);
}

static bool pack(request *self, const ProtobufCMessage *message) {
    if (message == NULL || message->descriptor == NULL)
        return hop_kit_mistake(self->test,
                               "what is sent to \"%s\" is no message. Start it with its INIT macro",
                               self->export_name);
    self->type = message->descriptor->name;
    self->payload = hop_arena_pack(&self->test->arena, message);
    return true;
}

static const char *post(request *self) {
    if (!submit(self, false) || hop_answer_is_failure(self->test->answer))
        return NULL;
    return hop_arena_printf(&self->test->arena, "%s", hop_id_format(self->id).text);
}

const char *hop_test_send(hop_test *test, const char *export_name, const char *operation,
                          const ProtobufCMessage *message, const hop_send_options *options) {
    request self = {
        .test = test, .export_name = export_name, .operation = operation, .options = options};
    return pack(&self, message) ? post(&self) : NULL;
}

const char *hop_test_send_bytes(hop_test *test, const char *export_name, const char *operation,
                                const void *bytes, size_t size, const hop_send_options *options) {
    return post(&(request){.test = test,
                           .export_name = export_name,
                           .operation = operation,
                           .payload = hop_bytes_at(bytes, size),
                           .options = options});
}

hop_status hop_test_call(hop_test *test, const char *export_name, const char *operation,
                         const ProtobufCMessage *message, const hop_send_options *options) {
    request self = {
        .test = test, .export_name = export_name, .operation = operation, .options = options};
    if (!pack(&self, message) || !submit(&self, true) || hop_answer_is_failure(test->answer))
        return HOP_EXCEPTION;
    return test->answer->kind == HOP_ANSWER(FAULT) ? HOP_FAULT : HOP_OK;
}

const void *hop_test_answer(hop_test *test, const ProtobufCMessageDescriptor *type) {
    if (test->answer_type == NULL || !hop_text_equals(test->answer_type, type->name))
        return NULL;
    return hop_kit_unpack(test, type, test->answer_type, hop_bytes_of_field(test->answer->payload));
}

const char *hop_test_error(const hop_test *test) {
    return test->answer == NULL ? "" : test->answer->error;
}
