/* Transaction managers, which lose replies and abandon branches, and the operators who overrule
 * them.
 */
#include "runtime/engine/conversation.h"
#include "runtime/engine/intake.h"
#include "runtime/sessions/branch.h"
#include "tests/sim/transactions/state.h"

#include <inttypes.h>

#define PREFETCH 3

/* ---- What the answers tell of a branch */

static void learn_of_end(sim_manager *manager, bool has_committed) {
    sim_xa_branch *branch = manager->branch;
    sim_note(&manager->run->journal, has_committed ? SIM_XA_COMMIT : SIM_XA_ROLLBACK, "of %s",
             branch->name);
    sim_require(&manager->run->journal, branch->has_appeared == has_committed,
                "the manager of %s is misinformed", branch->name);
    sim_require(&manager->run->journal,
                has_committed || !branch->is_prepared || branch->may_roll_back,
                "%s was prepared, and has been rolled back unasked", branch->name);
    branch->may_commit = has_committed;
}

static void learn_of_preparation(sim_manager *manager) {
    simulation *self = manager->run;
    manager->branch->is_prepared = true;
    for (size_t index = 0; index < manager->moved_count; index++)
        self->transactions->parcels[manager->moved[index]].receiver = manager->branch;
    manager->next_verb = sim_mishap(self, 20) ? HOP_XA_VERB(ROLL_BACK) : HOP_XA_VERB(COMMIT);
}

static void follow_success(sim_manager *manager, hop_xa_verb verb) {
    simulation *self = manager->run;
    if (verb == HOP_XA_VERB(START)) {
        manager->next_verb = HOP_XA_VERB(END);
    } else if (verb == HOP_XA_VERB(END)) {
        manager->next_verb =
            sim_mishap(self, 15) ? HOP_XA_VERB(COMMIT_IN_ONE_PHASE) : HOP_XA_VERB(PREPARE);
        if (sim_mishap(self, 5))
            manager->branch = NULL;
    } else if (verb == HOP_XA_VERB(PREPARE)) {
        learn_of_preparation(manager);
    } else {
        if (verb != HOP_XA_VERB(FORGET))
            learn_of_end(manager, verb != HOP_XA_VERB(ROLL_BACK));
        manager->branch = NULL;
    }
}

static void follow_code(sim_manager *manager, hop_xa_verb verb, Twohop__Wire__XaCode code) {
    simulation *self = manager->run;
    sim_trace(&self->journal, "verb %d of %s gives %d", (int)verb, manager->branch->name,
              (int)code);
    bool has_committed = code == HOP_XA_CODE(HEURISTICALLY_COMMITTED);
    if (code == HOP_XA_CODE(OK)) {
        follow_success(manager, verb);
    } else if (has_committed || code == HOP_XA_CODE(HEURISTICALLY_ROLLED_BACK)) {
        sim_note(&self->journal, SIM_HEURISTIC_DECISION, "of %s", manager->branch->name);
        learn_of_end(manager, has_committed);
        manager->next_verb = HOP_XA_VERB(FORGET);
    } else {
        if (code == HOP_XA_CODE(TIMED_OUT))
            sim_note(&self->journal, SIM_XA_TIMEOUT, "of %s", manager->branch->name);
        sim_require(&self->journal,
                    code != HOP_XA_CODE(OUT_OF_SEQUENCE) && code != HOP_XA_CODE(DUPLICATE),
                    "a sound call for %s is refused", manager->branch->name);
        /* An earlier try may have ended it either way. */
        learn_of_end(manager, code == HOP_XA_CODE(UNKNOWN) && manager->branch->has_appeared);
        manager->branch = NULL;
    }
}

/* ---- Replies */

/* Whatever has not been decided is then presumed aborted. */
void sim_manager_lose_engine(sim_manager *manager) {
    manager->request = NULL;
    manager->lease = 0;
    if (manager->next_verb != HOP_XA_VERB(COMMIT) && manager->next_verb != HOP_XA_VERB(FORGET))
        manager->next_verb = HOP_XA_VERB(ROLL_BACK);
}

static void take_deliveries(sim_manager *manager, const Twohop__Wire__Deliveries *frame) {
    simulation *self = manager->run;
    for (size_t index = 0; index < frame->n_deliveries; index++) {
        const Twohop__Wire__Deliveries__Delivery *delivery = frame->deliveries[index];
        sim_tag tag = sim_tag_of(hop_bytes_of_field(delivery->message->payload), &self->arena);
        const sim_xa_branch *receiver = self->transactions->parcels[tag].receiver;
        sim_require(&self->journal, receiver == NULL || receiver->may_roll_back,
                    "m%" PRIu32 " is delivered while a prepared branch has it", tag);
        if (frame->lease != manager->lease)
            continue;
        HOP_PUSH(&self->arena, manager->tokens, manager->token_count, delivery->token);
        HOP_PUSH(&self->arena, manager->tags, manager->tag_count, tag);
        manager->received_count++;
    }
}

