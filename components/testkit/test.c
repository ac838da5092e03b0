/* The life of a test: its module, its engine, and its mistakes. */
#include "components/testkit/kit.h"
#include "runtime/base/memory.h"
#include "runtime/base/sized.h"
#include "runtime/store/memory_store.h"

#include <stdio.h>
#include <stdlib.h>

#define START_OF_2030_MS INT64_C(1893456000000)

static void report(const hop_test_options *options, const char *text) {
    if (options->on_mistake != NULL) {
        options->on_mistake(text);
        return;
    }
    fprintf(stderr, "twohop test kit: %s\n", text);
    abort();
}

bool hop_kit_mistake(const hop_test *test, const char *format, ...) {
    hop_error mistake;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(mistake.text, sizeof mistake.text, format, arguments);
    va_end(arguments);
    report(&test->options, mistake.text);
    return false;
}

bool hop_kit_is_at_rest(const hop_test *test) {
    return test->running == NULL ||
           hop_kit_mistake(test, "a handler has called the test kit. Do that from the test itself");
}

void *hop_kit_copy(const ProtobufCMessage *message, hop_arena *arena) {
    return hop_arena_unpack(arena, message->descriptor, hop_arena_pack(arena, message));
}

/* The module is the one that is linked, whichever file the descriptor names. */
static const Twohop__Worker__Catalogue *inspect(void *self, const char *library, hop_arena *arena,
                                                hop_error *error) {
    (void)library;
    (void)error;
    return hop_module_catalogue(((const hop_test *)self)->options.module, arena);
}

static bool load_descriptor(hop_test *test, hop_error *error) {
    if (test->options.module == NULL)
        return hop_error_set(error, HOP_USAGE, "hop_test_open takes options from HOP_TEST(...)");
    hop_mistakes mistakes = {0};
    test->assembly = hop_assembly_load(
        test->options.descriptor, (hop_inspector){.inspect = inspect, .self = test}, &mistakes);
    hop_buffer lines = {0};
    for (size_t index = 0; index < mistakes.count; index++)
        hop_buffer_printf(&lines, "%s%s", index == 0 ? "" : "\n", mistakes.lines[index]);
    hop_error_set(error, HOP_USAGE, "%s", hop_buffer_move_text(&lines, &mistakes.arena));
    hop_arena_free(&mistakes.arena);
    return test->assembly != NULL;
}

/* The engine would itself forward a link's messages, and commit the branches of databases. Here a
 * link is an import like any other, and the workers commit. */
static void cut_off_the_outside(hop_assembly *assembly) {
    for (size_t index = 0; index < assembly->component_count; index++)
        if (assembly->components[index].import != NULL)
            assembly->components[index].import->zmq = NULL;
    assembly->database_count = 0;
}

static bool start_engine(hop_test *test, hop_error *error) {
    test->engine = hop_engine_open((hop_engine_options){.store = test->store,
                                                        .assembly = test->assembly,
                                                        .clock = hop_kit_clock(test),
                                                        .logger = hop_kit_logger(test),
                                                        .seed = ++test->start_count},
                                   error);
    if (test->engine == NULL)
        return false;
    hop_engine_attach(test->engine, hop_kit_consumer(test));
    hop_kit_run(test);
    return true;
}

static bool start(hop_test *test, hop_error *error) {
    if (!load_descriptor(test, error))
        return false;
    test->plan = hop_assembly_plan(test->assembly, &test->arena);
    cut_off_the_outside(test->assembly);
    hop_kit_list_targets(test);
    return start_engine(test, error);
}

hop_test *hop_test_open(const hop_test_options *options) {
    hop_test_options whole;
    hop_read_sized(&whole, sizeof whole, options);
    if (whole.descriptor == NULL)
        whole.descriptor = "module.yaml";
    if (whole.now_ms == 0)
        whole.now_ms = START_OF_2030_MS;

    hop_test *test = hop_allocate(1, sizeof *test);
    test->options = whole;
    test->store = hop_memory_store_open();
    hop_error error;
    if (start(test, &error))
        return test;
    hop_test_close(test);
    report(&whole, error.text);
    return NULL;
}

void hop_test_restart(hop_test *test) {
    if (!hop_kit_is_at_rest(test))
        return;
    hop_kit_stop_workers(test);
    hop_engine_close(test->engine);
    test->delivery_count = 0;
    hop_error error;
    if (!start_engine(test, &error))
        hop_kit_mistake(test, "the module does not start again: %s", error.text);
}

void hop_test_close(hop_test *test) {
    if (test == NULL)
        return;
    hop_kit_stop_workers(test);
    hop_engine_close(test->engine);
    hop_store_close(test->store);
    hop_assembly_free(test->assembly);
    hop_buffer_free(&test->log);
    hop_arena_free(&test->arena);
    free(test);
}
