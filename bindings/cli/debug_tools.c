#include "bindings/cli/debug_tools.h"

#include "bindings/cli/check.h"
#include "runtime/base/stream.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const tool_names[] = {
    [HOP_TOOL_GDB] = "gdb", [HOP_TOOL_VALGRIND] = "valgrind", [HOP_TOOL_NONE] = "none", NULL};

/* A crash stops gdb by itself. For the other failures it stops in the frame that raises them. */
#define STOP_AT(function)                                                                          \
    "break " function "\ncommands\nsilent\necho \\nThe handler calls " function ":\\n\nup\nend\n"

static const char gdb_script[] = "set breakpoint pending on\n" STOP_AT("hop_fail")
    STOP_AT("hop_reject") STOP_AT("hop_unavailable") STOP_AT("hop_abort") STOP_AT("exit");

bool hop_debug_tool_choose(const hop_command_line *line, hop_debug_tool *tool, hop_error *error) {
    unsigned choice = HOP_TOOL_GDB;
    if (!hop_option_choice(line, HOP_OPTION_TOOL, tool_names, &choice, error))
        return false;
    *tool = (hop_debug_tool)choice;
    return *tool != HOP_TOOL_NONE || line->operands.count == 1 ||
           hop_error_set(error, HOP_USAGE,
                         "what follows the id is for the tool, and --tool is none. Give one id");
}

/* The payload may be sensitive, so it never reaches a disk. The path is good in this process and in
 * those that it starts, and can be read again when gdb runs the program anew. */
static const char *hold_in_memory(hop_bytes content, hop_arena *arena, hop_error *error) {
    int file = memfd_create("twohop-debug", 0);
    if (file >= 0 && hop_stream_write_all(file, content))
        return hop_arena_printf(arena, "/proc/self/fd/%d", file);
    hop_error_set_errno(error, "cannot hand the event over");
    return NULL;
}

static const char *replay_program(hop_arena *arena) {
    const char *worker = hop_worker_program(arena);
    return hop_arena_printf(arena, "%.*s/twohop-replay", (int)(strrchr(worker, '/') - worker),
                            worker);
}

/* Under valgrind such a file would end before its first line, with an error about neither. */
static bool check_unsanitized(const char *path, const char *what, hop_error *error) {
    static const char symbol[] = "__asan_init";
    hop_buffer file = {0};
    bool is_sanitized = hop_stream_read_file(path, SIZE_MAX, &file) && file.data != NULL &&
                        memmem(file.data, hop_buffer_size(&file), symbol, sizeof symbol) != NULL;
    hop_buffer_free(&file);
    return !is_sanitized ||
           hop_error_set(error, HOP_INVALID,
                         "%s is built with AddressSanitizer, which valgrind cannot run. Use --tool "
                         "none, and that reports memory errors itself; or build without it",
                         what);
}

/* `words` ends with NULL. */
static void add_words(hop_words *command, const char *const *words, hop_arena *arena) {
    for (; *words != NULL; words++)
        HOP_PUSH(arena, command->items, command->count, *words);
}

static void add_operands(hop_words *command, const hop_command_line *line) {
    for (size_t index = 1; index < line->operands.count; index++)
        HOP_PUSH(line->arena, command->items, command->count, line->operands.items[index]);
}

/* The author's own commands come before `run`, so that they can set breakpoints. */
static bool begin_with_gdb(hop_words *command, const hop_command_line *line, hop_error *error) {
    const char *script = hold_in_memory(hop_bytes_of_text(gdb_script), line->arena, error);
    if (script == NULL)
        return false;
    add_words(command, (const char *[]){"gdb", "-quiet", "-x", script, NULL}, line->arena);
    add_operands(command, line);
    add_words(command, (const char *[]){"-ex", "run", "--args", NULL}, line->arena);
    return true;
}

static bool begin_with_valgrind(hop_words *command, const hop_command_line *line,
                                const Twohop__Worker__Replay *replay, hop_error *error) {
    add_words(command,
              (const char *[]){"valgrind", "--quiet", "--leak-check=full", "--track-origins=yes",
                               "--error-exitcode=1", NULL},
              line->arena);
    add_operands(command, line);
    return check_unsanitized(replay_program(line->arena), "this twohop", error) &&
           check_unsanitized(replay->plan->library, replay->plan->library, error);
}

bool hop_debug_tool_become(const hop_command_line *line, hop_debug_tool tool,
                           const Twohop__Worker__Replay *replay, hop_error *error) {
    hop_words command = {0};
    if ((tool == HOP_TOOL_GDB && !begin_with_gdb(&command, line, error)) ||
        (tool == HOP_TOOL_VALGRIND && !begin_with_valgrind(&command, line, replay, error)))
        return false;
    const char *file =
        hold_in_memory(hop_arena_pack(line->arena, &replay->base), line->arena, error);
    if (file == NULL)
        return false;
    HOP_PUSH(line->arena, command.items, command.count, replay_program(line->arena));
    HOP_PUSH(line->arena, command.items, command.count, file);
    HOP_PUSH(line->arena, command.items, command.count, NULL);

    fflush(stdout);
    execvp(command.items[0], (char *const *)command.items);
    if (errno == ENOENT && tool != HOP_TOOL_NONE)
        return hop_error_set(error, HOP_SYSTEM_FAILED,
                             "%s is not on the PATH. Install it, or choose another with --tool",
                             tool_names[tool]);
    return hop_error_set_errno(error, "cannot run %s", command.items[0]);
}
