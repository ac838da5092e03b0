#include "runtime/host/host.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/base/quantity.h"
#include "runtime/engine/transactions/databases.h"
#include "runtime/host/service_manager.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Some senders signal both the process and its group. That is one request to stop, not two. */
#define REPEATED_SIGNAL_MS 200

#define LONGEST_GATHERING_NS (2 * HOP_NS_PER_MS / 3)

/* How long the last branches get to commit or roll back, once the last worker is gone. */
#define DATABASE_GRACE_NS (5000 * HOP_NS_PER_MS)

/* Before a reload the listeners are not read, so that their clients meet the next engine and not
 * one that drains. Calls that are under way get the first half of this time to end. */
#define LULL_NS (2000 * HOP_NS_PER_MS)

typedef struct {
    hop_host_options options;
    hop_engine *engine;
    hop_pool *pool;
    int signals;
    uint64_t stop_requested_ms; /* 0 until then. */
    uint64_t gather_until_ns;
    uint64_t lull_began_ns; /* 0 until a reload. */
    bool is_draining;
    struct pollfd *watched; /* The signals, then the bindings, then the pool. */
} host;

static sigset_t handled_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    struct sigaction hang_up;
    sigaction(SIGHUP, NULL, &hang_up);
    if (hang_up.sa_handler != SIG_IGN) /* As it is under nohup. */
        sigaddset(&signals, SIGHUP);
    return signals;
}

void hop_host_hold_signals(void) {
    sigset_t signals = handled_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* A limit on file size is then a failed commit. */
}

bool hop_host_holds_stop_signal(void) {
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
           sigismember(&pending, SIGHUP);
}

static void drain(host *self) {
    self->is_draining = true;
    hop_engine_drain(self->engine);
    hop_pool_stop(self->pool, self->options.pool.assembly->shutdown_grace_ms);
}

static void request_stop(host *self) {
    uint64_t grace_ms = self->options.pool.assembly->shutdown_grace_ms;
    uint64_t now_ms = hop_system_steady_ms();
    if (self->stop_requested_ms == 0) {
        self->stop_requested_ms = now_ms;
        *self->options.is_stopping = true;
        hop_logger_printf(self->options.pool.logger, HOP_LEVEL_INFO, "stop",
                          "stopping: running deliveries get %s",
                          hop_format_duration(grace_ms).text);
        hop_tell_service_manager("STOPPING=1");
        drain(self);
    } else if (now_ms - self->stop_requested_ms >= REPEATED_SIGNAL_MS) {
        hop_pool_stop(self->pool, 0);
    }
}

static void read_signals(host *self) {
    struct signalfd_siginfo signal_info;
    while (read(self->signals, &signal_info, sizeof signal_info) == sizeof signal_info) {
        if (signal_info.ssi_signo == SIGCHLD)
            hop_pool_bury(self->pool);
        else
            request_stop(self);
    }
}

static bool is_in_lull(const host *self, hop_binding binding) {
    return self->lull_began_ns != 0 && binding.operations->follow != NULL &&
           hop_system_steady_ns() < self->lull_began_ns + LULL_NS;
}

/* Returns when to look again. */
static uint64_t make_way_for_reload(host *self) {
    if (!*self->options.is_reloading)
        return HOP_NEVER;
    uint64_t now_ns = hop_system_steady_ns();
    if (self->lull_began_ns == 0)
        self->lull_began_ns = now_ns;
    if (self->is_draining)
        return now_ns < self->lull_began_ns + LULL_NS ? self->lull_began_ns + LULL_NS : HOP_NEVER;
    if (hop_engine_has_callers(self->engine) && now_ns < self->lull_began_ns + LULL_NS / 2)
        return self->lull_began_ns + LULL_NS / 2;
    drain(self);
    return 0;
}

static struct pollfd *pool_watched(const host *self) {
    return self->watched + 1 + self->options.binding_count;
}

static void sleep_until(host *self, uint64_t wake_ns) {
    self->watched[0] = (struct pollfd){.fd = self->signals, .events = POLLIN};
    for (size_t index = 0; index < self->options.binding_count; index++) {
        hop_binding binding = self->options.bindings[index];
        self->watched[1 + index] = (struct pollfd){.fd = -1, .events = POLLIN};
        if (is_in_lull(self, binding))
            continue;
        self->watched[1 + index].fd = binding.operations->descriptor(binding.self);
        uint64_t patience_ms = binding.operations->patience_ms(binding.self);
        if (patience_ms != HOP_NEVER)
            wake_ns = hop_min(wake_ns, hop_system_steady_ns() + patience_ms * HOP_NS_PER_MS);
    }
    size_t count = 1 + self->options.binding_count + hop_pool_watch(self->pool, pool_watched(self));
    struct timespec wait = hop_timespec_of(wake_ns - hop_min(wake_ns, hop_system_steady_ns()));
    ppoll(self->watched, count, wake_ns == HOP_NEVER ? NULL : &wait, NULL);
}

