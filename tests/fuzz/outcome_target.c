/* Whatever a worker reports, the store stays sound, and only a success removes a message. */
#include "runtime/base/frame.h"
#include "runtime/base/worker_link.h"
#include "runtime/schema/reports.h"
#include "tests/fuzz/flow_rig.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"

#include <assert.h>

static void start_with_deliveries(rig *module) {
    rig_start(module, NULL);
    rig_serve(module, rig_hello(&module->arena));
    rig_serve(module, rig_batch(&module->arena));
    rig_begin_flow(module);
}

/* The input is tried as a stream too, where it must be a frame or garbage within its own bytes. */
static void check_as_stream(hop_bytes input) {
    hop_buffer stream = {0};
    hop_buffer_append(&stream, input);
    hop_frame frame = {0};
    while (hop_frame_peek(&stream, HOP_MAX_LINK_FRAME_SIZE, &frame) == HOP_FRAME_WHOLE) {
        assert(frame.content.size < hop_buffer_size(&stream));
        hop_frame_consume(&stream, frame);
    }
    hop_buffer_free(&stream);
}

/* A step may withdraw its instance's timer and those that it sets, and its completion takes the
 * waiting message into tracking. */
static bool is_after_success(const hop_outcome *outcome, uint64_t step_token, uint64_t count_before,
                             uint64_t count) {
    uint64_t most = count_before - 1 + outcome->n_sends;
    if (outcome->token != step_token)
        return count == most;
    uint64_t withdrawn_count = 1 + (outcome->step != NULL && outcome->step->completes);
    for (size_t index = 0; index < outcome->n_sends; index++)
        withdrawn_count += outcome->sends[index]->target == RIG_FLOW;
    return count <= most && count + withdrawn_count >= most;
}

static bool run(hop_bytes input) {
    check_as_stream(input);
    rig module = {0};
    start_with_deliveries(&module);
    uint64_t step_token = module.tokens[module.token_count - 1];
    uint64_t count_before = 0;
    rig_is_sound(&module, &count_before);

    uint8_t kind = 0;
    hop_bytes_read(&input, &kind, sizeof kind);
    const Twohop__Worker__Report *report = hop_report_read((hop_frame){kind, input}, &module.arena);
    bool is_outcome = report != NULL && report->kind_case == TWOHOP__WORKER__REPORT__KIND_OUTCOME;
    bool is_question = report != NULL && report->kind_case == TWOHOP__WORKER__REPORT__KIND_QUESTION;
    bool is_observation =
        report != NULL && report->kind_case == TWOHOP__WORKER__REPORT__KIND_OBSERVATION;
    if (is_observation)
        hop_engine_observe(module.engine, report->observation);
    if (is_outcome)
        hop_engine_report(module.engine, report->outcome);
    if (is_question)
        hop_engine_ask(module.engine, report->question);
    hop_engine_turn(module.engine);

    uint64_t count = 0;
    bool is_sound = rig_is_sound(&module, &count);
    bool is_success =
        is_outcome && report->outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE;
    assert(is_sound &&
           (count == count_before || (is_question && count == count_before + 1) ||
            (is_success && is_after_success(report->outcome, step_token, count_before, count))));
    rig_free(&module);
    return is_outcome || is_question || is_observation;
}

/* An input is a frame's kind, in one byte, and its content. */
static void add_report(fuzz_examples *examples, const Twohop__Worker__Report *report) {
    hop_buffer stream = {0};
    hop_report_append(&stream, report);
    hop_frame frame = {0};
    hop_frame_peek(&stream, HOP_MAX_LINK_FRAME_SIZE, &frame);
    uint8_t *input = hop_arena_take(examples->arena, 1 + frame.content.size);
    input[0] = (uint8_t)frame.kind;
    hop_bytes_write(input + 1, frame.content);
    fuzz_add(examples, hop_bytes_at(input, 1 + frame.content.size));
    hop_buffer_free(&stream);
}

static void add_steps(fuzz_examples *examples, uint64_t token) {
    Twohop__Worker__Step step = TWOHOP__WORKER__STEP__INIT;
    step.sets_state = true;
    step.state = hop_field_of_bytes(hop_bytes_of_text("\n\2ok"));
    step.cancelled = (char *[]){"alarm"};
    step.n_cancelled = 1;
    Twohop__Worker__Send timer = TWOHOP__WORKER__SEND__INIT;
    timer.target = RIG_FLOW;
    timer.operation = "Wake";
    timer.name = "alarm";
    timer.delay_ms = 5;
    hop_outcome outcome = TWOHOP__WORKER__OUTCOME__INIT;
    outcome.token = token;
    outcome.step = &step;
    outcome.sends = (Twohop__Worker__Send *[]){&timer, &timer};
    outcome.n_sends = 2;
    Twohop__Worker__Report report = TWOHOP__WORKER__REPORT__INIT;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_OUTCOME;
    report.outcome = &outcome;
    add_report(examples, &report);

    step.completes = true;
    add_report(examples, &report);

    Twohop__Worker__Failure failure = TWOHOP__WORKER__FAILURE__INIT;
    failure.aborts = true;
    outcome.result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    outcome.failure = &failure;
    add_report(examples, &report);

    hop_question question = TWOHOP__WORKER__QUESTION__INIT;
    question.token = token;
    question.target = RIG_FLOW;
    question.send = &timer;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_QUESTION;
    report.question = &question;
    add_report(examples, &report);
}

static void add_examples(fuzz_examples *examples) {
    rig module = {0};
    start_with_deliveries(&module);
    hop_outcome outcome = TWOHOP__WORKER__OUTCOME__INIT;
    outcome.token = module.tokens[0];
    add_steps(examples, module.tokens[module.token_count - 1]);
    rig_free(&module);
    Twohop__Worker__Report report = TWOHOP__WORKER__REPORT__INIT;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_OUTCOME;
    report.outcome = &outcome;

    Twohop__Worker__Send send = TWOHOP__WORKER__SEND__INIT;
    send.target = 1;
    send.operation = "Run";
    send.delay_ms = 5;
    outcome.sends = (Twohop__Worker__Send *[]){&send, &send};
    outcome.n_sends = 2;
    add_report(examples, &report);

    Twohop__Worker__Failure failure = TWOHOP__WORKER__FAILURE__INIT;
    failure.reason = TWOHOP__REASON__REJECTED;
    failure.error = hop_field_of_bytes(hop_bytes_of_text("no"));
    failure.path = (uint32_t[]){0, 1};
    failure.n_path = 2;
    outcome.result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    outcome.failure = &failure;
    add_report(examples, &report);
    failure.is_unavailable = true;
    add_report(examples, &report);

    hop_question question = TWOHOP__WORKER__QUESTION__INIT;
    question.token = outcome.token;
    question.target = send.target;
    question.send = &send;
    question.is_request = true;
    question.wait_ms = 10;
    send.delay_ms = 0;
    send.headers = hop_field_of_bytes(hop_bytes_at("a\0b", sizeof "a\0b"));
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_QUESTION;
    report.question = &question;
    add_report(examples, &report);

    Twohop__Monitoring__Observation observation = TWOHOP__MONITORING__OBSERVATION__INIT;
    observation.component = "a";
    observation.operation = "Run";
    observation.message_id = "5f0c21aa-17";
    observation.depth = 1;
    report.kind_case = TWOHOP__WORKER__REPORT__KIND_OBSERVATION;
    report.observation = &observation;
    add_report(examples, &report);
}

const fuzz_target fuzz_outcome = {run, add_examples};
