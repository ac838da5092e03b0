/* Operators who steer instances, set breakpoints, mend failed events, delete and pause. */
#include <inttypes.h>

#include "runtime/admin/admin.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "tests/sim/instances/state.h"

typedef Twohop__Admin__Response response;

typedef struct {
    sim_deed deed;
    hop_bytes look; /* A request that comes just before the other. May be empty. */
    hop_bytes request;
    const response *seen;
    const response *response;

    sim_instance *instance;
    sim_steer steer;
    sim_item *item;
    sim_operation operation;
    size_t key_number;
    sim_component component; /* SIM_COMPONENT_COUNT for all. */
    bool undoes;             /* It discards, clears or resumes. */
} order;

#define REQUEST(self, kind, argument) pack(self, TWOHOP__ADMIN__REQUEST__KIND_##kind, argument)

static hop_bytes pack(simulation *self, Twohop__Admin__Request__KindCase kind, void *argument) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = kind;
    request.get_status = argument; /* They are a union. */
    return hop_arena_pack(&self->arena, &request.base);
}

static const response *serve(simulation *self, hop_turn *turn, hop_bytes request) {
    return hop_arena_unpack(&self->arena, &twohop__admin__response__descriptor,
                            hop_admin_serve(turn, request));
}

static void apply(sim_deed *deed, hop_turn *turn) {
    order *self = (order *)deed;
    if (self->look.size > 0)
        self->seen = serve(deed->run, turn, self->look);
    self->response = serve(deed->run, turn, self->request);
}

static void give(simulation *self, order given, void (*conclude)(sim_deed *deed)) {
    order *copy = HOP_NEW(&self->arena, order);
    *copy = given;
    copy->deed = (sim_deed){.apply = apply, .conclude = conclude};
    sim_do(self, &copy->deed);
}

static bool is_refusal(const response *answer) {
    return answer->kind_case == TWOHOP__ADMIN__RESPONSE__KIND_REFUSAL;
}

static sim_roster *roster_of(const sim_deed *deed) {
    return &deed->run->instances->roster;
}

static char *destination_of(simulation *self, sim_component component) {
    return hop_arena_printf(&self->arena, "component.%s",
                            self->instances->roster.policy->names[component]);
}

/* ---- Instances */

static sim_phase check_view(const order *self, const response *answer) {
    sim_roster *roster = roster_of(&self->deed);
    if (!sim_require(roster->journal, !is_refusal(answer), "refused: %s",
                     is_refusal(answer) ? answer->refusal : ""))
        return SIM_NO_PHASE;
    return roster_check_phase(roster, self->instance, answer->instance->state,
                              answer->instance->pending);
}

static void conclude_steering(sim_deed *deed) {
    const order *self = (order *)deed;
    sim_phase phase = check_view(self, self->seen);
    if (roster_steer(roster_of(deed), self->instance, phase, self->steer))
        check_view(self, self->response);
    else
        sim_require(&deed->run->journal,
                    is_refusal(self->response) &&
                        strstr(self->response->refusal, self->seen->instance->state) != NULL,
                    "%s is not refused for what %s is", sim_steer_name(self->steer),
                    self->instance->line->key);
}

void sim_steer_instance(simulation *self, sim_instance *instance, sim_steer steer) {
    Twohop__Admin__InstanceName name = TWOHOP__ADMIN__INSTANCE_NAME__INIT;
    name.component = destination_of(self, SIM_FLOW);
    name.key = (char *)instance->line->key;
    name.id = instance->number;
    Twohop__Admin__ShowInstance show = TWOHOP__ADMIN__SHOW_INSTANCE__INIT;
    show.name = &name;
    Twohop__Admin__SteerInstance asked = TWOHOP__ADMIN__STEER_INSTANCE__INIT;
    asked.name = &name;
    asked.operation = (Twohop__Admin__SteerInstance__Operation)steer;
    give(self,
         (order){.look = REQUEST(self, SHOW_INSTANCE, &show),
                 .request = REQUEST(self, STEER_INSTANCE, &asked),
                 .instance = instance,
                 .steer = steer},
         conclude_steering);
}

/* Mostly one that lives, and mostly so as to keep it going. */
void sim_steer_any(simulation *self) {
    const sim_roster *roster = &self->instances->roster;
    if (roster->instance_count == 0)
        return;
    sim_instance *instance = roster->lines[sim_below(self, ROSTER_KEY_COUNT)].instance;
    if (instance == NULL || sim_mishap(self, 10))
        instance = roster->instances[sim_below(self, roster->instance_count)];
    do {
        sim_steer steer = (sim_steer)sim_below(self, SIM_STEER_COUNT);
        if (instance->phase != SIM_NOT_RESUMABLE && sim_mishap(self, 40))
            steer = instance->phase == SIM_IN_BREAKPOINT ? SIM_CONTINUE : SIM_RESUME;
        sim_steer_instance(self, instance, steer);
    } while (sim_mishap(self, 35));
}

