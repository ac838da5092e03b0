/* A module's data directory, and who may use the store in it.
 *
 * There are two locks, and each goes when its holder does. An engine holds the first for as long as
 * it runs. Whoever has the store open holds the second: the engine, or for a moment a command that
 * works on a stopped module. So such a command delays a starting engine, but never refuses it. An
 * engine that waits as a standby shows that with a third. */
#pragma once

#include "runtime/base/error.h"

/* How the names of the console's token files begin. */
#define HOP_TOKEN_FILE_PREFIX "console-token"

/* See store_pointer.h. */
#define HOP_POINTER_FILE_NAME "store.postgres"

typedef struct {
    const char *path; /* Borrowed. */
    int descriptor;
    int lock_file;
} hop_data_directory;

/* Creates the directory if need be, makes it private, and takes both locks. Fails with HOP_CONFLICT
 * if an engine runs there. On success and on failure alike, close `directory` afterwards. */
HOP_MUST_USE bool hop_data_directory_claim(hop_data_directory *directory, const char *path,
                                           hop_error *error);

/* Opens a directory in which a module has run, and takes no lock. Close it as above. */
HOP_MUST_USE bool hop_data_directory_visit(hop_data_directory *directory, const char *path,
                                           hop_error *error);

bool hop_data_directory_has_engine(const hop_data_directory *directory);

void hop_data_directory_set_standby(const hop_data_directory *directory, bool is_standby);
bool hop_data_directory_has_standby(const hop_data_directory *directory);

typedef enum { HOP_STORE_NOWHERE, HOP_STORE_IN_DIRECTORY, HOP_STORE_IN_POSTGRES } hop_store_site;

/* A store's file counts for more than a pointer, which an unfinished move may have left. */
hop_store_site hop_data_directory_store_site(const hop_data_directory *directory);

/* The new name outlasts a loss of power. */
HOP_MUST_USE bool hop_data_directory_rename(const hop_data_directory *directory, const char *name,
                                            const char *new_name, hop_error *error);

/* Takes the second lock, if it is free. */
HOP_MUST_USE bool hop_data_directory_borrow_store(const hop_data_directory *directory);

void hop_data_directory_close(hop_data_directory *directory);

/* Opens a directory. What is missing of its path is made first, private and synced. Returns -1,
 * with errno, on failure. */
int hop_make_directory(const char *path);
