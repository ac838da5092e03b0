#include "tests/support/world.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "tests/support/linked_probe.h"
#include "tests/support/plain_consumer.h"

#define HOUR_MS (UINT64_C(3600) * 1000)

static hop_room room(void *self, size_t destination) {
    (void)destination;
    return (hop_room){.count = ((const world *)self)->has_no_room ? 0 : SIZE_MAX,
                      .bytes = SIZE_MAX};
}

static void deliver(void *argument, const hop_delivery *delivery) {
    world *self = argument;
    size_t size = hop_delivery_packed_size(delivery);
    uint8_t *packed = hop_arena_take(test_arena(), size);
    hop_delivery_pack(delivery, packed);
    hop_delivery *copy = HOP_NEW(test_arena(), hop_delivery);
    *copy = hop_delivery_unpack(hop_bytes_at(packed, size));
    HOP_PUSH(test_arena(), self->deliveries, self->delivery_count, copy);
}

static void recall(void *argument, size_t destination, uint64_t token) {
    world *self = argument;
    size_t kept_count = self->next_delivery;
    for (size_t index = self->next_delivery; index < self->delivery_count; index++) {
        hop_delivery *delivery = self->deliveries[index];
        if (delivery->destination != destination ||
            (token != HOP_EVERY_TOKEN && token != delivery->token)) {
            self->deliveries[kept_count++] = delivery;
            continue;
        }
        hop_outcome *outcome =
            hop_arena_message(test_arena(), &twohop__worker__outcome__descriptor);
        outcome->token = delivery->token;
        outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN;
        hop_engine_report(self->engine, outcome);
    }
    self->delivery_count = kept_count;
}

struct world_asker {
    uint64_t token;
    const hop_answer *response;
    struct world_asker *outer;
};

static void respond(void *argument, uint64_t token, const hop_answer *answer) {
    for (struct world_asker *asker = ((world *)argument)->asker; asker != NULL;
         asker = asker->outer)
        if (asker->token == token)
            asker->response = copy_message(&answer->base);
}

static const hop_answer *ask(void *argument, const hop_question *question, hop_arena *arena) {
    (void)arena;
    world *self = argument;
    struct world_asker asker = {.token = question->token, .outer = self->asker};
    uint64_t began_ns = self->progress.began_ns;
    self->asker = &asker;
    hop_engine_ask(self->engine, question);
    for (uint64_t wait_ms = world_turn(self); asker.response == NULL; wait_ms = world_turn(self)) {
        if (wait_ms > 0 && self->next_delivery < self->delivery_count)
            hop_engine_report(self->engine, world_handle(self));
        else
            fake_clock_advance(&self->clock, wait_ms);
    }
    self->asker = asker.outer;
    self->progress.began_ns = began_ns;
    return asker.response;
}

static void keep_engine_line(void *argument, const hop_log_line *line) {
    world *self = argument;
    hop_buffer_printf(&self->log, "%s %s: %s\n", line->message_id == NULL ? "-" : line->message_id,
                      line->event, line->text);
}

static void keep_handler_line(void *argument, const Twohop__Worker__LogLine *line) {
    world *self = argument;
    const char *text = hop_arena_text(test_arena(), hop_bytes_of_field(line->text));
    hop_buffer_printf(&self->log, "%s handler: %s\n", line->message_id, text);
    if (hop_text_starts_with(text, "ran "))
        hop_buffer_printf(&self->runs, "%s%s<%s", hop_buffer_size(&self->runs) == 0 ? "" : " ",
                          self->assembly->components[line->component].name, strrchr(text, ' ') + 1);
}

static void pass_observation(void *argument, const Twohop__Monitoring__Observation *observation) {
    hop_engine_observe(((world *)argument)->engine, copy_message(&observation->base));
}

static void load_assembly(world *self, const char *descriptor) {
    const char *path = write_scratch("module.yaml", text_of("module: probe\n%s", descriptor));
    hop_mistakes mistakes = {0};
    hop_assembly_free(self->assembly);
    self->assembly = hop_assembly_load(path, linked_probe_inspector(), &mistakes);
    cr_assert_not_null(self->assembly, "%s", mistakes.lines[0]);
}

