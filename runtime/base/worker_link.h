/* What joins the engine to one worker: a pipe each way, which carry the frames of frame.h, and
 * a little shared memory, which outlives the worker and so tells how it died. A wild pointer in a
 * handler can reach that memory, so the engine checks whatever it reads there. */
#pragma once

#include "runtime/base/bounds.h"

#include <signal.h>
#include <stdatomic.h>

/* The only descriptors that a worker inherits, beside the standard three. */
enum {
    HOP_COMMAND_DESCRIPTOR = 3,
    HOP_REPORT_DESCRIPTOR,
    HOP_PROGRESS_DESCRIPTOR,
    HOP_LIFELINE_DESCRIPTOR,
    HOP_LIBRARY_DESCRIPTOR /* Only if its plan says so. */
};

#define HOP_MAX_LINK_FRAME_SIZE (HOP_MAX_UNIT_SENDS_SIZE + HOP_MIB)

/* What the most sends that a unit of work can make take in memory, beyond their bytes. */
#define HOP_MAX_REPORT_GROWTH (4 * HOP_MAX_UNIT_SENDS_SIZE)

/* Makes a worker record where it is, and die. */
#define HOP_TIMEOUT_SIGNAL SIGXCPU

typedef struct {
    /* The first ticket that nobody has claimed. The worker claims one by raising this from that
     * ticket with a compare-and-swap, and skips the command if that fails. The engine takes back
     * all that has not begun by raising it past the last ticket that it sent. */
    _Atomic uint64_t next_ticket;
    /* When the running handler or `open` began, on the steady clock. */
    _Atomic uint64_t began_ns;

    /* The components that the unit of work is inside, outermost first. */
    volatile uint32_t depth;
    volatile uint32_t path[HOP_MAX_CALL_DEPTH];
    /* One more than the component whose `open` is running, or 0. */
    volatile uint32_t opening;

    char backtrace[HOP_MAX_ERROR_SIZE];
    /* Where in it the first frame of the module's own library begins. Else 0. */
    volatile uint32_t own_frame;
} hop_progress;