static void gather_input(host *self) {
    hop_pool_serve(self->pool, pool_watched(self));
    if (self->watched[0].revents != 0)
        read_signals(self);
    hop_pool_enforce_deadlines(self->pool);
    /* Workers that are free get their next batch now, and run it during the sync. */
    hop_pool_tend(self->pool);
    for (size_t index = 0; index < self->options.binding_count; index++) {
        hop_binding binding = self->options.bindings[index];
        if (!is_in_lull(self, binding))
            binding.operations->receive(binding.self);
    }
}

static bool expects_input(const host *self) {
    for (size_t index = 0; index < self->options.binding_count; index++) {
        hop_binding binding = self->options.bindings[index];
        if (binding.operations->expects_input != NULL &&
            binding.operations->expects_input(binding.self))
            return true;
    }
    return false;
}

/* What the last turn has set going comes back piece by piece, and a sync for the first piece would
 * keep the others waiting. So the next turn waits for them, but for no longer than a turn takes.
 * With nothing on its way, input waits for nothing. */
static bool should_gather_more(const host *self) {
    return hop_system_steady_ns() < self->gather_until_ns &&
           (expects_input(self) || hop_engine_expects_commits(self->engine) ||
            hop_pool_expects_outcomes(self->pool, self->gather_until_ns));
}

/* Returns when to look again. For a producer that waits on each receipt the engine stays awake,
 * since waking would add to every message. Otherwise it sleeps: on a busy machine a yield can cost
 * it a whole time slice. */
static uint64_t wait_for_more(const host *self) {
    if (!expects_input(self))
        return self->gather_until_ns;
    sched_yield();
    return 0;
}

/* Returns when the next turn is due. */
static uint64_t take_turn(host *self) {
    for (size_t index = 0; index < self->options.binding_count; index++) {
        hop_binding binding = self->options.bindings[index];
        if (binding.operations->begin_turn != NULL)
            binding.operations->begin_turn(binding.self);
    }
    uint64_t began_ns = hop_system_steady_ns();
    uint64_t wait_ms = hop_engine_turn(self->engine);
    uint64_t ended_ns = hop_system_steady_ns();
    self->gather_until_ns = ended_ns + hop_min(ended_ns - began_ns, LONGEST_GATHERING_NS);
    uint64_t engine_ns = wait_ms == HOP_NEVER ? HOP_NEVER : ended_ns + wait_ms * HOP_NS_PER_MS;
    return hop_min(engine_ns, hop_pool_tend(self->pool));
}

static uint64_t go_round(host *self, uint64_t wake_ns) {
    sleep_until(self, wake_ns);
    gather_input(self);
    if (should_gather_more(self))
        return wait_for_more(self);
    uint64_t turn_ns = take_turn(self);
    return hop_min(turn_ns, make_way_for_reload(self));
}

static void run_until_stopped(host *self) {
    uint64_t wake_ns = 0;
    while (!hop_pool_has_stopped(self->pool))
        wake_ns = go_round(self, wake_ns);
    uint64_t deadline_ns = hop_system_steady_ns() + DATABASE_GRACE_NS;
    while (hop_engine_awaits_databases(self->engine) && hop_system_steady_ns() < deadline_ns)
        wake_ns = go_round(self, hop_min(wake_ns, deadline_ns));
}

bool hop_host_run(hop_host_options options, hop_error *error) {
    sigset_t signals = handled_signals();
    host self = {.options = options, .engine = options.pool.engine};
    self.signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (self.signals < 0)
        return hop_error_set_errno(error, "cannot read signals");
    self.pool = hop_pool_new(options.pool);
    self.watched =
        hop_allocate(1 + options.binding_count + 2 * hop_pool_capacity(options.pool.assembly),
                     sizeof *self.watched);

    run_until_stopped(&self);
    bool has_stopped = hop_engine_stop(self.engine, error);
    hop_pool_free(self.pool);
    free(self.watched);
    close(self.signals);
    return has_stopped;
}
