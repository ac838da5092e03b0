/* What every store does. Each clause takes an empty store, and leaves no transaction open. */
#pragma once

#include "runtime/store/store.h"

/* Applies `clause` to the name of each. */
#define STORE_CONTRACT(clause)                                                                     \
    clause(keys_come_in_the_order_of_their_bytes) clause(get_finds_only_the_whole_key)             \
        clause(changes_last_only_if_committed) clause(failed_transaction_commits_nothing)          \
            clause(longest_key_holds_a_large_value)                                                \
                clause(walk_gives_every_entry_whatever_is_sought_meanwhile)                        \
                    clause(used_space_follows_the_entries)                                         \
                        clause(walk_gives_many_and_large_entries)                                  \
                            clause(random_work_gives_what_the_memory_store_gives)

#define DECLARE_CLAUSE(name) void name(hop_store *store);
STORE_CONTRACT(DECLARE_CLAUSE)
