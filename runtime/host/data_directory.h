/* A module's data directory, and who may use the store in it.
 *
 * There are two locks, and each goes when its holder does. An engine holds the first for as long as
 * it runs. Whoever has the store open holds the second: the engine, or for a moment a command that
 * works on a stopped module. So such a command delays a starting engine, but never refuses it. */
#pragma once

#include "runtime/base/error.h"

/* How the names of the console's token files begin. */
#define HOP_TOKEN_FILE_PREFIX "console-token"

typedef struct {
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

/* Takes the second lock, if it is free. */
HOP_MUST_USE bool hop_data_directory_borrow_store(const hop_data_directory *directory);

void hop_data_directory_close(hop_data_directory *directory);

/* Opens a directory. What is missing of its path is made first, private and synced. Returns -1,
 * with errno, on failure. */
int hop_make_directory(const char *path);
