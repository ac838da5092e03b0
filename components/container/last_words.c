#include "components/container/last_words.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/attributes.h"

#define SIGNAL_STACK_SIZE (512 * HOP_KIB)
#define MAX_FRAMES 48
#define TRACING_TIME_LIMIT_S 10

/* A signal handler has no argument to bring these. */
static struct {
    hop_progress *progress;
    struct backtrace_state *symbols;
    const void *own_base; /* Where the worker's program is mapped. */
    const void *module_base;
    uintptr_t main_caller;
    char stack[SIGNAL_STACK_SIZE];
} dying;

typedef struct {
    size_t length;
    size_t frame_count;
    uintptr_t last_address;
    const char *last_function;
    bool has_met_module;
    bool has_passed_entry; /* The frame through which the signal, or exit(), called us. */
} trace;

static void ignore_error(void *data, const char *message, int number) {
    (void)data;
    (void)message;
    (void)number;
}

static bool is_generated(const char *file) {
    const char *extension = file == NULL ? NULL : strstr(file, ".hop.");
    return extension != NULL && strlen(extension) == strlen(".hop.c");
}

static const char *known(const char *name) {
    return name == NULL ? "??" : name;
}

static void append_frame(trace *self, const Dl_info *place, uintptr_t address, const char *file,
                         int line, const char *function) {
    char *end = dying.progress->backtrace + self->length;
    size_t room = sizeof dying.progress->backtrace - self->length;
    if (file != NULL)
        snprintf(end, room, "%s at %s:%d\n", known(function), file, line);
    else
        snprintf(end, room, "%s in %s+%#lx\n", known(place->dli_sname), known(place->dli_fname),
                 (unsigned long)(address - (uintptr_t)place->dli_fbase));
    if (place->dli_fbase == dying.module_base && !self->has_met_module) {
        dying.progress->own_frame = (uint32_t)self->length;
        self->has_met_module = true;
    }
    self->length += strlen(end);
    self->frame_count++;
}

/* Keeps the frames of the author and of what the author called. Returns 1 to stop. */
static int visit_frame(void *data, uintptr_t address, const char *file, int line,
                       const char *function) {
    trace *self = data;
    Dl_info place = {0};
    dladdr((const void *)address, &place); // NOLINT(performance-no-int-to-ptr)
    if (address + 1 == dying.main_caller)  /* A frame's address lies within its call. */
        return 1;
    if (place.dli_fbase == dying.own_base)
        return 0;
    /* The compiler may split a function in two, which would read as recursion. */
    bool is_same_call = address == self->last_address &&
                        strcmp(known(function), known(self->last_function)) == 0 &&
                        function != NULL;
    self->last_address = address;
    self->last_function = function;
    if (self->has_passed_entry && !is_generated(file) && !is_same_call)
        append_frame(self, &place, address, file, line, function);
    self->has_passed_entry = true;
    return self->frame_count == MAX_FRAMES;
}

static void write_backtrace(void) {
    if (dying.progress == NULL || dying.symbols == NULL)
        return;
    /* The crash may have left a lock held that tracing needs. */
    signal(SIGALRM, SIG_DFL);
    alarm(TRACING_TIME_LIMIT_S);
    trace self = {0};
    backtrace_full(dying.symbols, 0, visit_frame, ignore_error, &self);
    dying.progress = NULL;
}

static void die_of(int signal_number) {
    write_backtrace();
    raise(signal_number); /* SA_RESETHAND has brought the default action back. */
}

void hop_last_words_prepare(hop_progress *progress) {
    Dl_info place = {0};
    dladdr(&dying, &place);
    dying.own_base = place.dli_fbase;
    dying.progress = progress;
    dying.symbols = backtrace_create_state(NULL, 0, ignore_error, NULL);

    /* After a stack overflow the handler needs a stack of its own. */
    sigaltstack(&(stack_t){.ss_sp = dying.stack, .ss_size = sizeof dying.stack}, NULL);
    struct sigaction action = {.sa_handler = die_of, .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND)};
    sigaddset(&action.sa_mask, HOP_TIMEOUT_SIGNAL);
    const int fatal_signals[] = {SIGSEGV, SIGBUS,  SIGFPE, SIGILL,
                                 SIGABRT, SIGTRAP, SIGSYS, HOP_TIMEOUT_SIGNAL};
    for (size_t index = 0; index < HOP_COUNT(fatal_signals); index++)
        sigaction(fatal_signals[index], &action, NULL);
    atexit(write_backtrace);
}

void hop_last_words_note_main(const void *return_address) {
    dying.main_caller = (uintptr_t)return_address;
}

void hop_last_words_note_module(const void *address) {
    Dl_info place = {0};
    dladdr(address, &place);
    dying.module_base = place.dli_fbase;
}

void hop_last_words_cancel(void) {
    dying.progress = NULL;
}
