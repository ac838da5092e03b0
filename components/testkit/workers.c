/* The engine's consumer in a test: it runs each delivery on the test's own thread. */
#include "components/testkit/kit.h"

#include <assert.h>

#define RESULT(name) TWOHOP__WORKER__OUTCOME__RESULT__##name

/* ---- What the engine asks */

static hop_room room(void *self, size_t destination) {
    (void)self;
    (void)destination;
    return (hop_room){.count = SIZE_MAX, .bytes = SIZE_MAX};
}

static void deliver(void *self, const hop_delivery *delivery) {
    hop_test *test = self;
    size_t size = hop_delivery_packed_size(delivery);
    uint8_t *packed = hop_arena_take(&test->arena, size);
    hop_delivery_pack(delivery, packed);
    HOP_PUSH(&test->arena, test->deliveries, test->delivery_count,
             hop_delivery_unpack(hop_bytes_at(packed, size)));
}

static hop_delivery take_delivery(hop_test *test, size_t index) {
    hop_delivery taken = test->deliveries[index];
    test->delivery_count--;
    memmove(&test->deliveries[index], &test->deliveries[index + 1],
            (test->delivery_count - index) * sizeof taken);
    return taken;
}

static bool is_recalled(const hop_delivery *delivery, size_t destination, uint64_t token) {
    return delivery->destination == destination &&
           (token == HOP_EVERY_TOKEN ? !delivery->is_extra : token == delivery->token);
}

static void recall(void *self, size_t destination, uint64_t token) {
    hop_test *test = self;
    for (size_t index = 0; index < test->delivery_count;) {
        if (!is_recalled(&test->deliveries[index], destination, token)) {
            index++;
            continue;
        }
        hop_outcome *outcome =
            hop_arena_message(hop_engine_inbox(test->engine), &twohop__worker__outcome__descriptor);
        outcome->token = take_delivery(test, index).token;
        outcome->result = RESULT(NOT_BEGUN);
        hop_engine_report(test->engine, outcome);
    }
}

static void respond(void *self, uint64_t token, const hop_answer *answer) {
    hop_test *test = self;
    for (hop_kit_worker *worker = &test->first_worker; worker != NULL; worker = worker->inner)
        if (worker->token == token)
            worker->response = hop_kit_copy(&answer->base, &test->arena);
}

static const char *obstacle(void *self, size_t destination) {
    (void)self;
    (void)destination;
    return NULL;
}

static size_t worker_count(void *self) {
    (void)self;
    return 1;
}

hop_consumer hop_kit_consumer(hop_test *test) {
    static const hop_consumer_operations operations = {.room = room,
                                                       .deliver = deliver,
                                                       .recall = recall,
                                                       .respond = respond,
                                                       .obstacle = obstacle,
                                                       .worker_count = worker_count};
    return (hop_consumer){&operations, test};
}

/* ---- What a container asks */

static void observe(void *self, const Twohop__Monitoring__Observation *observation) {
    hop_engine *engine = ((hop_test *)self)->engine;
    hop_engine_observe(engine, hop_kit_copy(&observation->base, hop_engine_inbox(engine)));
}

static const hop_answer *ask(void *self, const hop_question *question, hop_arena *arena) {
    hop_test *test = self;
    hop_kit_worker *worker = test->running;
    if (worker->is_dead)
        return hop_answer_failure(arena, HOP_ANSWER(EXCEPTION), "the worker has died");
    worker->response = NULL;
    hop_engine_ask(test->engine, hop_kit_copy(&question->base, hop_engine_inbox(test->engine)));
    hop_kit_await(test, &worker->response);
    return worker->response;
}

/* ---- Workers */

