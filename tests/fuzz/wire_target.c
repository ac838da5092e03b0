/* Any frame leaves the store sound. Any reply is well-formed, and confirms what was stored. */
#include "runtime/schema/payload.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

#include <assert.h>

static bool run(hop_bytes input) {
    rig module = {0};
    rig_start(&module, NULL);
    rig_serve(&module, rig_hello(&module.arena));
    const Twohop__Wire__Reply *reply = rig_serve(&module, input);

    uint64_t message_count = 0;
    bool is_sound = rig_is_sound(&module, &message_count);
    bool is_receipt = reply != NULL && reply->kind_case == TWOHOP__WIRE__REPLY__KIND_RECEIPT;
    assert(is_sound && message_count == (is_receipt ? reply->receipt->stored_through : 0));
    assert(reply == NULL ||
           hop_payload_check(reply->base.descriptor, hop_arena_pack(&module.arena, &reply->base),
                             &(hop_error){0}));

    bool is_good = reply != NULL && reply->kind_case != TWOHOP__WIRE__REPLY__KIND_PROBLEM;
    rig_free(&module);
    return is_good;
}

static void add_examples(fuzz_examples *examples) {
    fuzz_add(examples, rig_hello(examples->arena));
    fuzz_add(examples, rig_batch(examples->arena));

    Twohop__Wire__Describe describe = TWOHOP__WIRE__DESCRIBE__INIT;
    describe.export_name = "in";
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_DESCRIBE;
    request.describe = &describe;
    fuzz_add_message(examples, &request.base);

    Twohop__Admin__Request question = TWOHOP__ADMIN__REQUEST__INIT;
    question.kind_case = TWOHOP__ADMIN__REQUEST__KIND_SHOW_EVENT;
    question.show_event = "5f0c21aa-17";
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_ADMIN;
    request.admin = hop_field_of_bytes(hop_arena_pack(examples->arena, &question.base));
    fuzz_add_message(examples, &request.base);
}

const fuzz_target fuzz_wire = {run, add_examples};
