/* What the other stages that come with twohop make of a document, and of a message. */
#include "runtime/base/buffer.h"
#include "tests/support/documents.h"

SUITE(documents);

#define TWO_ORDERS                                                                                 \
    "{\"id\": \"A&1\", \"customer\": {\"name\": \"Zoë\"}, \"tags\": [\"x\", \"y\"], \"lines\": "  \
    "[{\"article\": \"pen\"}]}\n"                                                                  \
    "{\"id\": \"A-2\", \"price\": 1.125}\n"

#define ENCRYPT "{encrypt: {key: '${KEY}'}}"
#define DECRYPT "{decrypt: {key: '${KEY}'}}"

static const char every_sort[] =
    "{\"id\": \" <a>, \\\"b\\\";\\r\\n&c \", \"customer\": {\"name\": \"Zoë\"}, \"unit_count\": "
    "4294967295, \"price\": 1.234, "
    "\"is_paid\": true, \"placed\": \"2030-01-31T03:00:00.000000001Z\", \"speed\": "
    "\"SPEED_NEXT_DAY\", "
    "\"tags\": [\"\", \"[x\"], \"lines\": [{\"article\": \"pen\", \"serial\": "
    "\"18446744073709551615\"}, {}], "
    "\"stock\": {\"a \\\"b\": -3}, \"balance\": 0, \"seal\": \"AP8=\", \"weight\": 0.1, "
    "\"offset\": -7, \"wait\": \"1.500s\", "
    "\"rebate\": 2.125, \"extra\": \"1\", \"email\": \"a@b\"}";

Test(documents, xml_reads_as_people_write_it) {
    EXPECT_ORDERS("[xml]",
                  "<orders><order><id>A&amp;1</id><customer><name>Zoë</name></customer><tags>x</"
                  "tags><tags>y</tags>"
                  "<lines><article>pen</article></lines></order><order><id>A-2</id><price>1.125</"
                  "price></order></orders>",
                  TWO_ORDERS);
    EXPECT_ORDERS("[xml]",
                  "<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<!-- two -->\r\n<p:Orders "
                  "xmlns:p='urn:p' count='2' "
                  "xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'>\r\n <p:Order "
                  "ID='A&amp;1'><Customer name='Zo\xEB'/>"
                  "<Tags> <Tag>x</Tag> <Tag><![CDATA[y]]></Tag> </Tags><Lines><Line "
                  "article='pen'/></Lines></p:Order>\r\n"
                  " <p:Order><Id>\r\n A-2\r\n </Id><Price>1.125</Price><Tags/><UnitCount/><phone "
                  "xsi:nil='true'/></p:Order></p:Orders>",
                  TWO_ORDERS);
    EXPECT_ORDERS("[xml]", "<order id='7'/>", "{\"id\": \"7\"}");
    EXPECT_ORDERS("[xml]", "<orders/>", "");
    EXPECT_ORDERS("[{xml: {record: row, unknown_fields: ignore}}]",
                  "<a><head>x</head><b><row v='1'><id>7</id><more><id>8</id></more></row></b></a>",
                  "{\"id\": \"7\"}");
}

