/* Records: the values of the store, as the features see them. Each carries a checksum. What is read
 * is a copy in the transaction's arena.
 *
 * Reading a damaged record sets it aside, with a remark, and puts another in its place, so that no
 * count or index goes wrong. For the few kinds that everything depends on, that is their mirror.
 * For the rest it is a stand-in: no bytes, or a message with only `damaged_record` set. */
#pragma once

#include "runtime/store/key.h"
#include "runtime/store/store.h"

void hop_record_put(hop_transaction *transaction, hop_store_key key,
                    const ProtobufCMessage *record);
/* The same, and quicker, for one that is known to pack into `max_size`. */
void hop_record_put_within(hop_transaction *transaction, hop_store_key key,
                           const ProtobufCMessage *record, size_t max_size);
void hop_record_remove(hop_transaction *transaction, hop_store_key key);

/* Returns a message of `type`, or NULL. */
void *hop_record_get(hop_transaction *transaction, hop_store_key key,
                     const ProtobufCMessageDescriptor *type);

/* The same for a record that another one refers to, so that its absence fails the transaction. */
void *hop_record_require(hop_transaction *transaction, hop_store_key key,
                         const ProtobufCMessageDescriptor *type);

/* Moves `key` up to the first record that shares its kind and its first `fixed_count` numbers, and
 * returns that record, or NULL. */
void *hop_record_seek(hop_transaction *transaction, hop_store_key *key, size_t fixed_count,
                      const ProtobufCMessageDescriptor *type);

/* The same, for the key alone. */
HOP_MUST_USE bool hop_record_seek_key(hop_transaction *transaction, hop_store_key *key,
                                      size_t fixed_count);

/* The same for an index, whose keys end with the number of what they point to. Returns that number,
 * or 0 if there is no entry from `from` on with the same numbers before it. */
uint64_t hop_index_next(hop_transaction *transaction, hop_store_key from);

/* Returns a sound record in `arena`, or NULL. It sets nothing aside, and so never writes. */
void *hop_record_peek(hop_transaction *transaction, hop_store_key key,
                      const ProtobufCMessageDescriptor *type, hop_arena *arena);

/* Records that are plain bytes. */
void hop_record_put_bytes(hop_transaction *transaction, hop_store_key key, hop_bytes bytes);
HOP_MUST_USE bool hop_record_get_bytes(hop_transaction *transaction, hop_store_key key,
                                       hop_bytes *bytes);
hop_bytes hop_record_require_bytes(hop_transaction *transaction, hop_store_key key);

/* Keeps a copy of a damaged entry as evidence. It must not be borrowed from `transaction`. */
void hop_record_set_aside(hop_transaction *transaction, hop_entry damaged);

/* Fails the transaction, for damage that no stand-in can cover. */
void hop_record_condemn(hop_transaction *transaction, hop_bytes key, const char *symptom);
