#include "bindings/cli/running/module.h"

#include "bindings/amqp/export.h"
#include "bindings/postgres/databases.h"
#include "bindings/zmq/zmq_link.h"

#include <sys/random.h>

void hop_build_free(hop_build *build) {
    hop_kept_library_close(&build->library);
    hop_assembly_free(build->assembly);
    build->assembly = NULL;
}

bool hop_module_open_engine(hop_running_module *module, const hop_build *build, bool is_forced,
                            hop_error *error) {
    hop_engine_options options = {.store = module->held.store,
                                  .assembly = build->assembly,
                                  .clock = hop_system_clock(),
                                  .logger = module->logger,
                                  .paused_by = module->paused_by,
                                  .is_forced = is_forced,
                                  .reloads = &module->reloads};
    if (getrandom(&options.seed, sizeof options.seed, 0) != sizeof options.seed)
        return hop_error_set_errno(error, "cannot draw a random number");
    module->paused_by = NULL;
    module->engine = hop_engine_open(options, error);
    return module->engine != NULL || hop_error_prefix(error, "cannot use %s", module->data_path);
}

bool hop_module_connect(hop_running_module *module, const hop_build *build, hop_error *error) {
    hop_bindings *bindings = &module->bindings;
    for (size_t index = 0; index < module->lasting.count; index++)
        hop_bindings_add(bindings, module->lasting.items[index].operations,
                         module->lasting.items[index].self);
    return hop_postgres_open_databases(module->engine, build->assembly, bindings, error) &&
           hop_zmq_open_links(module->engine, build->assembly, bindings, error) &&
           hop_amqp_open_exports(module->engine, build->assembly, bindings, error);
}

void hop_bindings_close(hop_bindings *bindings, size_t first) {
    for (size_t index = bindings->count; index-- > first;) {
        hop_binding binding = bindings->items[index];
        if (binding.operations->close != NULL)
            binding.operations->close(binding.self);
    }
    hop_arena_free(&bindings->arena);
    *bindings = (hop_bindings){0};
}

void hop_module_close_engine(hop_running_module *module) {
    hop_bindings_close(&module->bindings, module->lasting.count);
    hop_engine_close(module->engine);
    module->engine = NULL;
}
