#include "runtime/recovery/misfits.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"
#include "runtime/schema/evolution.h"
#include "runtime/schema/service.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_READ_SIZE (8 * HOP_MIB)
#define MOST_KINDS 100

/* A destination that has to be read. A pair that needs no look is NULL. */
typedef struct {
    uint32_t number;
    const hop_service_type *former_service;
    const hop_service_type *service;
    const hop_type *former_state;
    const hop_type *state;
} subject;

typedef struct {
    size_t subject;
    enum { QUEUED, SCHEDULED, STATES } part;
    uint64_t position;
    uint64_t due_tick;
    uint64_t id_number;
    hop_line_id line;
} cursor;

struct hop_misfit_scan {
    const hop_assembly *assembly;
    const hop_directory *directory;
    hop_schema *former_schema; /* NULL if the store has none, or the same as the assembly. */
    subject *subjects;
    size_t subject_count;
    cursor at;
    hop_arena arena;
};

static hop_schema *former_schema_of(const hop_misfit_scan *self) {
    return self->former_schema != NULL ? self->former_schema : self->assembly->schema;
}

static const hop_operation_type *operation_in(const hop_service_type *service, const char *name) {
    return hop_service_find(service, name, &(hop_error){0});
}

/* ---- What has to be read */

static const hop_destination_model *successor_of(const hop_assembly *assembly, const char *name) {
    for (size_t index = 0; index < assembly->destination_count; index++) {
        const hop_destination_model *heir = &assembly->destinations[index];
        for (size_t former = 0; former < heir->former_name_count; former++)
            if (hop_text_equals(heir->former_names[former], name))
                return heir;
    }
    return hop_assembly_destination(assembly, name);
}

static bool service_may_misfit(const hop_service_type *former, const hop_service_type *present,
                               hop_arena *arena) {
    for (size_t index = 0; index < former->operation_count; index++) {
        const hop_operation_type *earlier = &former->operations[index];
        const hop_operation_type *later = operation_in(present, earlier->name);
        if (later == NULL || later->is_one_way != earlier->is_one_way ||
            hop_type_may_misfit(earlier->input, later->input, arena))
            return true;
    }
    return false;
}

static void add_messages(hop_misfit_scan *self, const hop_queue_record *record,
                         const hop_component_model *target, subject *added) {
    const hop_service_type *former = hop_schema_service(former_schema_of(self), record->service);
    if (record->depth == 0 || former == NULL || hop_component_takes_any_type(target) ||
        !service_may_misfit(former, target->service, &self->arena))
        return;
    added->former_service = former;
    added->service = target->service;
}

static void add_states(hop_misfit_scan *self, const hop_queue_record *record,
                       const hop_ordering *ordering, subject *added) {
    if (record->instances == 0 || ordering == NULL || ordering->state_type == NULL)
        return;
    const hop_type *former = hop_schema_type(former_schema_of(self), record->state_type);
    const hop_type *present = hop_schema_type(self->assembly->schema, ordering->state_type);
    if (former == NULL || !hop_type_may_misfit(former, present, &self->arena))
        return;
    added->former_state = former;
    added->state = present;
}

static void consider(hop_misfit_scan *self, const hop_queue_record *record) {
    const hop_destination_model *successor = successor_of(self->assembly, record->name);
    if (record->retired || successor == NULL)
        return;
    subject added = {.number = record->number};
    add_messages(self, record, &self->assembly->components[successor->component], &added);
    add_states(self, record, successor->ordering, &added);
    if (added.service != NULL || added.state != NULL)
        HOP_PUSH(&self->arena, self->subjects, self->subject_count, added);
}

hop_misfit_scan *hop_misfit_scan_new(const hop_assembly *assembly, const hop_directory *directory,
                                     hop_transaction *transaction) {
    hop_misfit_scan *self = hop_allocate(1, sizeof *self);
    *self = (hop_misfit_scan){.assembly = assembly, .directory = directory};
    hop_bytes stored;
    if (!hop_directory_present_schema(transaction, &stored))
        return self;
    if (stored.size != assembly->descriptor_set.size ||
        memcmp(stored.data, assembly->descriptor_set.data, stored.size) != 0)
        self->former_schema = hop_schema_load(stored, &(hop_error){0});
    for (size_t index = 0; index < directory->count; index++)
        consider(self, hop_queue_record_of(directory->queues[index]));
    return self;
}

void hop_misfit_scan_free(hop_misfit_scan *scan) {
    hop_schema_free(scan->former_schema);
    hop_arena_free(&scan->arena);
    free(scan);
}

bool hop_misfit_scan_has_ended(const hop_misfit_scan *scan) {
    return scan->at.subject == scan->subject_count;
}

/* ---- Reading it */

