/* Pipelines in real workers, with documents over each binding. */
#include "runtime/base/buffer.h"
#include "tests/e2e/http.h"

#include <stdlib.h>
#include <twohop/client.h>

SUITE(pipelines);

#define LOAN_SOURCES SOURCE_DIR "/samples/loan-approval/"
#define INBOX "queues: {inbox: {service: paper.Orders}}\n"
#define KEYED(stage) "{" stage ": {key: '${file:partner.key}'}}"
#define SEAL "gzip | $TWOHOP encrypt - --secret-key partner.key"

static const char api_program[] = SOURCE_DIR "/tests/e2e/peers/api.py";

static void describe(const char *file, const char *descriptor) {
    write_scratch(
        file,
        text_of("module: paper\nlibrary: " PAPER_LIBRARY "\nretry: {delay: 10ms}\n%s", descriptor));
}

static process *start_paper(const char *descriptor) {
    describe("module.yaml", descriptor);
    return start_engine(NULL);
}

static void send_document(const char *export_name, const char *content) {
    output_of(TWOHOP("send", export_name, "--file", write_scratch("document", content)));
    wait_until_idle();
}

/* The payloads that wait in the queue of the module in `data`, in order. */
static json_t *inbox_of(const char *data) {
    json_t *payloads = parse_json("[]");
    char *rest =
        text_of("%s", output_of(TWOHOP("messages", "save", "queue.inbox", "--data", data)));
    for (const char *line; (line = strsep(&rest, "\n")) != NULL && rest != NULL;)
        json_array_append(payloads, json_object_get(parse_json(line), "payload"));
    return payloads;
}

static const char *ids_in_inbox(void) {
    const json_t *payloads = inbox_of(".twohop");
    hop_buffer ids = {0};
    for (size_t index = 0; index < json_array_size(payloads); index++)
        hop_buffer_printf(&ids, "%s ", text_at(json_array_get(payloads, index), "id"));
    return hop_buffer_move_text(&ids, test_arena());
}

/* Returns the one failed event, and discards it. */
static const json_t *take_event(void) {
    wait_until_idle();
    const json_t *event = only_event();
    output_of(TWOHOP("failed", "discard", "--all"));
    return event;
}

Test(pipelines, receive_pipeline_splits_a_document) {
    output_of(TWOHOP("keygen", "partner", "--symmetric"));
    process *engine =
        start_paper(INBOX "exports:\n"
                          "  csv: {target: inbox, pipeline: [" KEYED(
                              "decrypt") ", gunzip, csv]}\n"
                                         "  json: {target: inbox, pipeline: [json]}\n"
                                         "  jsonl: {target: inbox, pipeline: [jsonl]}\n"
                                         "  xml: {target: inbox, pipeline: [xml]}\n");
    const char *rows = output_of(run_shell("seq -f '%%g,1' 2000"));
    write_scratch("bad.csv", text_of("id,price\n%s2001,much\n", rows));
    output_of(run_shell("cat bad.csv | " SEAL " > bad && $TWOHOP send csv Place --raw bad"));
    wait_until_idle();
    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "error"), "stage csv: line 2002: column \"price\": \"much\" is not "
                                         "a number. Write it like -1234.5, with no unit");
    EXPECT_TEXT(text_at(event, "destination"), "export.csv");
    EXPECT_NUMBER(number_at(event, "attempts"), 1);
    EXPECT_TEXT(ids_in_inbox(), "");

    const char *id = text_at(event, "id");
    output_of(run_shell("$TWOHOP failed show %s --raw - | cmp - bad", id));
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "edit", id, "--set", "id=1"), 1), "--raw FILE");
    output_of(
        run_shell("$TWOHOP decrypt bad --secret-key partner.key | gunzip | sed s/much/2/ | " SEAL
                  " | $TWOHOP failed resubmit %s --raw -",
                  id));
    wait_until_idle();
    send_document("json", "[{\"id\": \"j1\"}, {\"id\": \"j2\"}]");
    send_document("jsonl", "{\"id\": \"l1\"}\n{\"id\": \"l2\"}\n");
    send_document("xml", "<all><order id='x1'/><order id='x2'/></all>");
    EXPECT_TEXT(ids_in_inbox(),
                text_of("%sj1 j2 l1 l2 x1 x2 ", output_of(run_shell("seq 2001 | tr '\\n' ' '"))));
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
    stop_engine(engine);
    output_of(TWOHOP("verify"));
}

Test(pipelines, document_that_inflates_past_the_limit_is_one_event) {
    process *engine = start_paper("max_message_size: 100KiB\n" INBOX
                                  "exports: {in: {target: inbox, pipeline: [gunzip, csv]}}\n");
    output_of(run_shell("head -c 20M /dev/zero | gzip | $TWOHOP send in --file -"));
    const json_t *event = take_event();
    EXPECT_CONTAINS(text_at(event, "error"), "past the max_message_size of 100KiB");
    EXPECT_NUMBER(number_at(event, "attempts"), 1);
    EXPECT_TEXT(ids_in_inbox(), "");
    stop_engine(engine);
}

