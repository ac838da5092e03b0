/* What LMDB and the disk allow, with no transport and no handlers. Each commit takes a window of
 * messages in, moves the last window to a second queue, and deletes the one before that.
 * Prints the seconds that it took. Usage: lmdb-ceiling FILE COUNT WINDOW */
#include "runtime/base/clock.h"
#include "tests/bench/must.h"
#include "tests/bench/tally.h"

#include <endian.h>
#include <lmdb.h>

#define ENVELOPE_SIZE 64
#define MAP_SIZE ((size_t)1 << 32)
#define QUEUE_SHIFT 56

typedef struct {
    uint64_t oldest;
    uint64_t next;
} queue;

static void check(int result) {
    must(result == MDB_SUCCESS, mdb_strerror(result));
}

static void append(MDB_cursor *cursor, queue *to, uint64_t count) {
    uint8_t record[REFERENCE_BODY_SIZE + ENVELOPE_SIZE] = {0};
    for (; count > 0; count--) {
        uint64_t key = htobe64(to->next++);
        check(mdb_cursor_put(cursor, &(MDB_val){sizeof key, &key},
                             &(MDB_val){sizeof record, record}, 0));
    }
}

/* Returns how many it held. */
static uint64_t empty(MDB_cursor *cursor, queue *from) {
    uint64_t count = from->next - from->oldest;
    while (from->oldest < from->next) {
        uint64_t key = htobe64(from->oldest++);
        check(mdb_cursor_get(cursor, &(MDB_val){sizeof key, &key}, NULL, MDB_SET));
        check(mdb_cursor_del(cursor, 0));
    }
    return count;
}

static void take_turn(MDB_env *environment, queue *first, queue *second, uint64_t window) {
    MDB_txn *transaction = NULL;
    MDB_dbi database = 0;
    MDB_cursor *cursor = NULL;
    check(mdb_txn_begin(environment, NULL, 0, &transaction));
    check(mdb_dbi_open(transaction, NULL, 0, &database));
    check(mdb_cursor_open(transaction, database, &cursor));
    empty(cursor, second);
    append(cursor, second, empty(cursor, first));
    append(cursor, first, window);
    check(mdb_txn_commit(transaction));
}

int main(int argc, char **argv) {
    must(argc == 4, "lmdb-ceiling takes three arguments");
    uint64_t count = strtoull(argv[2], NULL, 10);
    uint64_t window = strtoull(argv[3], NULL, 10);
    MDB_env *environment = NULL;
    check(mdb_env_create(&environment));
    check(mdb_env_set_mapsize(environment, MAP_SIZE));
    check(mdb_env_open(environment, argv[1], MDB_NOSUBDIR | MDB_NOLOCK, 0600));

    queue first = {0};
    queue second = {.oldest = UINT64_C(1) << QUEUE_SHIFT, .next = UINT64_C(1) << QUEUE_SHIFT};
    uint64_t began_ns = hop_system_steady_ns();
    while (first.next < count)
        take_turn(environment, &first, &second, window);
    printf("%f\n", (double)(hop_system_steady_ns() - began_ns) / 1e9);
    mdb_env_close(environment);
    return EXIT_SUCCESS;
}
