/* Where a PostgreSQL database is, as a URL or as libpq's `keyword=value` pairs. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

typedef struct {
    const char *text;        /* As it was given. It may hold secrets, so it is never shown. */
    const char *public_text; /* The same as pairs on one line, without the secrets. */
    const char *description; /* For people, such as `database "shop" at db:5432`. */
} hop_database_url;

/* Returns the URL in `arena`, or NULL with HOP_INVALID. The error quotes nothing of `text`. */
HOP_MUST_USE const hop_database_url *hop_database_url_parse(const char *text, hop_arena *arena,
                                                            hop_error *error);
