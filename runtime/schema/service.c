#include "runtime/schema/service.h"

#include "runtime/base/hint.h"
#include "runtime/base/text.h"

static void explain_unknown(const hop_service_type *service, const char *name, hop_error *error) {
    hop_hint hint = {.wanted = name};
    for (size_t index = 0; index < service->operation_count; index++)
        hop_hint_offer(&hint, service->operations[index].name);
    hop_error_set(error, HOP_INVALID, "%s has no operation \"%.128s\". %s", service->name, name,
                  hop_hint_sentence(&hint));
}

const hop_operation_type *hop_service_find(const hop_service_type *service, const char *name,
                                           hop_error *error) {
    for (size_t index = 0; index < service->operation_count; index++)
        if (hop_text_equals(service->operations[index].name, name))
            return &service->operations[index];
    explain_unknown(service, name, error);
    return NULL;
}

const hop_operation_type *hop_service_select(const hop_service_type *service, const char *name,
                                             hop_error *error) {
    const hop_operation_type *operation = hop_service_find(service, name, error);
    if (operation == NULL || operation->is_one_way)
        return operation;
    hop_error_set(
        error, HOP_INVALID,
        "%s.%s has an answer, and only a one-way operation can be sent a message. Call it",
        service->name, name);
    return NULL;
}

const hop_operation_type *hop_service_first_two_way(const hop_service_type *service) {
    for (size_t index = 0; index < service->operation_count; index++)
        if (!service->operations[index].is_one_way)
            return &service->operations[index];
    return NULL;
}

const hop_type *hop_operation_fault(const hop_operation_type *operation, const char *name) {
    for (size_t index = 0; index < operation->fault_count; index++)
        if (hop_text_equals(hop_type_layout(operation->faults[index])->name, name))
            return operation->faults[index];
    return NULL;
}

bool hop_service_is_sensitive(const hop_service_type *service) {
    for (size_t index = 0; service != NULL && index < service->operation_count; index++)
        if (hop_type_is_sensitive(service->operations[index].input))
            return true;
    return false;
}
