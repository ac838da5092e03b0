/* A line: the messages of one key on a destination that keeps order, and the key's instance.
 *
 * The messages stay where they are in their queue. Only the one at the front is ever ready; the
 * others lie under a tick of the line's own (destinations/waits.h), where no listener meets them.
 * So a line that is blocked costs the others nothing, however long it is.
 *
 * A line has a record only while it has a front, a holder, an instance or leftovers. That lies
 * under a hash of its key, in the *line space* of its destination: a random number that keys the
 * hash, so that no sender can make two keys collide, and that passes to a destination's new name.
 */
#pragma once

#include "runtime/destinations/directory.h"
#include "runtime/instances/instance.h"

/* A zeroed one is no line's. */
typedef struct {
    uint64_t high;
    uint64_t low;
} hop_line_id;

/* What a line adds to the counts of its destination, and to the indexes. */
typedef struct {
    bool is_stored;
    bool has_instance;
    bool is_stopped;
    bool is_pending;
    bool is_clearing;
    uint64_t holder;
} hop_line_marks;

/* It lasts as long as its transaction. Of one line, only one may be open at a time. */
typedef struct {
    hop_queue *queue;
    hop_transaction *transaction;
    hop_line_id id;
    Twohop__Store__Line *record;
    hop_line_marks saved;
} hop_line;

/* A message of a line, and where it lies. `message` is NULL if there is none. */
typedef struct {
    hop_message *message;
    uint64_t position;
} hop_lined;

static inline bool hop_line_id_is_set(hop_line_id id) {
    return (id.high | id.low) != 0;
}

static inline bool hop_line_id_equals(hop_line_id left, hop_line_id right) {
    return left.high == right.high && left.low == right.low;
}

hop_line_id hop_line_id_of(const hop_queue *queue, const char *key);

/* One that has no record is empty. The instance of one that was damaged is not resumable. */
hop_line hop_line_open(hop_queue *queue, hop_transaction *transaction, const char *key);
hop_line hop_line_open_by_id(hop_queue *queue, hop_transaction *transaction, hop_line_id id);

/* Each opens a line, or returns false: the first with a record from `from` on; the next with a
 * pending operation; the first that is being cleared; the one that a message's failed event holds.
 */
HOP_MUST_USE bool hop_line_next(hop_queue *queue, hop_transaction *transaction, hop_line_id from,
                                hop_line *line);
HOP_MUST_USE bool hop_line_next_pending(hop_queue *queue, hop_transaction *transaction,
                                        hop_line_id after, hop_line *line);
HOP_MUST_USE bool hop_line_first_clearing(hop_queue *queue, hop_transaction *transaction,
                                          hop_line *line);
HOP_MUST_USE bool hop_line_held_by(const hop_directory *directory, hop_transaction *transaction,
                                   uint64_t id_number, hop_line *line);

/* Belongs after each change. */
void hop_line_save(hop_line *line);

/* Whether nothing of it may be delivered. */
static inline bool hop_line_is_stopped(const hop_line *line) {
    const hop_instance *instance = line->record->instance;
    return line->record->holder != 0 || line->record->clearing != NULL ||
           (instance != NULL && instance->standing != HOP_STANDING(RUNNING));
}

static inline bool hop_line_has_in_front(const hop_line *line, uint64_t position) {
    return line->record->has_front && line->record->front == position;
}

/* A front that has been lost to damage is forgotten here. */
hop_lined hop_line_front(hop_line *line);

/* The first message from `position` on that waits in the line; and the first that starts an
 * instance. The front of a line that is stopped waits there too. */
hop_lined hop_line_waiting(const hop_line *line, uint64_t position);
hop_lined hop_line_first_starter(const hop_line *line);

/* Lets a message wait in the line, in the order of its position. */
void hop_line_hold_back(const hop_line *line, hop_lined lined);

/* Gives a message its turn. `tick` is as for hop_queue_refile. */
void hop_line_call_up(hop_line *line, hop_lined lined, uint64_t tick);
