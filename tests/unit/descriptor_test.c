/* Reading a descriptor, and what `check` says of a wrong one. */
#include "tests/support/descriptors.h"
#include "tests/support/reading.h"
#include "tests/support/suite.h"

#include <stdlib.h>

SUITE(descriptor);

static const char full_of_mistakes[] =
    "module: probe\n"
    "retyr: {delay: 1s}\n"
    "shutdown_grace: 10 parsecs\n"
    "components:\n"
    "  a: {implementation: laef}\n"
    "  a: {implementation: leaf}\n"
    "  b: {implementation: unfinished}\n"
    "  c: {implementation: relay}\n"
    "  d: {implementation: leaf, references: {next: a}}\n"
    "  e: {implementation: asker, references: {query: [b, oracle]}}\n"
    "  f: {implementation: relay, references: {next: b}}\n"
    "  g: {implementation: gate, properties: {width: wide, widht: 1}}\n"
    "  h: {implementation: leaf, timeout: \"${TWOHOP_UNSET}\"}\n"
    "  oracle: {style: async, references: {next: d, query: oracle}}\n"
    "exports:\n"
    "  in: {target: oracel}\n";

Test(descriptor, check_finds_every_mistake) {
    const char *const wanted[] = {
        ":2:1: unknown key \"retyr\" in the descriptor. Did you mean \"retry\"?",
        ":3:17: shutdown_grace: ",
        ":5:23: component \"a\" has no implementation",
        "is named \"laef\". Did you mean \"leaf\"?",
        ":6:3: duplicate key \"a\": it is on line 5 already",
        ":7:23: component \"b\" has no handler for probe.Query.AskPlainly",
        ":8:3: reference \"next\" of component \"c\" is not wired",
        ":9:42: reference \"next\" is not declared",
        ":10:50: reference \"query\" of component \"e\" has several targets",
        ":11:49: reference \"next\" of component \"f\" needs probe.Step, but \"b\" implements",
        ":12:41: property \"key\" of component \"g\" is missing",
        ":12:49: wrong property \"width\"",
        ":12:55: unknown property \"widht\"",
        ":13:38: timeout: the variable TWOHOP_UNSET is not set",
        ":16:16: export \"in\" is wired to \"oracel\", which does not exist",
        "Did you mean \"oracle\"?",
    };
    const char *lines = mistakes_in(full_of_mistakes);
    for (size_t index = 0; index < HOP_COUNT(wanted); index++)
        EXPECT_CONTAINS(lines, wanted[index]);
}

Test(descriptor, descriptor_reads_as_people_save_it) {
    const hop_assembly *assembly =
        sound("\xEF\xBB\xBF# The probe\r\n"
              "module: probe  # its name\r\n"
              "\r\n"
              "x-patient: &patient {max_failed_deliveries: \"7\", delay: '1.5 S'}\r\n"
              "components:\r\n"
              "  a: &plain\r\n"
              "    implementation: leaf\r\n"
              "    retry: *patient\r\n"
              "  b: {<<: *plain, style: ASYNC, concurrency: \"4\"}");
    cr_assert_eq(assembly->system_exception, 2);
    for (size_t index = 0; index < 2; index++) {
        EXPECT_TEXT(assembly->components[index].implementation, "leaf");
        EXPECT_NUMBER(assembly->destinations[index].retry.max_failed_deliveries, 7);
        EXPECT_NUMBER(assembly->destinations[index].retry.delay_ms, 1500);
    }
    EXPECT_NUMBER(assembly->components[1].style, HOP_STYLE_ASYNC);
    EXPECT_NUMBER(assembly->components[1].concurrency, 4);
}

