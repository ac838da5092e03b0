#include "runtime/sessions/branch.h"

#include "runtime/destinations/waits.h"
#include "runtime/store/counter.h"
#include "runtime/store/record.h"

#include <inttypes.h>
#include <sodium.h>

#define MOST_PART_SIZE 64
#define NULL_FORMAT (-1)

typedef Twohop__Store__XaBranch__Association association_record;

bool hop_xid_check(const hop_xid *xid, hop_error *error) {
    return (xid != NULL && xid->format != NULL_FORMAT && xid->global.len > 0 &&
            xid->global.len <= MOST_PART_SIZE && xid->qualifier.len <= MOST_PART_SIZE) ||
           hop_error_set(error, HOP_INVALID,
                         "an xid has a format other than -1, a global part of 1 to %d bytes, and a "
                         "qualifier of at most as many",
                         MOST_PART_SIZE);
}

static const char *hexadecimal(ProtobufCBinaryData part, hop_arena *arena) {
    size_t size = 2 * part.len + 1;
    return part.len == 0 ? ""
                         : sodium_bin2hex(hop_arena_take(arena, size), size, part.data, part.len);
}

char *hop_xid_format(const hop_xid *xid, hop_arena *arena) {
    return hop_arena_printf(arena, "%" PRId64 ":%s:%s", xid->format,
                            hexadecimal(xid->global, arena), hexadecimal(xid->qualifier, arena));
}

static uint64_t number_of(const hop_xid *xid, hop_arena *arena) {
    hop_bytes text = hop_bytes_of_text(hop_xid_format(xid, arena));
    uint64_t hash[2] = {0};
    crypto_generichash((uint8_t *)hash, sizeof hash, text.data, text.size, NULL, 0);
    return be64toh(hash[0]) % (HOP_LINED_TICK - 1) + 1;
}

hop_branch hop_branch_find(hop_transaction *transaction, const hop_xid *xid) {
    hop_branch branch = {.number = number_of(xid, hop_transaction_arena(transaction))};
    branch.record = hop_record_get(transaction, HOP_KEY(HOP_KEY_BRANCH, branch.number),
                                   &twohop__store__xa_branch__descriptor);
    if (branch.record != NULL)
        branch.record->xid = (hop_xid *)xid;
    return branch;
}

bool hop_branch_next(hop_transaction *transaction, hop_branch *branch) {
    hop_store_key key = HOP_KEY(HOP_KEY_BRANCH, branch->number + 1);
    branch->record = hop_record_seek(transaction, &key, 0, &twohop__store__xa_branch__descriptor);
    branch->number = hop_key_number(hop_key_bytes(&key), 0);
    return branch->record != NULL;
}

bool hop_branch_begin(hop_transaction *transaction, hop_branch *branch, const hop_xid *xid,
                      hop_error *error) {
    if (hop_counter_get(transaction, HOP_COUNTER_XA_BRANCHES) >= HOP_MAX_XA_BRANCHES)
        return hop_error_set(error, HOP_INVALID,
                             "the module has reached the limit of %d XA branches. See \"twohop "
                             "transactions list\"",
                             HOP_MAX_XA_BRANCHES);
    hop_counter_add(transaction, HOP_COUNTER_XA_BRANCHES, 1);
    branch->record = hop_arena_message(hop_transaction_arena(transaction),
                                       &twohop__store__xa_branch__descriptor);
    branch->record->xid = (hop_xid *)xid;
    return true;
}

void hop_branch_save(hop_transaction *transaction, hop_branch branch) {
    hop_record_put(transaction, HOP_KEY(HOP_KEY_BRANCH, branch.number), &branch.record->base);
}

void hop_branch_forget(hop_transaction *transaction, hop_branch branch) {
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_BRANCH, branch.number));
    hop_counter_add(transaction, HOP_COUNTER_XA_BRANCHES, -1);
}

hop_xa_standing hop_branch_standing(hop_branch branch, uint64_t producer) {
    const Twohop__Store__XaBranch *record = branch.record;
    if (record == NULL)
        return (hop_xa_standing){0};
    hop_xa_standing standing = {.exists = true,
                                .state = record->state,
                                .has_associations = record->n_associations > 0,
                                .has_work = record->received_count + record->sent_count > 0};
    for (size_t index = 0; index < record->n_associations; index++)
        if (record->associations[index]->producer == producer)
            standing.association = record->associations[index]->is_suspended
                                       ? HOP_ASSOCIATION_SUSPENDED
                                       : HOP_ASSOCIATED;
    return standing;
}

void hop_branch_associate(hop_branch branch, uint64_t producer, hop_association association,
                          hop_arena *arena) {
    association_record **kept = NULL;
    size_t count = 0;
    for (size_t index = 0; index < branch.record->n_associations; index++)
        if (branch.record->associations[index]->producer != producer)
            HOP_PUSH(arena, kept, count, branch.record->associations[index]);
    if (association != HOP_NOT_ASSOCIATED) {
        association_record *added =
            hop_arena_message(arena, &twohop__store__xa_branch__association__descriptor);
        added->producer = producer;
        added->is_suspended = association == HOP_ASSOCIATION_SUSPENDED;
        HOP_PUSH(arena, kept, count, added);
    }
    branch.record->associations = kept;
    branch.record->n_associations = count;
}

void hop_branch_withhold(hop_transaction *transaction, hop_branch branch,
                         const hop_withheld *send) {
    uint64_t place = branch.record->sent_count++;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_WITHHELD, branch.number, place), &send->base);
}

hop_withheld *hop_branch_pop_withheld(hop_transaction *transaction, hop_branch branch) {
    hop_store_key key = HOP_KEY(HOP_KEY_WITHHELD, branch.number, 0);
    hop_withheld *send =
        hop_record_seek(transaction, &key, 1, &twohop__store__withheld__descriptor);
    if (send != NULL)
        hop_record_remove(transaction, key);
    return send;
}
