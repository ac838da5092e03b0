/* Text with places for a message's fields, such as "/charges/{reference}" or "{card.number}". */
#pragma once

#include "runtime/schema/schema.h"

typedef struct {
    const char *literal; /* What comes before the field. */
    const char *field;   /* NULL in a last piece that has none. */
} hop_template_piece;

/* Moves the first piece out of `rest`, into `arena`. Returns false at the end. */
bool hop_template_next(const char **rest, hop_template_piece *piece, hop_arena *arena);

/* Sets HOP_INVALID unless each place names one plain value of `type`. */
HOP_MUST_USE bool hop_template_check(const char *text, const hop_type *type, hop_arena *arena,
                                     hop_error *error);
