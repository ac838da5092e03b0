/* The bytes of a document, as text. */
#pragma once

#include "runtime/base/buffer.h"
#include "runtime/base/error.h"

bool hop_is_gzip(hop_bytes document);

/* Sets HOP_INVALID for a document that is empty, or is plainly no text. */
HOP_MUST_USE bool hop_document_check(hop_bytes document, hop_error *error);

/* Appends `text`, converted between two of iconv's encodings. On failure, with HOP_INVALID,
 * `output` has what came before the character. */
HOP_MUST_USE bool hop_recode(hop_bytes text, const char *from, const char *to, hop_buffer *output,
                             hop_error *error);

/* The size of the first line of `text`, with its LF, CRLF or CR. */
size_t hop_line_size(hop_bytes text);
/* How many lines end in `text`. */
uint64_t hop_count_line_ends(hop_bytes text);

/* Returns `text` without the white space at its ends. */
hop_bytes hop_trim(hop_bytes text);
