/* What is sent, and those who send it outside a session: a producer of batches, and offers. */
#include "probe.pb-c.h"
#include "runtime/base/headers.h"
#include "runtime/base/text.h"
#include "runtime/engine/conversation.h"
#include "runtime/engine/intake.h"
#include "runtime/schema/terms.h"
#include "runtime/schema/wire_headers.h"
#include "tests/sim/messaging/state.h"

#define LARGEST_PADDING 3000

static const char *const filters[] = {"", "label = 'red'", "headers.region = 'north'",
                                      "count < 40 AND label <> 'red'"};

const char *sim_pick_filter(simulation *self) {
    return filters[sim_below(self, HOP_COUNT(filters))];
}

bool sim_filter_takes(const char *filter, const sim_letter *letter) {
    const bool verdicts[] = {true, letter->is_red, letter->is_northern,
                             letter->tag < 40 && !letter->is_red};
    for (size_t index = 0; index < HOP_COUNT(filters); index++)
        if (hop_text_equals(filter, filters[index]))
            return verdicts[index];
    return false;
}

const hop_destination_model *sim_pick_destination(simulation *self,
                                                  bool (*fits)(const hop_destination_model *)) {
    for (;;) {
        const hop_destination_model *destination =
            &self->assembly->destinations[sim_below(self, self->assembly->destination_count)];
        if (fits(destination))
            return destination;
    }
}

bool sim_takes_letters(const hop_destination_model *destination) {
    if (destination->kind == HOP_DESTINATION_QUEUE)
        return hop_text_equals(destination->short_name, "jobs") ||
               hop_text_equals(destination->short_name, "tasks") ||
               hop_text_equals(destination->short_name, "strict");
    return destination->kind == HOP_DESTINATION_TOPIC;
}

static bool is_entrance(const hop_destination_model *destination) {
    return sim_takes_letters(destination) || destination->kind == HOP_DESTINATION_EXPORT;
}

static bool is_wired(const hop_destination_model *destination) {
    return sim_takes_letters(destination) || destination->kind == HOP_DESTINATION_IMPORT;
}

static sim_letter *new_letter(simulation *self, const char *entrance) {
    sim_messaging *messaging = self->messaging;
    sim_ledger *ledger = &messaging->ledger;
    sim_letter *letter = HOP_NEW(&self->arena, sim_letter);
    *letter =
        (sim_letter){.tag = (sim_tag)ledger->letter_count, .entrance = entrance, .reply_to = ""};
    HOP_PUSH(&self->arena, ledger->letters, ledger->letter_count, letter);
    letter->is_red = sim_mishap(self, 50);
    letter->is_northern = sim_mishap(self, 50);
    letter->delay_ms = sim_mishap(self, 8) ? 1 + sim_below(self, 3000) : 0;
    letter->expires_ms = sim_mishap(self, 25) ? letter->delay_ms + 1 + sim_below(self, 2000) : 0;
    letter->is_request = hop_text_equals(entrance, "export.ask");
    letter->wants_report = sim_mishap(self, 25);
    letter->is_disposable = sim_mishap(self, 20);
    if (letter->is_request || letter->wants_report)
        letter->reply_to = messaging->temporary_queue != NULL && sim_mishap(self, 40)
                               ? messaging->temporary_queue
                               : "queue.answers";
    return letter;
}

static ProtobufCBinaryData payload_of(simulation *self, const sim_letter *letter) {
    static uint8_t padding[LARGEST_PADDING];
    Probe__Job job = PROBE__JOB__INIT;
    job.count = letter->tag;
    job.label = letter->is_red ? "red" : "blue";
    job.padding =
        (ProtobufCBinaryData){sim_mishap(self, 15) ? sim_below(self, LARGEST_PADDING) : 0, padding};
    return hop_field_of_bytes(hop_arena_pack(&self->arena, &job.base));
}

static hop_bytes headers_of(simulation *self, const sim_letter *letter) {
    hop_header_field region = {"region", letter->is_northern ? "north" : "south"};
    hop_header_field correlation = {HOP_CORRELATION_HEADER,
                                    hop_arena_printf(&self->arena, "%" PRIu32, letter->tag)};
    return hop_headers_with(hop_headers_with((hop_bytes){0}, region, &self->arena), correlation,
                            &self->arena);
}

static hop_terms *terms_of(simulation *self, const sim_letter *letter) {
    hop_terms *terms = hop_terms_copy(NULL, &self->arena);
    terms->expires_ms = letter->expires_ms;
    terms->report = letter->wants_report;
    terms->reply_to = (char *)letter->reply_to;
    *(sim_mishap(self, 50) ? &terms->best_effort : &terms->discard) = letter->is_disposable;
    return hop_terms_if_any(terms);
}

