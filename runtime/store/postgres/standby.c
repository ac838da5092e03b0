#include "runtime/store/postgres/standby.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/store/postgres/schema.h"

/* A holder that has lost its connection gets this long to make a new one. */
#define DISCONNECTED_MS (2 * HOP_BEAT_MS)
/* One that is connected, or that has been through an outage too, gets this long to beat. */
#define FROZEN_MS (5 * HOP_BEAT_MS)
/* A command, and the connection of an engine that has been killed, hold the lock for a moment. */
#define MOMENT_MS 1000
#define COMMAND_PATIENCE_MS 2000

#define PAUSE_MS 200
#define SHORT_PAUSE_MS 10
/* A look that takes longer was held up, and so may the holder have been. */
#define LONGEST_LOOK_MS 500

typedef struct {
    const hop_claimant *claimant;
    hop_postgres_connection *connection;
    uint64_t began_ms;
    hop_control seen;
    uint64_t seen_ms;
    uint64_t silent_ms;        /* Since the holder's last sign of life. */
    uint64_t disconnected_ms;  /* The part of that in which it has not had the lock. */
    uint64_t locker_silent_ms; /* Since that of whoever has the lock, which may be a command. */
    bool has_met_outage;       /* And the holder has not been back since. */
    bool is_announced;
    char complaint[sizeof(hop_error)]; /* The last that was logged. */
} standby;

static bool has_written(const hop_control *earlier, const hop_control *later) {
    return later->epoch != earlier->epoch || later->commit_count != earlier->commit_count ||
           later->beat_count != earlier->beat_count;
}

/* A holder that waits for a slow server is alive, and a successor would wait just the same. */
static bool shows_life(const hop_control *earlier, const hop_control *later) {
    return has_written(earlier, later) || later->is_locker_working ||
           (later->locker != 0 && later->locker_statement_us != earlier->locker_statement_us);
}

static bool is_holder_connected(const hop_control *control) {
    return control->locker != 0 && control->locker == control->holder_process;
}

static bool check_store_id(const hop_claimant *claimant, const hop_control *found,
                           hop_error *error) {
    const char *id = claimant->store_id;
    return id == NULL || *id == '\0' || hop_text_equals(id, found->store_id) ||
           hop_error_set(
               error, HOP_CONFLICT,
               "the store in %s is not the one that this directory has used. Correct "
               "the URL, or to use that store, delete the directory's file store.postgres",
               claimant->url->description);
}

static bool reconnect(standby *self, hop_error *error) {
    self->has_met_outage = true;
    self->silent_ms = self->disconnected_ms = self->locker_silent_ms = 0;
    return hop_postgres_enter(self->connection, NULL, error);
}

static bool look(standby *self, hop_error *error) {
    hop_control now;
    if ((!hop_postgres_is_open(self->connection) && !reconnect(self, error)) ||
        !hop_control_read(self->connection, &now, error) ||
        !check_store_id(self->claimant, &now, error))
        return false;

    uint64_t now_ms = hop_system_steady_ms();
    uint64_t passed_ms = hop_min(now_ms - self->seen_ms, LONGEST_LOOK_MS);
    bool is_locker_alive = shows_life(&self->seen, &now);
    bool is_connected = is_holder_connected(&now);
    bool is_alive = is_connected ? is_locker_alive : has_written(&self->seen, &now);
    self->locker_silent_ms =
        is_locker_alive || now.locker != self->seen.locker ? 0 : self->locker_silent_ms + passed_ms;
    self->silent_ms = is_alive ? 0 : self->silent_ms + passed_ms;
    self->disconnected_ms = is_alive || is_connected ? 0 : self->disconnected_ms + passed_ms;
    self->has_met_outage &= !is_connected;
    self->seen = now;
    self->seen_ms = now_ms;
    return true;
}

/* Before this process could claim its data directory, the last engine there has died. */
static bool is_held_by_own_predecessor(const standby *self) {
    return !self->is_announced && hop_text_equals(self->seen.holder, self->claimant->holder);
}

static bool is_held_by_no_engine(const standby *self) {
    return *self->seen.holder == '\0' || is_held_by_own_predecessor(self);
}

static bool is_holder_gone(const standby *self) {
    return is_held_by_no_engine(self) || self->silent_ms >= FROZEN_MS ||
           (self->disconnected_ms >= DISCONNECTED_MS && !self->has_met_outage);
}

static bool is_vacant(const standby *self) {
    return self->seen.locker == 0 && is_holder_gone(self);
}

static const char *holder_of(const hop_control *control) {
    return *control->holder == '\0' ? "a command" : control->holder;
}

