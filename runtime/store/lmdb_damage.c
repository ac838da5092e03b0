#include "runtime/store/lmdb_damage.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* LMDB's own database of free pages. Each value is a count, and then that many page numbers. */
#define FREE_PAGES_DATABASE 0

/* For the signal handler. */
static volatile sig_atomic_t is_inside_lmdb;
static struct sigaction usual_segfault_action;

static void give_up(int signal_number) {
    (void)signal_number;
    static const char message[] = "twohop: the store's file is truncated or damaged, or its disk "
                                  "cannot be read. Restore a backup\n";
    ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    (void)ignored;
    _exit(EXIT_FAILURE);
}

static void give_up_at_assertion(MDB_env *environment, const char *assertion) {
    (void)environment;
    (void)assertion;
    give_up(0);
}

/* Any other segfault is a bug. It happens again on return, and then takes its usual course. */
static void judge_segfault(int signal_number) {
    if (is_inside_lmdb)
        give_up(signal_number);
    sigaction(SIGSEGV, &usual_segfault_action, NULL);
}

void hop_lmdb_guard(MDB_env *environment) {
    mdb_env_set_assert(environment, give_up_at_assertion);
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = give_up}, NULL);
    struct sigaction earlier;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = judge_segfault}, &earlier);
    if (earlier.sa_handler != judge_segfault)
        usual_segfault_action = earlier;
}

void hop_lmdb_enter(void) {
    is_inside_lmdb = true;
}

int hop_lmdb_leave(int result) {
    is_inside_lmdb = false;
    return result;
}

static size_t count_pages_from(MDB_val list, size_t first_page) {
    size_t count = 0;
    for (size_t offset = sizeof(size_t); offset + sizeof(size_t) <= list.mv_size;
         offset += sizeof(size_t)) {
        size_t page = 0;
        memcpy(&page, (const char *)list.mv_data + offset, sizeof page);
        count += page >= first_page;
    }
    return count;
}

static size_t count_free_pages_from(MDB_txn *transaction, size_t first_page) {
    MDB_cursor *cursor = NULL;
    if (mdb_cursor_open(transaction, FREE_PAGES_DATABASE, &cursor) != MDB_SUCCESS)
        return 0;

    size_t count = 0;
    for (MDB_val key, list; mdb_cursor_get(cursor, &key, &list, MDB_NEXT) == MDB_SUCCESS;)
        count += count_pages_from(list, first_page);
    mdb_cursor_close(cursor);
    return count;
}

/* A sound file may end early too: a page that was freed in the transaction that made it is never
 * written. The size is read last, because an engine may be adding to the file. */
static bool lacks_pages(MDB_env *environment, MDB_txn *transaction, size_t page_count) {
    MDB_stat layout;
    int descriptor = -1;
    struct stat file;
    if (mdb_env_stat(environment, &layout) != MDB_SUCCESS ||
        mdb_env_get_fd(environment, &descriptor) != MDB_SUCCESS || fstat(descriptor, &file) != 0)
        return false;

    size_t present_count = (size_t)file.st_size / layout.ms_psize;
    return present_count < page_count &&
           count_free_pages_from(transaction, present_count) < page_count - present_count;
}

bool hop_lmdb_is_truncated(MDB_env *environment) {
    MDB_envinfo facts;
    MDB_txn *transaction = NULL;
    if (mdb_env_info(environment, &facts) != MDB_SUCCESS ||
        mdb_txn_begin(environment, NULL, MDB_RDONLY, &transaction) != MDB_SUCCESS)
        return false;

    bool is_truncated = lacks_pages(environment, transaction, facts.me_last_pgno + 1);
    mdb_txn_abort(transaction);
    return is_truncated;
}
