/* The simulator: the real engine, on the memory store and a fake clock, among producers, workers,
 * operators and a network that misbehave as a seed tells them to. A model that shares no logic with
 * the engine checks every commit, confirmation and delivery. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* What can happen in a run. They are counted, so that a test can tell that they all do. */
typedef enum {
    SIM_CONFIRMATION,
    SIM_LOST_REPLY,
    SIM_REPEATED_REQUEST,
    SIM_REFUSAL,
    SIM_PUSH_BACK,
    SIM_FORGOTTEN_PRODUCER,
    SIM_SUCCESS,
    SIM_FAILURE,
    SIM_WORKER_DEATH,
    SIM_STALE_OUTCOME,
    SIM_FAILED_COMMIT,
    SIM_CRASH,
    SIM_ORDERLY_STOP,
    SIM_NEW_DESCRIPTOR,
    SIM_CLOCK_STEP,
    SIM_FAILED_EVENT,
    SIM_ENGINE_KILLER,
    SIM_RESUBMISSION,
    SIM_DISCARD,
    SIM_EDIT,
    SIM_BATCH,
    SIM_BATCH_STEP,
    SIM_FINISHED_BATCH,
    SIM_CANCELLED_BATCH,
    SIM_PAUSE,
    SIM_NOTICE,
    SIM_OBSERVATION,
    SIM_ANSWER,
    SIM_REPLAYED_ANSWER,
    SIM_RENEWED_REQUEST,
    SIM_WAIT_TIMEOUT,
    SIM_DROPPED_REQUEST,
    SIM_CALLBACK,
    SIM_OUTAGE,
    SIM_RECALL,
    SIM_UNMASKED_POISON,
    SIM_FORWARDING,
    SIM_LOST_FRAME,
    SIM_FULL_LINK,
    SIM_TAKEOVER,
    SIM_STANDING_IN,
    SIM_PUBLICATION,
    SIM_UNROUTED,
    SIM_OFFER,
    SIM_EXPIRY,
    SIM_EXCEPTION_MOVE,
    SIM_BLOCKED,
    SIM_REMOVAL,
    SIM_INHERITANCE,
    SIM_DROP,
    SIM_REPORT,
    SIM_REPLY,
    SIM_LINK_COPY,
    SIM_ORDERED_DELIVERY,
    SIM_UNACKNOWLEDGED_DELIVERY,
    SIM_REDELIVERY,
    SIM_ACKNOWLEDGEMENT,
    SIM_TRANSACTION,
    SIM_ROLLBACK,
    SIM_DECLINE,
    SIM_CONSUMER_DEATH,
    SIM_CLOSED_SESSION,
    SIM_LOST_LEASE,
    SIM_DOUBT_COMMITTED,
    SIM_DOUBT_UNCOMMITTED,
    SIM_DURABLE_SUBSCRIPTION,
    SIM_OWN_DESTINATION,
    SIM_UNSUBSCRIPTION,
    SIM_SHEDDING,
    SIM_MOVE,
    SIM_DELETION,
    SIM_DELIVERY_IN_TURN,
    SIM_HELD_KEY,
    SIM_SKIP,
    SIM_INSTANCE,
    SIM_OVERTAKING,
    SIM_FAILED_START,
    SIM_UNKNOWN_EVENT,
    SIM_UNKNOWN_DISCARD,
    SIM_UNKNOWN_CALL,
    SIM_TIMER,
    SIM_WITHDRAWAL,
    SIM_LATE_WITHDRAWAL,
    SIM_BREAKPOINT,
    SIM_PENDING_OPERATION,
    SIM_STOPPED_MODULE,
    SIM_BYPASS,
    SIM_RETURN,
    SIM_REPEAT,
    SIM_LOST_ACKNOWLEDGEMENT,
    SIM_BACKOUT,
    SIM_RECOVERY,
    SIM_BRANCH_COMMIT,
    SIM_RESUMED_COMMIT,
    SIM_BRANCH_ROLLBACK,
    SIM_XA_COMMIT,
    SIM_XA_ROLLBACK,
    SIM_XA_TIMEOUT,
    SIM_HEURISTIC_DECISION,
    SIM_HAPPENING_COUNT,
} sim_happening;

const char *sim_happening_name(sim_happening happening);

/* The rows and columns of the table of operations on an instance. */
typedef enum {
    SIM_NO_PHASE,
    SIM_READY,
    SIM_SCHEDULED,
    SIM_DEHYDRATED,
    SIM_ACTIVE,
    SIM_SUSPENDING,
    SIM_TERMINATING,
    SIM_IN_BREAKPOINT,
    SIM_SUSPENDED,
    SIM_NOT_RESUMABLE,
    SIM_ZOMBIE,
    SIM_COMPLETED,
    SIM_TERMINATED,
    SIM_PHASE_COUNT,
} sim_phase;

/* In the order of SteerInstance.Operation in admin.proto. */
typedef enum {
    SIM_SUSPEND,
    SIM_RESUME,
    SIM_RESUME_IN_BREAKPOINT,
    SIM_CONTINUE,
    SIM_ATTACH,
    SIM_TERMINATE,
    SIM_STEER_COUNT,
} sim_steer;

const char *sim_phase_name(sim_phase phase);
const char *sim_steer_name(sim_steer steer);

typedef struct sim_modules sim_modules;

/* The assemblies that runs choose from. Loading them takes longer than a run. */
sim_modules *sim_modules_load(void);
void sim_modules_free(sim_modules *modules);

/* Start one zeroed. It adds up over runs. */
typedef struct {
    uint64_t commit_count;
    uint64_t counts[SIM_HAPPENING_COUNT];
    uint64_t cells[SIM_PHASE_COUNT][SIM_STEER_COUNT]; /* How often each has been tried. */
    char violation[256];                              /* The first one, or "". */
} sim_report;

/* Returns whether every invariant held. The run depends on nothing but `seed`, and is told to
 * `trace` unless that is NULL. Seeds take turns to play the scenarios of messaging, handlers,
 * instances, a broker and distributed transactions. */
bool simulate(const sim_modules *modules, uint64_t seed, FILE *trace, sim_report *report);
