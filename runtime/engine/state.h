/* What an engine holds in memory. It is for the parts of the engine and the admin service. */
#pragma once

#include "runtime/base/buffer.h"
#include "runtime/base/random.h"
#include "runtime/destinations/directory.h"
#include "runtime/destinations/sightings.h"
#include "runtime/engine/dispatches.h"
#include "runtime/engine/engine.h"
#include "runtime/events/meter.h"
#include "runtime/events/observations.h"
#include "runtime/recovery/event_type.h"
#include "runtime/sessions/consumers.h"

typedef struct hop_coordinator hop_coordinator;
typedef struct hop_forwarder hop_forwarder;
typedef struct hop_inlet hop_inlet;
typedef struct hop_waiter hop_waiter;
typedef struct hop_inquiry hop_inquiry;
typedef struct hop_client_place hop_client_place;
typedef struct hop_listener hop_listener;

/* Takes messages from one destination and delivers them. */
struct hop_listener {
    size_t index; /* Of the destination, in the assembly. Those of clients follow. */
    const hop_destination_model *destination;
    const hop_component_model *target;
    hop_queue *queue;
    hop_forwarder *forwarder; /* NULL unless it feeds a link. */
    hop_inlet *inlet;         /* NULL unless it reads a broker. */
    hop_listener *governor;   /* Of a subscription: its target's, whose pause, window and rate hold
                                 for it too. */
    hop_client_place *place;  /* NULL unless a client has made its destination. */
    hop_consumers consumers;
    uint64_t joined_in_turn; /* The last in which a session has subscribed to it. */
    uint64_t in_flight;
    uint64_t decided_count; /* Those of them that only wait for their databases. */
    uint64_t most_branches; /* That one of its units of work has had. */
    uint64_t head_tick;     /* If it keeps order: when its first message is due. */
    bool awaits_exception_room;
    uint64_t publishing_tick; /* Until then a topic rests, for want of room in the store. */
    uint64_t expiring_tick;   /* Likewise its expiry. */
    bool has_expired_out;     /* Some message has expired on its way to a worker. */
    uint64_t awaited_tick;    /* When to look again for requests that handlers wait for. */
    bool must_recall;         /* It has just been held or halted. */
    char hold_cause[256];
    hop_window_phase phase; /* Of its own service window. */
    /* Its share of the outcomes that wait for the store. */
    size_t waiting_count;
    size_t waiting_size;
    uint64_t failing_before_tight;
    bool misses_messages; /* And has logged that. */
    bool took_retry;      /* Last time, as opposed to an untried message. */
    hop_meter meter;
};

/* The suspect that is to run alone, or is running so. See suspects.h. */
typedef struct {
    enum { HOP_SUSPECT_NONE, HOP_SUSPECT_HELD, HOP_SUSPECT_RUNNING } state;
    size_t destination;
    hop_slot slot;
} hop_suspect;

typedef struct hop_waiting_outcome hop_waiting_outcome;

/* What is left of turns that did not commit. See splitting.h. */
typedef struct {
    hop_waiting_outcome *first; /* Oldest first. */
    hop_waiting_outcome *last;
    size_t count;
    uint64_t failed_rounds;
    uint64_t retry_tick; /* Of those outcomes. */
    uint64_t pause_tick; /* Until then the engine takes no turn of its own accord. */
    hop_error cause;     /* Of the latest failure that splitting did not cure. */
    bool is_logged;
} hop_trouble;

/* See room.h. */
typedef struct {
    uint64_t bytes;
    bool is_by_quota; /* Or else it is the disk that sets the limit. */
} hop_store_room;

/* When the batches go on, and by how much. See batch_work.h. */
typedef struct {
    uint64_t due_tick;
    size_t step_limit;
    uint64_t last_id; /* They take turns. */
} hop_batch_plan;

/* A time on the wall clock in which no service window opens or closes. See opening_hours.h. */
typedef struct {
    int64_t began_ms;
    int64_t ends_ms;
} hop_hours;

/* See offers.h. */
typedef struct {
    hop_task task;
    hop_arena arena;
    const Twohop__Wire__Message **messages;
    size_t count;
    uint64_t due_tick;
} hop_offers;

#define HOP_WAITER_CHAINS 1024

/* See waiters.h. */
typedef struct {
    hop_waiter *chains[HOP_WAITER_CHAINS]; /* By the number that they await. */
    size_t count;
    uint64_t deadline_tick; /* No waiter's is earlier. */
} hop_waiters;

