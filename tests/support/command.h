/* Real processes. None outlives the test that started it. */
#pragma once

#include "tests/support/suite.h"

#include <jansson.h>
#include <sys/types.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    pid_t pid; /* 0 once it has been waited for. It leads a process group. */
    const char *output_path;
    const char *errors_path;
} process;

typedef struct {
    int status; /* As a shell gives it: above 128 for a signal. */
    const char *output;
    const char *errors;
} result;

/* It runs in the scratch folder, with no input. */
HOP_NEVER_NULL process *start_process(const char *const *words);
/* Waits for its end, and expects no sanitizer to have spoken. */
result finish_process(process *running);

result run_process(const char *const *words);
/* In the line, $TWOHOP is the command. */
HOP_PRINTF(1, 2) result run_shell(const char *format, ...);
#define TWOHOP(...) run_process(WORDS(TWOHOP_COMMAND, __VA_ARGS__))

/* Asserts an exit status of 0, and returns the output. */
const char *output_of(result finished);
/* Expects this exit status, and returns what was written to standard error. */
const char *errors_of(result finished, int status);

bool is_alive(pid_t pid);
/* A port of 127.0.0.1 that no other test will be given. */
int free_port(void);

/* A socket that is connected to that port, until the test ends. */
int connect_to(int port);

/* Asserts that `condition` comes true within a minute. */
#define AWAIT(condition)                                                                           \
    for (uint64_t await_deadline_ms = 0; !(condition);)                                            \
    pause_for(#condition, &await_deadline_ms)
void pause_for(const char *condition, uint64_t *deadline_ms);

/* The first value in `text`, which lasts as long as the test. */
HOP_NEVER_NULL json_t *parse_json(const char *text);
/* Both assert that the member exists and has this type. */
HOP_NEVER_NULL const char *text_at(const json_t *object, const char *name);
int64_t number_at(const json_t *object, const char *name);
