#include "bindings/pipeline/xml_records.h"

#include "bindings/pipeline/draft.h"
#include "bindings/pipeline/encoding.h"
#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"

#include <stdlib.h>
#include <strings.h>

/* Each message may stand in a list, and the records in a few elements more. */
#define MOST_DEPTH (3 * HOP_MAX_PAYLOAD_DEPTH)

typedef enum {
    ROLE_OUTER,   /* It is around the records, or beside them. */
    ROLE_IGNORED, /* It is, or is in, one that the type has no field for. */
    ROLE_MESSAGE,
    ROLE_FIELD, /* It stays so if it holds text, and else becomes a message or a list. */
    ROLE_LIST,  /* It holds the items of its field. */
} role;

typedef struct {
    role role;
    const char *name;
    hop_draft *owner; /* NULL for a record. */
    const hop_field_type *field;
    hop_draft *message;
    bool is_item; /* It is in a list. */
    bool keeps_space;
    bool is_nil;
    bool has_content;          /* An attribute, or text that is no value. */
    bool has_field;            /* Of a message: an element or an attribute that is known, */
    const char *first_unknown; /* and one that is not. */
} element;

struct hop_xml_records {
    const hop_stage *stage;
    hop_message_taker taker;
    element open[MOST_DEPTH + 1]; /* The first stands for the document. */
    size_t depth;
    const char *record_name; /* NULL until there has been one. */
    bool has_other_elements; /* Beside the root and the records. */
    hop_buffer text;
    hop_arena arena; /* Is reset for each record. */
};

hop_xml_records *hop_xml_records_new(const hop_stage *stage, hop_message_taker taker) {
    hop_xml_records *self = hop_allocate(1, sizeof *self);
    self->stage = stage;
    self->taker = taker;
    return self;
}

void hop_xml_records_free(hop_xml_records *records) {
    hop_buffer_free(&records->text);
    hop_arena_free(&records->arena);
    free(records);
}

static element *innermost(hop_xml_records *self) {
    return &self->open[self->depth];
}

static bool is_record(const hop_xml_records *self, const char *name) {
    const char *named = self->stage->options->record;
    if (*named != '\0')
        return hop_names_agree(name, named);
    return self->depth > 1 || hop_names_agree(name, hop_type_short_name(self->stage->type));
}

static bool begin_outside(hop_xml_records *self, element *begun, hop_error *error) {
    const hop_stage_options *options = self->stage->options;
    if (!is_record(self, begun->name)) {
        self->has_other_elements |= self->depth > 1;
        return true;
    }
    if (self->record_name == NULL)
        self->record_name = begun->name;
    if (!hop_names_agree(begun->name, self->record_name))
        return hop_error_set(error, HOP_INVALID,
                             "the root holds both <%.100s> and <%.100s>. Name the one that is a "
                             "record, with the stage's option record",
                             self->record_name, begun->name);

    hop_notation notation = {.decimal_mark = *options->decimal,
                             .is_point_usual = true,
                             .date_format = options->date_format};
    hop_arena_reset(&self->arena);
    begun->role = ROLE_MESSAGE;
    begun->message = hop_draft_new(self->stage->type, notation, &self->arena);
    return true;
}

/* Such as <tag> in <tags>, <entry> in <entries>, or <item> in any. */
static bool names_item(const hop_field_type *field, const char *name) {
    const hop_type *record = hop_field_record(field);
    if (record != NULL && hop_field_named(record, name) != NULL)
        return false;
    size_t length = strlen(name);
    bool is_singular = length > 1 && strncasecmp(field->name, name, length - 1) == 0 &&
                       strlen(field->name) <= length + strlen("es");
    return is_singular || hop_names_agree(name, "item") ||
           (record != NULL && hop_names_agree(name, hop_type_short_name(record)));
}

static bool become_message(element *field, hop_error *error) {
    field->role = ROLE_MESSAGE;
    field->message = hop_draft_enter(field->owner, field->field, error);
    return field->message != NULL;
}

