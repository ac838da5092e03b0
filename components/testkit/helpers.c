/* The libraries that a worker loads on first use. They are installed relative to the kit's own. */
#include "components/testkit/kit.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const void *load(const char *file, const char *symbol, hop_error *error) {
    static const char landmark = 0;
    Dl_info place = {0};
    char own_path[PATH_MAX];
    if (dladdr(&landmark, &place) == 0 || realpath(place.dli_fname, own_path) == NULL) {
        hop_error_set_errno(error, "the test kit cannot find its own library");
        return NULL;
    }
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s/" HOP_HELPERS_FROM_LIBRARY "/%s",
             (int)(strrchr(own_path, '/') - own_path), own_path, file);

    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *found = handle == NULL ? NULL : dlsym(handle, symbol);
    if (found == NULL)
        hop_error_set(error, HOP_SYSTEM_FAILED, "%s. Install twohop again", dlerror());
    return found;
}

const hop_pipeline_library *hop_kit_load_pipelines(hop_error *error) {
    return load("pipelines.so", HOP_PIPELINE_LIBRARY_NAME, error);
}

const hop_database_library *hop_kit_load_databases(hop_error *error) {
    return load("postgres.so", HOP_DATABASE_LIBRARY_NAME, error);
}

const hop_database_library *hop_kit_refuse_databases(hop_error *error) {
    hop_error_set(error, HOP_INVALID,
                  "this test reaches no database. Stub the component, or open the test with "
                  ".uses_databases = true");
    return NULL;
}
