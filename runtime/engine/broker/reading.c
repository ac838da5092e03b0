/* From a broker's message to an arrival. Nothing here touches the engine. */
#include "runtime/base/memory.h"
#include "runtime/base/text.h"
#include "runtime/engine/admission.h"
#include "runtime/engine/broker/arrival.h"
#include "runtime/schema/document.h"
#include "runtime/schema/json.h"
#include "runtime/schema/masking.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/wire_headers.h"

#include <sodium.h>
#include <strings.h>
#include <xxhash.h>

typedef struct {
    const hop_assembly *assembly;
    const hop_destination_model *export;
    const hop_envelope *envelope;
    hop_arena *arena;
    hop_arrival arrival; /* It borrows from the envelope and the arena. */
} reading;

static const char *find_header(const hop_envelope *envelope, const char *name) {
    for (size_t index = 0; index < envelope->header_count; index++)
        if (strcasecmp(envelope->headers[index].name, name) == 0)
            return envelope->headers[index].value;
    return "";
}

/* ---- Its operation */

/* A name may begin with that of its service, as in credit.Intake/Apply or credit.Intake.Apply. */
static const char *name_of_operation(const reading *self) {
    const hop_destination_model *export = self->export;
    const char *header = export->amqp->operation_header;
    const char *name = header == NULL ? self->envelope->type : find_header(self->envelope, header);
    if (*name == '\0' && export->operation_count == 1)
        return export->operations[0]->name;
    const char *service = self->assembly->components[export->final_target].service->name;
    size_t length = strlen(service);
    bool has_service =
        hop_text_starts_with(name, service) && (name[length] == '/' || name[length] == '.');
    return has_service ? name + length + 1 : name;
}

static bool check_named(const reading *self, hop_error *error) {
    const char *header = self->export->amqp->operation_header;
    return *self->arrival.operation != '\0' ||
           hop_error_set(error, HOP_INVALID,
                         "it names none of the %zu operations of %s. Set its %s %s",
                         self->export->operation_count, self->export->name,
                         header == NULL ? "property" : "header", header == NULL ? "type" : header);
}

static bool check_answerable(const reading *self, const hop_operation_type *operation,
                             hop_error *error) {
    if (operation->is_one_way)
        return true;
    if (self->export->amqp->reply_destination == NULL)
        return hop_error_set(error, HOP_INVALID,
                             "%s has an answer, and a queue or a topic gives none",
                             operation->name);
    return *self->envelope->reply_to != '\0' ||
           hop_error_set(error, HOP_INVALID,
                         "%s has an answer. Name a queue for it, in the property reply_to",
                         operation->name);
}

static const hop_operation_type *select_operation(const reading *self, hop_error *error) {
    const hop_operation_type *operation =
        check_named(self, error)
            ? hop_export_operation(self->export, self->arrival.operation, error)
            : NULL;
    return operation != NULL && check_answerable(self, operation, error) ? operation : NULL;
}

/* ---- Its body */

static bool ends_with(const char *text, size_t length, const char *word) {
    return length >= strlen(word) &&
           strncasecmp(text + length - strlen(word), word, strlen(word)) == 0;
}

/* Libraries put plain text or plain bytes where their user has said nothing. */
static hop_body_form form_of(const hop_envelope *envelope, const hop_amqp_model *amqp) {
    const char *encoding = envelope->content_encoding;
    if (*encoding != '\0' && strcasecmp(encoding, "identity") != 0 &&
        strcasecmp(encoding, "utf-8") != 0 && strcasecmp(encoding, "utf8") != 0 &&
        strcasecmp(encoding, "binary") != 0)
        return HOP_BODY_FOREIGN;
    const char *type = envelope->content_type;
    size_t length = strcspn(type, "; \t");
    if (ends_with(type, length, "/json") || ends_with(type, length, "+json"))
        return HOP_BODY_JSON;
    if (ends_with(type, length, "protobuf"))
        return HOP_BODY_PROTOBUF;
    if (length > 0 && !ends_with(type, length, "text/plain") &&
        !ends_with(type, length, "application/octet-stream"))
        return HOP_BODY_FOREIGN;
    return amqp->expects_json ? HOP_BODY_JSON : HOP_BODY_PROTOBUF;
}