Test(descriptor, defaults_are_those_of_the_manual) {
    const hop_assembly *assembly = sound("module: probe\n" LONE_A(""));
    hop_retry_policy retry = assembly->destinations[0].retry;
    EXPECT_NUMBER(retry.max_failed_deliveries, 5);
    EXPECT_NUMBER(retry.delay_ms, 1000);
    EXPECT_NUMBER(retry.factor, 2);
    EXPECT_NUMBER(retry.max_delay_ms, 300000);
    EXPECT_NUMBER(assembly->components[0].timeout_ms, 300000);
    EXPECT_NUMBER(assembly->min_workers, 1);
    EXPECT_NUMBER(assembly->max_workers, 16);
    EXPECT_NUMBER(assembly->shutdown_grace_ms, 10000);
    EXPECT_NUMBER(assembly->max_message_size, 16 << 20);
}

Test(descriptor, values_read_the_environment) {
    setenv("TWOHOP_FOLDER", "/opt", true);
    const hop_assembly *assembly =
        sound("module: probe\n"
              "library: ${TWOHOP_FOLDER}/$${x}/${TWOHOP_UNSET:-a.so}\n" LONE_A(""));
    EXPECT_TEXT(assembly->library, "/opt/${x}/a.so");
}

Test(descriptor, listening_beyond_loopback_must_be_asked_for) {
    EXPECT_CONTAINS(
        mistakes_in("module: probe\nlisten: {zmq: \"tcp://0.0.0.0:7400\"}\n" LONE_A("")),
        "\"insecure: true\"");
    sound("module: probe\nlisten: {zmq: \"tcp://0.0.0.0:7400\", insecure: true}\n" LONE_A(""));
}

Test(descriptor, what_is_no_descriptor_is_named) {
    EXPECT_CONTAINS(mistakes_in(""), ":1:1: the descriptor is empty");
    EXPECT_CONTAINS(mistakes_in("- a list"), ":1:1: a descriptor is a map");
    EXPECT_CONTAINS(mistakes_in("module: probe\n\tcomponents:"), ":2:1: not YAML");
    EXPECT_CONTAINS(mistakes_in("module: probe\n# caf\xE9\n"), "Save the file as UTF-8");
    EXPECT_CONTAINS(mistakes_in("module: probe\n---\nmodule: other"),
                    ":2:1: a second YAML document");
    EXPECT_CONTAINS(mistakes_in("a: &a [*a]"), "*a refers to no anchor");
}

Test(descriptor, check_finds_the_mistakes_of_amqp) {
    const char *const wanted[] = {
        ":4:41: probe.Query.Ask is two-way, and an amqp import only publishes",
        ":5:40: amqp needs one place to publish to",
        ":6:3: import \"both\" needs one binding",
        ":8:32: url is not of the form",
        ":9:26: queue is missing here",
        ":10:73: backout_threshold: ",
        ":11:26: backout_queue is the export's own queue",
        ":12:26: certificate_file and key_file go together",
        ":12:32: url has no TLS",
    };
    const char *lines = mistakes_in(
        "module: probe\n"
        "components: {a: {implementation: leaf}}\n"
        "imports:\n"
        "  two_way: {service: probe.Query, amqp: {url: 'amqp://h', queue: q}}\n"
        "  nowhere: {service: probe.Step, amqp: {url: 'amqp://h', routing_key: k}}\n"
        "  both: {service: probe.Step, http: 'http://h', amqp: {url: 'amqp://h', queue: q}}\n"
        "exports:\n"
        "  url: {target: a, amqp: {url: 'http://h', queue: a}}\n"
        "  few: {target: a, amqp: {url: 'amqp://h'}}\n"
        "  big: {target: a, amqp: {url: 'amqp://h', queue: b, backout_threshold: 21}}\n"
        "  own: {target: a, amqp: {url: 'amqp://h', queue: c, backout_queue: c}}\n"
        "  tls: {target: a, amqp: {url: 'amqp://h', queue: d, certificate_file: /dev/null}}\n");
    for (size_t index = 0; index < HOP_COUNT(wanted); index++)
        EXPECT_CONTAINS(lines, wanted[index]);
}
