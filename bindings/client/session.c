/* The life of a session, and of its subscriptions. */
#include "bindings/client/session_settle.h"
#include "bindings/client/session_steps.h"
#include "bindings/client/status.h"
#include "runtime/base/clock.h"
#include "runtime/base/local_socket.h"
#include "runtime/base/memory.h"
#include "runtime/base/sized.h"
#include "runtime/base/text.h"

#include <stdlib.h>

#define DEFAULT_PREFETCH 1024
/* An engine that takes longer finds the lease silent, and gives its messages back all the same. */
#define LONGEST_CLOSE_MS 5000

hop_client_status hop_session_failure(const hop_session *session) {
    return hop_status_of_error(&session->error);
}

hop_client_status hop_session_refuse(hop_session *session, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = hop_arena_vprintf(&session->scratch, format, arguments);
    va_end(arguments);
    hop_error_set(&session->error, HOP_INVALID, "%s", text);
    return HOP_CLIENT_REFUSED;
}

const char *hop_session_error(const hop_session *session) {
    return session->error.text;
}

/* ---- Opening and closing */

static hop_session *make_session(const hop_session_options *options) {
    hop_session *session = hop_allocate(1, sizeof *session);
    pthread_mutex_init(&session->lock, NULL);
    session->mode = options->mode;
    session->timeout_ms = options->timeout_ms == 0 ? HOP_DEFAULT_TIMEOUT_MS : options->timeout_ms;
    session->holder.never_acknowledges = options->mode == HOP_NO_ACKNOWLEDGE;
    session->holder.credit.most_ahead =
        options->prefetch == 0 ? DEFAULT_PREFETCH : options->prefetch;
    hop_inbox_open(&session->holder.inbox);
    return session;
}

hop_client_status hop_session_open(hop_session **session, const char *address,
                                   const hop_session_options *options) {
    hop_session_options chosen;
    hop_read_sized(&chosen, sizeof chosen, options);
    hop_session *opened = make_session(&chosen);
    *session = opened;
    if ((unsigned)chosen.mode > HOP_TRANSACTED)
        return hop_session_refuse(opened, "%d is no hop_session_mode", (int)chosen.mode);
    if (chosen.prefetch > HOP_MAX_UNACKNOWLEDGED)
        return hop_session_refuse(opened, "the prefetch is past the limit of %d messages",
                                  HOP_MAX_UNACKNOWLEDGED);
    opened->holder.connection =
        hop_connection_open(address == NULL ? hop_default_data_path() : address,
                            (hop_keys){chosen.server_key, chosen.secret_key}, &opened->error);
    if (opened->holder.connection == NULL)
        return hop_session_failure(opened);
    if (!hop_leaseholder_await_ready(&opened->holder, hop_session_deadline(opened)))
        return hop_session_time_out(opened);
    return hop_keeper_start(&opened->keeper, &opened->holder, &opened->lock, &opened->error)
               ? HOP_CLIENT_OK
               : hop_session_failure(opened);
}

void hop_session_close(hop_session *session) {
    if (session == NULL || session->is_of_switch)
        return;
    hop_keeper_stop(&session->keeper);
    session->timeout_ms = hop_min(session->timeout_ms, LONGEST_CLOSE_MS);
    if (session->mode == HOP_DUPS_OK_ACKNOWLEDGE)
        hop_session_settle_lazily(session);
    hop_leaseholder_finish(&session->holder, hop_session_deadline(session));
    hop_connection_close(session->holder.connection);
    hop_pending_sends_free(&session->sends);
    hop_arena_free(&session->scratch);
    hop_arena_free(&session->subscriptions);
    pthread_mutex_destroy(&session->lock);
    free(session);
}

/* ---- Subscriptions */

static char *keep_text(hop_session *session, const char *text) {
    return hop_arena_text(&session->subscriptions, hop_bytes_of_text(text));
}

static bool receives_from(const hop_leaseholder *holder, const char *destination) {
    for (const hop_subscription *each = holder->subscriptions; each != NULL; each = each->next)
        if (hop_text_equals(each->destination, destination))
            return true;
    return false;
}

static void remember(hop_session *session, Twohop__Wire__Step__Subscribe wish,
                     const char *destination) {
    /* A durable one that has been removed meanwhile is not to be made again. */
    bool is_durable = *wish.durable_name != '\0';
    wish.source = keep_text(session, is_durable ? destination : wish.source);
    wish.filter = keep_text(session, is_durable ? "" : wish.filter);
    wish.durable_name = "";
    hop_subscription *added = HOP_NEW(&session->subscriptions, hop_subscription);
    *added = (hop_subscription){.next = session->holder.subscriptions,
                                .wish = wish,
                                .destination = keep_text(session, destination)};
    session->holder.subscriptions = added;
}