/* ---- Messages */

static sim_item *pick_item(simulation *self, sim_fate fate) {
    const sim_roster *roster = &self->instances->roster;
    size_t start = sim_below(self, roster->item_count);
    for (size_t index = start; index < start + roster->item_count; index++)
        if (roster->items[index % roster->item_count]->fate == fate)
            return roster->items[index % roster->item_count];
    return NULL;
}

static void conclude_mending(sim_deed *deed) {
    const order *self = (order *)deed;
    sim_journal *journal = &deed->run->journal;
    sim_item *item = self->item;
    bool is_allowed = item->fate == SIM_EVENT && (self->undoes || !item->has_aborted);
    bool is_done = !is_refusal(self->response) && self->response->result->done == 1;
    sim_require(journal, is_done == is_allowed, "the order for m%" PRIu32 " is wrongly %s",
                item->tag, is_done ? "carried out" : "refused");
    if (!is_done)
        return;
    sim_note(journal, self->undoes ? SIM_DISCARD : SIM_RESUBMISSION, "m%" PRIu32, item->tag);
    if (self->undoes)
        roster_discard(roster_of(deed), item);
    else
        roster_resubmit(item);
}

void sim_tend_event(simulation *self) {
    sim_item *item = pick_item(self, SIM_EVENT);
    if (item == NULL)
        return;
    bool discards = sim_below(self, 3) == 0;
    hop_id_text id = hop_id_format(item->id);
    Twohop__Admin__Act act = TWOHOP__ADMIN__ACT__INIT;
    act.order = sim_order_of(self, discards ? SIM_DISCARD : SIM_RESUBMISSION, 0);
    act.ids = (char *[]){id.text};
    act.n_ids = 1;
    give(self, (order){.request = REQUEST(self, ACT, &act), .item = item, .undoes = discards},
         conclude_mending);
}

static void conclude_deletion(sim_deed *deed) {
    const order *self = (order *)deed;
    sim_item *item = self->item;
    if (is_refusal(self->response) || self->response->message_result->done == 0)
        return;
    sim_note(&deed->run->journal, SIM_DELETION, "m%" PRIu32, item->tag);
    sim_require(&deed->run->journal, !item->line->is_out || item != roster_first(item->line),
                "m%" PRIu32 " is deleted while it is out", item->tag);
    roster_delete(roster_of(deed), item);
}

void sim_delete_item(simulation *self) {
    sim_item *item = pick_item(self, SIM_LINED);
    if (item == NULL)
        return;
    hop_id_text id = hop_id_format(item->id);
    Twohop__Admin__Selection selection = TWOHOP__ADMIN__SELECTION__INIT;
    selection.destination = destination_of(self, item->line->component);
    selection.ids = (char *[]){id.text};
    selection.n_ids = 1;
    Twohop__Admin__MessageOrder asked = TWOHOP__ADMIN__MESSAGE_ORDER__INIT;
    asked.selection = &selection;
    asked.action = TWOHOP__ADMIN__MESSAGE_ORDER__ACTION__DELETE;
    give(self, (order){.request = REQUEST(self, ACT_ON_MESSAGES, &asked), .item = item},
         conclude_deletion);
}

/* ---- Breakpoints and pauses */

static void conclude_break(sim_deed *deed) {
    const order *self = (order *)deed;
    sim_roster *roster = roster_of(deed);
    sim_trace(roster->journal, "%s \"%s\" of \"%s\"", self->undoes ? "clear" : "break",
              roster_operation_name(self->operation), roster_key(self->key_number));
    if (self->undoes)
        memset(roster->breakpoints, 0, sizeof roster->breakpoints);
    else
        roster->breakpoints[self->operation][self->key_number] = true;
}

static void order_break(simulation *self, order given) {
    Twohop__Admin__Break asked = TWOHOP__ADMIN__BREAK__INIT;
    asked.component = destination_of(self, SIM_FLOW);
    asked.operation = (char *)roster_operation_name(given.operation);
    asked.key = (char *)roster_key(given.key_number);
    asked.clears = given.undoes;
    given.request = REQUEST(self, SET_BREAKPOINT, &asked);
    give(self, given, conclude_break);
}

void sim_change_breakpoints(simulation *self) {
    order given = {.undoes = sim_mishap(self, 50)};
    if (!given.undoes) {
        given.operation = (sim_operation)sim_below(self, SIM_STRAY);
        given.key_number = sim_below(self, ROSTER_KEY_COUNT + 1);
    }
    order_break(self, given);
}

