/* A module while `twohop run` has it. Its store and its listeners last for the whole run. Its
 * engine, its workers and the other bindings last for one build, which a reload replaces. */
#pragma once

#include "runtime/host/held_store.h"
#include "runtime/host/kept_library.h"

/* A descriptor and the library that it was checked against. Start one zeroed. */
typedef struct {
    hop_assembly *assembly;
    hop_kept_library library;
} hop_build;

typedef struct {
    const char *descriptor_path;
    const char *data_path;
    const char *worker_program;
    const char *paused_by; /* May be NULL. */
    hop_logger logger;

    hop_data_directory directory;
    hop_engine_place place;
    hop_held_store held;
    hop_bindings lasting;

    hop_build build;
    hop_engine *engine;
    hop_bindings bindings; /* The lasting ones, and then those of the engine. */

    hop_reloads reloads;
    hop_build next;
    /* The store and the listeners borrow from the first for good, and requests from later ones. */
    hop_assembly **former_assemblies;
    size_t former_count;
    bool is_reloading;
    bool is_stopping;
    hop_arena arena;
} hop_running_module;

/* module.c: also for one whose descriptor has had mistakes. */
void hop_build_free(hop_build *build);

/* module.c: opens an engine on `build`, and then the bindings that belong to that. The last undoes
 * both, also after a failure. */
HOP_MUST_USE bool hop_module_open_engine(hop_running_module *module, const hop_build *build,
                                         bool is_forced, hop_error *error);
HOP_MUST_USE bool hop_module_connect(hop_running_module *module, const hop_build *build,
                                     hop_error *error);
void hop_module_close_engine(hop_running_module *module);

/* module.c: closes those from `first` on, the last first. */
void hop_bindings_close(hop_bindings *bindings, size_t first);

/* reloader.c: adds the lasting binding that prepares each reload, and then sets `is_reloading`. */
void hop_reloader_open(hop_running_module *module);

/* reloader.c: once the engine has stopped, starts one on the next build, or else on the present one
 * again. Fails only if neither starts. */
HOP_MUST_USE bool hop_reloader_switch(hop_running_module *module, hop_error *error);
