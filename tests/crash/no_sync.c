/* Preloaded into an engine, this switches the store's syncs off. The power test must then fail. */
#include <dlfcn.h>
#include <lmdb.h>
#include <stddef.h>

int mdb_env_open(MDB_env *env, const char *path, unsigned flags, mdb_mode_t mode) {
    int (*real_open)(MDB_env *, const char *, unsigned, mdb_mode_t) = NULL;
    *(void **)&real_open = dlsym(RTLD_NEXT, "mdb_env_open");
    return real_open(env, path, flags | MDB_NOSYNC, mode);
}
