/* The failure handler. The model lets its decision take effect only on an event that is still as it
 * first opened. */
#include "runtime/base/text.h"
#include "tests/sim/state.h"
#include "twohop/recovery.pb-c.h"

#include <inttypes.h>

bool sim_is_triage(const simulation *self, size_t component) {
    return hop_text_equals(self->assembly->components[component].service->name, "probe.Triage");
}

static void note_told(simulation *self, const hop_delivery *notice, uint64_t permit) {
    const Twohop__FailedEvent *event =
        hop_arena_unpack(&self->arena, &twohop__failed_event__descriptor, notice->payload);
    for (sim_tag tag = 1; tag < self->model->count; tag++) {
        sim_message *message = self->model->messages[tag];
        if (!hop_text_equals(hop_id_format(message->id).text, event->id))
            continue;
        sim_note(&self->journal, SIM_NOTICE, "of m%" PRIu32, tag);
        sim_require(&self->journal, message->notice == 0 || message->notice == notice->id_number,
                    "m%" PRIu32 " has brought a second notice", tag);
        message->notice = notice->id_number;
        message->batch_permits |= message->is_as_first_opened ? permit : 0;
    }
}

hop_outcome *sim_decide(simulation *self, const hop_delivery *notice) {
    static const uint64_t permits[] = {[TWOHOP__DECISION__ACTION__RESUBMIT] = SIM_TRIAGE_RESUBMITS,
                                       [TWOHOP__DECISION__ACTION__DISCARD] = SIM_TRIAGE_DISCARDS};
    Twohop__Decision decision = TWOHOP__DECISION__INIT;
    if (sim_mishap(self, 60))
        decision.action = sim_below(self, HOP_COUNT(permits));
    note_told(self, notice, permits[decision.action]);
    decision.delay_ms = sim_below(self, 2) * 1000;
    hop_outcome *outcome = hop_arena_message(&self->arena, &twohop__worker__outcome__descriptor);
    outcome->token = notice->token;
    outcome->answer = hop_answer_new(&self->arena);
    outcome->answer->payload = hop_field_of_bytes(hop_arena_pack(&self->arena, &decision.base));
    return outcome;
}
