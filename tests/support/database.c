#include "tests/support/database.h"

#include <glob.h>
#include <libpq-fe.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOBODY 65534

typedef struct {
    const char **items;
    size_t count;
} word_list;

static void add_words(word_list *list, const char *const *words) {
    for (; *words != NULL; words++)
        HOP_PUSH(test_arena(), list->items, list->count, *words);
}

/* Debian keeps them out of the path. */
static const char *server_program(const char *name) {
    glob_t found;
    if (glob(text_of("/usr/lib/postgresql/*/bin/%s", name), 0, NULL, &found) != 0)
        return name;
    const char *newest = text_of("%s", found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
    return newest;
}

/* PostgreSQL refuses root. On SIGQUIT it ends at once, with all of its processes. */
static word_list command_for(const char *program) {
    word_list command = {0};
    add_words(&command, WORDS("setpriv", "--pdeathsig=QUIT"));
    if (geteuid() == 0)
        add_words(&command, WORDS(text_of("--reuid=%d", NOBODY), text_of("--regid=%d", NOBODY),
                                  "--clear-groups"));
    add_words(&command, WORDS(server_program(program)));
    return command;
}

static process *start_command(word_list command) {
    HOP_PUSH(test_arena(), command.items, command.count, NULL);
    return start_process(command.items);
}

static void make_cluster(const char *folder) {
    cr_assert_eq(mkdir(folder, 0700), 0);
    const char *password_file = text_of("%s.password", folder);
    output_of(run_shell("echo " DATABASE_PASSWORD " >'%s'", password_file));
    if (geteuid() == 0)
        cr_assert(chmod(scratch_path(""), 0711) == 0 && chown(folder, NOBODY, NOBODY) == 0 &&
                  chown(password_file, NOBODY, NOBODY) == 0);
    word_list command = command_for("initdb");
    add_words(&command,
              WORDS("--pgdata", folder, "--username=postgres", "--auth=scram-sha-256", "--pwfile",
                    password_file, "--locale=C", "--encoding=UTF8", "--no-sync"));
    output_of(finish_process(start_command(command)));
}

static void end_server(database_server *server, int signal_number) {
    if (server->process->pid == 0)
        return;
    kill(server->process->pid, signal_number);
    kill(server->process->pid, SIGCONT);
    waitpid(server->process->pid, NULL, 0);
    server->process->pid = 0;
}

static void quit(void *server) {
    end_server(server, SIGQUIT);
}

void database_start_again(database_server *server) {
    word_list command = command_for("postgres");
    add_words(&command,
              WORDS("-D", server->folder, "-p", text_of("%d", server->port), "-h", "127.0.0.1",
                    "-k", "", "--shared_buffers=32MB", "--dynamic_shared_memory_type=mmap"));
    for (const char *const *setting = server->settings; setting != NULL && *setting != NULL;
         setting++)
        add_words(&command, WORDS("-c", *setting));
    server->process = start_command(command);
    at_test_end(quit, server);
    AWAIT(PQping(server->url) == PQPING_OK || !is_alive(server->process->pid));
    cr_assert(is_alive(server->process->pid), "%s", read_whole(server->process->errors_path));
}

database_server *database_start(const char *const *settings) {
    database_server *server = HOP_NEW(test_arena(), database_server);
    server->port = free_port();
    server->url = database_url("postgres:" DATABASE_PASSWORD, server->port, "postgres");
    server->folder = scratch_path(text_of("database-%d", server->port));
    server->settings = settings;
    make_cluster(server->folder);
    database_start_again(server);
    return server;
}

void database_stop(database_server *server) {
    end_server(server, SIGINT);
}

/* Each of its children leads a group of its own. While it is stopped it makes no more. */
void database_kill(database_server *server) {
    kill(server->process->pid, SIGSTOP);
    char *children = (char *)run_shell("pgrep -P %d", server->process->pid).output;
    char *rest = children;
    for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
        kill(child, SIGKILL);
    for (pid_t child; (child = (pid_t)strtol(children, &children, 10)) > 0;)
        AWAIT(!is_alive(child));
    end_server(server, SIGKILL);
}

const char *database_url(const char *account, int port, const char *name) {
    return text_of("postgresql://%s@127.0.0.1:%d/%s", account, port, name);
}

static void ignore_notice(void *self, const char *notice) {
    (void)self;
    (void)notice;
}

const char *run_sql(const char *url, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *statements = hop_arena_vprintf(test_arena(), format, arguments);
    va_end(arguments);

    PGconn *connection = PQconnectdb(url);
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    PGresult *answer = PQexec(connection, statements);
    bool is_done =
        PQresultStatus(answer) == PGRES_TUPLES_OK || PQresultStatus(answer) == PGRES_COMMAND_OK;
    const char *failure = text_of("%s", PQerrorMessage(connection));
    const char *field = text_of("%s", PQntuples(answer) > 0 ? PQgetvalue(answer, 0, 0) : "");
    PQclear(answer);
    PQfinish(connection);
    cr_assert(is_done, "%s: %s", statements, failure);
    return field;
}

const char *prepared_in(const database_server *server) {
    return run_sql(server->url, "select string_agg(gid, ' ' order by gid) from pg_prepared_xacts");
}

const char *store_in(const char *url) {
    return text_of("store: {postgres: '%s'}\n", url);
}

static const char *shared_url_of(const char *name) {
    return text_of("%s/%s", getenv("TWOHOP_TEST_POSTGRES"), name);
}

static void drop_shared_database(void *name) {
    PGconn *connection = PQconnectdb(shared_url_of("postgres"));
    PQclear(PQexec(connection, text_of("drop database \"%s\" with (force)", (const char *)name)));
    PQfinish(connection);
}

const char *shared_database_url(const char *name) {
    if (getenv("TWOHOP_TEST_POSTGRES") == NULL)
        return NULL;
    const char *server = shared_url_of("postgres");
    char *own_name = text_of("%d-%s", getpid(), name);
    if (*run_sql(server, "select 1 from pg_database where datname = '%s'", own_name) == '\0') {
        run_sql(server, "create database \"%s\"", own_name);
        at_test_end(drop_shared_database, own_name);
    }
    return shared_url_of(own_name);
}
