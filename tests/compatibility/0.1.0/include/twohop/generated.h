/* What generated code is built on. Authors use the typed functions that it defines, never these.
 * A built module depends on every layout here, so each struct may only grow at its end. */
#pragma once

#include <twohop/component.h>

/* The start of each service's struct of handlers. */
struct hop_handlers {
    const hop_service *service;
};

typedef struct {
    size_t size;
    const char *name;
    const ProtobufCMessageDescriptor *input;
    const ProtobufCMessageDescriptor *output;        /* NULL if it is one-way. */
    const ProtobufCMessageDescriptor *const *faults; /* Ends with NULL. */
    bool (*has_handler)(const hop_handlers *handlers);
    hop_status (*invoke)(const hop_handlers *handlers, hop_ctx *ctx, const ProtobufCMessage *input);
} hop_operation;

struct hop_service {
    size_t size;
    const char *name;
    const hop_operation *const *operations; /* Ends with NULL. */
};

/* The start of each operation's struct for a callback. */
struct hop_callback {
    size_t size;
    const hop_reference *reference;
    size_t operation;
    hop_status (*invoke)(const hop_callback *callback, hop_ctx *ctx, hop_status status,
                         const void *answer);
};

typedef enum {
    HOP_CALL_AS_WIRED,
    HOP_CALL_SYNC,
    HOP_CALL_ASYNC,
    HOP_CALL_WITH_CALLBACK,
} hop_call_style;

/* `operation` is an index into the reference's service. `answer` may be NULL. */
HOP_PUBLIC HOP_MUST_USE hop_status hop_call(hop_ctx *ctx, const hop_reference *reference,
                                            size_t operation, hop_call_style style,
                                            const void *input, const hop_send_options *options,
                                            void **answer);

HOP_PUBLIC HOP_MUST_USE hop_status hop_defer(hop_ctx *ctx, const hop_reference *reference,
                                             size_t operation, const void *input,
                                             hop_ticket *ticket);
HOP_PUBLIC HOP_MUST_USE hop_status hop_wait(hop_ctx *ctx, hop_ticket ticket,
                                            const hop_service *service, size_t operation,
                                            void **answer);

HOP_PUBLIC HOP_MUST_USE hop_status hop_reply(hop_ctx *ctx, const void *answer);

/* A FileDescriptorSet of one .proto file and its imports. */
typedef struct {
    size_t size;
    const uint8_t *bytes;
    size_t byte_count;
} hop_descriptor_set;

/* The one symbol that a worker looks up. The linker gathers both lists from their sections. */
typedef struct {
    size_t size;
    const hop_component *const *components;
    const hop_component *const *components_end;
    const hop_descriptor_set *const *descriptor_sets;
    const hop_descriptor_set *const *descriptor_sets_end;
    const char *release; /* The HOP_RELEASE that it was built against. */
} hop_module_contents;

HOP_PUBLIC extern const hop_module_contents hop_module;

/* Each generated source file ends with this. Of their definitions of hop_module one is kept. */
#define HOP_GENERATED_FILE(array)                                                                  \
    static const hop_descriptor_set hop_file = {sizeof(hop_descriptor_set), array, sizeof(array)}; \
    __attribute__((                                                                                \
        used,                                                                                      \
        section("hop_descriptor_sets"))) static const hop_descriptor_set *const hop_listed_file =  \
        &hop_file;                                                                                 \
    extern const hop_component *const __start_hop_components[] HOP_SECTION_BOUND;                  \
    extern const hop_component *const __stop_hop_components[] HOP_SECTION_BOUND;                   \
    extern const hop_descriptor_set *const __start_hop_descriptor_sets[] HOP_SECTION_BOUND;        \
    extern const hop_descriptor_set *const __stop_hop_descriptor_sets[] HOP_SECTION_BOUND;         \
    __attribute__((weak))                                                                          \
    const hop_module_contents hop_module = {.size = sizeof(hop_module_contents),                   \
                                            .components = __start_hop_components,                  \
                                            .components_end = __stop_hop_components,               \
                                            .descriptor_sets = __start_hop_descriptor_sets,        \
                                            .descriptor_sets_end = __stop_hop_descriptor_sets,     \
                                            .release = HOP_RELEASE}

#define HOP_SECTION_BOUND __attribute__((weak, visibility("hidden")))
