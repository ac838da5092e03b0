/* The options of the stages that come with twohop. */
#include "runtime/assembly/stages.h"
#include "runtime/base/cipher_key.h"
#include "runtime/base/text.h"
#include "runtime/schema/field_names.h"

#include <ctype.h>
#include <iconv.h>

#define NAME_START "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

typedef struct {
    const char *key;
    bool (*is_right)(const char *text);
    const char *cure;
} text_option;

static bool is_separator(const char *text) {
    return strlen(text) == 1 && *text != '"' && (*text == '\t' || ispunct((unsigned char)*text));
}

static bool is_decimal_mark(const char *text) {
    return hop_text_equals(text, ".") || hop_text_equals(text, ",");
}

static bool is_encoding(const char *text) {
    iconv_t converter = iconv_open("UTF-8", text);
    if ((intptr_t)converter == -1)
        return false;
    iconv_close(converter);
    return *text != '\0' && strchr(text, '/') == NULL;
}

static bool has_any(const char *format, const char *const *conversions) {
    while (*conversions != NULL && strstr(format, *conversions) == NULL)
        conversions++;
    return *conversions != NULL;
}

static bool is_date_format(const char *text) {
    return has_any(text, HOP_WORDS("%F", "%D", "%s")) ||
           (has_any(text, HOP_WORDS("%Y", "%y")) && has_any(text, HOP_WORDS("%m", "%b", "%B")) &&
            has_any(text, HOP_WORDS("%d", "%e")));
}

static bool is_element_name(const char *text) {
    return strspn(text, NAME_START) > 0 && text[strspn(text, NAME_START "0123456789.-")] == '\0';
}

static bool is_member_path(const char *text) {
    return *text != '\0' && hop_is_text(hop_bytes_of_text(text));
}

#define ELEMENT_CURE "Write the name of an element, with no prefix"

static const text_option separator = {"separator", is_separator,
                                      "Write one such as \";\", \"|\" or \"\\t\""};
static const text_option decimal = {"decimal", is_decimal_mark, "Write \".\" or \",\""};
static const text_option encoding = {"encoding", is_encoding,
                                     "Write one such as windows-1252 or utf-16"};
static const text_option date_format = {
    "date_format", is_date_format, "Write one with a day, a month and a year, like \"%d/%m/%Y\""};
static const text_option root = {"root", is_element_name, ELEMENT_CURE};
static const text_option xml_record = {"record", is_element_name, ELEMENT_CURE};
static const text_option json_record = {"record", is_member_path,
                                        "Write the member that holds them, like data.items"};

/* Returns "" unless it is there. */
static char *read_option(hop_findings *findings, const hop_node *map, const text_option *option) {
    const hop_node *node = hop_node_get(map, option->key);
    const char *text = hop_read_text(findings, node, option->key);
    if (text != NULL && !option->is_right(text))
        hop_findings_add(findings, node->place, "%s cannot be \"%s\". %s.", option->key, text,
                         option->cure);
    return text == NULL ? "" : (char *)text;
}

static void read_keys(hop_findings *findings, hop_stage_model *stage, const hop_node *list) {
    if (stage->kind == HOP_STAGE(ENCRYPT) && hop_item_count(list) > 1)
        hop_findings_add(findings, list->place, "encrypt takes one key. Keep the newest.");
    for (size_t index = 0; index < hop_item_count(list); index++) {
        const hop_node *node = hop_item_at(list, index);
        const char *key = hop_read_secret(findings, node, "key");
        if (key != NULL && !hop_is_cipher_key(key))
            hop_findings_add(findings, node->place,
                             "key is not %d hexadecimal digits. Make one with \"twohop keygen NAME "
                             "--symmetric\", and write \"${file:NAME.key}\".",
                             HOP_CIPHER_KEY_LENGTH);
        HOP_PUSH(findings->arena, stage->keys, stage->n_keys, (char *)key);
    }
}

static void check_field(const hop_pipeline_reading *reading, const hop_node *node,
                        const char *field) {
    for (size_t index = 0; index < reading->operation_count; index++) {
        const hop_type *type = reading->operations[index]->input;
        hop_field_path path;
        hop_error error;
        if (hop_field_path_find(type, field, &path))
            continue;
        hop_field_explain_unknown(type, field, &error);
        bool can_choose = reading->operation_count > 1 && !reading->owner->pipeline->is_outward;
        hop_findings_add(reading->reader->findings, node->place, "columns: %s%s", error.text,
                         can_choose ? " Or name the one that is meant, with \"operation:\"." : "");
        return;
    }
}

static void read_column(const hop_pipeline_reading *reading, hop_stage_model *stage,
                        hop_pair entry) {
    hop_findings *findings = reading->reader->findings;
    Twohop__Worker__Pipeline__Column *column =
        hop_arena_message(findings->arena, &twohop__worker__pipeline__column__descriptor);
    if (entry.key != NULL)
        column->heading = (char *)entry.key->text;
    if (entry.key != NULL && *column->heading == '\0')
        hop_findings_add(findings, entry.key->place, "columns: a heading is empty. Write one.");
    const char *field = hop_read_text(findings, entry.value, "a column's field");
    if (field == NULL)
        return;
    column->field = (char *)field;
    if (*field != '\0')
        check_field(reading, entry.value, field);
    HOP_PUSH(findings->arena, stage->columns, stage->n_columns, column);
}

static void read_columns(const hop_pipeline_reading *reading, hop_stage_model *stage,
                         const hop_node *columns) {
    if (columns == NULL)
        return;
    if (columns->child_count == 0)
        hop_findings_add(reading->reader->findings, columns->place,
                         "columns takes a map like {Sum: amount}, or for a document with no header "
                         "a list like [id, amount].");
    for (size_t index = 0; index < columns->child_count; index++)
        read_column(reading, stage, columns->children[index]);
}

void hop_read_stage_options(const hop_pipeline_reading *reading, hop_stage_model *stage,
                            const hop_node *map) {
    hop_findings *findings = reading->reader->findings;
    read_keys(findings, stage, hop_node_get(map, "key"));
    read_columns(reading, stage, hop_node_get(map, "columns"));
    stage->record =
        read_option(findings, map, stage->kind == HOP_STAGE(XML) ? &xml_record : &json_record);
    stage->root = read_option(findings, map, &root);
    stage->separator = read_option(findings, map, &separator);
    stage->encoding = read_option(findings, map, &encoding);
    stage->decimal = read_option(findings, map, &decimal);
    stage->date_format = read_option(findings, map, &date_format);
    stage->total_rows =
        hop_setting_choice(findings, map, "total_rows", HOP_WORDS("fail", "ignore", "read"));
    stage->ignores_unknown_fields =
        hop_setting_choice(findings, map, "unknown_fields", HOP_WORDS("fail", "ignore")) != 0;
}
