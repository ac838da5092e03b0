/* The PostgreSQL store itself, in this process. */
#include "runtime/base/buffer.h"
#include "runtime/store/postgres/store.h"
#include "tests/support/database.h"
#include "tests/support/store_contract.h"

SUITE(postgres_store);

typedef struct {
    hop_tenure *tenure;
    hop_store *store;
} open_store;

static void keep_line(void *self, const hop_log_line *line) {
    hop_buffer_printf(self, "%s\n", line->text);
}

static const hop_database_url *url_of(const database_server *server) {
    return hop_database_url_parse(server->url, test_arena(), &(hop_error){0});
}

static open_store take_store(const database_server *server, const char *module, size_t cache_size) {
    hop_claimant claimant = {.url = url_of(server),
                             .module = module,
                             .holder = "the test",
                             .first_state = HOP_STORE_READY,
                             .logger = hop_silent_logger()};
    hop_error error;
    hop_tenure *tenure = hop_tenure_take(claimant, &error);
    cr_assert_not_null(tenure, "%s", error.text);
    return (open_store){tenure, hop_postgres_store_open(tenure, cache_size)};
}

static void close_store(open_store opened) {
    hop_store_close(opened.store);
    hop_tenure_close(opened.tenure);
}

/* Each is a module of the one database. Their names differ only past the length of a schema's. */
static void check_clause(const database_server *server, const char *name,
                         void (*clause)(hop_store *store)) {
    static const size_t cache_sizes[] = {0, 20000, HOP_POSTGRES_CACHE_SIZE};
    for (size_t index = 0; index < HOP_COUNT(cache_sizes); index++) {
        const char *module = text_of("%s-%s-%zu", repeated("M", 60), name, index);
        open_store opened = take_store(server, module, cache_sizes[index]);
        clause(opened.store);
        close_store(opened);
    }
}

#define CHECK_CLAUSE(name) check_clause(server, #name, name);

Test(postgres_store, every_store_keeps_the_same_contract) {
    const database_server *server = database_start(NULL);
    STORE_CONTRACT(CHECK_CLAUSE)
}

static bool put_and_commit(hop_store *store, const char *key, hop_error *error) {
    hop_transaction *transaction = hop_store_begin(store, test_arena());
    hop_transaction_put(transaction, hop_bytes_of_text(key), hop_bytes_of_text("value"));
    return hop_transaction_commit(transaction, error);
}

/* Its connection lives and holds the lock, and it has only just beaten. So only the fence is left.
 */
Test(postgres_store, commit_checks_the_epoch) {
    const database_server *server = database_start(NULL);
    open_store opened = take_store(server, "fenced", HOP_POSTGRES_CACHE_SIZE);
    hop_error error;
    cr_assert(put_and_commit(opened.store, "a", &error), "%s", error.text);
    run_sql(server->url, "update twohop_fenced.control set epoch = epoch + 1, holder = 'another'");

    cr_expect_not(put_and_commit(opened.store, "b", &error));
    EXPECT_CONTAINS(error.text, "deposed: another has taken over");
    cr_expect_not(put_and_commit(opened.store, "c", &error));
    close_store(opened);
    EXPECT_TEXT(run_sql(server->url, "select count(*) from twohop_fenced.records"), "1");
    EXPECT_TEXT(run_sql(server->url, "select holder from twohop_fenced.control"), "another");
}

Test(postgres_store, connection_that_a_read_loses_keeps_its_cause) {
    database_server *server = database_start(NULL);
    hop_buffer log = {0};
    hop_claimant claimant = {.url = url_of(server),
                             .module = "read",
                             .holder = "the test",
                             .first_state = HOP_STORE_READY,
                             .logger = {keep_line, &log}};
    hop_error error;
    hop_tenure *tenure = hop_tenure_take(claimant, &error);
    cr_assert_not_null(tenure, "%s", error.text);
    database_stop(server);
    hop_control control;
    cr_expect_not(hop_control_read(hop_tenure_connection(tenure), &control, &error));
    cr_expect_not(hop_tenure_keep(tenure, &(hop_error){0}));
    EXPECT_CONTAINS(hop_buffer_text(&log), error.text);
    hop_tenure_close(tenure);
    hop_buffer_free(&log);
}