static bool explain_unknown(const hop_xml_records *self, const element *holder, const char *name,
                            hop_error *error) {
    hop_field_explain_unknown(hop_draft_type(holder->message), name, error);
    bool may_be_no_record = holder->owner == NULL && *self->stage->options->record == '\0';
    return hop_error_set(error, HOP_INVALID,
                         "%s Or give the stage the option %sunknown_fields: ignore", error->text,
                         may_be_no_record ? "record, or " : "");
}

static void note_member(element *holder, const char *name, const hop_field_type *field) {
    holder->has_field |= field != NULL;
    if (field == NULL && holder->first_unknown == NULL)
        holder->first_unknown = name;
}

static bool begin_in_message(const hop_xml_records *self, element *parent, element *begun,
                             hop_error *error) {
    begun->owner = parent->message;
    begun->field = hop_field_named(hop_draft_type(parent->message), begun->name);
    begun->role = begun->field == NULL ? ROLE_IGNORED : ROLE_FIELD;
    note_member(parent, begun->name, begun->field);
    return begun->field != NULL || self->stage->options->ignores_unknown_fields ||
           explain_unknown(self, parent, begun->name, error);
}

static bool refuse_text(const hop_xml_records *self, const element *holder, hop_error *error) {
    bool may_be_no_record = holder->owner == NULL && *self->stage->options->record == '\0';
    return hop_error_set(error, HOP_INVALID, "<%.100s> holds text, in place of elements%s",
                         holder->name,
                         may_be_no_record ? ". Name the element that is a record, with the stage's "
                                            "option record"
                                          : "");
}

static bool begin_in_field(hop_xml_records *self, element *parent, element *begun,
                           hop_error *error) {
    if (hop_field_is_repeated(parent->field) && !parent->is_item &&
        names_item(parent->field, begun->name)) {
        parent->role = ROLE_LIST;
        *begun = (element){.role = ROLE_FIELD,
                           .name = begun->name,
                           .owner = parent->owner,
                           .field = parent->field,
                           .is_item = true};
        return hop_trim(hop_buffer_bytes(&self->text)).size == 0 ||
               refuse_text(self, parent, error);
    }
    if (parent->role == ROLE_LIST || hop_field_record(parent->field) == NULL)
        return hop_error_set(error, HOP_INVALID, "<%.100s> takes %s, and not <%.100s>",
                             parent->name, parent->role == ROLE_LIST ? "its items" : "text",
                             begun->name);
    return become_message(parent, error) && begin_in_message(self, parent, begun, error);
}

bool hop_xml_begin(hop_xml_records *records, const char *name, hop_error *error) {
    if (records->depth == (size_t)MOST_DEPTH)
        return hop_error_set(error, HOP_INVALID, "the elements are nested past the limit of %d",
                             MOST_DEPTH);
    element *parent = &records->open[records->depth++];
    element *begun = innermost(records);
    *begun = (element){.role = parent->role, .name = name};
    bool is_begun = true;
    if (parent->role == ROLE_OUTER)
        is_begun = begin_outside(records, begun, error);
    else if (parent->role == ROLE_MESSAGE)
        is_begun = begin_in_message(records, parent, begun, error);
    else if (parent->role != ROLE_IGNORED)
        is_begun = begin_in_field(records, parent, begun, error);
    begun->keeps_space = parent->keeps_space;
    hop_buffer_clear(&records->text);
    return is_begun;
}

/* Only a text can be empty. For any other type, nothing stands for a field that is not set. */
static bool set_value(hop_draft *owner, const hop_field_type *field, hop_bytes text,
                      hop_error *error) {
    bool is_text = hop_text_equals(field->kind, "string") || hop_text_equals(field->kind, "bytes");
    return (hop_trim(text).size == 0 && !is_text) || hop_draft_set(owner, field, text, error);
}