static void start_worker(hop_test *test, hop_kit_worker *worker) {
    hop_container_options options = {.module = test->options.module,
                                     .plan = test->plan,
                                     .progress = &worker->progress,
                                     .clock = hop_kit_clock(test),
                                     .log = hop_kit_log_for_handler,
                                     .observe = observe,
                                     .ask = ask,
                                     .find_pipelines = hop_kit_load_pipelines,
                                     .find_databases = test->options.uses_databases
                                                           ? hop_kit_load_databases
                                                           : hop_kit_refuse_databases,
                                     .rows_ending = HOP_COMMIT_ROWS,
                                     .run_handler = hop_kit_run_handler,
                                     .call_import = hop_kit_call_import,
                                     .self = test};
    hop_error error;
    worker->container = hop_container_new(options, &error);
    assert(worker->container != NULL); /* The plan was made for this very module. */
    hop_kit_keep_stubs_closed(test, worker->container);
}

static void stop_worker(hop_kit_worker *worker) {
    hop_container_close(worker->container);
    worker->container = NULL;
    worker->is_dead = false;
}

void hop_kit_stop_workers(hop_test *test) {
    for (hop_kit_worker *worker = &test->first_worker; worker != NULL; worker = worker->inner)
        stop_worker(worker);
}

static hop_kit_worker *idle_worker(hop_test *test) {
    hop_kit_worker *outer = test->running;
    if (outer != NULL && outer->inner == NULL)
        outer->inner = HOP_NEW(&test->arena, hop_kit_worker);
    hop_kit_worker *worker = outer == NULL ? &test->first_worker : outer->inner;
    if (worker->container == NULL)
        start_worker(test, worker);
    return worker;
}

/* A unit that could not go on has met an injected death, or an `open` that failed. The second is
 * made an outage, so that its messages wait uncharged as they do for a real worker. */
static void translate(const hop_kit_worker *worker, hop_outcome *outcome) {
    outcome->n_databases = 0; /* The container has committed them. */
    if (outcome->result == RESULT(DONE) || outcome->result == RESULT(FAILED))
        return;
    outcome->result = RESULT(FAILED);
    outcome->failure->is_unavailable = !worker->is_dead;
    if (!worker->is_dead)
        outcome->failure->reason = TWOHOP__REASON__EXCEPTION;
}

static void run_delivery(hop_test *test, hop_delivery delivery) {
    hop_kit_worker *outer = test->running;
    hop_kit_worker *worker = idle_worker(test);
    worker->token = delivery.token;
    worker->progress.began_ns = test->elapsed_ms * HOP_NS_PER_MS;
    hop_arena arena = {0};
    test->running = worker;
    hop_outcome *outcome = hop_container_deliver(worker->container, &delivery, &arena);
    test->running = outer;
    worker->token = 0;

    translate(worker, outcome);
    hop_engine_report(test->engine, hop_kit_copy(&outcome->base, hop_engine_inbox(test->engine)));
    hop_arena_free(&arena);
    if (worker->is_dead)
        stop_worker(worker);
}

/* A handler that waits cannot go on before all that runs within its call has ended. So what it
 * waits for goes first, which is marked, or else is the newest. */
static size_t choose_delivery(const hop_test *test) {
    if (test->running == NULL)
        return 0;
    for (size_t index = test->delivery_count; index-- > 0;)
        if (test->deliveries[index].is_extra)
            return index;
    return test->delivery_count - 1;
}

static bool run_one(hop_test *test) {
    if (test->delivery_count == 0)
        return false;
    run_delivery(test, take_delivery(test, choose_delivery(test)));
    return true;
}

uint64_t hop_kit_run(hop_test *test) {
    for (;;) {
        uint64_t wait_ms = hop_engine_turn(test->engine);
        if (!run_one(test) && wait_ms > 0)
            return wait_ms;
    }
}

void hop_kit_await(hop_test *test, const hop_answer *const *answer) {
    for (uint64_t wait_ms = hop_engine_turn(test->engine); *answer == NULL;
         wait_ms = hop_engine_turn(test->engine)) {
        if (wait_ms == 0 || run_one(test))
            continue;
        assert(wait_ms != HOP_NEVER); /* Every wait has a time-out. */
        test->elapsed_ms += wait_ms;
    }
}
