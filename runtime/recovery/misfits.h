/* Misfits: the waiting messages and the states that a new build would misread, or has no operation
 * for. The store's own descriptors tell how they were written. Only a destination whose types have
 * changed in such a way is read at all. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/instances/line.h"

#define HOP_MISFIT_ADVICE                                                                          \
    "Let the former build finish them, or add --force, which makes failed events of such "         \
    "messages and suspends such instances"

typedef struct hop_misfit_scan hop_misfit_scan;

/* It lasts as long as its transaction. */
typedef struct {
    hop_queue *queue;
    const char *problem;
    Twohop__Reason reason;
    hop_message *message; /* NULL for the state of `line`. */
    uint64_t position;
    uint64_t due_tick; /* 0 unless the message is scheduled. */
    hop_line line;
} hop_misfit;

/* It borrows `assembly` and `directory`, which has to be as the former build has left it. The scan
 * then follows the renames that the new one makes. */
HOP_NEVER_NULL hop_misfit_scan *hop_misfit_scan_new(const hop_assembly *assembly,
                                                    const hop_directory *directory,
                                                    hop_transaction *transaction);
void hop_misfit_scan_free(hop_misfit_scan *scan);
bool hop_misfit_scan_has_ended(const hop_misfit_scan *scan);

/* Returns false at the end, and also once `transaction` has read enough to give way to another. */
HOP_MUST_USE bool hop_misfit_scan_next(hop_misfit_scan *scan, hop_transaction *transaction,
                                       hop_misfit *misfit);

/* Gives a line for each kind of misfit on each destination, in `arena`. It commits nothing. */
HOP_MUST_USE bool hop_misfits_survey(hop_store *store, const hop_assembly *assembly,
                                     hop_arena *arena, hop_texts *lines, hop_error *error);
