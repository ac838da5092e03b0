/* Steering one instance, and the breakpoints of a component. */
#include "runtime/admin/instance_views.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/engine/steering.h"
#include "runtime/instances/breakpoints.h"
#include "runtime/recovery/audit.h"
#include "runtime/schema/service.h"

void *hop_admin_steer_instance(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__SteerInstance *order = errand->request->steer_instance;
    hop_steer steer = (hop_steer)order->operation;
    hop_found_instance found;
    if ((unsigned)steer >= HOP_STEER_COUNT) {
        hop_error_set(error, HOP_INVALID, "the order makes no sense");
        return NULL;
    }
    if (!hop_admin_find_instance(turn, order->name, &found, error))
        return NULL;

    Twohop__Admin__InstanceName name = *order->name;
    name.id = found.instance->number;
    if ((steer == HOP_STEER_TERMINATE && !hop_admin_check_sure(order->name, &found, error)) ||
        !hop_steer_instance(turn, &found.line, found.instance, steer, errand->who, error)) {
        hop_admin_blame_instance(&found, steer, error);
        return NULL;
    }
    return hop_admin_find_instance(turn, &name, &found, error)
               ? hop_admin_describe_instance(turn, &found, false)
               : NULL;
}

/* ---- Breakpoints */

static void add_breakpoints(const hop_turn *turn, const hop_queue *queue,
                            Twohop__Admin__Breakpoints *list) {
    const hop_breakpoints *all = hop_breakpoints_of(queue, turn->transaction);
    for (size_t index = 0; index < all->n_items; index++) {
        Twohop__Admin__Break *view =
            hop_arena_message(turn->arena, &twohop__admin__break__descriptor);
        view->component = hop_queue_record_of(queue)->component;
        view->key = all->items[index]->key;
        view->operation = all->items[index]->operation;
        HOP_PUSH(turn->arena, list->breakpoints, list->n_breakpoints, view);
    }
}

/* `only` is NULL for all components. */
static Twohop__Admin__Breakpoints *list_breakpoints(const hop_turn *turn, const hop_queue *only) {
    const hop_directory *directory = &turn->engine->directory;
    Twohop__Admin__Breakpoints *list =
        hop_arena_message(turn->arena, &twohop__admin__breakpoints__descriptor);
    for (size_t index = 0; index < directory->count; index++) {
        const hop_queue *queue = directory->queues[index];
        if (hop_queue_has_instances(queue) && (only == NULL || only == queue))
            add_breakpoints(turn, queue, list);
    }
    return list;
}

void *hop_admin_list_breakpoints(hop_errand *errand, hop_error *error) {
    const char *component = errand->request->list_breakpoints;
    if (*component == '\0')
        return list_breakpoints(errand->turn, NULL);
    const hop_queue *queue = hop_admin_choose_component(errand->turn, component, error);
    return queue == NULL ? NULL : list_breakpoints(errand->turn, queue);
}

/* An answer comes to a callback under the name REFERENCE.OPERATION. */
static bool check_breakpoint(const hop_turn *turn, const hop_queue *queue,
                             const Twohop__Admin__Break *order, hop_error *error) {
    if (strlen(order->key) > HOP_MAX_KEY_LENGTH || strlen(order->operation) > HOP_MAX_KEY_LENGTH ||
        !hop_is_text(hop_bytes_of_text(order->key)) ||
        !hop_is_text(hop_bytes_of_text(order->operation)))
        return hop_error_set(error, HOP_INVALID, "a key or an operation is UTF-8 of up to %d bytes",
                             HOP_MAX_KEY_LENGTH);
    hop_event_types types = hop_turn_types(turn);
    const hop_service_type *service = hop_event_types_service(&types, queue);
    return order->clears || *order->operation == '\0' || strchr(order->operation, '.') != NULL ||
           service == NULL || hop_service_find(service, order->operation, error) != NULL;
}

static bool change_breakpoints(hop_turn *turn, hop_queue *queue, const Twohop__Admin__Break *order,
                               hop_error *error) {
    if (!order->clears)
        return hop_breakpoint_set(queue, turn->transaction, order->operation, order->key, error);
    return hop_breakpoints_clear(queue, turn->transaction, order->operation, order->key) > 0 ||
           hop_error_set(error, HOP_CONFLICT, "%s has no such breakpoint",
                         hop_queue_record_of(queue)->component);
}

void *hop_admin_set_breakpoint(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__Break *order = errand->request->set_breakpoint;
    hop_queue *queue = hop_admin_choose_component(turn, order->component, error);
    if (queue == NULL || !check_breakpoint(turn, queue, order, error) ||
        !change_breakpoints(turn, queue, order, error))
        return NULL;

    hop_audit_entry entry = hop_audit_entry_of(errand->who, order->clears ? "clear break" : "break",
                                               hop_queue_record_of(queue)->name);
    entry.details = hop_arena_printf(turn->arena, "%s of %s%s",
                                     *order->operation == '\0' ? "any operation" : order->operation,
                                     *order->key == '\0' ? "any key" : "key ", order->key);
    hop_audit_add(turn->transaction, &entry, turn->now);
    return list_breakpoints(turn, queue);
}
