/* A message that a broker has delivered and still owns. A binding makes it, on any thread, and
 * hands it to the engine, which hands it back with its fate. It is one block, which free()
 * releases. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/base/headers.h"
#include "runtime/destinations/sightings.h"

/* A message as the broker has it. No text is NULL, and none is trusted. */
typedef struct {
    uint64_t connection; /* The binding's numbers for the connection and for the delivery on it. */
    uint64_t tag;
    bool is_redelivered;
    uint64_t earlier_deliveries; /* If the broker counts them. */
    bool is_backed_out;          /* It comes from the backout queue. */

    hop_bytes id;
    hop_bytes correlation_id;
    const char *type;
    const char *content_type;
    const char *content_encoding;
    const char *reply_to;
    int64_t sent_at_ms; /* Or 0. */
    const hop_header_field *headers;
    size_t header_count;
    hop_bytes body;
    hop_bytes properties; /* As the binding wants them back. */
} hop_envelope;

typedef enum { HOP_BODY_PROTOBUF, HOP_BODY_JSON, HOP_BODY_FOREIGN } hop_body_form;

typedef enum {
    HOP_FATE_OPEN,
    HOP_FATE_RUN,   /* These two stay within the engine. */
    HOP_FATE_ADOPT, /* It runs on as a stored message, and is then acknowledged. */
    HOP_FATE_ACKNOWLEDGE,
    HOP_FATE_RETURN,
    HOP_FATE_BACK_OUT,
} hop_fate;

typedef struct hop_arrival hop_arrival;
struct hop_arrival {
    hop_arrival *previous;
    hop_arrival *next;

    uint64_t connection;
    uint64_t tag;
    bool is_redelivered;
    uint64_t deliveries; /* With this one, as far as is known. */
    bool has_id;
    hop_imprint imprint;

    const char *operation;
    hop_bytes headers;
    hop_bytes payload;       /* The body itself, unless that has been converted. */
    bool has_excess_headers; /* `headers` lacks those that are past the limit. */
    bool wants_answer;
    uint64_t return_hash; /* Of where its answer is to go, and under which correlation id. */
    int64_t sent_at_ms;
    const char *flaw; /* Why no handler can take it, or NULL. */
    Twohop__Reason reason;

    hop_body_form form;
    hop_bytes body;
    hop_bytes properties;

    /* The rest is the engine's. */
    hop_fate fate; /* It only counts once the turn that has chosen it commits. */
    hop_id id;
    uint64_t tick; /* When it came. */
    int64_t backed_out_ms;
    uint64_t token;         /* Of its dispatch, while it runs. */
    uint64_t journal_entry; /* The one that says so is not before this. */
};

/* reading.c: selects the operation and decodes the body, or notes the flaw. */
HOP_NEVER_NULL hop_arrival *hop_arrival_read(const hop_assembly *assembly,
                                             const hop_destination_model *export,
                                             const hop_envelope *envelope, hop_arena *scratch);

/* reading.c: decodes the body again, for `operation`. Sets HOP_INVALID. */
HOP_MUST_USE bool hop_arrival_decode(const hop_arrival *arrival, const hop_assembly *assembly,
                                     const hop_operation_type *operation, hop_arena *arena,
                                     hop_bytes *payload, hop_error *error);

/* Where and why one was backed out, as the headers that it is to get. */
hop_bytes hop_arrival_origin(const hop_arrival *arrival, const hop_assembly *assembly,
                             const hop_destination_model *export, hop_arena *arena);

/* A list that owns its arrivals. A zeroed one is empty. */
typedef struct {
    hop_arrival *first;
    hop_arrival *last;
    size_t count;
    size_t size; /* Of their bodies. */
} hop_arrivals;

void hop_arrivals_push(hop_arrivals *list, hop_arrival *arrival);
void hop_arrivals_remove(hop_arrivals *list, hop_arrival *arrival);
/* Returns NULL if the list is empty. */
hop_arrival *hop_arrivals_pop(hop_arrivals *list);
/* Moves all of `source` to the end of `list`. */
void hop_arrivals_join(hop_arrivals *list, hop_arrivals *source);
void hop_arrivals_free(hop_arrivals *list);
