/* What a test does as an operator. */
#include "components/testkit/kit.h"
#include "runtime/admin/admin.h"

const Twohop__Admin__Response *hop_kit_ask_admin(hop_test *test, Twohop__Admin__Request request) {
    if (!hop_kit_is_at_rest(test))
        return NULL;
    request.who = "the test";
    hop_bytes packed = {0};
    hop_error error;
    if (!hop_admin_call(test->engine, hop_arena_pack(&test->arena, &request.base), &test->arena,
                        &packed, &error)) {
        hop_kit_mistake(test, "%s", error.text);
        return NULL;
    }
    const Twohop__Admin__Response *response =
        hop_arena_unpack(&test->arena, &twohop__admin__response__descriptor, packed);
    if (response->kind_case != TWOHOP__ADMIN__RESPONSE__KIND_REFUSAL)
        return response;
    hop_kit_mistake(test, "%s", response->refusal);
    return NULL;
}

static void set_paused(hop_test *test, const char *destination, bool is_paused) {
    Twohop__Admin__Pause pause = TWOHOP__ADMIN__PAUSE__INIT;
    pause.destinations = (char **)&destination;
    pause.n_destinations = 1;
    pause.resumes = !is_paused;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_PAUSE;
    request.pause = &pause;
    if (hop_kit_ask_admin(test, request) != NULL)
        hop_kit_run(test);
}

void hop_test_pause(hop_test *test, const char *destination) {
    set_paused(test, destination, true);
}

void hop_test_resume(hop_test *test, const char *destination) {
    set_paused(test, destination, false);
}

void hop_test_resubmit(hop_test *test, const char *id) {
    Twohop__Remedy__Order order = TWOHOP__REMEDY__ORDER__INIT;
    order.action = TWOHOP__REMEDY__ORDER__ACTION__RESUBMIT;
    Twohop__Admin__Act act = TWOHOP__ADMIN__ACT__INIT;
    act.order = &order;
    act.ids = (char **)&id;
    act.n_ids = 1;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_ACT;
    request.act = &act;

    const Twohop__Admin__Response *response = hop_kit_ask_admin(test, request);
    if (response != NULL && response->result->n_refusals > 0)
        hop_kit_mistake(test, "%s", response->result->refusals[0]->text);
    else if (response != NULL)
        hop_kit_run(test);
}
