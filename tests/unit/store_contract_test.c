/* What every store does. Each test runs once for each implementation. */
#include "runtime/store/lmdb_store.h"
#include "runtime/store/memory_store.h"
#include "tests/support/suite.h"

#include <sys/stat.h>

SUITE(lmdb_store);
SUITE(memory_store);

static void close_store(void *store) {
    hop_store_close(store);
}

static hop_store *for_this_test(hop_store *store) {
    cr_assert_not_null(store);
    at_test_end(close_store, store);
    return store;
}

#define CONTRACT(name)                                                                             \
    static void name(hop_store *store);                                                            \
    Test(lmdb_store, name) {                                                                       \
        name(for_this_test(hop_lmdb_store_open(scratch_path(""), &(hop_error){0})));               \
    }                                                                                              \
    Test(memory_store, name) {                                                                     \
        name(for_this_test(hop_memory_store_open()));                                              \
    }                                                                                              \
    static void name(hop_store *store)

static hop_transaction *begin(hop_store *store) {
    return hop_store_begin(store, test_arena());
}

static void put(hop_transaction *transaction, const char *key, const char *value) {
    hop_transaction_put(transaction, hop_bytes_of_text(key), hop_bytes_of_text(value));
}

static void commit(hop_transaction *transaction) {
    hop_error error;
    cr_assert(hop_transaction_commit(transaction, &error), "%s", error.text);
}

/* Such as "a=1 b=2 ". */
static const char *entries_under(hop_transaction *transaction, const char *prefix) {
    const char *listing = "";
    const char *from = *prefix == '\0' ? "\x01" : prefix;
    hop_entry entry;
    while (hop_transaction_seek(transaction, hop_bytes_of_text(from), strlen(prefix), &entry)) {
        const char *key = hop_arena_text(test_arena(), entry.key);
        listing = text_of("%s%s=%s ", listing, key, hop_arena_text(test_arena(), entry.value));
        from = text_of("%s\x01", key);
    }
    return listing;
}

static const char *committed_entries(hop_store *store) {
    hop_transaction *transaction = begin(store);
    const char *listing = entries_under(transaction, "");
    hop_transaction_roll_back(transaction);
    return listing;
}

CONTRACT(keys_come_in_the_order_of_their_bytes) {
    hop_transaction *transaction = begin(store);
    put(transaction, "b", "3");
    put(transaction, "\xff", "4");
    put(transaction, "ab", "2");
    put(transaction, "a", "");
    EXPECT_TEXT(entries_under(transaction, "a"), "a= ab=2 ");
    commit(transaction);
    EXPECT_TEXT(committed_entries(store), "a= ab=2 b=3 \xff=4 ");
}

CONTRACT(get_finds_only_the_whole_key) {
    hop_transaction *transaction = begin(store);
    put(transaction, "order/7", "paid");
    hop_bytes value = {0};
    cr_expect_not(hop_transaction_get(transaction, hop_bytes_of_text("order/"), &value));
    cr_expect(hop_transaction_get(transaction, hop_bytes_of_text("order/7"), &value));
    EXPECT_TEXT(hop_arena_text(test_arena(), value), "paid");
    commit(transaction);
}

static void change_everything(hop_transaction *transaction) {
    put(transaction, "a", "changed");
    put(transaction, "c", "added");
    hop_transaction_remove(transaction, hop_bytes_of_text("b"));
    hop_transaction_remove(transaction, hop_bytes_of_text("never there"));
}

CONTRACT(changes_last_only_if_committed) {
    hop_transaction *transaction = begin(store);
    put(transaction, "a", "1");
    put(transaction, "b", "2");
    commit(transaction);

    transaction = begin(store);
    change_everything(transaction);
    hop_transaction_roll_back(transaction);
    EXPECT_TEXT(committed_entries(store), "a=1 b=2 ");

    transaction = begin(store);
    change_everything(transaction);
    commit(transaction);
    EXPECT_TEXT(committed_entries(store), "a=changed c=added ");
}

CONTRACT(failed_transaction_commits_nothing) {
    hop_transaction *transaction = begin(store);
    put(transaction, "a", "1");
    hop_transaction_fail(transaction, &(hop_error){HOP_STORE_FAILED, "doomed"});
    hop_error error;
    cr_expect_not(hop_transaction_commit(transaction, &error));
    EXPECT_TEXT(error.text, "doomed");
    EXPECT_TEXT(committed_entries(store), "");
}

CONTRACT(longest_key_holds_a_large_value) {
    const char *key = repeated("k", HOP_MAX_KEY_SIZE);
    const char *value = repeated("v", 1000000);
    hop_transaction *transaction = begin(store);
    put(transaction, key, value);
    commit(transaction);

    transaction = begin(store);
    hop_bytes stored = {0};
    cr_expect(hop_transaction_get(transaction, hop_bytes_of_text(key), &stored));
    EXPECT_TEXT(hop_arena_text(test_arena(), stored), value);
    commit(transaction);
}

CONTRACT(walk_gives_every_entry_whatever_is_sought_meanwhile) {
    hop_transaction *transaction = begin(store);
    put(transaction, "b", "2");
    put(transaction, "a", "1");
    commit(transaction);

    transaction = begin(store);
    const char *values = "";
    for (hop_entry entry; hop_transaction_walk(transaction, &entry);) {
        values = text_of("%s%s", values, hop_arena_text(test_arena(), entry.value));
        EXPECT_TEXT(entries_under(transaction, ""), "a=1 b=2 ");
    }
    EXPECT_TEXT(values, "12");
    commit(transaction);
}

/* Else a full disk could refuse the very pages that LMDB takes for free. */
Test(lmdb_store, page_that_was_never_written_has_its_block) {
    hop_store *store = for_this_test(hop_lmdb_store_open(scratch_path(""), &(hop_error){0}));
    hop_transaction *transaction = begin(store);
    for (int number = 0; number < 1000; number++)
        put(transaction, text_of("%04d", number), repeated("x", 1000));
    for (int number = 1; number < 1000; number++)
        hop_transaction_remove(transaction, hop_bytes_of_text(text_of("%04d", number)));
    commit(transaction);

    struct stat file;
    cr_assert_eq(stat(scratch_path(HOP_LMDB_FILE_NAME), &file), 0);
    cr_expect_geq(file.st_blocks * 512, 1000000);
}