/* The one worker runs the delivery that is next, once a test says so. */
static uint64_t running_token(void *argument, size_t worker) {
    (void)worker;
    const world *self = argument;
    return self->is_busy ? self->deliveries[self->next_delivery]->token : 0;
}

static void open_engine(world *self) {
    static const hop_consumer_operations operations = {.room = room,
                                                       .deliver = deliver,
                                                       .recall = recall,
                                                       .respond = respond,
                                                       .obstacle = no_obstacle,
                                                       .worker_count = one_worker,
                                                       .running_token = running_token};
    hop_engine_options options = {.store = self->store,
                                  .assembly = self->assembly,
                                  .clock = fake_clock_interface(&self->clock),
                                  .logger = {.write = keep_engine_line, .self = self},
                                  .seed = ++self->start_count,
                                  .is_forced = true};
    hop_error error;
    self->engine = hop_engine_open(options, &error);
    cr_assert_not_null(self->engine, "%s", error.text);
    hop_engine_attach(self->engine, (hop_consumer){&operations, self});
}

static void open_container(world *self) {
    hop_container_options options = {.module = &hop_module,
                                     .plan = hop_assembly_plan(self->assembly, test_arena()),
                                     .progress = &self->progress,
                                     .clock = fake_clock_interface(&self->clock),
                                     .log = keep_handler_line,
                                     .observe = pass_observation,
                                     .ask = ask,
                                     .self = self};
    hop_error error;
    self->container = hop_container_new(options, &error);
    cr_assert_not_null(self->container, "%s", error.text);
}

static void crash(world *self) {
    hop_container_close(self->container);
    hop_engine_close(self->engine);
    self->container = NULL;
    self->engine = NULL;
    self->next_delivery = self->delivery_count;
}

static void end_world(void *argument) {
    world *self = argument;
    crash(self);
    hop_store_close(self->store);
    hop_assembly_free(self->assembly);
    hop_buffer_free(&self->runs);
    hop_buffer_free(&self->log);
}

world *world_start(const char *descriptor) {
    world *self = HOP_NEW(test_arena(), world);
    self->clock = FAKE_CLOCK_START;
    self->store = watched_store_open(&self->watch);
    at_test_end(end_world, self);
    world_restart(self, descriptor);
    return self;
}

void world_restart(world *self, const char *descriptor) {
    crash(self);
    if (descriptor != NULL)
        load_assembly(self, descriptor);
    open_engine(self);
    open_container(self);
}

uint64_t world_turn(world *self) {
    return hop_engine_turn(self->engine);
}

hop_outcome *world_handle(world *self) {
    cr_assert_lt(self->next_delivery, self->delivery_count, "nothing has been delivered");
    self->progress.began_ns = self->clock.steady_ms * HOP_NS_PER_MS;
    return hop_container_deliver(self->container, self->deliveries[self->next_delivery++],
                                 test_arena());
}

static uint64_t run_what_is_due(world *self) {
    for (;;) {
        while (self->next_delivery < self->delivery_count)
            hop_engine_report(self->engine, world_handle(self));

        uint64_t wait_ms = world_turn(self);
        if (wait_ms > 0 && self->next_delivery == self->delivery_count)
            return wait_ms;
    }
}

void world_run(world *self) {
    run_what_is_due(self);
}

void world_advance_ms(world *self, uint64_t duration_ms) {
    uint64_t wait_ms = run_what_is_due(self);
    while (duration_ms > 0) {
        uint64_t step_ms = hop_min(wait_ms, duration_ms);
        fake_clock_advance(&self->clock, step_ms);
        duration_ms -= step_ms;
        wait_ms = run_what_is_due(self);
    }
}

void world_settle(world *self) {
    world_advance_ms(self, HOUR_MS);
}

const char *world_take_runs(world *self) {
    return hop_buffer_move_text(&self->runs, test_arena());
}

const char *world_log(world *self) {
    return text_of("%s", hop_buffer_text(&self->log));
}
