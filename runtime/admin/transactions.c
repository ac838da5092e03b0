/* Distributed transactions: XA branches, and the units of work that wait for their databases. */
#include "runtime/admin/operations.h"
#include "runtime/base/text.h"
#include "runtime/engine/transactions/branches.h"
#include "runtime/engine/transactions/coordinator.h"
#include "runtime/engine/transactions/decisions.h"
#include "runtime/recovery/audit.h"
#include "runtime/store/counter.h"

#include <stdlib.h>

typedef Twohop__Admin__Transaction transaction_view;

static transaction_view *new_view(const hop_turn *turn, int64_t since_ms) {
    transaction_view *view =
        hop_arena_message(turn->arena, &twohop__admin__transaction__descriptor);
    if (since_ms != 0 && since_ms < turn->now.wall_ms)
        view->age_ms = (uint64_t)(turn->now.wall_ms - since_ms);
    return view;
}

static const char *name_state(const Twohop__Store__XaBranch *record) {
    switch (record->state) {
    case HOP_XA_STATE(PREPARED):
        return "prepared";
    case HOP_XA_STATE(OPEN):
        return record->n_associations > 0 ? "active" : "idle";
    case HOP_XA_STATE(HEURISTICALLY_COMMITTED):
        return "heuristically-committed";
    case HOP_XA_STATE(HEURISTICALLY_ROLLED_BACK):
        return "heuristically-rolled-back";
    default:
        return "rolled-back";
    }
}

static transaction_view *describe_branch(const hop_turn *turn, hop_branch branch) {
    const Twohop__Store__XaBranch *record = branch.record;
    transaction_view *view = new_view(turn, record->changed_at_ms);
    view->id = hop_arena_printf(turn->arena, "xa-%015" PRIx64, branch.number);
    view->state = (char *)name_state(record);
    view->is_in_doubt = record->state == HOP_XA_STATE(PREPARED);
    view->received = record->received_count;
    view->sent = record->sent_count;
    view->decided_by = record->decided_by;
    if (record->xid != NULL)
        view->xid = hop_xid_format(record->xid, turn->arena);
    else
        view->error = hop_describe_stand_in(record->damaged_record, turn->arena);
    return view;
}

static void add_database(const hop_turn *turn, transaction_view *view, char *name) {
    const hop_engine *engine = turn->engine;
    HOP_PUSH(turn->arena, view->databases, view->n_databases, name);
    const char *outage =
        engine->coordinator == NULL
            ? "the module is stopped"
            : hop_coordinator_outage(engine->coordinator,
                                     hop_assembly_database(engine->assembly, name));
    if (outage != NULL)
        view->error = hop_text_keep(turn->arena, outage);
}

/* Its id is the name of its branches in the databases, but for the number at the end. */
static char *id_of_unit(const hop_turn *turn, hop_bytes key) {
    hop_branch_name name = {.store = hop_counter_get(turn->transaction, HOP_COUNTER_BRANCH_OWNER),
                            .epoch = hop_key_number(key, 0),
                            .token = hop_key_number(key, 1)};
    char *id = hop_arena_printf(turn->arena, "%s", hop_branch_name_format(name).text);
    *strrchr(id, ':') = '\0';
    return id;
}

static transaction_view *describe_unit(const hop_turn *turn, hop_bytes key,
                                       const hop_commit_record *record) {
    transaction_view *view = new_view(turn, record->decided_at_ms);
    view->id = id_of_unit(turn, key);
    view->state = "committing";
    view->is_in_doubt = true;
    const hop_outcome *outcome = hop_commit_record_outcome(record, turn->arena);
    if (outcome == NULL) {
        view->error = hop_describe_stand_in(record->damaged_record, turn->arena);
        return view;
    }
    view->received = 1;
    view->sent = outcome->n_sends;
    view->destination =
        hop_queue_record_of(turn->engine->directory.queues[record->destination - 1])->name;
    view->message_id = hop_arena_printf(
        turn->arena, "%s", hop_id_format((hop_id){record->id_run, record->id_number}).text);
    for (size_t index = 0; index < record->n_branches; index++)
        add_database(turn, view, record->branches[index]->database);
    return view;
}

