/* A module's protobuf types, known from their descriptors alone, so that payloads can be checked,
 * shown and edited without the author's library. All that a schema returns lives until it is freed.
 * Types may be used from any thread, but looked up from only one.
 * Every failure is HOP_INVALID; results are allocated in `arena`. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"
#include "runtime/base/value.h"

typedef struct hop_schema hop_schema;
typedef struct hop_type hop_type;
typedef struct hop_decoded hop_decoded;

typedef struct {
    const char *name;
    const hop_type *input;
    const hop_type *output;
    bool is_one_way;
    const hop_type *const *faults;
    size_t fault_count;
} hop_operation_type;

typedef struct {
    const char *name;
    const hop_operation_type *operations;
    size_t operation_count;
} hop_service_type;

/* Of a map, `kind`, `type` and `choices` describe the values. */
typedef struct {
    const char *name;
    const char *json_name;
    const char *kind;      /* As in a .proto file, or "enum" or "message". */
    const char *key_kind;  /* "" unless it is a map. */
    const char *oneof;     /* "" unless it is in one. */
    const hop_type *type;  /* NULL unless it is a message. */
    const hop_type *entry; /* Of a map: the message of one key and its value. Else NULL. */
    const char *const *choices;
    const int32_t *choice_numbers;
    size_t choice_count;
    uint32_t number;
    bool is_list;
    bool has_presence;
    bool is_sensitive;
} hop_field_type;

/* Takes a FileDescriptorSet in which each file follows its imports. A file may repeat. */
HOP_MUST_USE hop_schema *hop_schema_load(hop_bytes descriptor_set, hop_error *error);
void hop_schema_free(hop_schema *schema);

/* Both take a full name, and return NULL if there is no such thing. See also document.h. */
const hop_service_type *hop_schema_service(hop_schema *schema, const char *name);
const hop_type *hop_schema_type(hop_schema *schema, const char *name);

/* The type's name and fields, as much of them as hop_payload_check reads. A field that cannot tell
 * "not set" from zero has the label PROTOBUF_C_LABEL_NONE. */
const ProtobufCMessageDescriptor *hop_type_layout(const hop_type *type);

/* The fields, in the order of the .proto file. */
const hop_field_type *hop_type_fields(const hop_type *type, size_t *count);

hop_schema *hop_type_schema(const hop_type *type);

/* The full name of each field that is marked (twohop.sensitive). */
const char *const *hop_schema_sensitive_fields(const hop_schema *schema, size_t *count);

/* Whether a message of the type can hold such a field, at any depth. */
bool hop_type_is_sensitive(const hop_type *type);

/* Whether `path` leads to or through one. */
bool hop_type_is_sensitive_at(const hop_type *type, const char *path);

/* Whether `path` leads to or through a field that is marked (twohop.promote). */
bool hop_type_is_promoted_at(const hop_type *type, const char *path);

/* Makes `payload` a message of another type, field by field, by their names. It fails unless the
 * other type takes every field that is set. */
HOP_MUST_USE bool hop_type_convert(const hop_type *from, const hop_type *to, hop_arena *arena,
                                   hop_bytes *payload, hop_error *error);

/* The JSON has the field names of the .proto file, and zero values too. */
HOP_MUST_USE bool hop_type_to_json(const hop_type *type, hop_bytes payload, hop_arena *arena,
                                   char **json, hop_error *error);

/* Takes those names and their camelCase forms. It lets much through that is not JSON, and
 * required fields may be missing, so what people wrote goes through hop_json_to_payload instead. */
HOP_MUST_USE bool hop_type_from_json(const hop_type *type, hop_bytes json, hop_arena *arena,
                                     hop_bytes *payload, hop_error *error);

/* The same for what another system wrote: fields that the type does not have are ignored. */
HOP_MUST_USE bool hop_type_from_foreign_json(const hop_type *type, hop_bytes json, hop_arena *arena,
                                             hop_bytes *payload, hop_error *error);

/* Changes one field of `payload`, and nothing else. `path` is such as `address.city`,
 * `items[2].count` or `labels[colour]`. `value` is a string field's own text; for any other field
 * it is JSON, where a lone string needs no quotes. */
HOP_MUST_USE bool hop_type_set_field(const hop_type *type, const char *path, const char *value,
                                     hop_arena *arena, hop_bytes *payload, hop_error *error);

/* Returns `replacement` with the fields of `original` that the schema does not know, which JSON
 * cannot carry. An `original` that does not decode adds nothing. */
hop_bytes hop_type_keep_unknown_fields(const hop_type *type, hop_bytes original,
                                       hop_bytes replacement, hop_arena *arena);

/* What the values at `path` can be. That is written as for hop_type_set_field. */
HOP_MUST_USE bool hop_type_range_at(const hop_type *type, const char *path, hop_value_range *range,
                                    hop_arena *arena, hop_error *error);

/* Returns NULL if `payload` is not a message of `type`. Free it before its schema. */
hop_decoded *hop_decoded_new(const hop_type *type, hop_bytes payload);
void hop_decoded_free(hop_decoded *decoded);

/* Gives `taker` the values at `path`, which last as long as `decoded`. A list or a map with no
 * subscript stands for all that it holds. A field that is not set has none, unless it cannot tell
 * that from zero. An enum is its name, and bytes are text. */
void hop_decoded_read(const hop_decoded *decoded, const char *path, hop_value_taker taker);
