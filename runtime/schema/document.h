/* A document is a payload that is not protobuf: the bytes of a file, on their way to a pipeline.
 *
 * A schema derives types and services for documents from those that it has, so that all which
 * handles messages can handle documents. "document of loan.Application" is a type that takes any
 * bytes, has no fields and no JSON, and is as sensitive as its records. "documents for loan.Loans"
 * has each one-way operation of loan.Loans, with such an input. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <string.h>

#define HOP_DOCUMENT_TYPE_PREFIX "document of "
#define HOP_DOCUMENT_SERVICE_PREFIX "documents for "
/* In the layout of such a type, in place of protobuf-c's own. */
#define HOP_DOCUMENT_MAGIC 0xD0C5U

static inline bool hop_layout_is_document(const ProtobufCMessageDescriptor *layout) {
    return layout->magic == HOP_DOCUMENT_MAGIC;
}

static inline bool hop_service_takes_documents(const char *name) {
    return strncmp(name, HOP_DOCUMENT_SERVICE_PREFIX, strlen(HOP_DOCUMENT_SERVICE_PREFIX)) == 0;
}
