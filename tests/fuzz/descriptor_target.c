/* A descriptor either runs, or has mistakes that each name their place on one line. */
#include "components/container/container.h"
#include "runtime/base/text.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/targets.h"
#include "tests/support/linked_probe.h"

#include <assert.h>

static void check_that_it_runs(const hop_assembly *assembly) {
    rig module = {0};
    bool has_started = rig_start(&module, assembly);
    hop_container_options options = {.module = &hop_module,
                                     .plan = hop_assembly_plan(assembly, &module.arena)};
    hop_container *container = hop_container_new(options, &(hop_error){0});
    assert(has_started && container != NULL);
    hop_container_close(container);
    rig_free(&module);
}

static bool run(hop_bytes input) {
    hop_mistakes mistakes = {0};
    hop_assembly *assembly = load_probe_descriptor(input, &mistakes);
    assert((assembly == NULL) == (mistakes.count > 0));
    for (size_t index = 0; index < mistakes.count; index++) {
        const char *line = mistakes.lines[index];
        assert(hop_text_starts_with(line, "/proc/self/fd/") &&
               hop_is_text(hop_bytes_of_text(line)) && strpbrk(line, "\n\r\x1b") == NULL);
    }
    if (assembly != NULL)
        check_that_it_runs(assembly);
    hop_assembly_free(assembly);
    hop_arena_free(&mistakes.arena);
    return assembly != NULL;
}

static const char messaging_example[] =
    "module: probe\n"
    "components:\n"
    "  a: {implementation: relay, references: {next: [jobs, news]}, exception_destination: none}\n"
    "imports: {far: {service: probe.Step, zmq: 'tcp://h:1', export: queue.remote}}\n"
    "exports: {in: {target: news, exception_destination: system.exception}, put: {target: jobs}}\n"
    "queues:\n"
    "  jobs: {service: probe.Step, exception_destination: queue.rejects, renamed_from: [tasks]}\n"
    "  rejects: {max_depth: 5, exception_destination: import.far}\n"
    "topics: {news: {service: probe.Step, unrouted: fail}}\n"
    "subscriptions:\n"
    "  audit: {topic: news, target: a, filter: \"count < 5 OR headers.x = 'y'\"}\n"
    "  abroad: {topic: news, target: far}\n"
    "  inbox: {topic: news, exception_destination: system.failed, rate: 2/s}\n";

static const char broker_example[] =
    "module: probe\n"
    "components: {a: {implementation: relay, references: {next: out}}, q: {implementation: "
    "answerer}}\n"
    "imports: {out: {service: probe.Step, amqp: {url: 'amqps://u:p@h/v', exchange: e, format: "
    "json}}}\n"
    "exports:\n"
    "  in: {target: a, amqp: {url: ['amqp://h:1', 'amqp://[::1]'], queue: j, prefetch: 4}}\n"
    "  ask: {target: q, amqp: {url: 'amqp://h', queue: k, backout_queue: l, store_after: 1s}}\n";

static const char pipeline_example[] =
    "module: probe\n"
    "components: {a: {implementation: leaf}, vault: {}}\n"
    "imports:\n"
    "  far: {service: probe.Step, zmq: 'tcp://h:1', export: e, pipeline: [{xml: {root: r}}, "
    "gzip]}\n"
    "exports:\n"
    "  in: {target: a, timeout: 1s, pipeline: [gunzip, {csv: {columns: {N: note.text}}}]}\n"
    "  safe: {target: vault, pipeline: {json: {operation: Keep, record: a.b}}}\n";

static void add_examples(fuzz_examples *examples) {
    fuzz_add(examples, hop_bytes_of_text(pipeline_example));
    fuzz_add(examples, hop_bytes_of_text(broker_example));
    fuzz_add(examples, hop_bytes_of_text(messaging_example));
    fuzz_add(
        examples,
        hop_bytes_of_text(
            "module: probe\n"
            "retry: &quick {max_failed_deliveries: 3, delay: 1.5s, factor: 2, max_delay: 1h30m}\n"
            "workers: {min: 1, max: 4, max_deliveries: 100, max_memory: 64MiB}\n"
            "store: {quota: 1GiB}\n"
            "listen: {zmq: \"tcp://127.0.0.1:${FUZZ_PORT:-7400}\"}\n"
            "components:\n"
            "  a:\n"
            "    implementation: relay\n"
            "    references: {next: [gate, {target: b, style: async}]}\n"
            "    retry: {<<: *quick, factor: 3}\n"
            "  b: {implementation: leaf, isolated: true, max_depth: 10, renamed_from: [c]}\n"
            "  gate: {style: sync, timeout: 2s, concurrency: 1, properties: {key: k, width: 3}}\n"
            "exports: {in: {target: a}}\n"));
    fuzz_add(examples,
             hop_bytes_of_text("module: probe # a comment\r\n"
                               "max_message_size: 1KiB\r\n"
                               "components:\r\n"
                               "  asker: {references: {query: oracle}}\r\n"
                               "  oracle: {references: {query: oracle, next: asker}}\r\n"));
    fuzz_add(
        examples,
        hop_bytes_of_text(
            "module: probe\n"
            "listen: {http: '[::]:8080', insecure: true}\n"
            "propagate: [tenant]\n"
            "components:\n"
            "  oracle:\n"
            "    references: {query: {target: api, timeout: 1s}, next: {target: far, deliver: "
            "call}}\n"
            "imports:\n"
            "  far: {service: probe.Step, zmq: 'tcp://h:1', export: e, rate: 1/5s, hold_after: 2}\n"
            "  api:\n"
            "    {service: probe.Query, http: 'https://h/v1', headers: {A: b}, operations: {Ask:\n"
            "      {method: GET, path: '/{note.text}', query: {n: '{count}'}, faults: {404: "
            "probe.Refusal}}}}\n"
            "exports: {ask: {target: oracle, operations: [Ask], http: /ask}}\n"));
}

const fuzz_target fuzz_descriptor = {run, add_examples};
