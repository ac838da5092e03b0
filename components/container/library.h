/* The shared libraries of a module, of its imports, its pipelines and its databases, loaded into
 * this process for good. */
#pragma once

#include <twohop/generated.h>

#include "components/container/database.h"
#include "components/container/import.h"
#include "components/container/pipeline.h"
#include "runtime/base/error.h"

typedef struct {
    void *handle;
    const hop_module_contents *module;
    char build[41]; /* The linker's build id in hexadecimal; empty if it wrote none. */
} hop_library;

/* Refuses a library that was built against a later release. */
HOP_MUST_USE bool hop_library_load(const char *path, hop_library *library, hop_error *error);

/* The same, from the engine's copy if the plan has one. */
HOP_MUST_USE bool hop_library_load_planned(const Twohop__Worker__Plan *plan, hop_library *library,
                                           hop_error *error);

/* For the library that was loaded last. */
void hop_library_list_dependencies(const hop_library *library, Twohop__Worker__Catalogue *catalogue,
                                   hop_arena *arena);

/* These lie beside this program. */
HOP_MUST_USE const hop_import_binding *hop_binding_load(const Twohop__Worker__Import *import,
                                                        hop_error *error);
HOP_MUST_USE const hop_pipeline_library *hop_pipelines_load(hop_error *error);
HOP_MUST_USE const hop_database_library *hop_databases_load(hop_error *error);
