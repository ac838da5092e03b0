#include "runtime/store/identity.h"

#include "runtime/base/text.h"
#include "runtime/store/counter.h"
#include "runtime/store/record.h"
#include "twohop/store.pb-c.h"

/* Before it, failed events had no groups and no traces. */
#define FIRST_INDEXED_FORMAT 3

static bool is_empty(hop_transaction *transaction) {
    const uint8_t lowest_key = 0;
    hop_entry entry;
    return !hop_transaction_seek(transaction, hop_bytes_at(&lowest_key, 1), 0, &entry);
}

static const char *claim(hop_transaction *transaction, const char *module) {
    Twohop__Store__Identity identity = TWOHOP__STORE__IDENTITY__INIT;
    identity.format = HOP_STORE_FORMAT;
    identity.module = hop_arena_text(hop_transaction_arena(transaction), hop_bytes_of_text(module));
    hop_record_put(transaction, hop_key_alone(HOP_KEY_IDENTITY), &identity.base);
    return identity.module;
}

static bool check(const Twohop__Store__Identity *identity, const char *module, hop_error *error) {
    if (identity == NULL)
        return hop_error_set(error, HOP_CONFLICT,
                             "it holds no module's data. Name another directory with --data");
    if (identity->format > HOP_STORE_FORMAT)
        return hop_error_set(error, HOP_CONFLICT,
                             "it is in format %u, and this twohop reads formats up to %d. Run the "
                             "newer release that wrote it",
                             identity->format, HOP_STORE_FORMAT);
    if (module != NULL && !hop_text_equals(identity->module, module))
        return hop_error_set(error, HOP_CONFLICT,
                             "it belongs to module \"%s\", not \"%s\". Give each module a "
                             "directory of its own, with --data",
                             identity->module, module);
    return true;
}

const char *hop_identity_claim(hop_transaction *transaction, const char *module, hop_error *error) {
    if (module != NULL && is_empty(transaction))
        return claim(transaction, module);
    const Twohop__Store__Identity *identity = hop_record_get(
        transaction, hop_key_alone(HOP_KEY_IDENTITY), &twohop__store__identity__descriptor);
    if (!check(identity, module, error))
        return NULL;
    if (identity->format < FIRST_INDEXED_FORMAT)
        hop_counter_set(transaction, HOP_COUNTER_UNINDEXED_FROM, 1);
    return identity->format < HOP_STORE_FORMAT ? claim(transaction, identity->module)
                                               : identity->module;
}

const char *hop_identity_peek(hop_transaction *transaction, hop_error *error) {
    const ProtobufCMessageDescriptor *type = &twohop__store__identity__descriptor;
    hop_arena *arena = hop_transaction_arena(transaction);
    const Twohop__Store__Identity *identity =
        hop_record_peek(transaction, hop_key_alone(HOP_KEY_IDENTITY), type, arena);
    if (identity == NULL)
        identity = hop_record_peek(transaction, hop_key_alone(HOP_KEY_IDENTITY + HOP_KEY_MIRROR),
                                   type, arena);
    return check(identity, NULL, error) ? identity->module : NULL;
}
