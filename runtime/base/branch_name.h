/* What a database knows a unit of work's prepared transaction by. No name is ever used twice. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>

typedef struct {
    uint64_t store;
    uint64_t epoch;  /* The start of the engine. */
    uint64_t token;  /* Of the dispatch. */
    uint32_t number; /* Tells a unit's branches apart, as two databases may share a server. */
} hop_branch_name;

/* It holds nothing that would need quoting in SQL. */
typedef struct {
    char text[80];
} hop_branch_text;

hop_branch_text hop_branch_name_format(hop_branch_name name);

/* Returns false for any text that the other would not write. */
bool hop_branch_name_parse(const char *text, hop_branch_name *name);
