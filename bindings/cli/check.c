#include "bindings/cli/check.h"

#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "bindings/cli/output.h"
#include "runtime/base/text.h"
#include "runtime/host/inspector.h"

const char *hop_worker_program(hop_arena *arena) {
    char self[PATH_MAX] = {0};
    char *last_slash =
        readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? strrchr(self, '/') : NULL;
    return hop_arena_printf(arena, "%.*s/" HOP_WORKER_FROM_COMMAND,
                            last_slash == NULL ? 0 : (int)(last_slash - self), self);
}

static void print_json(const hop_assembly *assembly, const hop_mistakes *mistakes) {
    json_t *lines = json_array();
    for (size_t index = 0; index < mistakes->count; index++)
        json_array_append_new(lines, json_string(mistakes->lines[index]));
    json_t *warnings = json_array();
    for (size_t index = 0; assembly != NULL && index < assembly->warnings.count; index++)
        json_array_append_new(warnings, json_string(assembly->warnings.items[index]));
    hop_print_json(json_pack("{s:s?, s:o, s:o}", "module",
                             assembly == NULL ? NULL : assembly->module, "mistakes", lines,
                             "warnings", warnings));
}

hop_assembly *hop_load_descriptor(const hop_command_line *line, hop_error *error) {
    signal(SIGCHLD, SIG_DFL); /* Inherited as ignored, it would hide how a worker ended. */
    hop_mistakes mistakes = {0};
    hop_assembly *assembly = hop_assembly_load(
        line->operands.items[0], hop_worker_inspector(hop_worker_program(line->arena)), &mistakes);
    for (size_t index = 0; index < mistakes.count; index++)
        fprintf(stderr, "%s\n", mistakes.lines[index]);
    if (hop_has_option(line, HOP_OPTION_JSON))
        print_json(assembly, &mistakes);
    hop_arena_free(&mistakes.arena);
    if (assembly == NULL)
        hop_error_set(error, HOP_USAGE, "%s", "");
    return assembly;
}

static void print_summary(const hop_assembly *assembly) {
    size_t counts[HOP_DESTINATION_EXPORT + 1] = {0};
    for (size_t index = 0; index < assembly->destination_count; index++)
        counts[assembly->destinations[index].kind]++;
    printf("module %s is sound: %zu component%s, %zu export%s", assembly->module,
           counts[HOP_DESTINATION_COMPONENT], hop_plural(counts[HOP_DESTINATION_COMPONENT]),
           counts[HOP_DESTINATION_EXPORT], hop_plural(counts[HOP_DESTINATION_EXPORT]));
    counts[HOP_DESTINATION_QUEUE]--; /* Nobody has written system.exception. */
    static const char *const words[] = {[HOP_DESTINATION_IMPORT] = "import",
                                        [HOP_DESTINATION_PIPELINE] = "pipeline",
                                        [HOP_DESTINATION_QUEUE] = "queue",
                                        [HOP_DESTINATION_TOPIC] = "topic",
                                        [HOP_DESTINATION_SUBSCRIPTION] = "subscription"};
    for (size_t kind = HOP_DESTINATION_IMPORT; kind < HOP_COUNT(words); kind++)
        if (counts[kind] > 0 && words[kind] != NULL)
            printf(", %zu %s%s", counts[kind], words[kind], hop_plural(counts[kind]));
    printf("\n");
}

bool hop_command_check(const hop_command_line *line, hop_error *error) {
    hop_assembly *assembly = hop_load_descriptor(line, error);
    if (assembly == NULL)
        return false;
    for (size_t index = 0; index < assembly->warnings.count; index++)
        fprintf(stderr, "%s\n", assembly->warnings.items[index]);
    if (!hop_has_option(line, HOP_OPTION_JSON))
        print_summary(assembly);
    hop_assembly_free(assembly);
    return true;
}
