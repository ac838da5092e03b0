/* The stage `xml` of an import: an element for the message, with one for each value in it. */
#include "bindings/pipeline/encoding.h"
#include "bindings/pipeline/json_writer.h"
#include "runtime/schema/field_names.h"

#include <libxml/entities.h>

typedef struct {
    hop_arena *arena;
    hop_buffer *output;
    const char *unfit_element; /* One whose text XML cannot hold, or NULL. */
} xml_writer;

/* XML 1.0 has no way to write most control characters, nor U+FFFE and U+FFFF. */
static bool fits_in_xml(const char *text) {
    for (const char *each = text; *each != '\0'; each++)
        if ((unsigned char)*each < ' ' && strchr("\t\r\n", *each) == NULL)
            return false;
    return strstr(text, "\xEF\xBF\xBE") == NULL && strstr(text, "\xEF\xBF\xBF") == NULL;
}

static void write_text(xml_writer *self, const char *name, const char *text) {
    if (!fits_in_xml(text))
        self->unfit_element = name;
    bool has_outer_space = hop_trim(hop_bytes_of_text(text)).size != strlen(text);
    xmlChar *escaped = xmlEncodeSpecialChars(NULL, (const xmlChar *)text);
    hop_buffer_printf(self->output, "<%s%s>%s</%s>", name,
                      has_outer_space ? " xml:space=\"preserve\"" : "", (const char *)escaped,
                      name);
    xmlFree(escaped);
}

static bool is_record(hop_json_part value) {
    return value.type != NULL && !hop_type_is_well_known(value.type);
}

static void write_field(xml_writer *self, hop_json_part member);

static void write_value(xml_writer *self, const char *name, hop_json_part value) {
    if (!is_record(value)) {
        write_text(self, name, hop_json_plain_text(value, self->arena));
        return;
    }
    hop_buffer_printf(self->output, "<%s>", name);
    hop_json_parts members = hop_json_split(value, self->arena);
    for (size_t index = 0; index < members.count; index++)
        write_field(self, members.items[index]);
    hop_buffer_printf(self->output, "</%s>", name);
}

static void write_entry(xml_writer *self, const char *name, hop_json_part entry) {
    hop_json_part quoted_key = {.text = hop_bytes_at(entry.key.data - 1, entry.key.size + 2)};
    hop_buffer_printf(self->output, "<%s>", name);
    write_value(self, "key", quoted_key);
    write_value(self, "value", entry);
    hop_buffer_printf(self->output, "</%s>", name);
}

/* An empty element would be read as an empty list, so an empty item says that it is one. */
static void write_item(xml_writer *self, const char *name, hop_json_part item) {
    hop_buffer element = {0};
    xml_writer inner = {self->arena, &element, self->unfit_element};
    write_value(&inner, name, item);
    self->unfit_element = inner.unfit_element;
    if (hop_buffer_size(&element) == 2 * strlen(name) + strlen("<></>"))
        hop_buffer_printf(self->output, "<%s><item/></%s>", name, name);
    else
        hop_buffer_append(self->output, hop_buffer_bytes(&element));
    hop_buffer_free(&element);
}

static void write_field(xml_writer *self, hop_json_part member) {
    if (member.field == NULL) /* An extension. */
        return;
    if (!member.is_collection) {
        write_value(self, member.field, member);
        return;
    }
    hop_json_parts items = hop_json_split(member, self->arena);
    for (size_t index = 0; index < items.count; index++)
        (hop_json_is_list(member) ? write_item : write_entry)(self, member.field,
                                                              items.items[index]);
}

bool hop_write_xml(const hop_stage *stage, hop_bytes input, hop_buffer *output, hop_error *error) {
    hop_json_part message;
    if (!hop_json_of_message(stage, input, &message, error))
        return false;
    const char *root = stage->options->root;
    const char *record = stage->options->record;
    xml_writer self = {.arena = stage->arena, .output = output};

    hop_buffer_printf(output, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    if (*root != '\0')
        hop_buffer_printf(output, "<%s>", root);
    write_value(&self, *record != '\0' ? record : hop_type_short_name(stage->type), message);
    if (*root != '\0')
        hop_buffer_printf(output, "</%s>", root);
    hop_buffer_printf(output, "\n");
    return self.unfit_element == NULL ||
           hop_error_set(error, HOP_INVALID,
                         "field \"%s\" has a control character, which XML cannot hold",
                         self.unfit_element);
}