static void announce(standby *self) {
    const hop_claimant *claimant = self->claimant;
    if (self->is_announced ||
        (is_held_by_no_engine(self) && self->seen_ms - self->began_ms < MOMENT_MS))
        return;
    self->is_announced = true;
    if (claimant->stands_by != NULL)
        claimant->stands_by(claimant->self, self->seen.store_id);
    hop_logger_printf(claimant->logger, HOP_LEVEL_INFO, "standby",
                      "module %s waits as a standby: its store in %s is held by %s",
                      claimant->module, claimant->url->description, holder_of(&self->seen));
}

static void log_takeover(const standby *self) {
    const hop_claimant *claimant = self->claimant;
    if (!self->is_announced)
        return;
    if (*self->seen.holder == '\0')
        hop_logger_printf(claimant->logger, HOP_LEVEL_INFO, "takeover",
                          "taking over the store, which its holder has given up");
    else
        hop_logger_printf(claimant->logger, HOP_LEVEL_WARNING, "takeover",
                          "taking over the store from %s, which has been silent for %s",
                          self->seen.holder, hop_format_duration(self->silent_ms).text);
}

/* The holder may have come back, and gone again, since the last look. */
static bool try_lock(standby *self, bool *is_locked, hop_error *error) {
    hop_control now;
    if (!hop_control_lock(self->connection, is_locked, error) ||
        (*is_locked && !hop_control_read(self->connection, &now, error))) {
        hop_postgres_close(self->connection);
        return false;
    }
    if (!*is_locked || !has_written(&self->seen, &now))
        return true;
    *is_locked = false;
    return hop_control_unlock(self->connection, error);
}

static bool is_frozen(const standby *self) {
    return self->seen.locker != 0 && self->locker_silent_ms >= FROZEN_MS;
}

static bool evict(standby *self, hop_error *error) {
    return hop_control_evict(self->connection, self->seen.locker, error) ||
           hop_error_prefix(error,
                            "cannot end the connection of %s, which is silent. Let both engines "
                            "connect as one user, or grant this one pg_signal_backend",
                            holder_of(&self->seen));
}

static bool take_step(standby *self, bool *is_locked, hop_error *error) {
    if (!look(self, error) || !hop_control_check_ready(self->connection, &self->seen, error))
        return false;
    if (is_vacant(self))
        return try_lock(self, is_locked, error);
    announce(self);
    return !is_frozen(self) || evict(self, error);
}

static void complain(standby *self, const hop_error *error) {
    if (!hop_text_equals(self->complaint, error->text))
        hop_logger_printf(self->claimant->logger, HOP_LEVEL_ERROR, "standby", "%s", error->text);
    snprintf(self->complaint, sizeof self->complaint, "%s", error->text);
}

bool hop_standby_wait(const hop_claimant *claimant, hop_postgres_connection *connection,
                      hop_control *control, hop_error *error) {
    standby self = {.claimant = claimant, .connection = connection};
    self.began_ms = self.seen_ms = hop_system_steady_ms();
    for (;;) {
        bool is_locked = false;
        bool has_stepped = take_step(&self, &is_locked, error);
        if (has_stepped && is_locked)
            break;
        if (!has_stepped && error->code == HOP_CONFLICT)
            return false;
        if (has_stepped)
            self.complaint[0] = '\0';
        else
            complain(&self, error);
        if (hop_is_stopping(claimant->stop_check))
            return hop_error_set(error, HOP_CONFLICT, "the standby has been asked to stop");
        bool is_near = has_stepped && (!self.is_announced || is_holder_gone(&self));
        hop_system_sleep_ms(is_near ? SHORT_PAUSE_MS : PAUSE_MS);
    }
    log_takeover(&self);
    *control = self.seen;
    return true;
}

bool hop_standby_wait_briefly(const hop_claimant *claimant, hop_postgres_connection *connection,
                              hop_control *control, hop_error *error) {
    standby self = {.claimant = claimant, .connection = connection};
    self.began_ms = self.seen_ms = hop_system_steady_ms();
    for (bool is_locked = false;; hop_system_sleep_ms(SHORT_PAUSE_MS)) {
        if (!look(&self, error) || (is_vacant(&self) && !try_lock(&self, &is_locked, error)))
            return false;
        *control = self.seen;
        if (is_locked)
            return true;
        if (control->locker != 0 && self.seen_ms - self.began_ms >= COMMAND_PATIENCE_MS)
            return hop_error_set(error, HOP_CONFLICT,
                                 "the store in %s is in use by %s. Run the command there, or stop "
                                 "the module first",
                                 connection->url->description, holder_of(control));
    }
}
