/* The databases of a unit of work: a transaction in each, which the unit's success prepares. */
#include "components/container/unit.h"
#include "runtime/base/branch_name.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"

#include <twohop/postgres.h>

/* Savepoints are set only once a callee asks for the connection, so other calls cost nothing. */
struct hop_enlistment {
    PGconn *connection;   /* NULL until its transaction has begun. */
    uint32_t saved_depth; /* Each call down to this depth has a savepoint. The first needs none. */
};

static const Twohop__Worker__Plan *plan_of(const hop_ctx *ctx) {
    return ctx->unit->container->options.plan;
}

static hop_status raise_for(hop_ctx *ctx, size_t index, const hop_error *error) {
    const char *name = plan_of(ctx)->databases[index]->name;
    if (error->code == HOP_UNREACHABLE)
        return hop_unavailable(ctx, "database \"%s\" is unavailable: %s", name, error->text);
    if (error->code == HOP_INVALID)
        return hop_reject(ctx, "the transaction of database \"%s\" %s", name, error->text);
    return hop_fail(ctx, "the transaction of database \"%s\" %s", name, error->text);
}

/* ---- Enlisting */

static hop_status find_database(hop_ctx *ctx, const char *name, size_t *index) {
    const Twohop__Worker__Plan *plan = plan_of(ctx);
    if (ctx->unit->delivery == NULL)
        return hop_reject(ctx, "open called hop_postgres, which only a handler can");
    for (*index = 0; *index < plan->n_databases; ++*index)
        if (hop_text_equals(plan->databases[*index]->name, name))
            return HOP_OK;
    hop_hint hint = {.wanted = name};
    for (size_t other = 0; other < plan->n_databases; other++)
        hop_hint_offer(&hint, plan->databases[other]->name);
    return hop_reject(ctx, "the descriptor has no database \"%s\". %s", name,
                      plan->n_databases == 0 ? "Add it under \"databases:\"."
                                             : hop_hint_sentence(&hint));
}

static bool load_library(hop_container *container, hop_error *error) {
    if (container->databases != NULL)
        return true;
    container->databases = container->options.find_databases(error);
    if (container->databases == NULL)
        return false;
    const Twohop__Worker__Plan *plan = container->options.plan;
    for (size_t index = 0; index < plan->n_databases; index++)
        container->links[index] = container->databases->open(plan->databases[index]);
    return true;
}

static bool enlist(hop_ctx *ctx, size_t index, hop_error *error) {
    const hop_database_library *library = ctx->unit->container->databases;
    hop_database_link *link = ctx->unit->container->links[index];
    hop_enlistment *enlisted = &ctx->unit->enlistments[index];
    if (enlisted->connection == NULL)
        *enlisted = (hop_enlistment){library->begin(link, hop_message_id(ctx), error), 1};
    if (enlisted->connection == NULL || !library->check(link, error))
        return false;
    for (; enlisted->saved_depth < ctx->depth; enlisted->saved_depth++)
        if (!library->save(link, enlisted->saved_depth + 1, error))
            return false;
    return true;
}

hop_status hop_postgres(hop_ctx *ctx, const char *name, PGconn **connection) {
    hop_unit *unit = ctx->unit;
    *connection = NULL;
    size_t index = 0;
    HOP_TRY(find_database(ctx, name, &index));
    hop_error error;
    if (!load_library(unit->container, &error))
        return hop_fail(ctx, "%s", error.text);
    if (unit->enlistments == NULL)
        unit->enlistments = HOP_NEW_ARRAY(unit->arena, hop_enlistment, plan_of(ctx)->n_databases);
    if (!enlist(ctx, index, &error))
        return raise_for(ctx, index, &error);
    *connection = unit->enlistments[index].connection;
    return HOP_OK;
}

/* ---- The end of a call, and of the unit */

static bool is_used_from(const hop_ctx *ctx, size_t index, uint32_t depth) {
    return ctx->unit->enlistments[index].connection != NULL &&
           ctx->unit->enlistments[index].saved_depth >= depth;
}

/* A handler that fails has mostly left its transaction aborted, and has the better account of why.
 * But it cannot tell an outage from another error, and must not run again if it has committed. */
static hop_status review(hop_ctx *ctx, uint32_t depth, hop_status status) {
    const hop_container *container = ctx->unit->container;
    for (size_t index = 0; index < plan_of(ctx)->n_databases; index++) {
        hop_error error;
        if (!is_used_from(ctx, index, depth) ||
            container->databases->check(container->links[index], &error))
            continue;
        if (error.code == HOP_INVALID)
            return raise_for(ctx, index, &error);
        if (status != HOP_EXCEPTION || error.code == HOP_UNREACHABLE)
            status = raise_for(ctx, index, &error);
    }
    return status;
}

hop_status hop_enlistments_end_call(hop_ctx *caller, hop_status status) {
    const hop_container *container = caller->unit->container;
    uint32_t depth = caller->depth + 1;
    status = review(caller, depth, status);
    for (size_t index = 0; index < plan_of(caller)->n_databases; index++) {
        if (!is_used_from(caller, index, depth))
            continue;
        caller->unit->enlistments[index].saved_depth = caller->depth;
        hop_error error;
        if (!container->databases->release(container->links[index], depth, status == HOP_EXCEPTION,
                                           &error) &&
            status != HOP_EXCEPTION)
            status = raise_for(caller, index, &error);
    }
    return status;
}

static hop_status prepare(hop_ctx *ctx, uint32_t index) {
    const hop_container *container = ctx->unit->container;
    hop_branch_name name = {.store = plan_of(ctx)->store_id,
                            .epoch = plan_of(ctx)->epoch,
                            .token = ctx->unit->delivery->token,
                            .number = index};
    hop_error error;
    return container->databases->prepare(container->links[index], hop_branch_name_format(name).text,
                                         &error)
               ? HOP_OK
               : raise_for(ctx, index, &error);
}

static hop_status conclude(hop_ctx *ctx, uint32_t index) {
    const hop_container *container = ctx->unit->container;
    if (container->options.rows_ending == HOP_PREPARE_ROWS)
        return prepare(ctx, index);
    if (container->options.rows_ending == HOP_DISCARD_ROWS) {
        container->databases->abandon(container->links[index]);
        return HOP_OK;
    }
    hop_error error;
    return container->databases->commit(container->links[index], &error)
               ? HOP_OK
               : raise_for(ctx, index, &error);
}

/* If a later one fails to prepare, it is the engine's recovery that rolls the earlier ones back. */
hop_status hop_enlistments_end_unit(hop_ctx *ctx, hop_status status,
                                    Twohop__Worker__Outcome *outcome) {
    const hop_container *container = ctx->unit->container;
    status = review(ctx, ctx->depth, status);
    for (uint32_t index = 0; index < plan_of(ctx)->n_databases; index++) {
        if (!is_used_from(ctx, index, ctx->depth))
            continue;
        HOP_PUSH(ctx->unit->arena, outcome->databases, outcome->n_databases, index);
        if (status == HOP_OK)
            status = conclude(ctx, index);
        if (status != HOP_OK)
            container->databases->abandon(container->links[index]);
    }
    return status;
}

void hop_enlistments_close(const hop_container *container) {
    for (size_t index = 0;
         container->databases != NULL && index < container->options.plan->n_databases; index++)
        container->databases->close(container->links[index]);
}
