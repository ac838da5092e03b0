#include "runtime/store/lmdb_growth.h"

#include "runtime/base/bounds.h"
#include "runtime/store/disk_reserve.h"

#include <fcntl.h>

/* No transaction adds this much. */
#define AMPLE_SPACE (1024 * HOP_MIB)

/* A path through the tree and one through the list of free pages, each twice over. */
#define SPARED_PAGE_COUNT 14

/* LMDB gives a value of this size one page of its own. */
#define PAGE_FILLER_SIZE 3000

hop_lmdb_growth hop_lmdb_growth_of(MDB_env *environment, int descriptor) {
    return (hop_lmdb_growth){.environment = environment,
                             .descriptor = descriptor,
                             .backed_size = hop_disk_allocated(descriptor),
                             .map_size = HOP_LMDB_MAP_SIZE,
                             .has_recent_pages = true};
}

int hop_lmdb_limit_growth(hop_lmdb_growth *growth) {
    uint64_t available = hop_disk_available(growth->descriptor);
    uint64_t size = available < AMPLE_SPACE ? hop_disk_allocated(growth->descriptor) + available
                                            : HOP_LMDB_MAP_SIZE;
    if (size == growth->map_size)
        return MDB_SUCCESS;
    growth->map_size = size;
    return mdb_env_set_mapsize(growth->environment, size);
}

static void back_pages(hop_lmdb_growth *growth) {
    MDB_envinfo facts = {0};
    MDB_stat layout = {0};
    mdb_env_info(growth->environment, &facts);
    mdb_env_stat(growth->environment, &layout);
    uint64_t size = (facts.me_last_pgno + 1) * layout.ms_psize;
    if (size > growth->backed_size && fallocate(growth->descriptor, 0, (off_t)growth->backed_size,
                                                (off_t)(size - growth->backed_size)) == 0)
        growth->backed_size = size;
}

/* Adds entries and deletes them again. No record has a key that starts with 0. */
static int add_and_delete(MDB_cursor *cursor, uint8_t count, size_t value_size) {
    int result = MDB_SUCCESS;
    for (uint8_t number = 0; number < count && result == MDB_SUCCESS; number++)
        result = mdb_cursor_put(cursor, &(MDB_val){2, (uint8_t[]){0, number}},
                                &(MDB_val){.mv_size = value_size}, MDB_RESERVE);
    for (uint8_t number = 0; number < count && result == MDB_SUCCESS; number++)
        result = mdb_del(mdb_cursor_txn(cursor), mdb_cursor_dbi(cursor),
                         &(MDB_val){2, (uint8_t[]){0, number}}, NULL);
    return result;
}

/* `result` is that of the transaction so far. */
static int finish(hop_lmdb_growth *growth, MDB_txn *transaction, int result) {
    if (result == MDB_SUCCESS)
        result = mdb_txn_commit(transaction);
    else
        mdb_txn_abort(transaction);
    if (result == MDB_SUCCESS)
        back_pages(growth);
    return result;
}

int hop_lmdb_commit(hop_lmdb_growth *growth, MDB_cursor *cursor) {
    uint8_t spared_count = growth->map_size < HOP_LMDB_MAP_SIZE ? SPARED_PAGE_COUNT : 0;
    int result = finish(growth, mdb_cursor_txn(cursor),
                        add_and_delete(cursor, spared_count, PAGE_FILLER_SIZE));
    growth->has_recent_pages |= result == MDB_SUCCESS;
    return result;
}

void hop_lmdb_release_recent_pages(hop_lmdb_growth *growth) {
    MDB_txn *transaction = NULL;
    if (!growth->has_recent_pages ||
        mdb_txn_begin(growth->environment, NULL, 0, &transaction) != MDB_SUCCESS)
        return;
    MDB_dbi database = 0;
    MDB_cursor *cursor = NULL;
    int result = mdb_dbi_open(transaction, NULL, 0, &database);
    if (result == MDB_SUCCESS)
        result = mdb_cursor_open(transaction, database, &cursor);
    if (result == MDB_SUCCESS)
        result = add_and_delete(cursor, 1, 0);
    growth->has_recent_pages = finish(growth, transaction, result) != MDB_SUCCESS;
}