static hop_client_status add_subscription(hop_session *session,
                                          Twohop__Wire__Step__Subscribe wish) {
    wish.place = ++session->place_count;
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    step.kind_case = TWOHOP__WIRE__STEP__KIND_SUBSCRIBE;
    step.subscribe = &wish;
    bool was_lost = false;
    hop_client_status status = hop_session_ask(session, &step, &was_lost);
    const char *destination = session->holder.said.text;
    if (status == HOP_CLIENT_OK && !receives_from(&session->holder, destination))
        remember(session, wish, destination);
    return status;
}

static hop_client_status check_name(hop_session *session, const char *what, const char *name) {
    if (hop_is_client_name(name) && *name != '\0')
        return HOP_CLIENT_OK;
    return hop_session_refuse(session, "%s is UTF-8, not empty, and within the limit of %d bytes",
                              what, HOP_MAX_NAME_LENGTH);
}

static hop_client_status subscribe(hop_session *session, const char *source,
                                   hop_subscribe_options options) {
    if (check_name(session, "the name of a queue, topic or subscription", source) !=
            HOP_CLIENT_OK ||
        (options.durable_name != NULL &&
         check_name(session, "a durable name", options.durable_name) != HOP_CLIENT_OK))
        return HOP_CLIENT_REFUSED;
    hop_bytes filter = hop_bytes_of_text(options.filter == NULL ? "" : options.filter);
    if (filter.size > HOP_MAX_FILTER_SIZE || !hop_is_text(filter))
        return hop_session_refuse(session, "a filter is UTF-8, within the limit of %zuKiB",
                                  HOP_MAX_FILTER_SIZE / HOP_KIB);
    Twohop__Wire__Step__Subscribe wish = TWOHOP__WIRE__STEP__SUBSCRIBE__INIT;
    wish.source = (char *)source;
    wish.filter = (char *)filter.data;
    if (options.durable_name != NULL)
        wish.durable_name = (char *)options.durable_name;
    return add_subscription(session, wish);
}

hop_client_status hop_session_subscribe(hop_session *session, const char *source,
                                        const hop_subscribe_options *options) {
    if (!hop_session_enter(session))
        return hop_session_failure(session);
    hop_subscribe_options chosen;
    hop_read_sized(&chosen, sizeof chosen, options);
    return hop_session_leave(session, subscribe(session, source, chosen));
}

hop_client_status hop_session_temporary_queue(hop_session *session, const char **name) {
    *name = NULL;
    if (!hop_session_enter(session))
        return hop_session_failure(session);
    Twohop__Wire__Step__Subscribe wish = TWOHOP__WIRE__STEP__SUBSCRIBE__INIT;
    hop_client_status status = add_subscription(session, wish);
    if (status == HOP_CLIENT_OK)
        *name = session->holder.subscriptions->destination;
    return hop_session_leave(session, status);
}

static void stop_receiving(hop_session *session, const char *durable_name) {
    const char *destination =
        hop_text_starts_with(durable_name, HOP_SUBSCRIPTION_PREFIX)
            ? durable_name
            : hop_arena_printf(&session->scratch, HOP_SUBSCRIPTION_PREFIX "%s", durable_name);
    uint64_t now_ms = hop_system_steady_ms();
    hop_leaseholder_forget(&session->holder, destination);
    hop_inbox_expire_from(&session->holder.inbox, destination);
    hop_leaseholder_decline_expired(&session->holder, now_ms);
    hop_leaseholder_renew_credit(&session->holder, now_ms);
}

static hop_client_status unsubscribe(hop_session *session, const char *durable_name) {
    if (check_name(session, "a durable name", durable_name) != HOP_CLIENT_OK)
        return HOP_CLIENT_REFUSED;
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    step.kind_case = TWOHOP__WIRE__STEP__KIND_UNSUBSCRIBE;
    step.unsubscribe = (char *)durable_name;
    bool was_lost = false;
    hop_client_status status = hop_session_ask(session, &step, &was_lost);
    if (status == HOP_CLIENT_OK)
        stop_receiving(session, durable_name);
    if (status == HOP_CLIENT_OK || !was_lost)
        return status;
    hop_error_prefix(&session->error, "outcome unknown, as the reply to a first try was lost");
    return HOP_CLIENT_OUTCOME_UNKNOWN;
}

hop_client_status hop_session_unsubscribe(hop_session *session, const char *durable_name) {
    if (!hop_session_enter(session))
        return hop_session_failure(session);
    return hop_session_leave(session, unsubscribe(session, durable_name));
}
