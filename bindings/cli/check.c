#include "bindings/cli/check.h"

#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "bindings/cli/backup.h"
#include "bindings/cli/output.h"
#include "runtime/base/text.h"
#include "runtime/host/inspector.h"
#include "runtime/recovery/misfits.h"
#include "runtime/store/identity.h"

const char *hop_worker_program(hop_arena *arena) {
    char self[PATH_MAX] = {0};
    char *last_slash =
        readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? strrchr(self, '/') : NULL;
    return hop_arena_printf(arena, "%.*s/" HOP_WORKER_FROM_COMMAND,
                            last_slash == NULL ? 0 : (int)(last_slash - self), self);
}

static json_t *list_of(const char *const *lines, size_t count) {
    json_t *list = json_array();
    for (size_t index = 0; index < count; index++)
        json_array_append_new(list, json_string(lines[index]));
    return list;
}

static void print_json(const hop_assembly *assembly, const hop_mistakes *mistakes,
                       hop_texts misfits) {
    hop_texts warnings = assembly == NULL ? (hop_texts){0} : assembly->warnings;
    hop_print_json(json_pack(
        "{s:s?, s:o, s:o, s:o}", "module", assembly == NULL ? NULL : assembly->module, "mistakes",
        list_of(mistakes->lines, mistakes->count), "warnings",
        list_of(warnings.items, warnings.count), "misfits", list_of(misfits.items, misfits.count)));
}

static void print_lines(const char *const *lines, size_t count) {
    for (size_t index = 0; index < count; index++)
        fprintf(stderr, "%s\n", lines[index]);
}

hop_assembly *hop_load_descriptor_by(const hop_command_line *line, hop_inspector inspector,
                                     hop_error *error) {
    signal(SIGCHLD, SIG_DFL); /* Inherited as ignored, it would hide how a worker ended. */
    hop_mistakes mistakes = {0};
    hop_assembly *assembly = hop_assembly_load(line->operands.items[0], inspector, &mistakes);
    print_lines(mistakes.lines, mistakes.count);
    if (assembly == NULL && hop_has_option(line, HOP_OPTION_JSON))
        print_json(NULL, &mistakes, (hop_texts){0});
    hop_arena_free(&mistakes.arena);
    if (assembly == NULL)
        hop_error_set(error, HOP_USAGE, "%s", "");
    return assembly;
}

hop_assembly *hop_load_descriptor(const hop_command_line *line, hop_error *error) {
    return hop_load_descriptor_by(line, hop_worker_inspector(hop_worker_program(line->arena)),
                                  error);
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

static bool check_owner(hop_store *store, const hop_command_line *line, const char *module,
                        hop_error *error) {
    hop_transaction *transaction = hop_store_begin(store, line->arena);
    const char *owner = hop_identity_peek(transaction, error);
    hop_transaction_roll_back(transaction);
    return owner != NULL &&
           (hop_text_equals(owner, module) ||
            hop_error_set(error, HOP_CONFLICT,
                          "%s belongs to module \"%s\", not \"%s\". Give each module a directory "
                          "of its own",
                          hop_data_path(line), owner, module));
}

static bool find_misfits(const hop_command_line *line, const hop_assembly *assembly,
                         hop_texts *misfits, hop_error *error) {
    if (!hop_has_option(line, HOP_OPTION_DATA))
        return true;
    hop_store *store = hop_snapshot_open(line, error);
    bool is_read = store != NULL && check_owner(store, line, assembly->module, error) &&
                   hop_misfits_survey(store, assembly, line->arena, misfits, error);
    hop_store_close(store);
    return is_read;
}

static bool review(const hop_command_line *line, const hop_assembly *assembly, hop_error *error) {
    hop_texts misfits = {0};
    print_lines(assembly->warnings.items, assembly->warnings.count);
    if (!find_misfits(line, assembly, &misfits, error))
        return false;
    print_lines(misfits.items, misfits.count);
    bool fits = misfits.count == 0 || hop_has_option(line, HOP_OPTION_FORCE);
    if (hop_has_option(line, HOP_OPTION_JSON))
        print_json(assembly, &(hop_mistakes){0}, misfits);
    else if (fits)
        print_summary(assembly);
    return fits || hop_error_set(error, HOP_CONFLICT, HOP_MISFIT_ADVICE);
}

bool hop_command_check(const hop_command_line *line, hop_error *error) {
    hop_assembly *assembly = hop_load_descriptor(line, error);
    bool is_sound = assembly != NULL && review(line, assembly, error);
    hop_assembly_free(assembly);
    return is_sound;
}
