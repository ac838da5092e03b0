#include "runtime/recovery/groups.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/store/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <xxhash.h>

/* Short enough to type, and long enough that no two causes of a module meet. */
#define ID_BITS 48
#define LONGEST_TEXT 256

hop_group_text hop_group_format(uint64_t group) {
    hop_group_text result;
    snprintf(result.text, sizeof result.text, "%012" PRIx64, group);
    return result;
}

uint64_t hop_group_parse(const char *text) {
    uint64_t group = strtoull(text, NULL, 16);
    return strcasecmp(hop_group_format(group).text, text) == 0 ? group : 0;
}

/* There is no end to the names of operations that do not exist. */
static uint64_t group_of(const Twohop__Store__FailedEvent *event, const char *cause) {
    const char *operation =
        event->reason == TWOHOP__REASON__SELECTOR ? "" : event->message->operation;
    const char *parts[] = {event->component, operation, cause};
    uint64_t hash = event->reason;
    for (size_t index = 0; index < HOP_COUNT(parts); index++)
        hash = XXH64(parts[index], strlen(parts[index]), hash);
    return hop_max(hash >> (64 - ID_BITS), 1);
}

hop_group *hop_group_find(hop_transaction *transaction, uint64_t group) {
    return hop_record_get(transaction, HOP_KEY(HOP_KEY_GROUP, group),
                          &twohop__remedy__group__descriptor);
}

uint64_t hop_group_join(hop_transaction *transaction, const Twohop__Store__FailedEvent *event,
                        const char *cause) {
    hop_arena *arena = hop_transaction_arena(transaction);
    uint64_t number = group_of(event, cause);
    const hop_group *earlier = hop_group_find(transaction, number);
    hop_group group = TWOHOP__REMEDY__GROUP__INIT;
    group.component = event->component;
    group.operation = event->message->operation;
    group.reason = event->reason;
    group.cause = hop_text_shorten(arena, hop_bytes_of_text(cause), LONGEST_TEXT);
    group.error = hop_text_shorten(arena, hop_bytes_of_text(event->error), LONGEST_TEXT);
    group.count = earlier == NULL ? 1 : earlier->count + 1;
    group.first_ms = earlier == NULL ? event->failed_at_ms : earlier->first_ms;
    group.last_ms = event->failed_at_ms;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_GROUP, number), &group.base);
    hop_record_put_bytes(transaction, HOP_KEY(HOP_KEY_GROUPED, number, event->message->id_number),
                         (hop_bytes){0});
    return number;
}

/* The index decides when it is empty, since damage may have cost the record its count. */
void hop_group_leave(hop_transaction *transaction, uint64_t group, uint64_t id_number) {
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_GROUPED, group, id_number));
    hop_group *record = hop_group_find(transaction, group);
    if (record == NULL || hop_group_member(transaction, group, 0) == 0) {
        hop_record_remove(transaction, HOP_KEY(HOP_KEY_GROUP, group));
        return;
    }
    record->count = hop_max(record->count, 2) - 1;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_GROUP, group), &record->base);
}

uint64_t hop_group_member(hop_transaction *transaction, uint64_t group, uint64_t from) {
    return hop_index_next(transaction, HOP_KEY(HOP_KEY_GROUPED, group, from));
}

uint64_t hop_group_holding(hop_transaction *transaction, uint64_t id_number) {
    uint64_t group = 0;
    do
        group = hop_index_next(transaction, HOP_KEY(HOP_KEY_GROUP, group + 1));
    while (group != 0 && hop_group_member(transaction, group, id_number) != id_number);
    return group;
}

hop_group *hop_groups_next(hop_transaction *transaction, uint64_t *group) {
    hop_store_key key = HOP_KEY(HOP_KEY_GROUP, *group);
    hop_group *record = hop_record_seek(transaction, &key, 0, &twohop__remedy__group__descriptor);
    *group = hop_key_number(hop_key_bytes(&key), 0);
    if (record != NULL)
        record->id =
            hop_text_keep(hop_transaction_arena(transaction), hop_group_format(*group).text);
    return record;
}