Twohop__Wire__Message *sim_write_letter(simulation *self, sim_letter **letter) {
    const char *temporary_queue = self->messaging->temporary_queue;
    const hop_destination_model *entrance = sim_pick_destination(self, is_entrance);
    bool is_temporary = temporary_queue != NULL && sim_mishap(self, 8);
    *letter = new_letter(self, is_temporary ? temporary_queue : entrance->name);

    Twohop__Wire__Message *message =
        hop_arena_message(&self->arena, &twohop__wire__message__descriptor);
    bool is_export = !is_temporary && entrance->kind == HOP_DESTINATION_EXPORT;
    message->export_name = (char *)(is_export ? entrance->short_name : (*letter)->entrance);
    message->operation = (*letter)->is_request ? "Ask" : "Run";
    message->payload = payload_of(self, *letter);
    message->delay_ms = (*letter)->delay_ms;
    message->headers =
        hop_headers_to_wire(headers_of(self, *letter), &message->n_headers, &self->arena);
    message->terms = terms_of(self, *letter);
    return message;
}

Twohop__Worker__Send *sim_write_send(simulation *self, sim_letter **letter) {
    const hop_destination_model *target = sim_pick_destination(self, is_wired);
    *letter = new_letter(self, target->name);
    Twohop__Worker__Send *send = hop_arena_message(&self->arena, &twohop__worker__send__descriptor);
    send->target = (uint32_t)target->component;
    send->operation = "Run";
    send->payload = payload_of(self, *letter);
    send->delay_ms = (*letter)->delay_ms;
    send->headers = hop_field_of_bytes(headers_of(self, *letter));
    send->terms = terms_of(self, *letter);
    return send;
}

/* ---- Batches. Their loss and repetition are the other scenario's. */

typedef struct {
    hop_task task;
    simulation *run;
    Twohop__Wire__Request request;
    Twohop__Wire__Reply reply;
    char **producer;
    sim_letter **letters;
    size_t letter_count;
} errand;

static void apply(hop_task *task, hop_turn *turn) {
    errand *self = (errand *)task;
    hop_intake_serve(turn, &self->request, &self->reply);
}

static errand *submit(simulation *self, void (*finish)(hop_task *, const hop_error *)) {
    errand *next = HOP_NEW(&self->arena, errand);
    *next = (errand){.task = {.apply = apply, .finish = finish},
                     .run = self,
                     .request = TWOHOP__WIRE__REQUEST__INIT,
                     .reply = TWOHOP__WIRE__REPLY__INIT};
    sim_submit(self, &next->task);
    return next;
}

static void finish_hello(hop_task *task, const hop_error *failure) {
    const errand *self = (errand *)task;
    if (failure == NULL && *self->producer == NULL &&
        self->reply.kind_case == TWOHOP__WIRE__REPLY__KIND_WELCOME)
        *self->producer = hop_arena_printf(&self->run->arena, "%s", self->reply.welcome->producer);
}

void sim_greet(simulation *self, char **producer) {
    errand *hello = submit(self, finish_hello);
    hello->request.kind_case = TWOHOP__WIRE__REQUEST__KIND_HELLO;
    hello->producer = producer;
}

static void finish_batch(hop_task *task, const hop_error *failure) {
    const errand *self = (errand *)task;
    sim_messaging *messaging = self->run->messaging;
    messaging->is_producing = false;
    if (failure != NULL)
        return;
    if (self->reply.kind_case != TWOHOP__WIRE__REPLY__KIND_RECEIPT) {
        messaging->producer = NULL;
        messaging->produced_count = 0;
        return;
    }
    const Twohop__Wire__Receipt *receipt = self->reply.receipt;
    sim_require(&self->run->journal, *receipt->refusal == '\0', "refused: %s", receipt->refusal);
    for (size_t index = 0; messaging->produced_count < receipt->stored_through; index++) {
        ledger_store(&messaging->ledger, self->letters[index]);
        messaging->produced_count++;
    }
}

void sim_send_batch(simulation *self) {
    sim_messaging *messaging = self->messaging;
    if (messaging->producer == NULL)
        sim_greet(self, &messaging->producer);
    if (messaging->producer == NULL || messaging->is_producing)
        return;
    messaging->is_producing = true;
    errand *next = submit(self, finish_batch);
    Twohop__Wire__Batch *batch = hop_arena_message(&self->arena, &twohop__wire__batch__descriptor);
    batch->producer = messaging->producer;
    batch->first_sequence = messaging->produced_count + 1;
    for (uint64_t count = 1 + sim_below(self, 3); count > 0; count--) {
        sim_letter *letter = NULL;
        Twohop__Wire__Message *message = sim_write_letter(self, &letter);
        HOP_PUSH(&self->arena, batch->messages, batch->n_messages, message);
        HOP_PUSH(&self->arena, next->letters, next->letter_count, letter);
    }
    next->request.kind_case = TWOHOP__WIRE__REQUEST__KIND_BATCH;
    next->request.batch = batch;
}

/* ---- Offers */

static void take_offer_reply(void *letter, hop_bytes peer, const Twohop__Wire__Reply *reply) {
    (void)peer;
    ((sim_letter *)letter)->is_offered = reply->kind_case == TWOHOP__WIRE__REPLY__KIND_TAKEN;
}

void sim_offer(simulation *self) {
    sim_letter *letter = NULL;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_OFFER;
    request.offer = sim_write_letter(self, &letter);
    letter->is_disposable = true;
    hop_engine_converse(self->engine, &request, (hop_outlet){take_offer_reply, letter, {0}});
    self->turn_due_ms = 0;
}
