/* Clients with sessions, who settle in every manner, and leave with or without a word. */
#include "runtime/base/text.h"
#include "tests/sim/messaging/state.h"

#define STEP(kind) TWOHOP__WIRE__STEP__KIND_##kind
#define WINDOW 6

static const char *const durable_names[] = {"subscription.first", "subscription.second"};

static sim_exchange *new_step(simulation *self, sim_session *session,
                              Twohop__Wire__Step__KindCase kind) {
    sim_exchange *exchange = sim_new_exchange(self, session);
    sim_tenure *tenure = session->tenure;
    Twohop__Wire__Step *step = hop_arena_message(&self->arena, &twohop__wire__step__descriptor);
    step->lease = tenure->lease.id;
    step->number = ++tenure->step_count;
    step->received_through = tenure->received_through;
    step->allowed_through = tenure->arrived_count + (tenure->held_count < WINDOW ? WINDOW : 0);
    step->allowed_size = UINT64_MAX;
    step->kind_case = kind;
    exchange->request->kind_case = TWOHOP__WIRE__REQUEST__KIND_STEP;
    exchange->request->step = step;
    return exchange;
}

static void attach(simulation *self, sim_session *session) {
    session->tenure = NULL;
    sim_exchange *exchange = sim_new_exchange(self, session);
    Twohop__Wire__Request *request = exchange->request;
    request->kind_case = TWOHOP__WIRE__REQUEST__KIND_ATTACH;
    request->attach = hop_arena_message(&self->arena, &twohop__wire__attach__descriptor);
    request->attach->producer = session->producer;
    request->attach->never_acknowledges = session->never_acknowledges;
    sim_transmit(self, exchange);
}

/* ---- Subscribing */

static bool is_source(const hop_destination_model *destination) {
    return destination->is_for_clients || destination->kind == HOP_DESTINATION_TOPIC;
}

static bool is_topic(const hop_destination_model *destination) {
    return destination->kind == HOP_DESTINATION_TOPIC;
}

static Twohop__Wire__Step__Subscribe *wish_for(simulation *self, const char *source) {
    Twohop__Wire__Step__Subscribe *wish =
        hop_arena_message(&self->arena, &twohop__wire__step__subscribe__descriptor);
    wish->source = hop_arena_printf(&self->arena, "%s", source);
    return wish;
}

static void subscribe_as(simulation *self, sim_session *session,
                         Twohop__Wire__Step__Subscribe *wish) {
    sim_exchange *exchange = new_step(self, session, STEP(SUBSCRIBE));
    exchange->request->step->subscribe = wish;
    sim_transmit(self, exchange);
}

static void subscribe(simulation *self, sim_session *session) {
    const hop_destination_model *source =
        sim_pick_destination(self, sim_mishap(self, 15) ? is_topic : is_source);
    bool is_temporary = sim_mishap(self, 10);
    Twohop__Wire__Step__Subscribe *wish = wish_for(self, is_temporary ? "" : source->name);
    wish->place = (uint32_t)sim_below(self, 2);
    if (!is_temporary && is_topic(source)) {
        wish->filter = (char *)sim_pick_filter(self);
        if (sim_mishap(self, 50))
            wish->durable_name = (char *)durable_names[wish->place];
    }
    subscribe_as(self, session, wish);
}

static void unsubscribe_from(simulation *self, sim_session *session, const char *name) {
    sim_exchange *exchange = new_step(self, session, STEP(UNSUBSCRIBE));
    exchange->request->step->unsubscribe = (char *)name;
    sim_transmit(self, exchange);
}

static void unsubscribe(simulation *self, sim_session *session) {
    unsubscribe_from(self, session, durable_names[sim_below(self, HOP_COUNT(durable_names))]);
}

/* ---- Receiving and settling */

static void receive(sim_tenure *tenure, uint64_t limit) {
    for (size_t index = 0; index < tenure->held_count && limit > 0; index++) {
        sim_handout *handout = tenure->held[index];
        if (handout->is_received)
            continue;
        handout->is_received = true;
        handout->may_be_charged = true;
        /* What a client receives after the engine has taken it back, no engine can flag. */
        handout->strand->has_begun |= handout->strand->handout == handout;
        tenure->received_through = handout->number;
        limit--;
    }
}

/* Moves what the application has received, or what it has not, from the session into the step. */
static uint64_t *take_tokens(simulation *self, sim_exchange *exchange, bool are_received,
                             size_t limit, size_t *count) {
    sim_tenure *tenure = exchange->tenure;
    uint64_t *tokens = NULL;
    size_t kept_count = 0;
    for (size_t index = 0; index < tenure->held_count; index++) {
        sim_handout *handout = tenure->held[index];
        if (handout->is_received != are_received || *count == limit) {
            tenure->held[kept_count++] = handout;
        } else if (handout->token != 0) {
            HOP_PUSH(&self->arena, tokens, *count, handout->token);
            HOP_PUSH(&self->arena, exchange->handouts, exchange->handout_count, handout);
        }
    }
    tenure->held_count = kept_count;
    return tokens;
}

static void add_sends(simulation *self, sim_exchange *exchange) {
    Twohop__Wire__Step__Commit *commit = exchange->request->step->commit;
    for (uint64_t count = 1 + sim_below(self, 3); count > 0; count--) {
        sim_letter *letter = NULL;
        Twohop__Wire__Message *message = sim_write_letter(self, &letter);
        if (sim_mishap(self, 3))
            message->export_name = "nowhere";
        HOP_PUSH(&self->arena, commit->messages, commit->n_messages, message);
        HOP_PUSH(&self->arena, exchange->letters, exchange->letter_count, letter);
    }
}