static int by_age(const void *left, const void *right) {
    uint64_t left_ms = (*(const transaction_view *const *)left)->age_ms;
    uint64_t right_ms = (*(const transaction_view *const *)right)->age_ms;
    return (left_ms < right_ms) - (left_ms > right_ms);
}

static Twohop__Admin__Transactions *list(const hop_turn *turn) {
    Twohop__Admin__Transactions *all =
        hop_arena_message(turn->arena, &twohop__admin__transactions__descriptor);
    for (hop_branch branch = {0}; hop_branch_next(turn->transaction, &branch);)
        HOP_PUSH(turn->arena, all->transactions, all->n_transactions,
                 describe_branch(turn, branch));
    hop_store_key key = hop_key_alone(HOP_KEY_COMMIT);
    for (const hop_commit_record *record;
         (record = hop_commit_record_next(turn->transaction, &key)) != NULL;)
        HOP_PUSH(turn->arena, all->transactions, all->n_transactions,
                 describe_unit(turn, hop_key_bytes(&key), record));
    if (all->n_transactions > 0)
        qsort((void *)all->transactions, all->n_transactions, sizeof *all->transactions, by_age);
    return all;
}

void *hop_admin_list_transactions(hop_errand *errand, hop_error *error) {
    (void)error;
    return list(errand->turn);
}

void hop_admin_count_in_doubt(const hop_turn *turn, Twohop__Admin__Status *status) {
    const Twohop__Admin__Transactions *all = list(turn);
    for (size_t index = 0; index < all->n_transactions; index++) {
        const transaction_view *view = all->transactions[index];
        status->in_doubt += view->is_in_doubt;
        if (view->is_in_doubt)
            status->oldest_in_doubt_ms = hop_max(status->oldest_in_doubt_ms, view->age_ms);
    }
}

/* ---- Deciding */

static bool find_branch(const hop_turn *turn, const char *id, hop_branch *branch,
                        hop_error *error) {
    while (hop_branch_next(turn->transaction, branch)) {
        const transaction_view *view = describe_branch(turn, *branch);
        if (strcasecmp(view->id, id) == 0 || (*id != '\0' && strcasecmp(view->xid, id) == 0))
            return true;
    }
    if (hop_text_starts_with(id, "twohop:"))
        return hop_error_set(error, HOP_CONFLICT,
                             "a unit of work is not decided by hand. It commits as soon as the "
                             "module runs and its databases answer");
    return hop_error_set(error, HOP_INVALID,
                         "there is no transaction \"%.300s\". See \"twohop transactions list\"",
                         id);
}

static void audit(const hop_errand *errand, const transaction_view *view, bool commits) {
    hop_turn *turn = errand->turn;
    hop_audit_entry entry =
        hop_audit_entry_of(errand->who, commits ? "commit" : "rollback", view->id);
    entry.details = hop_arena_printf(
        turn->arena, "XA branch %s, which has received %" PRIu64 " and sent %" PRIu64, view->xid,
        view->received, view->sent);
    hop_audit_add(turn->transaction, &entry, turn->now);
    hop_turn_note(turn, (hop_log_line){.level = HOP_LEVEL_WARNING, .event = "transaction"}, NULL,
                  "%s by %s of %s", entry.action, errand->who, entry.details);
}

void *hop_admin_decide_transaction(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__Decide *order = errand->request->decide_transaction;
    hop_branch branch = {0};
    if (!find_branch(turn, order->id, &branch, error))
        return NULL;
    if (!hop_branch_force(turn, branch, order->commits, errand->who, error)) {
        hop_error_prefix(error, "%s stays %s", order->id, name_state(branch.record));
        return NULL;
    }
    Twohop__Admin__Transactions *result =
        hop_arena_message(turn->arena, &twohop__admin__transactions__descriptor);
    HOP_PUSH(turn->arena, result->transactions, result->n_transactions,
             describe_branch(turn, branch));
    audit(errand, result->transactions[0], order->commits);
    return result;
}