/* Each message counts with its headers, so a long one brings the limit near. */
Test(pipelines, document_with_too_many_messages_queues_none) {
    process *engine = start_paper("propagate: [tenant]\n" INBOX
                                  "exports: {in: {target: inbox, pipeline: [csv]}}\n");
    output_of(run_shell("(echo id; seq 40000) | $TWOHOP send in --file - --header 'tenant: %s'",
                        repeated("x", 8000)));
    EXPECT_CONTAINS(text_at(take_event(), "error"), "one document are limited to 256MiB");
    EXPECT_TEXT(ids_in_inbox(), "");
    stop_engine(engine);
}

Test(pipelines, document_survives_an_exception_queue_and_a_file) {
    process *engine =
        start_paper("queues: {inbox: {service: paper.Orders}, broken: {}}\nexports:\n"
                    "  in: {target: inbox, pipeline: [xml], exception_destination: queue.broken}\n"
                    "  tables: {target: inbox, pipeline: [csv]}\n");
    send_document("in", "id\n1\n");
    output_of(TWOHOP("messages", "save", "queue.broken", "saved.jsonl"));
    output_of(TWOHOP("messages", "load", "export.tables", "saved.jsonl"));
    output_of(TWOHOP("messages", "move", "queue.broken", "--all", "--to", "export.tables"));
    wait_until_idle();
    EXPECT_TEXT(ids_in_inbox(), "1 1 ");
    stop_engine(engine);
}

Test(pipelines, messages_are_queued_with_the_headers_that_go_on) {
    process *engine =
        start_paper("propagate: [tenant]\ncomponents: {clerk: {style: sync}}\n"
                    "exports: {in: {target: clerk, pipeline: [csv], events: {entry: digest}}}\n");
    output_of(TWOHOP("send", "in", "--file", write_scratch("a.csv", "id\n1\n2\n"), "--header",
                     "tenant: north"));
    wait_until_idle();
    EXPECT_CONTAINS(output_of(TWOHOP("events")), "pipeline.in");
    EXPECT_NUMBER(number_at(destination_status("pipeline.in"), "depth"), 0);
    EXPECT_NUMBER(count_of(stop_engine(engine), " from component.clerk for north"), 2);
}

Test(pipelines, any_component_can_be_a_stage) {
    process *engine = start_paper(INBOX "components: {pages: {}, maker: {}}\nexports:\n"
                                        "  tables: {target: inbox, pipeline: [pages, csv]}\n"
                                        "  own: {target: inbox, pipeline: [pages, maker]}\n");
    send_document("tables", "id\n1\n2\fprice;id\n0;3\n");
    send_document("own", "4\fcrash-once");
    EXPECT_TEXT(ids_in_inbox(), "1 2 3 4 crash-once ");

    send_document("tables", "id\n5\fprice\nx\n");
    EXPECT_CONTAINS(text_at(take_event(), "error"), "stage pages, part 2: csv: line 2: ");
    send_document("own", "6\freject");
    const json_t *event = take_event();
    EXPECT_TEXT(text_at(event, "component"), "maker");
    EXPECT_TEXT(text_at(event, "error"), "line 1: no good");
    send_document("own", "wrong-type");
    EXPECT_CONTAINS(text_at(take_event(), "error"),
                    "takes a paper.Order, and this is a paper.Payment");
    EXPECT_TEXT(ids_in_inbox(), "1 2 3 4 crash-once ");
    stop_engine(engine);
}

/* The first document has to be retried, and the broken one holds up nothing. */
Test(pipelines, documents_keep_the_order_that_their_target_does) {
    process *engine = start_paper("components: {clerk: {ordered: true}, maker: {}}\n"
                                  "exports: {in: {target: clerk, pipeline: [maker]}}\n");
    output_of(TWOHOP("pause", "export.in"));
    output_of(run_shell(
        "for each in crash-once reject last; do printf $each | $TWOHOP send in --file -; done"));
    output_of(TWOHOP("resume", "export.in"));
    const json_t *event = take_event();
    EXPECT_TEXT(text_at(event, "error"), "line 1: no good");
    EXPECT_NUMBER(number_at(event, "attempts"), 1);
    const char *first = strstr(stop_engine(engine), "placed crash-once ");
    cr_assert_not_null(first);
    EXPECT_CONTAINS(first, "placed last ");
}