static void take_lease(sim_manager *manager, uint64_t lease) {
    manager->lease = lease;
    manager->step_count = 0;
    manager->received_count = 0;
    manager->is_subscribed = false;
    manager->token_count = 0;
    manager->tag_count = 0;
}

static void take_stepped(sim_manager *manager, const Twohop__Wire__Step *step,
                         const Twohop__Wire__Stepped *reply) {
    if (*reply->refusal != '\0' || *reply->wait_reason != '\0')
        sim_manager_lose_engine(manager);
    else if (step->kind_case == TWOHOP__WIRE__STEP__KIND_SUBSCRIBE)
        manager->is_subscribed = true;
    else if (step->kind_case == TWOHOP__WIRE__STEP__KIND_XA)
        follow_code(manager, step->xa->verb, reply->xa_code);
    if (step->kind_case == TWOHOP__WIRE__STEP__KIND_XA && step->xa->work != NULL &&
        reply->xa_code != HOP_XA_CODE(OK))
        sim_manager_lose_engine(manager); /* That gives back what it has received. */
}

static void take_reply(void *argument, hop_bytes peer, const Twohop__Wire__Reply *reply) {
    (void)peer;
    sim_manager *manager = argument;
    simulation *self = manager->run;
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_DELIVERIES) {
        take_deliveries(manager, reply->deliveries);
        return;
    }
    const Twohop__Wire__Request *request = manager->request;
    manager->request = NULL;
    bool is_problem = reply->kind_case == TWOHOP__WIRE__REPLY__KIND_PROBLEM;
    if (is_problem && reply->problem->code == TWOHOP__WIRE__PROBLEM__CODE__FORGOTTEN)
        manager->producer = NULL;
    if (is_problem || self->commits_to_live == 0 || sim_mishap(self, 3))
        sim_manager_lose_engine(manager);
    else if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_LEASE)
        take_lease(manager, reply->lease->id);
    else
        take_stepped(manager, request->step, reply->stepped);
}

/* ---- Requests */

static void apply_hello(hop_task *task, hop_turn *turn) {
    sim_manager *manager = (sim_manager *)task;
    twohop__wire__reply__init(&manager->welcome);
    hop_intake_serve(turn, manager->request, &manager->welcome);
}

static void finish_hello(hop_task *task, const hop_error *failure) {
    sim_manager *manager = (sim_manager *)task;
    manager->request = NULL;
    if (failure == NULL && manager->welcome.kind_case == TWOHOP__WIRE__REPLY__KIND_WELCOME)
        manager->producer =
            hop_arena_printf(&manager->run->arena, "%s", manager->welcome.welcome->producer);
}

static void add_send(simulation *self, Twohop__Wire__Step__Commit *work, const char *entrance,
                     sim_tag tag) {
    Twohop__Wire__Message *message =
        hop_arena_message(&self->arena, &twohop__wire__message__descriptor);
    message->export_name = (char *)entrance;
    message->operation = "Run";
    message->payload = hop_field_of_bytes(sim_job_of(self, tag));
    HOP_PUSH(&self->arena, work->messages, work->n_messages, message);
}

/* Each branch sends a new tag, so that the store shows whether it has committed. */
static Twohop__Wire__Step__Commit *draw_work(sim_manager *manager) {
    simulation *self = manager->run;
    sim_transactions *all = self->transactions;
    Twohop__Wire__Step__Commit *work =
        hop_arena_message(&self->arena, &twohop__wire__step__commit__descriptor);
    work->acknowledged = manager->tokens;
    work->n_acknowledged = manager->token_count;
    manager->moved = manager->tags;
    manager->moved_count = manager->tag_count;
    manager->tokens = NULL;
    manager->tags = NULL;
    manager->token_count = 0;
    manager->tag_count = 0;
    for (size_t index = 0; index < manager->moved_count; index++)
        add_send(self, work, "in", manager->moved[index]);
    for (uint64_t left = 1 + sim_below(self, 3); left > 0; left--) {
        all->parcels[++all->last_tag].sender = manager->branch;
        add_send(self, work, sim_mishap(self, 50) ? "queue.work" : "in", all->last_tag);
    }
    return work;
}