static bool read_protobuf(const hop_type *type, hop_bytes body, hop_error *error) {
    if (hop_payload_check(hop_type_layout(type), body, error))
        return true;
    hop_error ignored;
    return hop_json_check(hop_text_skip_mark(body), &ignored) &&
           hop_error_set(error, HOP_INVALID,
                         "it is JSON, and was read as protobuf. Set its content type to "
                         "application/json, or \"format: json\" on the export");
}

bool hop_arrival_decode(const hop_arrival *arrival, const hop_assembly *assembly,
                        const hop_operation_type *operation, hop_arena *arena, hop_bytes *payload,
                        hop_error *error) {
    *payload = arrival->body;
    if (!hop_admit_size(assembly, arrival->body.size, error))
        return false;
    if (hop_layout_is_document(hop_type_layout(operation->input)))
        return true;
    if (arrival->form == HOP_BODY_FOREIGN)
        return hop_error_set(error, HOP_INVALID,
                             "its content type or encoding is not known. Send application/json or "
                             "application/x-protobuf, as it is");
    if (arrival->form == HOP_BODY_PROTOBUF)
        return read_protobuf(operation->input, arrival->body, error);
    if (!hop_json_to_payload(operation->input, arrival->body, arena, payload, error))
        return hop_error_withhold_value(operation->input, error);
    return hop_admit_size(assembly, payload->size, error);
}

/* ---- Its headers */

static void offer(const reading *self, Twohop__Wire__Message *message, hop_header_field header) {
    hop_error ignored;
    if (hop_header_check(header, &ignored))
        HOP_PUSH(self->arena, message->headers, message->n_headers,
                 hop_header_to_wire(header, self->arena));
}

static void offer_property(const reading *self, Twohop__Wire__Message *message, const char *name,
                           hop_bytes value) {
    if (value.size > 0 && hop_is_text(value))
        offer(self, message, (hop_header_field){name, hop_arena_text(self->arena, value)});
}

/* A correlation id may be any bytes. */
static void offer_return(reading *self, Twohop__Wire__Message *message) {
    const hop_envelope *envelope = self->envelope;
    hop_bytes id = envelope->correlation_id.size > 0 ? envelope->correlation_id : envelope->id;
    char *digits = hop_arena_take(self->arena, 2 * id.size + 1);
    sodium_bin2hex(digits, 2 * id.size + 1, id.data, id.size);
    self->arrival.return_hash = XXH3_64bits_withSeed(envelope->reply_to, strlen(envelope->reply_to),
                                                     XXH3_64bits(id.data, id.size));
    offer(self, message, (hop_header_field){HOP_RETURN_TO_HEADER, envelope->reply_to});
    offer(self, message, (hop_header_field){HOP_RETURN_CORRELATION_HEADER, digits});
    if (self->arrival.form == HOP_BODY_JSON)
        offer(self, message, (hop_header_field){HOP_RETURN_FORMAT_HEADER, "json"});
}

static bool is_of_origin(const char *name) {
    return strncasecmp(name, HOP_ORIGIN_HEADER, strlen(HOP_ORIGIN_HEADER)) == 0;
}

/* Only twohop says where a reply goes, and where a message has failed. */
static bool is_reserved(const char *name) {
    return strncasecmp(name, HOP_RETURN_HEADER, strlen(HOP_RETURN_HEADER)) == 0 ||
           is_of_origin(name);
}

/* The origin comes first, since nothing after a header that is past the limit is read. */
static bool read_headers(reading *self, hop_error *error) {
    const hop_envelope *envelope = self->envelope;
    Twohop__Wire__Message message = TWOHOP__WIRE__MESSAGE__INIT;
    offer_property(self, &message, HOP_AMQP_ID_HEADER, envelope->id);
    offer_property(self, &message, HOP_AMQP_CORRELATION_HEADER, envelope->correlation_id);
    if (*envelope->reply_to != '\0' && self->export->amqp->reply_destination != NULL)
        offer_return(self, &message);
    for (size_t index = 0; envelope->is_backed_out && index < envelope->header_count; index++)
        if (is_of_origin(envelope->headers[index].name))
            offer(self, &message, envelope->headers[index]);
    for (size_t index = 0; index < envelope->header_count; index++)
        if (!is_reserved(envelope->headers[index].name))
            offer(self, &message, envelope->headers[index]);
    return hop_headers_of_wire(&message, self->arena, &self->arrival.headers, error);
}

/* ---- The whole */