static void judge_message(const subject *owner, hop_transaction *transaction, hop_misfit *found) {
    const hop_message *message = found->message;
    const hop_operation_type *former = operation_in(owner->former_service, message->operation);
    if (former == NULL || hop_message_brings_answer(message) ||
        hop_tick_is_locked(message->retry_tick))
        return;
    hop_arena *arena = hop_transaction_arena(transaction);
    const hop_operation_type *present = operation_in(owner->service, message->operation);
    found->reason = TWOHOP__REASON__SELECTOR;
    if (present == NULL) {
        found->problem = hop_arena_printf(arena, "%s no longer has the operation %s",
                                          owner->service->name, former->name);
    } else if (present->is_one_way != former->is_one_way) {
        found->problem = hop_arena_printf(arena, "the operation %s has become %s", former->name,
                                          present->is_one_way ? "one-way" : "two-way");
    } else {
        found->reason = TWOHOP__REASON__DECODE;
        found->problem = hop_payload_misfit(former->input, present->input,
                                            hop_message_payload(transaction, message), arena);
    }
}

static bool read_message(cursor *at, hop_transaction *transaction, hop_misfit *found) {
    if (at->part == QUEUED) {
        found->message = hop_queue_peek(found->queue, transaction, &at->position);
        found->position = at->position++;
    } else {
        found->message =
            hop_queue_peek_scheduled(found->queue, transaction, &at->due_tick, &at->id_number);
        found->due_tick = at->due_tick;
        at->id_number++;
    }
    return found->message != NULL;
}

static bool read_state(cursor *at, const subject *owner, hop_transaction *transaction,
                       hop_misfit *found) {
    if (!hop_line_next(found->queue, transaction, at->line, &found->line))
        return false;
    at->line = found->line.id;
    at->line.high += ++at->line.low == 0;
    const hop_instance *instance = found->line.record->instance;
    hop_bytes state;
    if (instance != NULL && hop_instance_state(transaction, instance, &state))
        found->problem = hop_payload_misfit(owner->former_state, owner->state, state,
                                            hop_transaction_arena(transaction));
    return true;
}

static void read_one(hop_misfit_scan *self, hop_transaction *transaction, hop_misfit *found) {
    cursor *at = &self->at;
    const subject *owner = &self->subjects[at->subject];
    *found = (hop_misfit){.queue = hop_directory_resolve(self->directory, owner->number)};
    if (at->part == STATES) {
        if (owner->state == NULL || !read_state(at, owner, transaction, found))
            *at = (cursor){.subject = at->subject + 1};
    } else if (owner->service != NULL && read_message(at, transaction, found)) {
        judge_message(owner, transaction, found);
    } else {
        at->part++;
    }
}

bool hop_misfit_scan_next(hop_misfit_scan *scan, hop_transaction *transaction, hop_misfit *misfit) {
    while (!hop_misfit_scan_has_ended(scan) &&
           hop_transaction_arena(transaction)->used < MOST_READ_SIZE) {
        read_one(scan, transaction, misfit);
        if (misfit->problem != NULL)
            return true;
    }
    return false;
}

/* ---- The survey */

typedef struct {
    const hop_queue *queue;
    const char *problem;
    bool is_of_state;
    uint64_t count;
} misfit_kind;

typedef struct {
    misfit_kind kinds[MOST_KINDS];
    size_t count;
} tally;

static void count_in(tally *all, const hop_misfit *misfit, hop_arena *arena) {
    bool is_of_state = misfit->message == NULL;
    for (misfit_kind *kind = all->kinds; kind < all->kinds + all->count; kind++) {
        if (kind->queue == misfit->queue && kind->is_of_state == is_of_state &&
            hop_text_equals(kind->problem, misfit->problem)) {
            kind->count++;
            return;
        }
    }
    if (all->count < MOST_KINDS)
        all->kinds[all->count++] =
            (misfit_kind){misfit->queue, hop_text_keep(arena, misfit->problem), is_of_state, 1};
}

static const char *describe(const misfit_kind *kind, hop_arena *arena) {
    return hop_arena_printf(arena, "%s has %" PRIu64 " %s%s that the new build cannot read: %s",
                            hop_queue_record_of(kind->queue)->name, kind->count,
                            kind->is_of_state ? "instance" : "waiting message",
                            hop_plural(kind->count), kind->problem);
}

/* Only a commit tells why a transaction has failed. */
static bool end_reading(hop_transaction *transaction, hop_error *error) {
    if (hop_transaction_has_failed(transaction))
        return hop_transaction_commit(transaction, error);
    hop_transaction_roll_back(transaction);
    return true;
}

bool hop_misfits_survey(hop_store *store, const hop_assembly *assembly, hop_arena *arena,
                        hop_texts *lines, hop_error *error) {
    hop_arena scratch = {0};
    hop_directory directory = {0};
    hop_misfit_scan *scan = NULL;
    tally all = {0};
    bool is_read = true;
    while (is_read && (scan == NULL || !hop_misfit_scan_has_ended(scan))) {
        hop_transaction *transaction = hop_store_begin(store, &scratch);
        if (scan == NULL) {
            hop_directory_load(&directory, transaction);
            scan = hop_misfit_scan_new(assembly, &directory, transaction);
        }
        for (hop_misfit misfit; hop_misfit_scan_next(scan, transaction, &misfit);)
            count_in(&all, &misfit, arena);
        is_read = end_reading(transaction, error);
        hop_arena_reset(&scratch);
    }
    for (size_t index = 0; index < all.count; index++)
        HOP_PUSH(arena, lines->items, lines->count, describe(&all.kinds[index], arena));
    hop_misfit_scan_free(scan);
    hop_directory_free(&directory);
    hop_arena_free(&scratch);
    return is_read;
}