Test(pipelines, sample_splits_a_batch_and_an_interchange) {
    static const char module[] = BUILD_DIR "/samples/loan-approval/module.yaml";
    process *engine = start_process(WORDS(TWOHOP_COMMAND, "run", module));
    output_of(TWOHOP("wait", "--ready"));
    const char *interchange = read_whole(LOAN_SOURCES "applications.edi");
    send_document("interchanges",
                  text_of("%.*s", (int)(strstr(interchange, "UNZ") - interchange), interchange));
    EXPECT_TEXT(text_at(take_event(), "error"), "line 16: the interchange is cut short");
    EXPECT_LACKS(log_of(engine), "L-2001");

    send_document("batches", read_whole(LOAN_SOURCES "applications.csv"));
    send_document("interchanges", interchange);
    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, " applies for "), 6);
    EXPECT_CONTAINS(log, "L-1002: Okafor, Chidi applies for 45000 over 120 months");
    EXPECT_CONTAINS(log, "L-2001: Siobhan O'Neill applies for 18000 over 48 months");
}

Test(pipelines, documents_arrive_over_http_and_from_a_client) {
    int port = free_port();
    process *engine =
        start_paper(text_of(INBOX "listen: {http: '127.0.0.1:%d'}\n"
                                  "exports: {in: {target: inbox, http: /in, pipeline: [csv]}}\n",
                            port));
    const char *url = text_of("http://127.0.0.1:%d/in", port);
    EXPECT_NUMBER(REQUEST("--data-binary", "id\n1\n", url).status, 202);
    wait_until_idle();
    EXPECT_NUMBER(REQUEST(JSON_HEADER, "--data-binary", "id\n2\n", text_of("%s/Place", url)).status,
                  202);
    wait_until_idle();
    EXPECT_NUMBER(
        REQUEST("-H", "Origin: http://page.example", "--data-binary", "id\n9\n", url).status, 403);
    EXPECT_CONTAINS(REQUEST(text_of("http://127.0.0.1:%d/openapi.json", port)).body, "\"*/*\"");

    hop_client *client = NULL;
    cr_assert_eq(hop_client_open(&client, scratch_path(".twohop"), NULL), HOP_CLIENT_OK);
    cr_expect_eq(hop_client_send_bytes(client, "in", "Place", "id\n3\n", 5, NULL), HOP_CLIENT_OK);
    hop_client_close(client);
    wait_until_idle();
    EXPECT_TEXT(ids_in_inbox(), "1 2 3 ");
    stop_engine(engine);
}

Test(pipelines, send_explains_the_wrong_command) {
    process *engine =
        start_paper("queues: {desk: {service: paper.Desk}}\n"
                    "exports: {in: {target: desk, pipeline: [csv]}, plain: {target: desk}}\n");
    write_scratch("a.csv", "id,card\n1,4111x\n");
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "in", "Pay", "{}"), 2),
                    "Name a file with --file FILE");
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "in", "--file", "a.csv"), 2), "one of: Place, Pay");
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "plain", "--file", "a.csv"), 2), "name the OPERATION");
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "plain", "Pay", "--file", "a.csv"), 1),
                    "plain has no pipeline");
    stop_engine(engine);
}

Test(pipelines, document_is_as_sensitive_as_its_records) {
    process *engine =
        start_paper("queues: {desk: {service: paper.Desk}}\n"
                    "exports: {in: {target: desk, pipeline: [{csv: {operation: Pay}}]}}\n");
    send_document("in", "id,card\n1,4111x\n");
    EXPECT_LACKS(stop_engine(engine), "4111x");
    const json_t *event = only_event();
    cr_expect_null(json_object_get(event, "payload_base64"));
    const char *id = text_at(event, "id");
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "show", id, "--raw", "-"), 1), "Add --reveal");
    EXPECT_TEXT(output_of(TWOHOP("failed", "show", id, "--raw", "-", "--reveal")),
                "id,card\n1,4111x\n");
}

#define SEALING "gzip, " KEYED("encrypt")
#define OPENING KEYED("decrypt") ", gunzip"

static const struct {
    const char *name;
    const char *outward;
    const char *inward;
} mirrors[] = {
    {"csv", "csv, " SEALING, OPENING ", csv"},
    {"xml", "xml, inverter", "inverter, xml"},
    {"json", "json, " SEALING, OPENING ", json"},
    {"packed", "inverter, gzip", "gunzip, inverter"},
};

