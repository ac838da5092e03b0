/* Any frame leaves the store sound. Any reply is well-formed, and confirms what was stored. */
#include "runtime/engine/conversation.h"
#include "runtime/engine/intake.h"
#include "runtime/schema/payload.h"
#include "tests/fuzz/session_rig.h"

#include <assert.h>

static uint64_t count_confirmed(const Twohop__Wire__Reply *reply) {
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_RECEIPT)
        return reply->receipt->stored_through;
    if (reply->kind_case != TWOHOP__WIRE__REPLY__KIND_VERDICTS)
        return 0;
    uint64_t count = 0;
    for (size_t index = 0; index < reply->verdicts->n_verdicts; index++) {
        const Twohop__Wire__Verdict *verdict = reply->verdicts->verdicts[index];
        if (verdict->kind == TWOHOP__WIRE__VERDICT__KIND__STORED)
            count += verdict->last - verdict->first + 1;
    }
    return count;
}

static bool is_carried_out(const Twohop__Wire__Reply *reply) {
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_STEPPED)
        return *reply->stepped->refusal == '\0' && *reply->stepped->wait_reason == '\0';
    return reply->kind_case != TWOHOP__WIRE__REPLY__KIND_PROBLEM;
}

/* What is refused neither stores nor removes a message. */
static bool run_conversation(const Twohop__Wire__Request *request) {
    rig module = {0};
    session_rig_start(&module);
    bool is_good = is_carried_out(rig_converse(&module, request));
    uint64_t message_count = 0;
    bool is_sound = rig_is_sound(&module, &message_count);
    assert(is_sound && (is_good || message_count == SESSION_RIG_MESSAGE_COUNT));
    rig_free(&module);
    return is_good;
}

static bool run_intake(hop_bytes input) {
    rig module = {0};
    rig_start(&module, NULL);
    rig_serve(&module, rig_hello(&module.arena));
    const Twohop__Wire__Reply *reply = rig_serve(&module, input);

    uint64_t message_count = 0;
    bool is_sound = rig_is_sound(&module, &message_count);
    assert(is_sound && message_count == (reply == NULL ? 0 : count_confirmed(reply)));
    assert(reply == NULL ||
           hop_payload_check(reply->base.descriptor, hop_arena_pack(&module.arena, &reply->base),
                             &(hop_error){0}));

    bool is_good = reply != NULL && reply->kind_case != TWOHOP__WIRE__REPLY__KIND_PROBLEM;
    rig_free(&module);
    return is_good;
}

static bool run(hop_bytes input) {
    hop_arena arena = {0};
    const Twohop__Wire__Request *request = hop_intake_read(input, &arena, &(hop_error){0});
    bool is_good = request != NULL && hop_is_conversation(request) ? run_conversation(request)
                                                                   : run_intake(input);
    hop_arena_free(&arena);
    return is_good;
}

static void add_call_and_forward(fuzz_examples *examples) {
    Twohop__Wire__Header header = TWOHOP__WIRE__HEADER__INIT;
    header.name = "Tenant";
    header.value = "north";
    Twohop__Wire__Message message = TWOHOP__WIRE__MESSAGE__INIT;
    message.export_name = "in";
    message.operation = "Run";
    message.headers = (Twohop__Wire__Header *[]){&header};
    message.n_headers = 1;

    Twohop__Wire__Call call = TWOHOP__WIRE__CALL__INIT;
    call.message = &message;
    call.idempotency_key = "key";
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_CALL;
    request.call = &call;
    fuzz_add_message(examples, &request.base);

    Twohop__Wire__Forward__Item item = TWOHOP__WIRE__FORWARD__ITEM__INIT;
    item.number = 7;
    item.message = &message;
    Twohop__Wire__Forward forward = TWOHOP__WIRE__FORWARD__INIT;
    forward.floor = 5;
    forward.items = (Twohop__Wire__Forward__Item *[]){&item, &item};
    forward.n_items = 2;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_FORWARD;
    request.forward = &forward;
    fuzz_add_message(examples, &request.base);
}

static void add_examples(fuzz_examples *examples) {
    add_call_and_forward(examples);
    session_rig_add_examples(examples);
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
    question.show_event = hop_arena_message(examples->arena, &twohop__admin__show__descriptor);
    question.show_event->id = "5f0c21aa-17";
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_ADMIN;
    request.admin = hop_field_of_bytes(hop_arena_pack(examples->arena, &question.base));
    fuzz_add_message(examples, &request.base);
}

const fuzz_target fuzz_wire = {run, add_examples};
