#include "bindings/client/pending_sends.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

/* What else a commit's frame may hold: tokens, acknowledged or declined, and a few numbers. */
#define RESERVED_SIZE (HOP_MAX_UNACKNOWLEDGED * sizeof(uint64_t) + HOP_KIB)
#define FIELD_OVERHEAD 6
/* A program that answers many temporary queues must not fill its memory with their names. */
#define MOST_CHECKED 256

static bool refuse_size(uint64_t most_size, hop_error *error) {
    return hop_error_set(error, HOP_INVALID,
                         "the transaction's sends would pass the limit of %s, which follows from "
                         "the max_message_size. Commit first",
                         hop_format_size(most_size).text);
}

bool hop_pending_sends_add(hop_pending_sends *sends, const hop_parcel_draft *parcel,
                           uint64_t max_message_size, hop_error *error) {
    if (sends->count == HOP_MAX_BATCH_COUNT)
        return hop_error_set(error, HOP_INVALID,
                             "the transaction has reached the limit of %d sends. Commit first",
                             HOP_MAX_BATCH_COUNT);
    uint64_t most_size = max_message_size + HOP_ENVELOPE_SIZE - RESERVED_SIZE;
    if (sends->size + parcel->size > most_size) /* Before it is copied in vain. */
        return refuse_size(most_size, error);
    Twohop__Wire__Message *message = hop_parcel_to_wire(parcel, &sends->arena);
    size_t size = protobuf_c_message_get_packed_size(&message->base) + FIELD_OVERHEAD;
    if (sends->size + size > most_size)
        return refuse_size(most_size, error);
    HOP_PUSH(&sends->arena, sends->messages, sends->count, message);
    sends->size += size;
    return true;
}

void hop_pending_sends_clear(hop_pending_sends *sends) {
    sends->messages = NULL;
    sends->count = 0;
    sends->size = 0;
    hop_arena_reset(&sends->arena);
}

static bool goes_same_way(const Twohop__Wire__Message *message, const hop_parcel_draft *parcel) {
    return hop_text_equals(hop_terms_or_defaults(message->terms)->type,
                           hop_terms_or_defaults(parcel->terms)->type) &&
           hop_text_equals(message->export_name, parcel->destination) &&
           hop_text_equals(message->operation, parcel->operation) &&
           hop_text_equals(hop_terms_or_defaults(message->terms)->reply_to,
                           hop_terms_or_defaults(parcel->terms)->reply_to);
}

bool hop_pending_sends_know(const hop_pending_sends *sends, const hop_parcel_draft *parcel,
                            uint64_t lease) {
    for (size_t index = 0; lease == sends->checked_lease && index < sends->checked_count; index++)
        if (goes_same_way(sends->checked[index], parcel))
            return true;
    return false;
}

void hop_pending_sends_learn(hop_pending_sends *sends, const hop_parcel_draft *parcel,
                             uint64_t lease) {
    hop_arena *arena = &sends->checked_arena;
    if (lease != sends->checked_lease || sends->checked_count == MOST_CHECKED) {
        sends->checked_lease = lease;
        sends->checked = NULL;
        sends->checked_count = 0;
        hop_arena_reset(arena);
    }
    HOP_PUSH(arena, sends->checked, sends->checked_count, hop_parcel_to_envelope(parcel, arena));
}

void hop_pending_sends_free(hop_pending_sends *sends) {
    hop_arena_free(&sends->arena);
    hop_arena_free(&sends->checked_arena);
}
