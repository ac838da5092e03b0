#include "runtime/engine/pause.h"

#include "runtime/engine/recall.h"
#include "runtime/recovery/audit.h"

static void set(hop_engine *engine, hop_queue *queue, bool is_paused) {
    hop_queue_amend(queue)->is_paused = is_paused;
    if (is_paused)
        hop_recall_mark(engine, queue);
}

/* `name` is NULL for all. */
static void record(hop_turn *turn, const char *name, bool is_paused, const char *who) {
    hop_audit_entry entry =
        hop_audit_entry_of(who, is_paused ? "pause" : "resume", name == NULL ? "" : name);
    entry.details = name == NULL ? "all destinations" : "";
    hop_audit_add(turn->transaction, &entry, turn->now);
    hop_log_line line = {.level = HOP_LEVEL_INFO, .event = entry.action, .destination = name};
    hop_turn_note(turn, line, NULL, "%s%s by %s", name == NULL ? "all destinations " : "",
                  is_paused ? "paused" : "resumed", who);
}

void hop_pause_set(hop_turn *turn, hop_queue *queue, bool is_paused, const char *who) {
    set(turn->engine, queue, is_paused);
    record(turn, hop_queue_record_of(queue)->name, is_paused, who);
}

void hop_pause_set_all(hop_turn *turn, bool is_paused, const char *who) {
    const hop_directory *directory = &turn->engine->directory;
    for (size_t index = 0; index < directory->count; index++)
        if (!is_paused || !hop_queue_record_of(directory->queues[index])->retired)
            set(turn->engine, directory->queues[index], is_paused);
    record(turn, NULL, is_paused, who);
}
