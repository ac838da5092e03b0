#include "runtime/engine/broker/arrival.h"

#include "runtime/base/clock.h"

#include <inttypes.h>
#include <stdlib.h>

hop_bytes hop_arrival_origin(const hop_arrival *arrival, const hop_assembly *assembly,
                             const hop_destination_model *export, hop_arena *arena) {
    hop_id_text id = hop_id_format(arrival->id);
    hop_time_text time = hop_format_time(arrival->backed_out_ms);
    const hop_header_field fields[] = {
        {HOP_ORIGIN_HEADER, export->name},
        {HOP_ORIGIN_MODULE_HEADER, assembly->module},
        {HOP_ORIGIN_ID_HEADER, id.text},
        {HOP_ORIGIN_REASON_HEADER, hop_reason_name(arrival->reason)},
        {HOP_ORIGIN_TIME_HEADER, time.text},
        {HOP_ORIGIN_COUNT_HEADER, hop_arena_printf(arena, "%" PRIu64, arrival->deliveries)},
    };
    hop_bytes headers = {0};
    for (size_t index = 0; index < HOP_COUNT(fields); index++)
        headers = hop_headers_with(headers, fields[index], arena);
    return hop_headers_with_error(headers, arrival->flaw, arena);
}

void hop_arrivals_push(hop_arrivals *list, hop_arrival *arrival) {
    arrival->previous = NULL;
    arrival->next = NULL;
    hop_arrivals alone = {arrival, arrival, 1, arrival->body.size};
    hop_arrivals_join(list, &alone);
}

void hop_arrivals_remove(hop_arrivals *list, hop_arrival *arrival) {
    if (arrival == list->first)
        list->first = arrival->next;
    else
        arrival->previous->next = arrival->next;
    if (arrival->next == NULL)
        list->last = arrival->previous;
    else
        arrival->next->previous = arrival->previous;
    list->count--;
    list->size -= arrival->body.size;
}

hop_arrival *hop_arrivals_pop(hop_arrivals *list) {
    hop_arrival *first = list->first;
    if (first != NULL)
        hop_arrivals_remove(list, first);
    return first;
}

void hop_arrivals_join(hop_arrivals *list, hop_arrivals *source) {
    if (source->first == NULL)
        return;
    source->first->previous = list->last;
    if (list->last == NULL)
        list->first = source->first;
    else
        list->last->next = source->first;
    list->last = source->last;
    list->count += source->count;
    list->size += source->size;
    *source = (hop_arrivals){0};
}

void hop_arrivals_free(hop_arrivals *list) {
    for (hop_arrival *arrival; (arrival = hop_arrivals_pop(list)) != NULL;)
        free(arrival);
}
