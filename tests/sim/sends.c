/* What handlers send: one-way messages, also over the link, calls with a callback, and requests. */
#include "probe.pb-c.h"
#include "runtime/base/text.h"
#include "tests/sim/backups.h"
#include "tests/sim/state.h"

#define LONGEST_WAIT_MS 3000
#define NO_COMPONENT UINT32_MAX

static bool answers(const hop_component_model *component) {
    return hop_text_equals(component->service->name, "probe.Query");
}

static uint32_t find_answerer(const hop_assembly *assembly) {
    for (uint32_t index = 0; index < assembly->system_exception; index++)
        if (answers(&assembly->components[index]))
            return index;
    return NO_COMPONENT;
}

hop_bytes sim_job_of(simulation *self, sim_tag tag) {
    Probe__Job job = PROBE__JOB__INIT;
    job.count = tag;
    return hop_arena_pack(&self->arena, &job.base);
}

static Twohop__Worker__Send *new_send(simulation *self, uint32_t target, sim_tag *tag) {
    Twohop__Worker__Send *send = hop_arena_message(&self->arena, &twohop__worker__send__descriptor);
    hop_bytes payload = {0};
    *tag = sim_new_message(self, &payload, &send->delay_ms);
    send->payload = hop_field_of_bytes(payload);
    send->target = target;
    send->operation = (char *)self->assembly->components[target].service->operations[0].name;
    return send;
}

static void add_callback(simulation *self, Twohop__Worker__Send *send, sim_tag request) {
    sim_tag tag = model_add(self->model, (sim_message){.parent = request, .is_callback = true});
    send->callback = hop_arena_message(&self->arena, &twohop__callback__descriptor);
    send->callback->answer_type = "probe.Answer";
    send->callback->context = hop_field_of_bytes(sim_job_of(self, tag));
}

static void add_copy(simulation *self, Twohop__Worker__Send *send, sim_tag original) {
    static const char header[] = "via\0link";
    sim_message *message = self->model->messages[original];
    message->is_for_link = true;
    model_add(self->model,
              (sim_message){.padding_size = message->padding_size, .is_offered = true});
    send->headers = hop_field_of_bytes(hop_bytes_at(header, sizeof header));
}

void sim_add_sends(simulation *self, hop_outcome *outcome, sim_tag parent, uint64_t count) {
    for (; count > 0; count--) {
        uint32_t target = (uint32_t)sim_below(self, self->assembly->system_exception);
        if (sim_is_triage(self, target))
            target = 0;
        sim_tag tag = 0;
        Twohop__Worker__Send *send = new_send(self, target, &tag);
        self->model->messages[tag]->parent = parent;
        if (answers(&self->assembly->components[target]))
            add_callback(self, send, tag);
        else if (sim_outlet_of(self->assembly->destinations[target].name) == SIM_LINK)
            add_copy(self, send, tag);
        HOP_PUSH(&self->arena, outcome->sends, outcome->n_sends, send);
    }
}

/* Each attempt of a caller asks the same, but under a new tag, so that a repeat shows. */
const hop_question *sim_new_question(simulation *self, sim_tag caller, uint64_t token,
                                     sim_tag *tag) {
    uint32_t target = find_answerer(self->assembly);
    if (target == NO_COMPONENT)
        return NULL;
    hop_question *question = hop_arena_message(&self->arena, &twohop__worker__question__descriptor);
    question->token = token;
    question->target = target;
    question->is_request = true;
    question->wait_ms = 1 + sim_below(self, LONGEST_WAIT_MS);
    question->send = new_send(self, target, tag);
    question->send->delay_ms = 0;
    self->model->messages[*tag]->delay_ms = 0;
    self->model->messages[*tag]->caller = caller;

    uint64_t *patient_until_ms = &self->model->messages[caller]->patient_until_ms;
    if (*patient_until_ms == 0 || self->clock.steady_ms + question->wait_ms < *patient_until_ms)
        *patient_until_ms = self->clock.steady_ms + question->wait_ms;
    return question;
}

static void add_effect(simulation *self, hop_outcome *outcome, const hop_delivery *delivery) {
    const hop_assembly *assembly = self->assembly;
    Twohop__Worker__Send *send = hop_arena_message(&self->arena, &twohop__worker__send__descriptor);
    send->target = (uint32_t)hop_assembly_destination(assembly, "queue.done")->component;
    send->operation = "Run";
    send->payload = hop_field_of_bytes(delivery->payload);
    HOP_PUSH(&self->arena, outcome->sends, outcome->n_sends, send);
}

static void add_failure(simulation *self, hop_outcome *outcome) {
    outcome->failure = hop_arena_message(&self->arena, &twohop__worker__failure__descriptor);
    outcome->failure->reason =
        sim_mishap(self, 10) ? TWOHOP__REASON__REJECTED : TWOHOP__REASON__EXCEPTION;
    outcome->failure->is_unavailable = sim_mishap(self, 10);
}

hop_outcome *sim_plain_outcome(simulation *self, const hop_delivery *delivery,
                               Twohop__Worker__Outcome__Result result) {
    hop_outcome *outcome = hop_arena_message(&self->arena, &twohop__worker__outcome__descriptor);
    outcome->token = delivery->token;
    outcome->result = result;
    if (result == TWOHOP__WORKER__OUTCOME__RESULT__DONE)
        add_effect(self, outcome, delivery);
    if (result == TWOHOP__WORKER__OUTCOME__RESULT__FAILED)
        add_failure(self, outcome);
    return outcome;
}
