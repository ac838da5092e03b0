#include "tests/support/store_contract.h"

#include "runtime/base/random.h"
#include "runtime/store/memory_store.h"
#include "tests/support/suite.h"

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

void keys_come_in_the_order_of_their_bytes(hop_store *store) {
    hop_transaction *transaction = begin(store);
    put(transaction, "b", "3");
    put(transaction, "\xff", "4");
    put(transaction, "ab", "2");
    put(transaction, "a", "");
    EXPECT_TEXT(entries_under(transaction, "a"), "a= ab=2 ");
    commit(transaction);
    EXPECT_TEXT(committed_entries(store), "a= ab=2 b=3 \xff=4 ");
}

void get_finds_only_the_whole_key(hop_store *store) {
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

void changes_last_only_if_committed(hop_store *store) {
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

void failed_transaction_commits_nothing(hop_store *store) {
    hop_transaction *transaction = begin(store);
    put(transaction, "a", "1");
    hop_transaction_fail(transaction, &(hop_error){HOP_STORE_FAILED, "doomed"});
    hop_error error;
    cr_expect_not(hop_transaction_commit(transaction, &error));
    EXPECT_TEXT(error.text, "doomed");
    EXPECT_TEXT(committed_entries(store), "");
}

void longest_key_holds_a_large_value(hop_store *store) {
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

void walk_gives_every_entry_whatever_is_sought_meanwhile(hop_store *store) {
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

static uint64_t committed_use(hop_store *store) {
    hop_transaction *transaction = begin(store);
    uint64_t used = hop_transaction_space(transaction).used;
    hop_transaction_roll_back(transaction);
    return used;
}

void used_space_follows_the_entries(hop_store *store) {
    hop_transaction *transaction = begin(store);
    put(transaction, "a", repeated("v", 100000));
    uint64_t used = hop_transaction_space(transaction).used;
    cr_expect(used >= 100000 && used < 120000);
    commit(transaction);
    EXPECT_NUMBER(committed_use(store), used);

    transaction = begin(store);
    put(transaction, "a", repeated("v", 200000));
    hop_transaction_roll_back(transaction);
    EXPECT_NUMBER(committed_use(store), used);

    transaction = begin(store);
    hop_transaction_remove(transaction, hop_bytes_of_text("a"));
    commit(transaction);
    EXPECT_NUMBER(committed_use(store), 0);
}

void walk_gives_many_and_large_entries(hop_store *store) {
    enum { COUNT = 3000, LARGE_SIZE = 5000000 };
    const char *large = repeated("v", LARGE_SIZE);
    hop_transaction *transaction = begin(store);
    for (int number = 0; number < COUNT; number++)
        put(transaction, text_of("%04d", number), number % 1500 == 7 ? large : "v");
    commit(transaction);

    transaction = begin(store);
    int number = 0;
    for (hop_entry entry; hop_transaction_walk(transaction, &entry); number++)
        if (hop_bytes_compare(entry.key, hop_bytes_of_text(text_of("%04d", number))) != 0 ||
            hop_bytes_compare(entry.value, hop_bytes_of_text(number % 1500 == 7 ? large : "v")) !=
                0)
            break;
    EXPECT_NUMBER(number, COUNT);
    commit(transaction);
}

/* ---- The same random work on two stores */

#define TRANSACTION_COUNT 300
#define MOST_STEPS 60
#define LONGEST_KEY 4
#define LARGEST_VALUE 40000

typedef struct {
    hop_random random;
    hop_transaction *tried;
    hop_transaction *model;
    uint8_t key[LONGEST_KEY + 1];
    uint8_t values[2 * LARGEST_VALUE]; /* Each is a part of these. */
} twins;

static size_t draw(twins *self, size_t limit) {
    return hop_random_next(&self->random) % limit;
}

/* Of few letters, so that keys meet, and are prefixes of each other. */
static hop_bytes draw_key(twins *self) {
    static const uint8_t letters[] = {0, 1, 'a', 0x80, 0xFF};
    size_t size = draw(self, 3) == 0 ? 1 + draw(self, LONGEST_KEY) : LONGEST_KEY;
    for (size_t index = 0; index < size; index++)
        self->key[index] = letters[draw(self, sizeof letters)];
    return hop_bytes_at(self->key, size);
}

static void put_in_both(twins *self) {
    hop_bytes key = draw_key(self);
    hop_bytes value = hop_bytes_at(self->values + draw(self, LARGEST_VALUE),
                                   draw(self, draw(self, 20) == 0 ? LARGEST_VALUE : 8));
    hop_transaction_put(self->tried, key, value);
    hop_transaction_put(self->model, key, value);
}

static void remove_from_both(twins *self, hop_bytes key) {
    hop_transaction_remove(self->tried, key);
    hop_transaction_remove(self->model, key);
}

static bool is_same(hop_entry left, hop_entry right) {
    return hop_bytes_compare(left.key, right.key) == 0 &&
           hop_bytes_compare(left.value, right.value) == 0;
}

/* Goes on from entry to entry, as a queue is read, and perhaps takes each. */
static void scan_both(twins *self, size_t count, bool removes) {
    hop_bytes from = draw_key(self);
    size_t prefix_size = draw(self, from.size + 1);
    for (; count > 0; count--) {
        hop_entry found;
        hop_entry wanted;
        bool is_found = hop_transaction_seek(self->tried, from, prefix_size, &found);
        bool is_wanted = hop_transaction_seek(self->model, from, prefix_size, &wanted);
        if (is_found != is_wanted || (is_found && !is_same(found, wanted)))
            cr_assert_fail("a seek has gone wrong");
        if (!is_found || !is_wanted)
            return;
        *hop_bytes_write(self->key, wanted.key) = 0;
        from.size = wanted.key.size + 1;
        if (removes)
            remove_from_both(self, hop_bytes_at(self->key, from.size - 1));
    }
}

static void take_step(twins *self, bool may_write) {
    size_t choice = draw(self, may_write ? 20 : 6);
    if (choice < 6)
        scan_both(self, choice == 0 ? 40 : 1, false);
    else if (choice == 6)
        scan_both(self, 8, true);
    else if (choice < 11)
        remove_from_both(self, draw_key(self));
    else
        put_in_both(self);
}

static void compare_walks(hop_store *store, hop_store *model) {
    hop_transaction *tried = begin(store);
    hop_transaction *right = begin(model);
    hop_entry found;
    for (hop_entry wanted; hop_transaction_walk(right, &wanted);)
        if (!hop_transaction_walk(tried, &found) || !is_same(found, wanted))
            cr_assert_fail("a walk has gone wrong");
    cr_assert_not(hop_transaction_walk(tried, &found));
    commit(tried);
    commit(right);
}

void random_work_gives_what_the_memory_store_gives(hop_store *store) {
    hop_store *model = hop_memory_store_open();
    twins *self = HOP_NEW(test_arena(), twins);
    for (size_t index = 0; index < sizeof self->values; index++)
        self->values[index] = (uint8_t)draw(self, UINT8_MAX + 1);

    for (size_t number = 1; number <= TRANSACTION_COUNT; number++) {
        self->tried = begin(store);
        self->model = begin(model);
        bool may_write = draw(self, 4) != 0;
        for (size_t count = draw(self, MOST_STEPS); count > 0; count--)
            take_step(self, may_write);
        void (*end)(hop_transaction *) = draw(self, 10) == 0 ? hop_transaction_roll_back : commit;
        end(self->tried);
        end(self->model);
        if (number % 20 == 0)
            compare_walks(store, model);
    }
    hop_store_close(model);
}
