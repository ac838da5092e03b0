#include "runtime/store/postgres/dial.h"

#include "runtime/base/text.h"

/* The URL comes last, so it can override the rest. */
static PGconn *connect_to(const hop_database_url *url) {
    const char *const settings[][2] = {
        {"fallback_application_name", "twohop"},
        {"target_session_attrs", "read-write"},
        {"connect_timeout", "3"},
        {"keepalives_idle", "5"},
        {"keepalives_interval", "1"},
        {"keepalives_count", "5"},
        {"tcp_user_timeout", "10000"},
        {"dbname", url->text},
    };
    const char *keywords[HOP_COUNT(settings) + 1] = {0};
    const char *values[HOP_COUNT(settings) + 1] = {0};
    for (size_t index = 0; index < HOP_COUNT(settings); index++) {
        keywords[index] = settings[index][0];
        values[index] = settings[index][1];
    }
    return PQconnectdbParams(keywords, values, true);
}

static bool comes_before(const char *text, const char *part, const char *end) {
    const char *found = strstr(text, part);
    return found != NULL && found < end;
}

/* With several hosts, libpq tells of each. One that has answered says more than one that is down.
 */
static const char *skip_silent_hosts(const char *message) {
    for (const char *next; (next = strstr(message, "\nconnection to ")) != NULL; message = next + 1)
        if (!comes_before(message, "Is the server running", next) &&
            !comes_before(message, "timeout expired", next))
            break;
    return message;
}

/* libpq writes several lines, of which the first has the reason. Where it has tried a server, that
 * comes after the server's address. */
hop_postgres_reason hop_postgres_reason_in(const char *message) {
    static const char *const preambles[] = {"failed: ", "FATAL:  "};
    for (size_t index = 0; index < HOP_COUNT(preambles); index++)
        if (comes_before(message, preambles[index], message + strcspn(message, "\n")))
            message = strstr(message, preambles[index]) + strlen(preambles[index]);
    hop_postgres_reason reason;
    snprintf(reason.text, sizeof reason.text, "%.*s", (int)strcspn(message, "\n"), message);
    return reason;
}

/* A connection that fails has no error code, so its words have to do. */
static const char *advise_on_refusal(const char *message) {
    static const struct {
        const char *symptom;
        const char *advice;
    } cures[] = {
        {"no password supplied", "Put the password into the URL, or into PGPASSWORD. A command on "
                                 "a stopped module needs the variables of store.postgres too"},
        {"authentication failed", "Check the user and the password in the URL"},
        {"pg_hba.conf", "Let this user in from this machine, in the server's pg_hba.conf"},
        {"permission denied", "Grant the user CONNECT on that database"},
        {"FATAL:  role ", "Check the user in the URL"},
        {"FATAL:  database ", "Create that database, or correct its name in the URL"},
        {"read-only", "Name the primary server, not a replica"},
        {"FATAL:  ", "See the server's log"},
        {"invalid integer value", "Correct that parameter of the URL"},
        {" value: \"", "Correct that parameter of the URL"},
        {"SSL", "Check sslmode and the certificates in the URL"},
        {"certificate", "Check sslmode and the certificates in the URL"},
    };
    for (size_t index = 0; index < HOP_COUNT(cures); index++)
        if (strstr(message, cures[index].symptom) != NULL)
            return cures[index].advice;
    return "Check the host and the port in the URL, and that the server runs";
}

/* They would go to standard error, past the log. */
static void ignore_notice(void *self, const char *notice) {
    (void)self;
    (void)notice;
}

PGconn *hop_postgres_dial(const hop_database_url *url, hop_error *error) {
    PGconn *libpq = connect_to(url);
    if (PQstatus(libpq) == CONNECTION_OK) {
        PQsetNoticeProcessor(libpq, ignore_notice, NULL);
        return libpq;
    }
    const char *message = skip_silent_hosts(PQerrorMessage(libpq));
    hop_error_set(error, HOP_STORE_FAILED, "cannot connect to %s: %s. %s", url->description,
                  hop_postgres_reason_in(message).text, advise_on_refusal(message));
    PQfinish(libpq);
    return NULL;
}
