/* twohop run: wires the store, the engine, the bindings and the host together. */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/check.h"
#include "bindings/cli/running/module.h"
#include "bindings/console/console.h"
#include "bindings/console/tokens.h"
#include "bindings/http/server.h"
#include "bindings/postgres/databases.h"
#include "bindings/zmq/zmq_export.h"
#include "runtime/base/text.h"
#include "runtime/host/host.h"
#include "runtime/host/log_output.h"
#include "runtime/host/service_manager.h"

static bool choose_logger(const hop_command_line *line, hop_logger *logger, hop_error *error) {
    const char *format = hop_option_value(line, HOP_OPTION_LOG);
    bool is_json = format != NULL && hop_text_equals(format, "json");
    *logger = is_json ? hop_json_logger() : hop_text_logger();
    return is_json || format == NULL || hop_text_equals(format, "text") ||
           hop_error_set(error, HOP_USAGE, "--log is text or json, not \"%.64s\"", format);
}

static bool is_stopping(void *self) {
    return ((const hop_running_module *)self)->is_stopping || hop_host_holds_stop_signal();
}

/* Those of a standby have to be handed out before it takes over. */
static bool provide_tokens(const hop_running_module *module, hop_error *error) {
    hop_console_token token;
    return module->build.assembly->store_url == NULL ||
           module->build.assembly->listen.console.text == NULL ||
           (hop_token_provide(module->data_path, HOP_TOKEN_OF_OPERATOR, &token, error) &&
            hop_token_provide(module->data_path, HOP_TOKEN_OF_READER, &token, error));
}

static bool check_databases(const hop_assembly *assembly, hop_error *error) {
    for (size_t index = 0; index < assembly->database_count; index++)
        if (!hop_postgres_check_database(&assembly->databases[index], error))
            return false;
    return true;
}

static bool take_store(hop_running_module *module, hop_error *error) {
    module->place = (hop_engine_place){.directory = &module->directory,
                                       .assembly = module->build.assembly,
                                       .descriptor_path = module->descriptor_path,
                                       .logger = module->logger,
                                       .stop_check = {is_stopping, module}};
    if (!hop_held_store_take(&module->held, &module->place, error))
        return hop_error_prefix(error, "cannot use %s", module->data_path);
    hop_held_store_keep(&module->held, &module->lasting);
    return true;
}

static bool open_listeners(hop_running_module *module, hop_error *error) {
    hop_engine *engine = module->engine;
    const hop_assembly *assembly = module->build.assembly;
    hop_bindings *bindings = &module->lasting;
    return hop_zmq_listen_locally(engine, assembly, module->directory.descriptor, bindings,
                                  error) &&
           (assembly->listen.zmq_endpoint == NULL ||
            hop_zmq_listen(engine, assembly, module->logger, bindings, error)) &&
           (assembly->listen.http.text == NULL ||
            hop_http_listen(engine, assembly, bindings, error)) &&
           (assembly->listen.console.text == NULL ||
            hop_console_listen(engine, assembly, module->data_path, bindings, error));
}

static void announce(const hop_running_module *module) {
    const hop_listen_model *listen = &module->build.assembly->listen;
    hop_buffer text = {0};
    hop_buffer_printf(&text, "module %s is running in %s", module->build.assembly->module,
                      module->data_path);
    if (module->build.assembly->store_url != NULL)
        hop_buffer_printf(&text, ", with its store in %s",
                          module->build.assembly->store_url->description);
    if (listen->zmq_endpoint != NULL)
        hop_buffer_printf(&text, ", and listens on %s", listen->zmq_endpoint);
    if (listen->http.text != NULL)
        hop_buffer_printf(&text, ", and serves %s://%s", listen->tls_key == NULL ? "http" : "https",
                          listen->http.text);
    if (listen->console.text != NULL)
        hop_buffer_printf(&text, ", and has its console on %s", listen->console.text);
    hop_logger_printf(module->logger, HOP_LEVEL_INFO, "start", "%s", hop_buffer_text(&text));
    hop_buffer_free(&text);
    hop_tell_service_manager("READY=1\nSTATUS=running");
}

static void log_warnings(const hop_running_module *module) {
    const hop_texts *warnings = &module->build.assembly->warnings;
    for (size_t index = 0; index < warnings->count; index++)
        hop_logger_printf(module->logger, HOP_LEVEL_WARNING, "descriptor", "%s",
                          warnings->items[index]);
}

static bool run_engine(hop_running_module *module, hop_error *error) {
    hop_host_options options = {
        .pool = {.engine = module->engine,
                 .assembly = module->build.assembly,
                 .library = &module->build.library,
                 .logger = module->logger},
        .bindings = module->bindings.items,
        .binding_count = module->bindings.count,
        .is_stopping = &module->is_stopping,
        .is_reloading = &module->is_reloading,
    };
    return hop_host_run(options, error);
}

static bool serve(hop_running_module *module, hop_error *error) {
    log_warnings(module);
    announce(module);
    while (run_engine(module, error)) {
        if (module->is_stopping)
            return true;
        if (!hop_reloader_switch(module, error))
            return false;
    }
    return false;
}

static bool run_module(hop_running_module *module, bool is_forced, hop_error *error) {
    if (!hop_data_directory_claim(&module->directory, module->data_path, error) ||
        !provide_tokens(module, error) || !check_databases(module->build.assembly, error))
        return false;
    if (!take_store(module, error))
        return error->code == HOP_CONFLICT && is_stopping(module); /* As a standby. */
    hop_reloader_open(module);
    return hop_module_open_engine(module, &module->build, is_forced, error) &&
           open_listeners(module, error) && hop_module_connect(module, &module->build, error) &&
           serve(module, error);
}

static void close_module(hop_running_module *module) {
    hop_bindings_close(&module->bindings, module->lasting.count);
    hop_bindings_close(&module->lasting, 0);
    hop_engine_close(module->engine);
    hop_held_store_close(&module->held);
    hop_data_directory_close(&module->directory);
    hop_build_free(&module->next);
    for (size_t index = 0; index < module->former_count; index++)
        hop_assembly_free(module->former_assemblies[index]);
    hop_buffer_free(&module->reloads.report);
    hop_arena_free(&module->arena);
}

static bool load_build(hop_running_module *module, const hop_command_line *line, hop_error *error) {
    hop_build *build = &module->build;
    build->library.worker_program = module->worker_program;
    build->assembly = hop_load_descriptor_by(line, hop_keeping_inspector(&build->library), error);
    return build->assembly != NULL;
}

bool hop_command_run(const hop_command_line *line, hop_error *error) {
    hop_running_module module = {.descriptor_path = line->operands.items[0],
                                 .data_path = hop_data_path(line),
                                 .worker_program = hop_worker_program(line->arena)};
    if (hop_has_option(line, HOP_OPTION_PAUSED))
        module.paused_by = hop_operator_name(line->arena);
    bool has_run = choose_logger(line, &module.logger, error) && load_build(&module, line, error);
    if (has_run) {
        hop_host_hold_signals();
        has_run = run_module(&module, hop_has_option(line, HOP_OPTION_FORCE), error);
        if (has_run)
            hop_logger_printf(module.logger, HOP_LEVEL_INFO, "stop", "module %s has stopped",
                              module.build.assembly->module);
        close_module(&module);
    }
    hop_build_free(&module.build);
    return has_run;
}