static XXH128_hash_t hash_on(XXH128_hash_t earlier, hop_bytes more) {
    XXH128_hash_t pair[] = {earlier, XXH3_128bits(more.data, more.size)};
    return XXH3_128bits(pair, sizeof pair);
}

/* The body is part of it, so that a producer which uses an id again loses no message. */
static hop_imprint imprint_of(const reading *self) {
    const hop_envelope *envelope = self->envelope;
    XXH128_hash_t hash = XXH3_128bits(envelope->body.data, envelope->body.size);
    hash = hash_on(hash, hop_bytes_of_text(self->export->amqp->queue));
    hash = hash_on(hash, hop_bytes_of_text(self->arrival.operation));
    hash = hash_on(hash, envelope->id);
    if (envelope->is_backed_out)
        hash = hash_on(hash, hop_bytes_of_text(find_header(envelope, HOP_ORIGIN_ID_HEADER)));
    return (hop_imprint){hash.high64 | 1, hash.low64};
}

static void note_flaw(reading *self, Twohop__Reason reason, const hop_error *error) {
    self->arrival.flaw = hop_text_keep(self->arena, error->text);
    self->arrival.reason = reason;
    self->arrival.payload = self->arrival.body;
}

static void read_content(reading *self) {
    hop_arrival *arrival = &self->arrival;
    hop_error error;
    arrival->has_excess_headers = !read_headers(self, &error);
    if (arrival->has_excess_headers)
        note_flaw(self, TWOHOP__REASON__DECODE, &error);
    const hop_operation_type *operation = select_operation(self, &error);
    if (operation == NULL)
        note_flaw(self, TWOHOP__REASON__SELECTOR, &error);
    else if (!hop_arrival_decode(arrival, self->assembly, operation, self->arena, &arrival->payload,
                                 &error))
        note_flaw(self, TWOHOP__REASON__DECODE, &error);
    arrival->wants_answer = operation != NULL && !operation->is_one_way;
}

static hop_bytes place(uint8_t **room, hop_bytes bytes) {
    hop_bytes placed = hop_bytes_at(*room, bytes.size);
    *room = hop_bytes_write(*room, bytes);
    return placed;
}

static hop_bytes with_end(const char *text) {
    return text == NULL ? (hop_bytes){0} : hop_bytes_at(text, strlen(text) + 1);
}

static hop_arrival *make_whole(const hop_arrival *draft) {
    bool is_converted = draft->payload.data != draft->body.data;
    hop_bytes payload = is_converted ? draft->payload : (hop_bytes){0};
    hop_bytes operation = with_end(draft->operation);
    hop_bytes flaw = with_end(draft->flaw);
    hop_arrival *arrival =
        hop_reallocate(NULL, sizeof *arrival + operation.size + flaw.size + draft->headers.size +
                                 draft->properties.size + draft->body.size + payload.size);
    *arrival = *draft;
    uint8_t *room = (uint8_t *)(arrival + 1);
    arrival->operation = (const char *)place(&room, operation).data;
    if (draft->flaw != NULL)
        arrival->flaw = (const char *)place(&room, flaw).data;
    arrival->headers = place(&room, draft->headers);
    arrival->properties = place(&room, draft->properties);
    arrival->body = place(&room, draft->body);
    arrival->payload = is_converted ? place(&room, payload) : arrival->body;
    return arrival;
}

hop_arrival *hop_arrival_read(const hop_assembly *assembly, const hop_destination_model *export,
                              const hop_envelope *envelope, hop_arena *scratch) {
    reading self = {.assembly = assembly,
                    .export = export,
                    .envelope = envelope,
                    .arena = scratch,
                    .arrival = {.connection = envelope->connection,
                                .tag = envelope->tag,
                                .is_redelivered = envelope->is_redelivered,
                                .deliveries = envelope->earlier_deliveries + 1,
                                .has_id = envelope->id.size > 0,
                                .sent_at_ms = envelope->sent_at_ms,
                                .form = form_of(envelope, export->amqp),
                                .body = envelope->body,
                                .properties = envelope->properties}};
    self.arrival.operation = name_of_operation(&self);
    if (!hop_is_text(hop_bytes_of_text(self.arrival.operation)))
        self.arrival.operation = hop_text_keep(scratch, self.arrival.operation);
    self.arrival.imprint = imprint_of(&self);
    read_content(&self);
    return make_whole(&self.arrival);
}
