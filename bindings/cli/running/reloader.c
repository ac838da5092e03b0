/* A reload: a trial of the new build while the old one runs, and then an orderly stop and a start
 * within the same process. The store stays open, and so do the listeners' connections. */
#include "bindings/cli/running/module.h"
#include "bindings/cli/running/trial.h"
#include "bindings/postgres/databases.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/engine/splitting.h"

typedef struct {
    hop_running_module *module;
    hop_trial trial;
} reloader;

static void end_reload(hop_running_module *module, bool has_succeeded) {
    hop_reloads *reloads = &module->reloads;
    reloads->ended_count++;
    reloads->has_succeeded = has_succeeded;
    if (has_succeeded)
        hop_logger_printf(module->logger, HOP_LEVEL_INFO, "reload", "the new build is running");
    else
        hop_logger_printf(module->logger, HOP_LEVEL_WARNING, "reload",
                          "the new build is refused, and the former one goes on: %s",
                          hop_buffer_text(&reloads->report));
    hop_build_free(&module->next);
}

static bool report_error(hop_running_module *module, const hop_error *error) {
    hop_buffer_printf(&module->reloads.report, "%s\n", error->text);
    return false;
}

/* ---- While the former build runs */

static bool load_next(hop_running_module *module) {
    hop_mistakes mistakes = {0};
    hop_build *next = &module->next;
    next->library.worker_program = module->worker_program;
    next->assembly = hop_assembly_load(module->descriptor_path,
                                       hop_keeping_inspector(&next->library), &mistakes);
    for (size_t index = 0; index < mistakes.count; index++)
        hop_buffer_printf(&module->reloads.report, "%s\n", mistakes.lines[index]);
    hop_arena_free(&mistakes.arena);
    return next->assembly != NULL;
}

static bool check_restart_keys(hop_running_module *module) {
    hop_arena arena = {0};
    hop_texts keys =
        hop_assembly_restart_keys(module->build.assembly, module->next.assembly, &arena);
    for (size_t index = 0; index < keys.count; index++)
        hop_buffer_printf(&module->reloads.report,
                          "%s has changed, which needs a restart. Change it back, or stop the "
                          "module and run it again.\n",
                          keys.items[index]);
    hop_arena_free(&arena);
    return keys.count == 0;
}

/* An engine that has stopped could not start again. */
static bool check_store(const hop_running_module *module, hop_error *error) {
    const char *trouble = hop_trouble_obstacle(module->engine);
    return trouble == NULL ||
           hop_error_set(error, HOP_STORE_FAILED, "the store has to work first: %s", trouble);
}

static bool enlists(const hop_assembly *assembly, const hop_database_url *url) {
    for (size_t index = 0; index < assembly->database_count; index++)
        if (hop_text_equals(assembly->databases[index].url->text, url->text))
            return true;
    return false;
}

/* The engine stands still while it waits for a server, so only new ones are asked. */
static bool check_new_databases(const hop_running_module *module, hop_error *error) {
    const hop_assembly *next = module->next.assembly;
    for (size_t index = 0; index < next->database_count; index++) {
        if (!enlists(module->build.assembly, next->databases[index].url) &&
            !hop_postgres_check_database(&next->databases[index], error))
            return false;
        hop_held_store_show_life(&module->held);
    }
    return true;
}

static bool prepare(hop_running_module *module) {
    hop_error error;
    return load_next(module) && check_restart_keys(module) &&
           ((check_new_databases(module, &error) && check_store(module, &error)) ||
            report_error(module, &error));
}

static void begin_reload(reloader *self) {
    hop_running_module *module = self->module;
    hop_reloads *reloads = &module->reloads;
    reloads->is_wanted = false;
    reloads->begun_count++;
    hop_buffer_clear(&reloads->report);
    hop_error error;
    if (!hop_trial_begin(&self->trial, module->descriptor_path, module->data_path,
                         reloads->is_forced, &error))
        end_reload(module, report_error(module, &error));
}

static void receive(void *argument) {
    reloader *self = argument;
    hop_running_module *module = self->module;
    if (module->reloads.is_wanted)
        begin_reload(self);
    bool has_passed = false;
    if (self->trial.pid == 0 || !hop_trial_read(&self->trial, &module->reloads.report, &has_passed))
        return;
    module->is_reloading = has_passed && prepare(module);
    if (module->is_reloading)
        hop_logger_printf(module->logger, HOP_LEVEL_INFO, "reload",
                          "the new build is sound: running deliveries get %s",
                          hop_format_duration(module->build.assembly->shutdown_grace_ms).text);
    else
        end_reload(module, false);
}

static int descriptor(void *argument) {
    const reloader *self = argument;
    return self->trial.pid == 0 ? -1 : self->trial.findings;
}

static uint64_t patience_ms(void *argument) {
    const reloader *self = argument;
    return self->module->reloads.is_wanted ? 0 : HOP_NEVER;
}

static void close_reloader(void *argument) {
    hop_trial_cancel(&((reloader *)argument)->trial);
}

void hop_reloader_open(hop_running_module *module) {
    static const hop_binding_operations operations = {.descriptor = descriptor,
                                                      .patience_ms = patience_ms,
                                                      .receive = receive,
                                                      .close = close_reloader};
    reloader *self = HOP_NEW(&module->lasting.arena, reloader);
    self->module = module;
    hop_bindings_add(&module->lasting, &operations, self);
}

/* ---- Once it has stopped */

static bool start(hop_running_module *module, const hop_build *build, bool is_forced,
                  hop_error *error) {
    hop_module_close_engine(module);
    return hop_module_open_engine(module, build, is_forced, error) &&
           hop_module_connect(module, build, error);
}

static void turn_listeners_over(hop_running_module *module) {
    bool are_done = true;
    for (size_t index = 0; index < module->lasting.count; index++) {
        hop_binding binding = module->lasting.items[index];
        if (binding.operations->follow != NULL)
            are_done &=
                binding.operations->follow(binding.self, module->engine, module->build.assembly);
    }
    for (size_t index = 1; are_done && index + 1 < module->former_count; index++) {
        hop_assembly_free(module->former_assemblies[index]);
        module->former_assemblies[index] = NULL;
    }
}

static void adopt_next(hop_running_module *module) {
    HOP_PUSH(&module->arena, module->former_assemblies, module->former_count,
             module->build.assembly);
    hop_kept_library_close(&module->build.library);
    module->build = module->next;
    module->next = (hop_build){0};
}

bool hop_reloader_switch(hop_running_module *module, hop_error *error) {
    module->is_reloading = false;
    bool has_started = start(module, &module->next, module->reloads.is_forced, error) ||
                       report_error(module, error);
    if (has_started)
        adopt_next(module);
    else if (!start(module, &module->build, false, error))
        return false;
    turn_listeners_over(module);
    end_reload(module, has_started);
    return true;
}
