#include "tests/support/command.h"

#include "runtime/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_MS 60000
#define PAUSE_MS 10
#define EXIT_CANNOT_RUN 127
#define SIGNAL_STATUS_BASE 128

static const char *new_scratch_file(int *descriptor) {
    char *path = (char *)scratch_path("output-XXXXXX");
    *descriptor = mkostemp(path, O_CLOEXEC | O_APPEND);
    cr_assert_geq(*descriptor, 0);
    return path;
}

static void become(const char *const *words, const char *folder, int output, int errors) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    if (chdir(folder) == 0)
        execvp(words[0], (char *const *)words);
    _exit(EXIT_CANNOT_RUN);
}

static void kill_if_running(void *argument) {
    const process *running = argument;
    if (running->pid == 0)
        return;
    kill(-running->pid, SIGKILL);
    waitpid(running->pid, NULL, 0);
}

process *start_process(const char *const *words) {
    unsetenv("TWOHOP_DATA");
    unsetenv("BXFI_MAP"); /* It would make a child that uses Criterion take itself for a test. */
    setenv("TWOHOP", TWOHOP_COMMAND, true);

    int output = -1;
    int errors = -1;
    const char *folder = scratch_path("");
    process *started = HOP_NEW(test_arena(), process);
    started->output_path = new_scratch_file(&output);
    started->errors_path = new_scratch_file(&errors);
    started->pid = fork();
    if (started->pid == 0)
        become(words, folder, output, errors);

    cr_assert_gt(started->pid, 0);
    setpgid(started->pid, 0);
    close(output);
    close(errors);
    at_test_end(kill_if_running, started);
    return started;
}

result finish_process(process *running) {
    int status = 0;
    cr_assert_eq(TEMP_FAILURE_RETRY(waitpid(running->pid, &status, 0)), running->pid);
    running->pid = 0;

    result finished = {
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS_BASE + WTERMSIG(status),
        .output = read_whole(running->output_path),
        .errors = read_whole(running->errors_path),
    };
    EXPECT_LACKS(finished.errors, "Sanitizer");
    EXPECT_LACKS(finished.errors, "runtime error");
    return finished;
}

result run_process(const char *const *words) {
    return finish_process(start_process(words));
}

result run_shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = hop_arena_vprintf(test_arena(), format, arguments);
    va_end(arguments);
    return run_process(WORDS("bash", "-o", "pipefail", "-c", line));
}

const char *output_of(result finished) {
    cr_assert_eq(finished.status, 0, "exit status %d:\n%.3000s%.3000s", finished.status,
                 finished.output, finished.errors);
    return finished.output;
}

const char *errors_of(result finished, int status) {
    cr_expect_eq(finished.status, status, "exit status %d, not %d:\n%.3000s", finished.status,
                 status, finished.errors);
    return finished.errors;
}

/* An orphan may stay a zombie, where nothing reaps it. */
bool is_alive(pid_t pid) {
    FILE *file = fopen(text_of("/proc/%d/stat", pid), "re");
    if (file == NULL)
        return false;

    char line[256] = {0};
    bool has_line = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return has_line && strstr(line, ") Z ") == NULL;
}

static void close_socket(void *descriptor) {
    close(*(int *)descriptor);
}

/* The socket stays bound, which keeps the port from others but lets a listener share it. */
int free_port(void) {
    int *holder = HOP_NEW(test_arena(), int);
    *holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    at_test_end(close_socket, holder);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    cr_assert(bind(*holder, (struct sockaddr *)&address, size) == 0 &&
              setsockopt(*holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              getsockname(*holder, (struct sockaddr *)&address, &size) == 0);
    return ntohs(address.sin_port);
}

void pause_for(const char *condition, uint64_t *deadline_ms) {
    if (*deadline_ms == 0)
        *deadline_ms = hop_system_steady_ms() + PATIENCE_MS;
    cr_assert_lt(hop_system_steady_ms(), *deadline_ms, "it never came true: %s", condition);
    hop_system_sleep_ms(PAUSE_MS);
}

static void release_json(void *value) {
    json_decref(value);
}

json_t *parse_json(const char *text) {
    json_error_t error;
    json_t *value = json_loadb(text, strlen(text), JSON_DISABLE_EOF_CHECK, &error);
    if (value == NULL) {
        cr_assert_fail("%s: %.3000s", error.text, text);
        abort();
    }
    at_test_end(release_json, value);
    return value;
}

const char *text_at(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    cr_assert_not_null(text, "there is no text \"%s\"", name);
    return text == NULL ? "" : text;
}

int64_t number_at(const json_t *object, const char *name) {
    const json_t *number = json_object_get(object, name);
    cr_assert(json_is_integer(number), "there is no number \"%s\"", name);
    return json_integer_value(number);
}

int connect_to(int port) {
    int *connected = HOP_NEW(test_arena(), int);
    *connected = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    at_test_end(close_socket, connected);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    cr_assert_eq(connect(*connected, (struct sockaddr *)&address, sizeof address), 0);
    return *connected;
}
