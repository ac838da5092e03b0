/* The stage `xml` of an export, on libxml2's streaming parser. That builds no tree here. It stops
 * at a DOCTYPE, so no entity is ever declared, and no file or address is ever fetched. */
#include "bindings/pipeline/encoding.h"
#include "bindings/pipeline/xml_records.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

#define STEP_SIZE (16 * HOP_KIB)
/* libxml2 compares each attribute of a tag with all the others. */
#define LONGEST_TAG (64 * HOP_KIB)
/* Its dictionary stops growing, and then slows down with each name. */
#define MOST_NAMES 50000
#define SCHEMA_INSTANCE "http://www.w3.org/2001/XMLSchema-instance"

/* libxml2 gives these five pointers for each attribute. */
enum { ATTRIBUTE_NAME, ATTRIBUTE_PREFIX, ATTRIBUTE_URI, VALUE_START, VALUE_END, ATTRIBUTE_SIZE };

typedef struct {
    xmlParserCtxtPtr parser;
    hop_xml_records *records;
    bool has_failed;
    hop_error *error;
} xml_reader;

static void stop_unless(xml_reader *self, bool is_good) {
    if (is_good)
        return;
    self->has_failed = true;
    hop_error_at_line(self->error, (uint64_t)xmlSAX2GetLineNumber(self->parser));
    xmlStopParser(self->parser);
}

static bool is_text(hop_bytes bytes, const char *text) {
    return hop_bytes_compare(bytes, hop_bytes_of_text(text)) == 0;
}

/* Those of XML and of XML Schema are about the document, and are no part of a record. */
static bool take_attribute(const xml_reader *self, const xmlChar *const *attribute) {
    const char *name = (const char *)attribute[ATTRIBUTE_NAME];
    hop_bytes value = hop_bytes_at(attribute[VALUE_START],
                                   (size_t)(attribute[VALUE_END] - attribute[VALUE_START]));
    if (!xmlStrEqual(attribute[ATTRIBUTE_URI], XML_XML_NAMESPACE) &&
        !xmlStrEqual(attribute[ATTRIBUTE_URI], (const xmlChar *)SCHEMA_INSTANCE))
        return hop_xml_attribute(self->records, name, value, self->error);
    if (hop_text_equals(name, "space") && is_text(value, "preserve"))
        hop_xml_keep_space(self->records);
    if (hop_text_equals(name, "nil") && (is_text(value, "true") || is_text(value, "1")))
        hop_xml_make_nil(self->records);
    return true;
}

/* The name is in the parser's dictionary, and so lasts as long as that. */
static void begin_element(void *argument, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                          int attribute_count, int default_count, const xmlChar **attributes) {
    (void)prefix;
    (void)uri;
    (void)namespace_count;
    (void)namespaces;
    (void)default_count;
    xml_reader *self = argument;
    if (self->has_failed)
        return;
    bool is_good = hop_xml_begin(self->records, (const char *)name, self->error);
    for (size_t index = 0; is_good && index < (size_t)attribute_count; index++)
        is_good = take_attribute(self, attributes + index * ATTRIBUTE_SIZE);
    stop_unless(self, is_good);
}

static void end_element(void *argument, const xmlChar *name, const xmlChar *prefix,
                        const xmlChar *uri) {
    (void)name;
    (void)prefix;
    (void)uri;
    xml_reader *self = argument;
    stop_unless(self, self->has_failed || hop_xml_end(self->records, self->error));
}

static void take_text(void *argument, const xmlChar *text, int size) {
    xml_reader *self = argument;
    stop_unless(self,
                self->has_failed ||
                    hop_xml_text(self->records, hop_bytes_at(text, (size_t)size), self->error));
}

static void refuse_doctype(void *argument, const xmlChar *name, const xmlChar *public_id,
                           const xmlChar *system_id) {
    (void)name;
    (void)public_id;
    (void)system_id;
    xml_reader *self = argument;
    stop_unless(self, self->has_failed ||
                          hop_error_set(self->error, HOP_INVALID,
                                        "a DOCTYPE is not taken, as it can declare entities. "
                                        "Remove it"));
}

/* The first line of a message quotes only names. */
static void take_complaint(void *argument, xmlErrorPtr complaint) {
    xml_reader *self = argument;
    if (self->has_failed || complaint->level < XML_ERR_ERROR)
        return;
    self->has_failed = true;
    bool is_cut_short = complaint->code == XML_ERR_DOCUMENT_END && self->parser->nameNr > 0;
    const char *text = is_cut_short ? "the document is cut short" : complaint->message;
    hop_error_set(self->error, HOP_INVALID, "not XML: %.*s", (int)strcspn(text, "\n"), text);
    hop_error_at_line(self->error, (uint64_t)complaint->line);
}

static bool check_limits(const xmlParserCtxt *parser, hop_error *error) {
    if (parser->instate == XML_PARSER_START_TAG &&
        (size_t)(parser->input->end - parser->input->cur) > LONGEST_TAG)
        return hop_error_set(error, HOP_INVALID,
                             "a tag is past the limit of 64KiB. Put long values in elements");
    return xmlDictSize(parser->dict) <= MOST_NAMES ||
           hop_error_set(error, HOP_INVALID, "the document is past the limit of %d different names",
                         MOST_NAMES);
}

static void feed(xml_reader *self, hop_bytes step, bool is_last) {
    int status = xmlParseChunk(self->parser, (const char *)step.data, (int)step.size, is_last);
    if (self->has_failed)
        return;
    if (status != XML_ERR_OK)
        hop_error_set(self->error, HOP_INVALID,
                      "not XML: the text is not in the encoding that it declares");
    stop_unless(self, status == XML_ERR_OK && check_limits(self->parser, self->error));
}

bool hop_read_xml(const hop_stage *stage, hop_bytes document, hop_message_taker taker,
                  hop_error *error) {
    if (!hop_document_check(document, error))
        return false;
    xmlSAXHandler handlers = {.initialized = XML_SAX2_MAGIC,
                              .startElementNs = begin_element,
                              .endElementNs = end_element,
                              .characters = take_text,
                              .ignorableWhitespace = take_text,
                              .internalSubset = refuse_doctype,
                              .serror = take_complaint};
    xml_reader self = {.error = error};
    self.parser = xmlCreatePushParserCtxt(&handlers, &self, NULL, 0, NULL);
    if (self.parser == NULL)
        return hop_error_set(error, HOP_SYSTEM_FAILED, "libxml2 does not start");
    /* With no DOCTYPE, NOENT only puts & in place of &amp; in an attribute. */
    xmlCtxtUseOptions(self.parser, XML_PARSE_NONET | XML_PARSE_NOENT);

    self.records = hop_xml_records_new(stage, taker);
    for (hop_bytes rest = document; rest.size > 0 && !self.has_failed;) {
        hop_bytes step = hop_bytes_at(rest.data, hop_min(rest.size, STEP_SIZE));
        rest = hop_bytes_after(rest, step.size);
        feed(&self, step, false);
    }
    if (!self.has_failed)
        feed(&self, (hop_bytes){0}, true);
    hop_xml_records_free(self.records);
    xmlFreeParserCtxt(self.parser);
    return !self.has_failed;
}
