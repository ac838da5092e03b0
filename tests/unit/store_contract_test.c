/* The contract of stores, on LMDB and in memory. tests/postgres has it for PostgreSQL. */
#include "runtime/store/lmdb_store.h"
#include "runtime/store/memory_store.h"
#include "tests/support/store_contract.h"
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

#define TEST_CLAUSE(name)                                                                          \
    Test(lmdb_store, name) {                                                                       \
        name(for_this_test(hop_lmdb_store_open(scratch_path(""), &(hop_error){0})));               \
    }                                                                                              \
    Test(memory_store, name) {                                                                     \
        name(for_this_test(hop_memory_store_open()));                                              \
    }

STORE_CONTRACT(TEST_CLAUSE)

/* Else a full disk could refuse the very pages that LMDB takes for free. */
Test(lmdb_store, page_that_was_never_written_has_its_block) {
    hop_store *store = for_this_test(hop_lmdb_store_open(scratch_path(""), &(hop_error){0}));
    hop_transaction *transaction = hop_store_begin(store, test_arena());
    for (int number = 0; number < 1000; number++)
        hop_transaction_put(transaction, hop_bytes_of_text(text_of("%04d", number)),
                            hop_bytes_of_text(repeated("x", 1000)));
    for (int number = 1; number < 1000; number++)
        hop_transaction_remove(transaction, hop_bytes_of_text(text_of("%04d", number)));
    cr_assert(hop_transaction_commit(transaction, &(hop_error){0}));

    struct stat file;
    cr_assert_eq(stat(scratch_path(HOP_LMDB_FILE_NAME), &file), 0);
    cr_expect_geq(file.st_blocks * 512, 1000000);
}
