/* Headers among the records. Files that were joined, or printed page by page, have them. */
#pragma once

#include "bindings/pipeline/csv_header.h"

/* Whether the row names each column of the header in its place, however it spells them. One cell
 * alone could as well be a value, and does not count. */
bool hop_csv_repeats_header(const hop_stage *stage, const hop_csv_header *header,
                            const hop_csv_row *row);

/* Whether a row that does not repeat the header looks like one all the same. */
bool hop_csv_is_other_header(const hop_stage *stage, const hop_csv_header *header,
                             const hop_csv_row *row, bool follows_record);
