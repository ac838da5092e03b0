/* twohop run: wires the store, the engine, the bindings and the host together. */
#include <sys/random.h>

#include "bindings/amqp/export.h"
#include "bindings/cli/admin_client.h"
#include "bindings/cli/check.h"
#include "bindings/console/console.h"
#include "bindings/console/tokens.h"
#include "bindings/http/server.h"
#include "bindings/postgres/databases.h"
#include "bindings/zmq/zmq_export.h"
#include "bindings/zmq/zmq_link.h"
#include "runtime/base/buffer.h"
#include "runtime/base/text.h"
#include "runtime/host/held_store.h"
#include "runtime/host/host.h"
#include "runtime/host/log_output.h"

typedef struct {
    const char *data_path;
    const char *paused_by; /* May be NULL. */
    hop_logger logger;
    hop_assembly *assembly;
    hop_data_directory directory;
    hop_engine_place place;
    hop_held_store held;
    hop_engine *engine;
    hop_bindings bindings;
    bool is_stopping;
} running_module;

static bool choose_logger(const hop_command_line *line, hop_logger *logger, hop_error *error) {
    const char *format = hop_option_value(line, HOP_OPTION_LOG);
    bool is_json = format != NULL && hop_text_equals(format, "json");
    *logger = is_json ? hop_json_logger() : hop_text_logger();
    return is_json || format == NULL || hop_text_equals(format, "text") ||
           hop_error_set(error, HOP_USAGE, "--log is text or json, not \"%.64s\"", format);
}

static bool is_stopping(void *self) {
    return ((const running_module *)self)->is_stopping || hop_host_holds_stop_signal();
}

/* Those of a standby have to be handed out before it takes over. */
static bool provide_tokens(const running_module *module, hop_error *error) {
    hop_console_token token;
    return module->assembly->store_url == NULL || module->assembly->listen.console.text == NULL ||
           (hop_token_provide(module->data_path, HOP_TOKEN_OF_OPERATOR, &token, error) &&
            hop_token_provide(module->data_path, HOP_TOKEN_OF_READER, &token, error));
}

static bool take_store(running_module *module, const char *descriptor_path, hop_error *error) {
    module->place = (hop_engine_place){.directory = &module->directory,
                                       .assembly = module->assembly,
                                       .descriptor_path = descriptor_path,
                                       .logger = module->logger,
                                       .stop_check = {is_stopping, module}};
    if (!hop_held_store_take(&module->held, &module->place, error))
        return hop_error_prefix(error, "cannot use %s", module->data_path);
    hop_held_store_keep(&module->held, &module->bindings);
    return true;
}

static bool open_engine(running_module *module, hop_error *error) {
    hop_engine_options options = {.store = module->held.store,
                                  .assembly = module->assembly,
                                  .clock = hop_system_clock(),
                                  .logger = module->logger,
                                  .paused_by = module->paused_by};
    if (getrandom(&options.seed, sizeof options.seed, 0) != sizeof options.seed)
        return hop_error_set_errno(error, "cannot draw a random number");
    module->engine = hop_engine_open(options, error);
    return module->engine != NULL || hop_error_prefix(error, "cannot use %s", module->data_path);
}

static bool open_bindings(running_module *module, hop_error *error) {
    hop_engine *engine = module->engine;
    const hop_assembly *assembly = module->assembly;
    hop_bindings *bindings = &module->bindings;
    return hop_postgres_open_databases(engine, assembly, bindings, error) &&
           hop_zmq_listen_locally(engine, assembly, module->directory.descriptor, bindings,
                                  error) &&
           (assembly->listen.zmq_endpoint == NULL ||
            hop_zmq_listen(engine, assembly, module->logger, bindings, error)) &&
           (assembly->listen.http.text == NULL ||
            hop_http_listen(engine, assembly, bindings, error)) &&
           (assembly->listen.console.text == NULL ||
            hop_console_listen(engine, assembly, module->data_path, bindings, error)) &&
           hop_zmq_open_links(engine, assembly, bindings, error) &&
           hop_amqp_open_exports(engine, assembly, bindings, error);
}

static void announce(const running_module *module) {
    const hop_listen_model *listen = &module->assembly->listen;
    hop_buffer text = {0};
    hop_buffer_printf(&text, "module %s is running in %s", module->assembly->module,
                      module->data_path);
    if (module->assembly->store_url != NULL)
        hop_buffer_printf(&text, ", with its store in %s",
                          module->assembly->store_url->description);
    if (listen->zmq_endpoint != NULL)
        hop_buffer_printf(&text, ", and listens on %s", listen->zmq_endpoint);
    if (listen->http.text != NULL)
        hop_buffer_printf(&text, ", and serves %s://%s", listen->tls_key == NULL ? "http" : "https",
                          listen->http.text);
    if (listen->console.text != NULL)
        hop_buffer_printf(&text, ", and has its console on %s", listen->console.text);
    hop_logger_printf(module->logger, HOP_LEVEL_INFO, "start", "%s", hop_buffer_text(&text));
    hop_buffer_free(&text);
}

static void log_warnings(const running_module *module) {
    const hop_texts *warnings = &module->assembly->warnings;
    for (size_t index = 0; index < warnings->count; index++)
        hop_logger_printf(module->logger, HOP_LEVEL_WARNING, "descriptor", "%s",
                          warnings->items[index]);
}

static bool serve(running_module *module, const char *worker_program, hop_error *error) {
    log_warnings(module);
    announce(module);
    hop_host_options options = {
        .pool = {.engine = module->engine,
                 .assembly = module->assembly,
                 .worker_program = worker_program,
                 .logger = module->logger},
        .bindings = module->bindings.items,
        .binding_count = module->bindings.count,
        .is_stopping = &module->is_stopping,
    };
    return hop_host_run(options, error);
}

static bool run_module(running_module *module, const hop_command_line *line, hop_error *error) {
    if (!hop_data_directory_claim(&module->directory, module->data_path, error) ||
        !provide_tokens(module, error))
        return false;
    if (!take_store(module, line->operands.items[0], error))
        return error->code == HOP_CONFLICT && is_stopping(module); /* As a standby. */
    return open_engine(module, error) && open_bindings(module, error) &&
           serve(module, hop_worker_program(line->arena), error);
}

static void close_module(running_module *module) {
    for (size_t index = module->bindings.count; index-- > 0;) {
        hop_binding binding = module->bindings.items[index];
        if (binding.operations->close != NULL)
            binding.operations->close(binding.self);
    }
    hop_arena_free(&module->bindings.arena);
    hop_engine_close(module->engine);
    hop_held_store_close(&module->held);
    hop_data_directory_close(&module->directory);
    hop_assembly_free(module->assembly);
}

bool hop_command_run(const hop_command_line *line, hop_error *error) {
    running_module module = {.data_path = hop_data_path(line)};
    if (hop_has_option(line, HOP_OPTION_PAUSED))
        module.paused_by = hop_operator_name(line->arena);
    if (!choose_logger(line, &module.logger, error))
        return false;
    module.assembly = hop_load_descriptor(line, error);
    if (module.assembly == NULL)
        return false;

    hop_host_hold_signals();
    bool has_run = run_module(&module, line, error);
    if (has_run)
        hop_logger_printf(module.logger, HOP_LEVEL_INFO, "stop", "module %s has stopped",
                          module.assembly->module);
    close_module(&module);
    return has_run;
}