static hop_xid *xid_of(simulation *self, const sim_xa_branch *branch) {
    hop_xid *xid = hop_arena_message(&self->arena, &twohop__wire__xid__descriptor);
    xid->global = hop_field_of_bytes(hop_bytes_of_text(branch->name));
    return xid;
}

static Twohop__Wire__Step__Xa *next_call(sim_manager *manager) {
    simulation *self = manager->run;
    if (manager->branch == NULL) {
        manager->branch = HOP_NEW(&self->arena, sim_xa_branch);
        manager->branch->name =
            hop_arena_printf(&self->arena, "x%zu", ++self->transactions->xa_branch_count);
        manager->next_verb = HOP_XA_VERB(START);
    }
    Twohop__Wire__Step__Xa *call =
        hop_arena_message(&self->arena, &twohop__wire__step__xa__descriptor);
    call->verb = manager->next_verb;
    call->xid = xid_of(self, manager->branch);
    call->timeout_ms = sim_mishap(self, 20) ? 200 : 20000;
    if (call->verb == HOP_XA_VERB(END))
        call->work = draw_work(manager);
    manager->branch->may_commit |=
        call->verb == HOP_XA_VERB(COMMIT) || call->verb == HOP_XA_VERB(COMMIT_IN_ONE_PHASE);
    manager->branch->may_roll_back |= call->verb == HOP_XA_VERB(ROLL_BACK);
    return call;
}

static Twohop__Wire__Step *next_step(sim_manager *manager) {
    simulation *self = manager->run;
    Twohop__Wire__Step *step = hop_arena_message(&self->arena, &twohop__wire__step__descriptor);
    step->lease = manager->lease;
    step->number = ++manager->step_count;
    step->received_through = manager->received_count;
    step->allowed_through = manager->received_count - manager->token_count + PREFETCH;
    step->allowed_size = UINT64_MAX;
    bool may_begin = !self->is_calm && self->transactions->last_tag + 10 < SIM_MOST_TAGS;
    if (!manager->is_subscribed) {
        step->kind_case = TWOHOP__WIRE__STEP__KIND_SUBSCRIBE;
        step->subscribe =
            hop_arena_message(&self->arena, &twohop__wire__step__subscribe__descriptor);
        step->subscribe->source = "queue.work";
    } else if (manager->branch != NULL || may_begin) {
        step->kind_case = TWOHOP__WIRE__STEP__KIND_XA;
        step->xa = next_call(manager);
    }
    return step;
}

void sim_manager_act(sim_manager *manager) {
    simulation *self = manager->run;
    if (manager->request != NULL)
        return;
    Twohop__Wire__Request *request =
        hop_arena_message(&self->arena, &twohop__wire__request__descriptor);
    manager->request = request;
    if (manager->producer == NULL) {
        request->kind_case = TWOHOP__WIRE__REQUEST__KIND_HELLO;
        manager->task = (hop_task){.apply = apply_hello, .finish = finish_hello};
        sim_submit(self, &manager->task);
        return;
    }
    if (manager->lease == 0) {
        request->kind_case = TWOHOP__WIRE__REQUEST__KIND_ATTACH;
        request->attach = hop_arena_message(&self->arena, &twohop__wire__attach__descriptor);
        request->attach->producer = manager->producer;
    } else {
        request->kind_case = TWOHOP__WIRE__REQUEST__KIND_STEP;
        request->step = next_step(manager);
    }
    hop_engine_converse(self->engine, request,
                        (hop_outlet){take_reply, manager, hop_bytes_of_text(manager->producer)});
    self->turn_due_ms = 0;
}

void sim_manage(simulation *self) {
    sim_manager_act(&self->transactions->managers[sim_below(self, SIM_MANAGER_COUNT)]);
}

/* ---- Operators */

static void conclude_decision(sim_errand *errand, const Twohop__Admin__Response *response) {
    sim_trace(&errand->run->journal, "an operator's decision is %s",
              response == NULL ? "refused" : "made");
}

void sim_decide_heuristically(simulation *self) {
    sim_xa_branch *branch = self->transactions->managers[sim_below(self, SIM_MANAGER_COUNT)].branch;
    if (branch == NULL)
        return;
    Twohop__Admin__Decide decision = TWOHOP__ADMIN__DECIDE__INIT;
    decision.id = hop_xid_format(xid_of(self, branch), &self->arena);
    decision.commits = sim_mishap(self, 50);
    branch->may_commit |= decision.commits;
    branch->may_roll_back |= !decision.commits;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_DECIDE_TRANSACTION;
    request.decide_transaction = &decision;

    sim_errand *errand = HOP_NEW(&self->arena, sim_errand);
    errand->conclude = conclude_decision;
    sim_ask(self, errand, &request);
}