Test(documents, broken_xml_is_refused_at_its_line) {
    EXPECT_REFUSAL("[xml]", "<a>\n<b>\n<id>1</b></a>",
                   "xml: line 3: not XML: Opening and ending tag mismatch");
    EXPECT_REFUSAL("[xml]", "<a>\n<b id='1'/>\n", "not XML: the document is cut short");
    EXPECT_REFUSAL("[xml]", "<a>\n<b><price>x</price></b></a>",
                   "line 2: <price>: \"x\" is not a number");
    EXPECT_REFUSAL("[xml]", "<a><b><id>1</id>\n<id>2</id></b></a>",
                   "line 2: <id>: field \"id\" is given twice");
    EXPECT_REFUSAL("[xml]", "<a><b><prise/></b></a>", "Did you mean \"price\"?");
    EXPECT_REFUSAL("[xml]", "<a><b><price unit='kg'>1</price></b></a>",
                   "no field for its attribute \"unit\"");
    EXPECT_REFUSAL("[xml]", "<a><head/><b/></a>", "the root holds both <head> and <b>");
    EXPECT_REFUSAL("[xml]", "<a><id>1</id></a>", "<id> holds text, in place of elements");
    EXPECT_REFUSAL("[{xml: {record: row}}]", "<a><b/></a>", "has no element <row>");
    EXPECT_REFUSAL("[xml]", text_of("<a>%s<b><price>x</price></b></a>", repeated("\n", 70000)),
                   "line 70001: ");
    EXPECT_REFUSAL("[{xml: {record: row}}]", repeated("<a>", 200), "nested past the limit");
    EXPECT_REFUSAL("[xml]", text_of("<a %s/>", repeated("b='1' ", 20000)),
                   "a tag is past the limit");
}

Test(documents, xml_root_without_a_record_has_to_be_bare) {
    const char *lone = "<Data id='A-1' price='3'/>";
    EXPECT_REFUSAL("[xml]", lone,
                   "line 1: <Data> has attributes, but holds no record. If it is one, give the "
                   "stage the option record: Data");
    EXPECT_ORDERS("[{xml: {record: Data}}]", lone, "{\"id\": \"A-1\", \"price\": 3}");
    EXPECT_REFUSAL("[{xml: {record: order}}]", lone, "has no element <order>");
    EXPECT_REFUSAL("[xml]", "<orders>A-1,2</orders>", "line 1: <orders> holds text");
    EXPECT_REFUSAL("[xml]", "<orders><order id='1'/>\nA-2</orders>", "line 2: <orders> holds text");
    EXPECT_REFUSAL("[{xml: {record: order}}]", "<orders>A-1,2</orders>", "has no element <order>");
    EXPECT_ORDERS("[xml]", "<orders xmlns='urn:o'>\n<!-- none -->\n</orders>", "");
}

Test(documents, record_of_which_nothing_is_known_is_refused) {
    const char *xml = "[{xml: {unknown_fields: ignore}}]";
    const char *nested = "<a><orders><order><id>1</id></order></orders></a>";
    EXPECT_REFUSAL(xml, nested,
                   "line 1: nothing in <orders> is a field of paper.Order; it begins with "
                   "\"order\". Name the element that is a record, with the stage's option record");
    EXPECT_ORDERS("[{xml: {unknown_fields: ignore, record: order}}]", nested, "{\"id\": \"1\"}");
    EXPECT_REFUSAL(xml, "<a><b id='1'/>\n<b nr='2'/></a>", "line 2: nothing in <b> is a field");
    EXPECT_ORDERS(xml, "<a><b nr='1' id='1'/><b/></a>", "{\"id\": \"1\"}\n{}");

    const char *json = "[{json: {unknown_fields: ignore}}]";
    const char *wrapped = "{\"orders\": [{\"id\": \"1\"}]}";
    EXPECT_REFUSAL(json, wrapped,
                   "line 1: no member of the record is a field of paper.Order; the first is "
                   "\"orders\". Name the member that holds the records");
    EXPECT_ORDERS("[{json: {unknown_fields: ignore, record: orders}}]", wrapped, "{\"id\": \"1\"}");
    EXPECT_ORDERS(json, "[{\"nr\": 1, \"id\": \"1\"}, {}]", "{\"id\": \"1\"}\n{}");
    EXPECT_REFUSAL("[{jsonl: {unknown_fields: ignore}}]", "{\"id\": \"1\"}\n{\"ID\": \"2\"}",
                   "line 2: no member of the record is a field");

    EXPECT_REFUSAL("[{csv: {unknown_fields: ignore}}]", "id,colour\n1,red\n,blue\n",
                   "line 3: the row has values only in columns that are left out");
}

