#include "runtime/schema/terms.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

const hop_terms *hop_terms_or_defaults(const hop_terms *terms) {
    static const hop_terms defaults = TWOHOP__WIRE__TERMS__INIT;
    return terms == NULL ? &defaults : terms;
}

hop_terms *hop_terms_copy(const hop_terms *terms, hop_arena *arena) {
    hop_terms *copy = HOP_NEW(arena, hop_terms);
    *copy = *hop_terms_or_defaults(terms);
    copy->base.n_unknown_fields = 0;
    return copy;
}

hop_terms *hop_terms_if_any(hop_terms *terms) {
    return protobuf_c_message_get_packed_size(&terms->base) == 0 ? NULL : terms;
}

static bool is_text_within(const char *text, size_t length) {
    return strlen(text) <= length && hop_is_text(hop_bytes_of_text(text));
}

static bool check_reply_to(const hop_terms *terms, hop_error *error) {
    if (*terms->reply_to == '\0')
        return !terms->report ||
               hop_error_set(error, HOP_INVALID, "a report needs a queue to go to. Set reply_to");
    return (hop_text_starts_with(terms->reply_to, HOP_QUEUE_PREFIX) &&
            is_text_within(terms->reply_to, HOP_MAX_NAME_LENGTH)) ||
           hop_error_set(error, HOP_INVALID,
                         "reply_to is \"%.128s\", which is no queue. Write one like queue.answers",
                         terms->reply_to);
}

bool hop_terms_check(const hop_terms *terms, uint64_t delay_ms, hop_error *error) {
    if (delay_ms > HOP_MAX_DURATION_MS)
        return hop_error_set(error, HOP_INVALID, "the delay is past the limit of 100 years");
    if (terms == NULL)
        return true;
    if (terms->expires_ms > HOP_MAX_DURATION_MS)
        return hop_error_set(error, HOP_INVALID, "the expiry is past the limit of 100 years");
    if (terms->expires_ms != 0 && terms->expires_ms <= delay_ms)
        return hop_error_set(error, HOP_INVALID,
                             "the message would expire before its delay is over. Both count from "
                             "the send");
    if (!is_text_within(terms->type, HOP_MAX_TYPE_NAME_LENGTH))
        return hop_error_set(error, HOP_INVALID,
                             "a type's name is UTF-8, within the limit of %d bytes",
                             HOP_MAX_TYPE_NAME_LENGTH);
    return check_reply_to(terms, error);
}