/* Each import has a twin over HTTP, and an export of its name leads to it. */
static void describe_mirrors(int zmq_port, int http_port) {
    const char *imports = "";
    const char *entrances = "";
    const char *exports = "";
    for (size_t index = 0; index < HOP_COUNT(mirrors); index++) {
        const char *name = mirrors[index].name;
        const char *keys = text_of("service: paper.Orders, pipeline: [%s]", mirrors[index].outward);
        imports = text_of("%s  z%s: {%s, zmq: 'tcp://127.0.0.1:%d', export: %s}\n"
                          "  h%s: {%s, http: 'http://127.0.0.1:%d/%s'}\n",
                          imports, name, keys, zmq_port, name, name, keys, http_port, name);
        entrances = text_of("%s  z%s: {target: z%s}\n  h%s: {target: h%s}\n", entrances, name, name,
                            name, name);
        exports = text_of("%s  %s: {target: inbox, http: /%s, pipeline: [%s]}\n", exports, name,
                          name, mirrors[index].inward);
    }
    describe("module.yaml", text_of(INBOX "components: {inverter: {}}\nimports:\n%sexports:\n%s",
                                    imports, entrances));
    describe("remote.yaml",
             text_of(INBOX "listen: {zmq: 'tcp://127.0.0.1:%d', http: '127.0.0.1:%d'}\n"
                           "components: {inverter: {}}\nexports:\n%s",
                     zmq_port, http_port, exports));
}

Test(pipelines, send_pipeline_mirrors_it) {
    const char *order = "{\"id\": \"a,\\\"b\\\"\\n<c>\", \"customer\": {\"city\": \"Köln\"}, "
                        "\"price\": 1.234, \"tags\": [\"x\"]}";
    setenv("no_proxy", "*", true);
    output_of(TWOHOP("keygen", "partner", "--symmetric"));
    describe_mirrors(free_port(), free_port());
    process *sender = start_engine(NULL);
    output_of(TWOHOP("send", "queue.inbox", "Place", order));
    for (size_t index = 0; index < HOP_COUNT(mirrors); index++) {
        output_of(TWOHOP("send", text_of("z%s", mirrors[index].name), "Place", order));
        output_of(TWOHOP("send", text_of("h%s", mirrors[index].name), "Place", order));
    }

    /* They have had to wait for it. */
    process *receiver = start_remote(NULL);
    wait_until_idle();
    output_of(TWOHOP("wait", "--idle", "--data", "remote"));
    EXPECT_NUMBER(json_array_size(inbox_of("remote")), 2 * HOP_COUNT(mirrors));
    const json_t *original = json_array_get(inbox_of(".twohop"), 0);
    const json_t *arrivals = inbox_of("remote");
    for (size_t index = 0; index < json_array_size(arrivals); index++)
        cr_expect(json_equal(json_array_get(arrivals, index), original));
    EXPECT_LACKS(stop_engine(sender), "failed event");
    EXPECT_LACKS(stop_engine(receiver), "failed");
}

Test(pipelines, link_brings_a_packed_message_as_a_document) {
    int port = free_port();
    describe("module.yaml",
             text_of(INBOX "listen: {zmq: 'tcp://127.0.0.1:%d'}\ncomponents: {inverter: {}}\n"
                           "exports: {in: {target: inbox, pipeline: [inverter, inverter]}}\n",
                     port));
    describe(
        "remote.yaml",
        text_of(INBOX
                "exports: {out: {target: far}}\n"
                "imports: {far: {service: paper.Orders, zmq: 'tcp://127.0.0.1:%d', export: in}}\n",
                port));
    process *receiver = start_engine(NULL);
    process *sender = start_remote(NULL);
    output_of(TWOHOP("send", "out", "Place", "{\"id\": \"7\"}", "--data", "remote"));
    AWAIT(*ids_in_inbox() != '\0');
    EXPECT_TEXT(ids_in_inbox(), "7 ");
    stop_engine(sender);
    stop_engine(receiver);
}

Test(pipelines, api_gets_each_part_as_a_request_of_its_own) {
    int port = free_port();
    process *api = start_process(WORDS(PYTHON, api_program, text_of("%d", port)));
    AWAIT(logged(api, "ready") > 0);
    setenv("no_proxy", "*", true);
    const char *keys = text_of("service: paper.Orders, http: 'http://127.0.0.1:%d'", port);
    process *engine =
        start_paper(text_of("components: {pages: {}}\nimports:\n"
                            "  table: {%s, pipeline: [{csv: {columns: {Nr: id}}}]}\n"
                            "  paged: {%s, pipeline: [{csv: {columns: [id]}}, pages]}\n"
                            "exports: {table: {target: table}, paged: {target: paged}}\n",
                            keys, keys));
    output_of(TWOHOP("send", "table", "Place", "{\"id\": \"7\"}"));
    output_of(TWOHOP("send", "paged", "Place", "{\"id\": \"one\\ftwo\"}"));
    wait_until_idle();
    stop_engine(engine);
    const char *requests = read_whole(api->output_path);
    EXPECT_CONTAINS(requests, "\"body\": \"Nr\\n7\\n\"");
    EXPECT_CONTAINS(requests, "\"content-type\": \"text/csv\"");
    EXPECT_CONTAINS(requests, "\"body\": \"one\"");
    EXPECT_CONTAINS(requests, "\"body\": \"two\\n\"");
    EXPECT_NUMBER(count_of(requests, "-0-2\""), 1);
}
