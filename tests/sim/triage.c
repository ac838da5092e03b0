/* The failure handler. The model lets its decision take effect only on an event that is still as it
 * first opened. */
#include "runtime/base/text.h"
#include "tests/sim/state.h"
#include "twohop/recovery.pb-c.h"

#include <inttypes.h>

bool sim_is_triage(const simulation *self, size_t component) {
    return hop_text_equals(self->assembly->components[component].service->name, "probe.Triage");
}

static void note_told(simulation *self, const char *event_id, uint64_t notice_number) {
    for (sim_tag tag = 1; tag < self->model->count; tag++) {
        sim_message *message = self->model->messages[tag];
        if (!hop_text_equals(hop_id_format(message->id).text, event_id))
            continue;
        sim_note(&self->journal, SIM_NOTICE, "of m%" PRIu32, tag);
        sim_require(&self->journal, message->notice == 0 || message->notice == notice_number,
                    "m%" PRIu32 " has brought a second notice", tag);
        message->notice = notice_number;
    }
}

hop_outcome *sim_decide(simulation *self, const hop_delivery *notice) {
    const Twohop__FailedEvent *event =
        hop_arena_unpack(&self->arena, &twohop__failed_event__descriptor, notice->payload);
    note_told(self, event->id, notice->id_number);

    Twohop__Decision decision = TWOHOP__DECISION__INIT;
    if (sim_mishap(self, 40))
        decision.action = sim_mishap(self, 50) ? TWOHOP__DECISION__ACTION__RESUBMIT
                                               : TWOHOP__DECISION__ACTION__DISCARD;
    decision.delay_ms = sim_below(self, 2) * 1000;
    hop_outcome *outcome = hop_arena_message(&self->arena, &twohop__worker__outcome__descriptor);
    outcome->token = notice->token;
    outcome->answer = hop_answer_new(&self->arena);
    outcome->answer->payload = hop_field_of_bytes(hop_arena_pack(&self->arena, &decision.base));
    return outcome;
}