static void conclude_pause(sim_deed *deed) {
    const order *self = (order *)deed;
    sim_note(&deed->run->journal, SIM_PAUSE, "of component %d %s", (int)self->component,
             self->undoes ? "ends" : "begins");
    roster_note_due_timers(roster_of(deed));
    bool is_paused = !self->undoes && !deed->run->is_calm; /* The calm resumes all. */
    for (sim_component each = 0; each < SIM_COMPONENT_COUNT; each++)
        if (self->component == each || self->component == SIM_COMPONENT_COUNT)
            roster_of(deed)->is_paused[each] = is_paused;
    if (self->component == SIM_COMPONENT_COUNT)
        roster_of(deed)->are_exports_paused = !self->undoes;
}

static void order_pause(simulation *self, sim_component component, bool resumes) {
    Twohop__Admin__Pause asked = TWOHOP__ADMIN__PAUSE__INIT;
    asked.all = component == SIM_COMPONENT_COUNT;
    asked.resumes = resumes;
    if (!asked.all)
        HOP_PUSH(&self->arena, asked.destinations, asked.n_destinations,
                 destination_of(self, component));
    give(
        self,
        (order){.request = REQUEST(self, PAUSE, &asked), .component = component, .undoes = resumes},
        conclude_pause);
}

void sim_pause_lines(simulation *self) {
    if (sim_mishap(self, 40))
        order_pause(self, SIM_COMPONENT_COUNT, true);
    else
        order_pause(self, (sim_component)sim_below(self, SIM_COMPONENT_COUNT + 1),
                    sim_mishap(self, 50));
}

void sim_clear_breakpoints(simulation *self) {
    order_break(self, (order){.undoes = true});
}

/* ---- The status */

static void check_counts(const sim_roster *roster, sim_component component,
                         const Twohop__Admin__Status__Destination *told) {
    uint64_t awaiting_count = 0;
    for (size_t key = 0; key < ROSTER_KEY_COUNT; key++) {
        const sim_line *line = &roster->lines[(size_t)component * ROSTER_KEY_COUNT + key];
        awaiting_count +=
            line->waiting_count - (line->waiting_count > 0 && !roster_is_stopped(line));
    }
    uint64_t live_count = 0;
    uint64_t stopped_count = 0;
    for (size_t index = 0; component == SIM_FLOW && index < roster->instance_count; index++) {
        sim_phase phase = roster->instances[index]->phase;
        live_count += phase < SIM_ZOMBIE;
        stopped_count += phase >= SIM_IN_BREAKPOINT && phase <= SIM_ZOMBIE;
    }
    uint64_t consumed_count = 0;
    for (size_t tag = 1; tag < roster->item_count; tag++)
        consumed_count += roster->items[tag]->line->component == component &&
                          roster->items[tag]->fate == SIM_CONSUMED;

    sim_journal *journal = roster->journal;
    sim_require(journal, told->awaiting_order == awaiting_count,
                "%s counts %" PRIu64 " awaiting order, not %" PRIu64, told->name,
                told->awaiting_order, awaiting_count);
    sim_require(journal, told->instances == live_count && told->stopped_instances == stopped_count,
                "%s miscounts its instances", told->name);
    sim_require(journal, told->completed == consumed_count,
                "%s counts %" PRIu64 " completed, not %" PRIu64, told->name, told->completed,
                consumed_count);
}

static void conclude_status(sim_deed *deed) {
    const Twohop__Admin__Status *status = ((order *)deed)->response->status;
    const sim_roster *roster = roster_of(deed);
    uint64_t event_count = 0;
    for (size_t tag = 1; tag < roster->item_count; tag++)
        event_count += roster->items[tag]->fate == SIM_EVENT;
    sim_require(roster->journal, status->failed == event_count, "failed events are miscounted");

    size_t checked_count = 0;
    for (size_t index = 0; index < status->n_destinations; index++)
        for (sim_component each = 0; each < SIM_COMPONENT_COUNT; each++)
            if (hop_text_equals(status->destinations[index]->name,
                                destination_of(deed->run, each))) {
                check_counts(roster, each, status->destinations[index]);
                checked_count++;
            }
    sim_require(roster->journal, checked_count == SIM_COMPONENT_COUNT,
                "the status lacks a component");
}

void sim_check_status(simulation *self) {
    Twohop__Admin__Nothing nothing = TWOHOP__ADMIN__NOTHING__INIT;
    give(self, (order){.request = REQUEST(self, GET_STATUS, &nothing)}, conclude_status);
}
