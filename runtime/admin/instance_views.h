/* Finding the instance that an operator means, and describing it. */
#pragma once

#include "runtime/admin/operations.h"
#include "runtime/instances/line.h"

/* An instance, and the line of its key. It may have ended, and left that line. */
typedef struct {
    hop_line line;
    hop_instance *instance;
} hop_found_instance;

/* Whether its instances can be listed. Those of a component that has been removed still can. */
static inline bool hop_queue_has_instances(const hop_queue *queue) {
    const hop_queue_record *record = hop_queue_record_of(queue);
    return record->line_space != 0 && *record->state_type != '\0';
}

/* Each sets HOP_INVALID if there is no such thing. `name` may be NULL. */
HOP_MUST_USE hop_queue *hop_admin_choose_component(const hop_turn *turn, const char *component,
                                                   hop_error *error);
HOP_MUST_USE bool hop_admin_find_instance(const hop_turn *turn,
                                          const Twohop__Admin__InstanceName *name,
                                          hop_found_instance *found, hop_error *error);

/* Sets HOP_CONFLICT if the name could also mean a zombie. Whoever has seen that in a list must not
 * save or end its successor by mistake. */
HOP_MUST_USE bool hop_admin_check_sure(const Twohop__Admin__InstanceName *name,
                                       const hop_found_instance *found, hop_error *error);

/* As a list shows it, and whole. */
Twohop__Admin__Instance *hop_admin_summarise_instance(const hop_turn *turn,
                                                      hop_found_instance *found);
Twohop__Admin__Instance *hop_admin_describe_instance(const hop_turn *turn,
                                                     hop_found_instance *found, bool is_revealed);

/* Puts the instance's name before a refusal. Returns false. */
bool hop_admin_blame_instance(const hop_found_instance *found, hop_steer steer, hop_error *error);
