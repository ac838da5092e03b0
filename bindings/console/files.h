/* What the build has put into the program. */
#pragma once

#include "runtime/base/bytes.h"

typedef struct {
    const char *path; /* Such as "/index.html". */
    hop_bytes content;
} hop_console_file;

/* Ends with an entry whose path is NULL. */
extern const hop_console_file hop_console_files[];

/* A FileDescriptorSet of twohop/admin.proto. */
extern const hop_bytes hop_admin_descriptors;