Test(documents, xml_has_a_limit_on_names) {
    hop_buffer document = {0};
    hop_buffer_printf(&document, "<all>");
    for (int number = 0; number < 60000; number++)
        hop_buffer_printf(&document, "<n%d/>", number);
    EXPECT_REFUSAL("[{xml: {record: row}}]", hop_buffer_move_text(&document, test_arena()),
                   "the limit of 50000 different names");
}

Test(documents, xml_has_no_entities) {
    const char *document =
        text_of("<!DOCTYPE a [<!ENTITY e SYSTEM 'file://%s'>]>\n<order><id>&e;</id></order>",
                write_scratch("private", "not for a partner"));
    EXPECT_REFUSAL("[xml]", document, "line 1: a DOCTYPE is not taken");
    EXPECT_REFUSAL("[xml]", "<order><id>&e;</id></order>", "Entity 'e' not defined");
}

Test(documents, json_is_a_list_one_record_or_lines) {
    const char *two = "{\"id\": \"1\"}\n{\"unit_count\": 2}\n";
    EXPECT_ORDERS("[json]",
                  "\xEF\xBB\xBF[\r\n {\"id\": \"1\"} ,\r\n {\"unitCount\": \"2\"}\r\n]\r\n", two);
    EXPECT_ORDERS("[jsonl]", "\xEF\xBB\xBF{\"id\": \"1\"}\r\n\r\n {\"unit_count\": 2}", two);
    EXPECT_ORDERS("[json]", "{\"id\": \"1\"}", "{\"id\": \"1\"}");
    EXPECT_ORDERS("[json]", "[]", "");
    EXPECT_ORDERS("[{json: {record: data.items}}]",
                  "{\"n\": 2, \"data\": {\"items\": [{\"id\": \"1\"}, {\"unit_count\": 2}], \"x\": "
                  "[1]}, \"y\": null}",
                  two);
    const char *lenient = "[{json: {unknown_fields: ignore}}]";
    EXPECT_ORDERS(lenient, "[{\"a\": 1, \"lines\": [{\"b\": 2}], \"stock\": {\"c\": 3}}]",
                  "{\"lines\": [{}], \"stock\": {\"c\": 3}}");
    EXPECT_REFUSAL(lenient, "{\"speed\": \"FAST\"}", "field \"speed\" takes one of");
}

Test(documents, broken_json_is_refused_at_its_line) {
    EXPECT_REFUSAL("[json]", "[{},\n{\n\"id\": x}]", "json: line 3: not JSON");
    EXPECT_REFUSAL("[json]", "[{},\n\n{\"price\": true}]", "line 3: field \"price\" takes");
    EXPECT_REFUSAL("[json]", "[{},\n{}",
                   "line 2: not JSON: a comma or ] is expected, and the document is cut short");
    EXPECT_REFUSAL("[json]", "[{},]", "not JSON");
    EXPECT_REFUSAL("[json]", "[null]", "a record has to be an object");
    EXPECT_REFUSAL("[json]", "{}\n{}\n",
                   "line 2: more follows the JSON. For a record on each line");
    EXPECT_REFUSAL("[json]", "{\"orders\": []}", "the option record");
    EXPECT_REFUSAL("[{json: {record: items}}]", "{\"orders\": []}", "has no member \"items\"");
    EXPECT_REFUSAL("[jsonl]", "{}\r\n\r\n{\"id\": \"1\", \"id\": \"2\"}\r\n",
                   "jsonl: line 3: not JSON: duplicate");
    EXPECT_REFUSAL("[jsonl]", "[{}]", "use the stage json");
}

Test(documents, error_quotes_no_sensitive_value) {
    const char *const errors[] = {
        received_payments("[csv]", "id,card\n1,4111x\n"),
        received_payments("[xml]", "<payment card='4111x'/>"),
        received_payments("[json]", "{\"card\": \"4111x\"}"),
        received_payments("[jsonl]", "{\"card\" 4111}"),
    };
    for (size_t index = 0; index < HOP_COUNT(errors); index++) {
        EXPECT_CONTAINS(errors[index], ": line ");
        EXPECT_LACKS(errors[index], "4111");
    }
}

