/* The model of lines and instances, written from the rules. It is told what has been committed, in
 * that order, and works out where each message and instance has to be. Of the moves that the engine
 * makes in its own time it only judges whether they are allowed. */
#pragma once

#include "runtime/base/arena.h"
#include "tests/sim/journal.h"
#include "tests/sim/model.h"

#define ROSTER_KEY_COUNT 3
#define ROSTER_FAILURE_LIMIT 3
#define ROSTER_UNKNOWN_WAIT_MS 150 /* The sum of the waits between those failures. */

/* In the order of the descriptors. */
typedef enum { SIM_FLOW, SIM_KEYED, SIM_ORDERED, SIM_COMPONENT_COUNT } sim_component;

typedef enum { SIM_ANY_OPERATION, SIM_BEGIN, SIM_GO, SIM_WAKE, SIM_STRAY, SIM_RUN } sim_operation;

typedef enum { SIM_UNKNOWN_FAILS, SIM_UNKNOWN_IS_DISCARDED, SIM_UNKNOWN_CALLS } sim_on_unknown;

/* What a descriptor says. */
typedef struct {
    const char *names[SIM_COMPONENT_COUNT];
    bool skips[SIM_COMPONENT_COUNT];
    sim_on_unknown on_unknown;
    sim_operation fallback;
} sim_policy;

typedef enum {
    SIM_UNSENT,
    SIM_ARRIVING, /* Stored, but not yet in its line. */
    SIM_LINED,
    SIM_EVENT,
    SIM_CONSUMED,
    SIM_DISCARDED,
    SIM_WITHDRAWN,
    SIM_KEPT,
} sim_fate;

typedef struct sim_line sim_line;
typedef struct sim_instance sim_instance;

typedef struct {
    sim_tag tag;
    hop_id id;
    sim_line *line;
    sim_operation operation;
    sim_fate fate;

    uint64_t sender;  /* What one sender sends stays in order. 0 once it has been resubmitted. */
    uint64_t serial;  /* In the order of the commits. */
    uint64_t turn_ms; /* When it reached its export or falls due; or 0 if it has done neither. */
    uint64_t joined_ms;

    bool is_timer;
    bool may_pass_exports; /* It has been due while they alone were paused. */
    const char *name;      /* Of a timer; "" if it has none. */
    uint64_t delay_ms;
    const sim_instance *owner; /* The only instance that it is for, or NULL. */
    const sim_instance *keeper;

    uint64_t failures; /* Since it was last resubmitted. */
    uint64_t attempts;
    uint64_t crashes; /* Of the engine, while it was in its line. */
    bool has_been_out;
    bool is_fallback;
    bool has_aborted;
} sim_item;

struct sim_instance {
    sim_line *line;
    uint64_t number;   /* 0 until the store has told. */
    sim_phase phase;   /* SIM_READY stands for all five in which it runs. */
    sim_phase pending; /* SIM_SUSPENDED, SIM_TERMINATED or SIM_NO_PHASE. */
    hop_bytes state;
    uint64_t steps;
    const sim_item *passed; /* What has been let past the breakpoints. */
};

struct sim_line {
    sim_component component;
    size_t key_number; /* From 1. */
    const char *key;
    sim_item **waiting; /* In the order of their turns. The first may be out. */
    size_t waiting_count;
    bool is_out;
    bool is_reserved; /* The first is out, but waits to run alone. */
    bool is_resumed;  /* Its next delivery passes a pause. */
    sim_item *holder;
    sim_instance *instance;
};

/* What a successful handler has done. */
typedef struct {
    sim_item **sends;
    size_t send_count;
    bool sets_state;
    hop_bytes state;
    const char *cancelled; /* May be NULL. */
    bool completes;
} sim_effects;

typedef struct {
    sim_journal *journal;
    hop_arena *arena;
    const sim_policy *policy;

    sim_item **items; /* By tag, from 1. */
    size_t item_count;
    sim_instance **instances; /* Oldest first. */
    size_t instance_count;
    sim_line lines[SIM_COMPONENT_COUNT * ROSTER_KEY_COUNT];

    bool breakpoints[SIM_RUN][ROSTER_KEY_COUNT + 1]; /* By operation and key. 0 is any. */
    bool is_paused[SIM_COMPONENT_COUNT];
    bool are_exports_paused;
    uint64_t serial;
} sim_roster;

#define ROSTER_EXPORT_SENDER UINT64_MAX

const char *roster_operation_name(sim_operation operation);

/* "" for the key number 0. */
const char *roster_key(size_t key_number);

static inline sim_item *roster_first(const sim_line *line) {
    return line->waiting_count == 0 ? NULL : line->waiting[0];
}

static inline bool roster_is_stopped(const sim_line *line) {
    return line->holder != NULL || (line->instance != NULL && line->instance->phase != SIM_READY);
}

/* ---- roster.c: what happens to messages. */

void roster_begin(sim_roster *self, sim_journal *journal, hop_arena *arena);
sim_item *roster_add(sim_roster *self, sim_line *line, sim_operation operation);
void roster_store(sim_roster *self, sim_item *item, uint64_t sender);
void roster_join(sim_roster *self, sim_item *item);
/* Before a pause begins or ends. Timers are released earlier in a turn than that. */
void roster_note_due_timers(sim_roster *self);

/* Each ends the delivery of the line's first message. */
void roster_succeed(sim_roster *self, sim_line *line, const sim_effects *effects);
void roster_fail(sim_roster *self, sim_line *line, bool is_final);
void roster_interrupt(sim_roster *self, sim_line *line);

/* The line's first message goes, and holds no key. */
void roster_pass_over(sim_roster *self, sim_line *line, sim_fate fate);

void roster_delete(sim_roster *self, sim_item *item);
void roster_resubmit(sim_item *event);
void roster_discard(sim_roster *self, sim_item *event);
void roster_terminate(sim_roster *self, sim_instance *instance);
void roster_restart(sim_roster *self, bool was_crash);

/* ---- turns.c: what the engine may do to the first message of a line. */

bool roster_is_unknown(const sim_line *line);
/* The instance that the handler of the first message has, or NULL. */
sim_instance *roster_instance_for_first(const sim_line *line);
void roster_check_turn(sim_roster *self, const sim_item *item);
void roster_take(sim_roster *self, sim_item *item);
void roster_follow_on_unknown(sim_roster *self, sim_line *line);
void roster_stop_at_breakpoint(sim_roster *self, sim_line *line);

/* ---- life_table.c */

/* Takes the engine's words for the state. Returns SIM_NO_PHASE, a violation, if they are wrong. */
sim_phase roster_check_phase(sim_roster *self, const sim_instance *instance, const char *state,
                             const char *pending);

/* Carries the operation out, and returns true, if the table allows it in `phase`. */
bool roster_steer(sim_roster *self, sim_instance *instance, sim_phase phase, sim_steer steer);