struct hop_engine {
    hop_store *store;
    const hop_assembly *assembly; /* NULL for a stopped module, which has no listeners. */
    hop_logger logger;
    hop_consumer consumer; /* Its operations are NULL until one is attached. */
    hop_random random;
    uint32_t run;
    const char *module;
    hop_timeline timeline;
    hop_hours hours;
    hop_directory directory;
    hop_schema_cache schemas;
    hop_buffer levels; /* See runtime/base/levels.h. */
    bool is_draining;
    hop_reloads *reloads; /* May be NULL. */

    hop_listener *listeners; /* They never move. */
    size_t listener_count;
    size_t first_listener; /* Rotates, so that a full turn does not always skip the same ones. */
    hop_dispatches dispatches;
    hop_waiters waiters;
    hop_inquiry *inquiries; /* The handlers that wait. See questions.h. */
    size_t call_count;      /* Those that have not been answered. */
    uint64_t last_call_number;
    hop_lease *leases;
    hop_inlet *inlets;
    hop_coordinator *coordinator; /* NULL unless the module has databases. */
    hop_offers offers;

    /* What waits for the next turn. */
    hop_task *tasks;
    hop_task **tasks_end;
    size_t task_count;
    hop_arena inbox;
    const hop_outcome **outcomes;
    size_t outcome_count;
    hop_observation **observations;
    size_t observation_count;

    hop_arena turn_arena;
    uint64_t turn_number; /* Of the open transaction, or else of the next. Never 0. */
    uint64_t write_count; /* Of the commits that wrote something. */
    hop_trouble trouble;
    hop_store_room room;
    bool is_tight;
    uint64_t tight_log_tick; /* Until then, getting tight is not logged again. */
    uint64_t start_number;
    uint64_t last_clean_start;
    hop_suspect suspect;
    uint64_t sweep_tick;
    uint64_t sweep_from;
    uint64_t key_sweep_tick;
    uint64_t sighting_sweep_tick;
    hop_imprint sighting_sweep_from;
    uint64_t retention_tick;
    uint64_t branch_tick;   /* No XA branch has an earlier deadline. */
    uint64_t shedding_tick; /* Until then nothing goes early for want of room. */
    hop_batch_plan batches;
    uint64_t traffic_tick; /* See slice.c. */
};

/* The listener of a component's internal queue. */
static inline hop_listener *hop_internal_listener(const hop_engine *engine, size_t component) {
    return &engine->listeners[component];
}

static inline bool hop_is_export(const hop_listener *listener) {
    return listener->destination->kind == HOP_DESTINATION_EXPORT;
}

static inline bool hop_is_topic(const hop_listener *listener) {
    return listener->destination->kind == HOP_DESTINATION_TOPIC;
}

/* Whether it can move its messages to its target's queue. */
static inline bool hop_is_feeder(const hop_listener *listener) {
    return hop_is_export(listener) || listener->destination->feeds_ordering;
}

static inline bool hop_has_instances(const hop_listener *listener) {
    const hop_ordering *ordering = listener->destination->ordering;
    return ordering != NULL && ordering->state_type != NULL;
}

/* For a feeder, the listener of its target. For any other, itself. */
static inline hop_listener *hop_target_listener(const hop_engine *engine,
                                                const hop_listener *listener) {
    return &engine->listeners[hop_is_feeder(listener) ? listener->destination->component
                                                      : listener->index];
}

/* Whether the engine's consumer knows of its destination. */
static inline bool hop_has_handlers(const hop_listener *listener) {
    return !listener->target->only_holds;
}

/* Only a client's destination can end while its listener is there. */
static inline bool hop_has_ended(const hop_listener *listener) {
    return hop_queue_record_of(listener->queue)->retired;
}

static inline bool hop_is_paused(const hop_listener *listener) {
    return hop_queue_record_of(listener->queue)->is_paused ||
           (listener->governor != NULL &&
            hop_queue_record_of(listener->governor->queue)->is_paused);
}

static inline bool hop_is_closed(const hop_listener *listener) {
    return listener->phase.is_closed ||
           (listener->governor != NULL && listener->governor->phase.is_closed);
}

/* Whether it only takes messages in. */
static inline bool hop_is_halted(const hop_listener *listener) {
    return hop_is_paused(listener) || hop_is_closed(listener);
}

/* Both return NULL if there is none. The first takes a whole name. */
hop_listener *hop_listener_named(const hop_engine *engine, const char *name);
hop_listener *hop_listener_of(const hop_engine *engine, const hop_queue *queue);

static inline uint64_t hop_engine_tick(const hop_engine *engine) {
    return hop_timeline_now(&engine->timeline).tick;
}