Test(documents, each_format_gives_back_what_it_was_given) {
    const char *const mirrors[][2] = {
        {"[json]", "[json]"},
        {"[{json: {record: a.b}}]", "[{json: {record: a.b}}]"},
        {"[jsonl, gzip]", "[gunzip, jsonl]"},
        {"[csv]", "[csv]"},
        {"[{csv: {separator: ';'}}]", "[csv]"},
        {"[{csv: {decimal: ',', encoding: utf-16}}]", "[{csv: {encoding: utf-16}}]"},
        {"[xml, gzip, " ENCRYPT "]", "[" DECRYPT ", gunzip, xml]"},
        {"[{xml: {root: batch, record: row}}]", "[xml]"},
    };
    for (size_t index = 0; index < HOP_COUNT(mirrors); index++) {
        EXPECT_TEXT(received(mirrors[index][1], sent(mirrors[index][0], every_sort, "")),
                    as_orders(every_sort));
        EXPECT_TEXT(received(mirrors[index][1], sent(mirrors[index][0], "{}", "")),
                    as_orders("{}"));
    }
}

static const char *sent_text(const char *pipeline, const char *json) {
    return (const char *)sent(pipeline, json, "").data;
}

Test(documents, writer_keeps_values_as_text) {
    const char *order = "{\"id\": \"</id>,\\\"x\", \"price\": 9.5}";
    EXPECT_TEXT(sent_text("[{csv: {columns: {Nr: id, Ort: customer.city, Preis: price}}}]", order),
                "Nr,Ort,Preis\n\"</id>,\"\"x\",,9.5\n");
    EXPECT_CONTAINS(sent_text("[xml]", order), "<Order><id>&lt;/id&gt;,&quot;x</id>");
    EXPECT_CONTAINS(sent_text("[xml]", "{\"tags\": [\"\\u0001\"]}"),
                    "field \"tags\" has a control character");
    EXPECT_CONTAINS(sent_text("[{csv: {columns: [id]}}]", "{}"),
                    "each column of the message is empty");
}

Test(documents, gunzip_stops_at_the_limit_and_at_damage) {
    hop_bytes small = sent("[jsonl, gzip]", "{\"id\": \"1\"}", "");
    EXPECT_CONTAINS(received("[gunzip, jsonl]", hop_bytes_at(small.data, small.size - 1)),
                    "gunzip: the gzip data is cut short");
    EXPECT_REFUSAL("[gunzip, jsonl]", "{}", "is not compressed with gzip");

    hop_bytes large = sent("[jsonl, gzip]", text_of("{\"id\": \"%s\"}", repeated("x", 600000)), "");
    uint8_t *joined = hop_arena_take(test_arena(), small.size + 2 * large.size);
    hop_bytes_write(hop_bytes_write(hop_bytes_write(joined, small), large), large);
    EXPECT_NUMBER(
        count_of(received("[gunzip, jsonl]", hop_bytes_at(joined, small.size + large.size)), "\n"),
        2);
    EXPECT_CONTAINS(received("[gunzip, jsonl]", hop_bytes_at(joined, small.size + 2 * large.size)),
                    "after decompression the document is past the max_message_size of 1MiB");
    joined[small.size - 5] ^= 1;
    EXPECT_CONTAINS(received("[gunzip, jsonl]", hop_bytes_at(joined, small.size)),
                    "the gzip data is damaged");
}

