/* Protobuf messages as JSON Schema, by protobuf's JSON mapping. */
#pragma once

#include "google/protobuf/descriptor.pb-c.h"

#include <jansson.h>

typedef struct {
    const Google__Protobuf__FileDescriptorSet *files;
    json_t *schemas; /* By full name. It gains each message that is referred to. */
} hop_openapi_types;

/* Returns a new schema for the message with this full name, mostly a reference. */
json_t *hop_openapi_type(hop_openapi_types *types, const char *name);
