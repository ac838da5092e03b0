/* twohop transactions list, commit and rollback */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/output.h"
#include "runtime/base/quantity.h"

#include <inttypes.h>
#include <stdio.h>

typedef Twohop__Admin__Transaction transaction_view;

static void print_json(const transaction_view *transaction) {
    json_t *object = json_object();
    hop_json_add_text(object, "id", transaction->id);
    hop_json_add_text(object, "state", transaction->state);
    json_object_set_new(object, "in_doubt", json_boolean(transaction->is_in_doubt));
    hop_json_add_count(object, "age_ms", transaction->age_ms);
    hop_json_add_count(object, "received", transaction->received);
    hop_json_add_count(object, "sent", transaction->sent);
    hop_json_add_text_if_any(object, "xid", transaction->xid);
    hop_json_add_text_if_any(object, "decided_by", transaction->decided_by);
    hop_json_add_text_if_any(object, "destination", transaction->destination);
    hop_json_add_text_if_any(object, "message", transaction->message_id);
    json_t *databases = json_array();
    for (size_t index = 0; index < transaction->n_databases; index++)
        json_array_append_new(databases, json_string(transaction->databases[index]));
    json_object_set_new(object, "databases", databases);
    hop_json_add_text_if_any(object, "error", transaction->error);
    hop_print_json(object);
}

static const char *subject_of(const transaction_view *transaction, hop_arena *arena) {
    if (transaction->n_databases == 0)
        return *transaction->decided_by == '\0'
                   ? transaction->xid
                   : hop_arena_printf(arena, "%s, decided by %s", transaction->xid,
                                      transaction->decided_by);
    const char *text =
        hop_arena_printf(arena, "%s of %s", transaction->message_id, transaction->destination);
    for (size_t index = 0; index < transaction->n_databases; index++)
        text = hop_arena_printf(arena, "%s, %s%s", text, index == 0 ? "in " : "",
                                transaction->databases[index]);
    return text;
}

static void add_row(hop_table *table, const transaction_view *transaction) {
    hop_table_begin_row(table, "ID,STATE,AGE,RECEIVED,SENT,OF,ERROR", NULL);
    hop_table_add(table, "%s", transaction->id);
    hop_table_add(table, "%s", transaction->state);
    hop_table_add(table, "%s", hop_format_duration(transaction->age_ms).text);
    hop_table_add(table, "%" PRIu64, transaction->received);
    hop_table_add(table, "%" PRIu64, transaction->sent);
    hop_table_add(table, "%s", subject_of(transaction, &table->arena));
    hop_table_add(table, "%s", hop_or_dash(transaction->error));
}

bool hop_command_transactions_list(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_TRANSACTIONS, line->arena);
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;
    const Twohop__Admin__Transactions *all = response->transactions;
    bool is_json = hop_has_option(line, HOP_OPTION_JSON);
    hop_table table = {0};
    for (size_t index = 0; index < all->n_transactions; index++) {
        if (is_json)
            print_json(all->transactions[index]);
        else
            add_row(&table, all->transactions[index]);
    }
    hop_table_flush(&table);
    if (all->n_transactions == 0 && !is_json)
        fputs("no transactions\n", stderr);
    return true;
}

static bool decide(const hop_command_line *line, bool commits, hop_error *error) {
    Twohop__Admin__Decide order = TWOHOP__ADMIN__DECIDE__INIT;
    order.id = (char *)line->operands.items[0];
    order.commits = commits;
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(DECIDE_TRANSACTION, line->arena);
    request.decide_transaction = &order;
    const Twohop__Admin__Response *response = hop_admin_ask(line, &request, line->arena, error);
    if (response == NULL)
        return false;
    for (size_t index = 0; index < response->transactions->n_transactions; index++) {
        const transaction_view *transaction = response->transactions->transactions[index];
        if (hop_has_option(line, HOP_OPTION_JSON))
            print_json(transaction);
        else
            hop_print_line("%s is %s", transaction->id, transaction->state);
    }
    return true;
}

bool hop_command_transactions_commit(const hop_command_line *line, hop_error *error) {
    return decide(line, true, error);
}

bool hop_command_transactions_rollback(const hop_command_line *line, hop_error *error) {
    return decide(line, false, error);
}
