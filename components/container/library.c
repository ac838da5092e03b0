#include "components/container/library.h"

#include "runtime/base/sized.h"
#include "runtime/base/worker_link.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t padded(size_t size) {
    return (size + 3) & ~(size_t)3;
}

static void read_notes(const uint8_t *notes, size_t size, hop_library *library) {
    ElfW(Nhdr) note;
    for (size_t offset = 0; offset + sizeof note <= size;) {
        memcpy(&note, notes + offset, sizeof note);
        size_t content = offset + sizeof note + padded(note.n_namesz);
        offset = content + padded(note.n_descsz);
        if (note.n_type != NT_GNU_BUILD_ID || offset > size)
            continue;
        for (size_t index = 0; index < note.n_descsz && 2 * index + 2 < sizeof library->build;
             index++)
            snprintf(library->build + 2 * index, 3, "%02x", notes[content + index]);
    }
}

/* A library is mapped from its first byte, so its own headers say where its notes are. */
static void read_build(hop_library *library) {
    Dl_info place;
    if (dladdr(library->module, &place) == 0)
        return;
    const uint8_t *base = place.dli_fbase;
    const ElfW(Ehdr) *header = place.dli_fbase;
    const ElfW(Phdr) *segments = (const void *)(base + header->e_phoff);
    for (size_t index = 0; index < header->e_phnum; index++)
        if (segments[index].p_type == PT_NOTE)
            read_notes(base + segments[index].p_vaddr, segments[index].p_memsz, library);
}

/* A later release may have put a meaning into fields that this one would pass over in silence. */
static bool check_release(const hop_module_contents *declared, const char *path, hop_error *error) {
    hop_module_contents module;
    hop_read_sized(&module, sizeof module, declared);
    if (module.release == NULL || strverscmp(module.release, HOP_RELEASE) <= 0)
        return true;
    return hop_error_set(error, HOP_INVALID,
                         "%s was built against twohop %.32s, and this is the earlier release %s. "
                         "Upgrade twohop, or build the module against this release",
                         path, module.release, HOP_RELEASE);
}

/* A library that calls functions of a later release still loads if they are left unbound. */
static bool check_release_unbound(const char *file, const char *path, hop_error *error) {
    void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    return handle == NULL || check_release(dlsym(handle, "hop_module"), path, error);
}

static bool explain_failure(const char *file, const char *path, hop_error *error) {
    const char *cause = dlerror();
    bool lacks_own_symbol = strstr(cause, "undefined symbol: hop_") != NULL;
    const char *cure = "Build it with twohop_add_module";
    if (lacks_own_symbol)
        cure = "Build it against this release of twohop";
    else if (strstr(cause, "undefined symbol") != NULL)
        cure = "Link the module with the source file or library that defines it";
    else if (strstr(cause, "cannot open shared object") != NULL)
        cure = "Install that library";
    hop_error_set(error, HOP_INVALID, "%s. %s", cause, cure);
    if (lacks_own_symbol)
        (void)check_release_unbound(file, path, error); /* Its reason is the better one. */
    return false;
}

static bool load_from(const char *file, const char *path, hop_library *library, hop_error *error) {
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle == NULL)
        return explain_failure(file, path, error);

    *library = (hop_library){.handle = handle, .module = dlsym(handle, "hop_module")};
    if (library->module == NULL)
        return hop_error_set(error, HOP_INVALID,
                             "%s is not a twohop module. Build it with twohop_add_module", path);
    read_build(library);
    return check_release(library->module, path, error);
}

bool hop_library_load(const char *path, hop_library *library, hop_error *error) {
    /* A backtrace reads the file again, perhaps after a handler has changed directory. */
    char absolute_path[PATH_MAX];
    if (realpath(path, absolute_path) == NULL)
        return hop_error_set(error, HOP_INVALID,
                             "%s: %s. Build the module and use the descriptor in its build "
                             "directory, or name the file with \"library:\"",
                             path, strerror(errno));
    return load_from(absolute_path, path, library, error);
}

void hop_library_list_dependencies(const hop_library *library, Twohop__Worker__Catalogue *catalogue,
                                   hop_arena *arena) {
    const struct link_map *loaded = NULL;
    dlinfo(library->handle, RTLD_DI_LINKMAP, &loaded);
    while ((loaded = loaded->l_next) != NULL)
        HOP_PUSH(arena, catalogue->dependencies, catalogue->n_dependencies, loaded->l_name);
}

/* The copy has no $ORIGIN to find its dependencies by, but takes those that are there already. Its
 * path has the number of the process, so that a debugger can open it too. */
bool hop_library_load_planned(const Twohop__Worker__Plan *plan, hop_library *library,
                              hop_error *error) {
    if (!plan->is_library_kept)
        return hop_library_load(plan->library, library, error);
    for (size_t index = plan->n_dependencies; index-- > 0;)
        dlopen(plan->dependencies[index], RTLD_LAZY | RTLD_LOCAL);
    char copy[48];
    snprintf(copy, sizeof copy, "/proc/%d/fd/%d", getpid(), HOP_LIBRARY_DESCRIPTOR);
    return load_from(copy, plan->library, library, error);
}

static const void *load_own(const char *file, const char *symbol, hop_error *error) {
    char program[PATH_MAX] = {0};
    const char *last_slash =
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s/%s", last_slash == NULL ? 0 : (int)(last_slash - program),
             program, file);

    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *found = handle == NULL ? NULL : dlsym(handle, symbol);
    if (found == NULL)
        hop_error_set(error, HOP_SYSTEM_FAILED, "%s. Install twohop again", dlerror());
    return found;
}

const hop_import_binding *hop_binding_load(const Twohop__Worker__Import *import, hop_error *error) {
    const char *file = "zmq-import.so";
    if (import->http != NULL)
        file = "http-import.so";
    else if (import->amqp != NULL)
        file = "amqp-import.so";
    return load_own(file, HOP_IMPORT_BINDING_NAME, error);
}

const hop_pipeline_library *hop_pipelines_load(hop_error *error) {
    return load_own("pipelines.so", HOP_PIPELINE_LIBRARY_NAME, error);
}

const hop_database_library *hop_databases_load(hop_error *error) {
    return load_own("postgres.so", HOP_DATABASE_LIBRARY_NAME, error);
}