Test(documents, encryption_repeats_only_for_a_retry) {
    const char *encrypt = "[json, " ENCRYPT "]";
    hop_bytes first = sent(encrypt, "{\"id\": \"1\"}", "one");
    hop_bytes nonce = hop_bytes_at(first.data, 24);
    cr_expect_eq(hop_bytes_compare(sent(encrypt, "{\"id\": \"1\"}", "one"), first), 0);
    cr_expect_not(hop_bytes_start_with(sent(encrypt, "{\"id\": \"1\"}", "two"), nonce));
    cr_expect_not(hop_bytes_start_with(sent(encrypt, "{\"id\": \"2\"}", "one"), nonce));

    write_scratch("new.key", repeated("ab", 32));
    EXPECT_TEXT(received("[{decrypt: {key: ['${file:new.key}', '${KEY}']}}, json]", first),
                as_orders("{\"id\": \"1\"}"));
    EXPECT_CONTAINS(received("[{decrypt: {key: '${file:new.key}'}}, json]", first),
                    "decrypt: the key does not open");
    EXPECT_REFUSAL("[" DECRYPT ", json]", "{}", "decrypt: the key does not open");
}

Test(documents, check_proves_each_pipeline) {
    const char *mistakes = paper_mistakes(
        "components: {clerk: {}, pages: {style: async}, maker: {}}\n"
        "queues: {desk: {service: paper.Desk}}\n"
        "exports:\n"
        "  a: {target: clerk, pipeline: [csv, gunzip]}\n"
        "  b: {target: clerk, pipeline: [gzip, cvs, clerk, pages, {maker: {x: 1}}]}\n"
        "  c: {target: clerk, pipeline: [decrypt, {decrypt: {key: abc}}, {gunzip: {x: 1}}, json]}\n"
        "  d: {target: desk, pipeline: [{csv: {separator: ab, columns: {N: price}, record: x}}]}\n"
        "  e: {target: desk, pipeline: [{xml: {operation: Quote, date_format: dd.mm.yyyy}}]}\n"
        "  f: {target: maker, pipeline: []}\n"
        "imports:\n"
        "  g: {service: paper.Desk, zmq: 'tcp://127.0.0.1:1', export: queue.x, pipeline: [gzip, "
        "csv]}\n"
        "  h: {service: paper.Orders, http: 'http://127.0.0.1', pipeline: [json],\n"
        "      operations: {Place: {method: GET}}}\n");
    const char *const wanted[] = {
        ":6:33: csv gives messages, so it has to be the last stage",
        ":6:38: gunzip gives bytes, and not messages",
        ":7:33: gzip is a stage of an import. Did you mean \"gunzip\"?",
        ":7:39: there is no stage \"cvs\"",
        ":7:44: \"clerk\" cannot be a stage",
        ":7:51: a stage is called directly, so \"pages\" cannot be async",
        ":7:66: stage \"maker\" is a component, and takes no options",
        ":8:33: decrypt needs a key",
        ":8:58: key is a secret",
        ":8:74: gunzip takes no options",
        ":9:50: separator cannot be \"ab\"",
        ":9:67: columns: paper.Payment has no field \"price\"",
        ":9:75: unknown key \"record\" in stage csv",
        ":10:50: operation: \"Quote\" is not a one-way operation",
        ":10:70: date_format cannot be",
        ":11:15: a pipeline queues its messages, and \"maker\" has no one-way operation",
        ":11:32: a pipeline has from 1 to 16 stages",
        ":13:81: queue.x cannot take documents",
        ":13:81: paper.Desk.Quote is two-way",
        ":13:82: gzip takes bytes, and not messages",
        ":13:88: csv writes a message, so it has to be the first stage",
        ":14:66: a pipeline makes the body of a request, and the GET of Place has none",
    };
    for (size_t index = 0; index < HOP_COUNT(wanted); index++)
        EXPECT_CONTAINS(mistakes, wanted[index]);
    EXPECT_NUMBER(count_of(mistakes, "\n"), HOP_COUNT(wanted));
    EXPECT_CONTAINS(paper_mistakes("components: {clerk: {}, maker: {ordered: true}}\n"
                                   "exports: {a: {target: clerk, pipeline: [maker]}}\n"),
                    "a stage is called directly");
}
