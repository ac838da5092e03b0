/* Reading the monitoring events or the audit log, oldest first: all, or with --limit the last few.
 */
#pragma once

#include "bindings/cli/command.h"
#include "bindings/cli/output.h"
#include "twohop/admin.pb-c.h"

typedef struct {
    void *const *items;
    size_t count;
    const Twohop__Admin__Browse *next; /* NULL on the last. */
} hop_page;

typedef struct {
    Twohop__Admin__Request__KindCase kind;
    const char *where;
    const char *headings;
    const char *if_empty;
    hop_page (*page_of)(const Twohop__Admin__Response *response);
    void (*print_json)(const void *item);
    void (*add_row)(hop_table *table, const void *item);
} hop_browsing;

HOP_MUST_USE bool hop_browse(const hop_command_line *line, const hop_browsing *browsing,
                             hop_error *error);