bool hop_xml_attribute(hop_xml_records *records, const char *name, hop_bytes value,
                       hop_error *error) {
    element *holder = innermost(records);
    bool may_ignore = records->stage->options->ignores_unknown_fields;
    holder->has_content = true;
    if (holder->role == ROLE_OUTER || holder->role == ROLE_IGNORED)
        return true;
    const hop_type *type = holder->role == ROLE_MESSAGE ? hop_draft_type(holder->message)
                                                        : hop_field_record(holder->field);
    const hop_field_type *field = type == NULL ? NULL : hop_field_named(type, name);
    note_member(holder, name, field);
    if (field == NULL)
        return may_ignore ||
               hop_error_set(error, HOP_INVALID,
                             "<%.100s> has no field for its attribute \"%.100s\". Remove that, or "
                             "give the stage the option unknown_fields: ignore",
                             holder->name, name);
    if (holder->role == ROLE_FIELD && !become_message(holder, error))
        return false;
    return set_value(holder->message, field, value, error) ||
           hop_error_prefix(error, "attribute \"%s\"", name);
}

void hop_xml_keep_space(hop_xml_records *records) {
    innermost(records)->keeps_space = true;
}

void hop_xml_make_nil(hop_xml_records *records) {
    innermost(records)->is_nil = true;
}

bool hop_xml_text(hop_xml_records *records, hop_bytes text, hop_error *error) {
    element *holder = innermost(records);
    if (holder->role == ROLE_FIELD && hop_field_record(holder->field) == NULL) {
        hop_buffer_append(&records->text, text);
        return true;
    }
    if (holder->role == ROLE_IGNORED || hop_trim(text).size == 0)
        return true;
    holder->has_content = true;
    /* Only the option record says that there is more to the document than its records. */
    return (holder->role == ROLE_OUTER && *records->stage->options->record != '\0') ||
           refuse_text(records, holder, error);
}

static bool end_field(hop_xml_records *self, element *ended, hop_error *error) {
    hop_bytes text = hop_buffer_bytes(&self->text);
    if (!ended->keeps_space)
        text = hop_trim(text);
    bool is_empty_list = text.size == 0 && hop_field_is_repeated(ended->field) && !ended->is_item;
    if (ended->is_nil || is_empty_list)
        return true;
    if (hop_field_record(ended->field) != NULL)
        return become_message(ended, error);
    return set_value(ended->owner, ended->field, text, error) ||
           hop_error_prefix(error, "<%s>", ended->name);
}

/* One of which nothing is known is most often the wrapper of the records. */
static bool end_record(const hop_xml_records *self, const element *record, hop_error *error) {
    if (record->has_field || record->first_unknown == NULL ||
        !hop_stage_expects_fields(self->stage))
        return self->taker.take(self->taker.self, hop_draft_pack(record->message), error);
    return hop_error_set(error, HOP_INVALID,
                         "nothing in <%.100s> is a field of %s; it begins with \"%.100s\". Name "
                         "the element that is a record, with the stage's option record, or use "
                         "the names of the fields",
                         record->name, hop_type_layout(self->stage->type)->name,
                         record->first_unknown);
}

/* Only a bare root is an empty batch. One with attributes may be a record under another name, but
 * as well a batch with an id, so it is not taken for either. */
static bool end_root(const hop_xml_records *self, const element *root, hop_error *error) {
    const char *named = self->stage->options->record;
    if (self->record_name != NULL || !(self->has_other_elements || root->has_content))
        return true;
    if (*named != '\0')
        return hop_error_set(error, HOP_INVALID,
                             "the document has no element <%s>, which the option record names. "
                             "Name the right one, or send a bare <%.100s/> for no records",
                             named, root->name);
    return hop_error_set(error, HOP_INVALID,
                         "<%.100s> has attributes, but holds no record. If it is one, give the "
                         "stage the option record: %.100s. For no records, send it bare",
                         root->name, root->name);
}

bool hop_xml_end(hop_xml_records *records, hop_error *error) {
    element *ended = &records->open[records->depth--];
    if (ended->role == ROLE_FIELD) {
        bool is_set = end_field(records, ended, error);
        hop_buffer_clear(&records->text);
        return is_set;
    }
    if (ended->role == ROLE_MESSAGE && ended->owner == NULL)
        return end_record(records, ended, error);
    return records->depth > 0 || end_root(records, ended, error);
}
