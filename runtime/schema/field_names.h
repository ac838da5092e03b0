/* Fields by the names that people give them in documents, where "First Name", "firstName" and
 * "FIRST-NAME" all mean first_name. */
#pragma once

#include "runtime/schema/schema.h"

#define HOP_MAX_FIELD_PATH 8

/* Each field but the last holds one message. */
typedef struct {
    const hop_field_type *fields[HOP_MAX_FIELD_PATH];
    size_t count;
} hop_field_path;

/* Whether two names differ only in letter case, spaces, dots, hyphens and underscores. */
bool hop_names_agree(const char *left, const char *right);

/* Returns NULL if no field of `type` has this name, or if several might be meant. */
const hop_field_type *hop_field_named(const hop_type *type, const char *name);
/* The same through nested messages, for "address.city" or "Address City". */
bool hop_field_path_find(const hop_type *type, const char *name, hop_field_path *path);
/* Sets HOP_INVALID for a name that these do not find, with the nearest one. Returns false. */
bool hop_field_explain_unknown(const hop_type *type, const char *name, hop_error *error);

/* The name of `type` without its package. */
const char *hop_type_short_name(const hop_type *type);
/* Whether it is one of protobuf's own, such as a Timestamp, which are written as one value. */
bool hop_type_is_well_known(const hop_type *type);

static inline bool hop_field_is_repeated(const hop_field_type *field) {
    return field->is_list || field->entry != NULL;
}

/* The message whose fields a document spells out for each item of `field`, or NULL. */
static inline const hop_type *hop_field_record(const hop_field_type *field) {
    if (field->entry != NULL)
        return field->entry;
    return field->type == NULL || hop_type_is_well_known(field->type) ? NULL : field->type;
}

/* The field with exactly this name, as a descriptor has to spell it; or NULL, with HOP_INVALID. */
HOP_MUST_USE const ProtobufCFieldDescriptor *
hop_layout_field(const ProtobufCMessageDescriptor *type, const char *name, hop_error *error);