/* With a commit in doubt it has to find out first, which takes a new lease. */
static void commit(simulation *self, sim_session *session) {
    if (session->in_doubt != NULL) {
        if (sim_mishap(self, 30))
            attach(self, session);
        return;
    }
    sim_exchange *exchange = new_step(self, session, STEP(COMMIT));
    Twohop__Wire__Step__Commit *made =
        hop_arena_message(&self->arena, &twohop__wire__step__commit__descriptor);
    exchange->request->step->commit = made;
    made->acknowledged = take_tokens(self, exchange, true, sim_mishap(self, 30) ? 1 : SIZE_MAX,
                                     &made->n_acknowledged);
    if (sim_mishap(self, 30))
        add_sends(self, exchange);
    if (exchange->letter_count > 0 || sim_mishap(self, 50)) {
        made->number = ++session->commit_count;
        session->in_doubt = exchange;
    }
    sim_transmit(self, exchange);
}

static void roll_back(simulation *self, sim_session *session) {
    sim_exchange *exchange = new_step(self, session, STEP(ROLL_BACK));
    Twohop__Wire__Step__RollBack *made =
        hop_arena_message(&self->arena, &twohop__wire__step__roll_back__descriptor);
    exchange->request->step->roll_back = made;
    made->tokens = take_tokens(self, exchange, true, SIZE_MAX, &made->n_tokens);
    if (made->n_tokens > 0)
        sim_note(&self->journal, SIM_ROLLBACK, "of %zu by %s", made->n_tokens, session->producer);
    sim_transmit(self, exchange);
}

static void decline(simulation *self, sim_session *session) {
    sim_exchange *exchange = new_step(self, session, TWOHOP__WIRE__STEP__KIND__NOT_SET);
    Twohop__Wire__Step *step = exchange->request->step;
    step->declined = take_tokens(self, exchange, false, SIZE_MAX, &step->n_declined);
    if (step->n_declined > 0)
        sim_note(&self->journal, SIM_DECLINE, "of %zu by %s", step->n_declined, session->producer);
    sim_transmit(self, exchange);
}

static void close_session(simulation *self, sim_session *session) {
    sim_note(&self->journal, SIM_CLOSED_SESSION, "%s", session->producer);
    sim_transmit(self, new_step(self, session, STEP(CLOSE)));
    session->is_over = true;
}

static void die(simulation *self, sim_session *session) {
    sim_note(&self->journal, SIM_CONSUMER_DEATH, "%s", session->producer);
    session->is_over = true;
}

/* ---- Whose turn it is */

/* Returns NULL, having taken a step towards that, unless the session has a lease. */
static sim_session *ready_session(simulation *self, size_t index) {
    sim_session **place = &self->messaging->sessions[index];
    if (*place == NULL || (*place)->is_over) {
        *place = HOP_NEW(&self->arena, sim_session);
        (*place)->never_acknowledges = sim_mishap(self, 20);
    }
    sim_session *session = *place;
    if (session->producer == NULL)
        sim_greet(self, &session->producer);
    else if (session->tenure == NULL)
        attach(self, session);
    return session->tenure == NULL ? NULL : session;
}

void sim_use_session(simulation *self) {
    static void (*const actions[])(simulation *, sim_session *) = {
        subscribe, subscribe,   subscribe,   subscribe, subscribe,     subscribe, subscribe,
        subscribe, unsubscribe, unsubscribe, attach,    close_session, die};
    sim_session *session = ready_session(self, sim_below(self, SIM_SESSION_COUNT));
    if (session != NULL)
        actions[sim_below(self, HOP_COUNT(actions))](self, session);
}

void sim_consume(simulation *self) {
    static void (*const actions[])(simulation *, sim_session *) = {commit,    commit,    commit,
                                                                   roll_back, roll_back, decline};
    sim_session *session = ready_session(self, sim_below(self, SIM_SESSION_COUNT));
    if (session == NULL)
        return;
    if (session->tenure->step_count < 2) {
        subscribe(self, session);
        return;
    }
    receive(session->tenure, sim_below(self, WINDOW));
    if (sim_mishap(self, 80))
        actions[sim_below(self, HOP_COUNT(actions))](self, session);
}

void sim_keep_leases(simulation *self) {
    for (size_t index = 0; index < SIM_SESSION_COUNT; index++) {
        sim_session *session = ready_session(self, index);
        if (session != NULL)
            sim_transmit(self, new_step(self, session, TWOHOP__WIRE__STEP__KIND__NOT_SET));
    }
}

void sim_sweep(simulation *self, bool is_last) {
    sim_session *session = ready_session(self, 0);
    if (session == NULL)
        return;
    const sim_survey *survey = &self->messaging->ledger.survey;
    for (size_t index = 0; index < survey->place_count; index++) {
        const sim_place *place = survey->places[index];
        if (place->is_for_clients && !place->retired && place->owner == 0 && place->depth > 0)
            subscribe_as(self, session, wish_for(self, place->name));
    }
    receive(session->tenure, UINT64_MAX);
    commit(self, session);
    for (size_t index = 0; is_last && index < HOP_COUNT(durable_names); index++)
        unsubscribe_from(self, session, durable_names[index]);
}