static size_t count_entries(hop_transaction *transaction) {
    size_t count = 0;
    for (hop_entry entry; hop_transaction_walk(transaction, &entry);)
        count++;
    return count;
}

Test(postgres_store, snapshot_does_not_see_later_commits) {
    const database_server *server = database_start(NULL);
    open_store opened = take_store(server, "seen", HOP_POSTGRES_CACHE_SIZE);
    hop_error error;
    cr_assert(put_and_commit(opened.store, "a", &error));
    hop_store *snapshot = hop_postgres_snapshot_open(url_of(server), "seen", &error);
    cr_assert_not_null(snapshot, "%s", error.text);

    for (size_t count = 1; count <= 2; count++) {
        hop_transaction *transaction = hop_store_begin(snapshot, test_arena());
        cr_assert(put_and_commit(opened.store, text_of("b%zu", count), &error));
        hop_bytes value;
        EXPECT_NUMBER(hop_transaction_get(transaction, hop_bytes_of_text("b1"), &value), count - 1);
        EXPECT_NUMBER(count_entries(transaction), count);
        cr_expect(hop_transaction_commit(transaction, &error), "%s", error.text);
    }
    hop_store_close(snapshot);
    close_store(opened);
}

#define QUEUE_LENGTH 20000
#define TURN_LENGTH 500

static hop_bytes queued_key(size_t position) {
    return hop_bytes_of_text(text_of("queue/%08zu", position));
}

static void fill_queue(hop_store *store) {
    hop_bytes value = hop_bytes_of_text(repeated("v", 200));
    for (size_t position = 0; position < QUEUE_LENGTH;) {
        hop_transaction *transaction = hop_store_begin(store, test_arena());
        for (size_t count = 0; count < TURN_LENGTH; count++)
            hop_transaction_put(transaction, queued_key(position++), value);
        cr_assert(hop_transaction_commit(transaction, &(hop_error){0}));
    }
}

/* Each seek is from the start, across all that has been deleted. */
static size_t drain_queue(hop_store *store) {
    size_t position = 0;
    for (bool has_more = true; has_more;) {
        hop_transaction *transaction = hop_store_begin(store, test_arena());
        for (size_t count = 0; count < TURN_LENGTH && has_more; count++) {
            hop_entry entry;
            has_more = hop_transaction_seek(transaction, hop_bytes_of_text("queue/"), 6, &entry) &&
                       hop_bytes_compare(entry.key, queued_key(position)) == 0;
            if (has_more)
                hop_transaction_remove(transaction, queued_key(position++));
        }
        cr_assert(hop_transaction_commit(transaction, &(hop_error){0}));
    }
    return position;
}

/* The queue is more than twice the cache, so it has to be read back. */
Test(postgres_store, backlog_leaves_the_cache_and_returns_in_few_reads) {
    database_server *server =
        database_start(WORDS("log_statement=all", "log_parameter_max_length=0"));
    open_store opened = take_store(server, "backlog", 2 * HOP_MIB);
    fill_queue(opened.store);
    const char *log_path = server->process->errors_path;
    EXPECT_NUMBER(count_of(read_whole(log_path), "execute read_range"), 1);
    EXPECT_NUMBER(drain_queue(opened.store), QUEUE_LENGTH);
    size_t read_count = count_of(read_whole(log_path), "execute read_range");
    cr_expect(read_count > 10 && read_count < 60, "%zu reads", read_count);
    close_store(opened);
    EXPECT_TEXT(run_sql(server->url, "select used from twohop_backlog.control"), "0");
}
