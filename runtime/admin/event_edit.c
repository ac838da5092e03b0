/* Editing the payload of a failed event, against its type. */
#include "runtime/admin/operations.h"
#include "runtime/base/quantity.h"
#include "runtime/recovery/event_type.h"
#include "runtime/schema/json.h"
#include "runtime/schema/payload.h"
#include "runtime/store/counter.h"

static bool replace_whole(const hop_type *type, const char *json, hop_arena *arena,
                          hop_bytes *payload, hop_error *error) {
    hop_bytes replacement = {0};
    if (!hop_json_to_payload(type, hop_bytes_of_text(json), arena, &replacement, error))
        return false;
    *payload = hop_type_keep_unknown_fields(type, *payload, replacement, arena);
    return true;
}

static bool apply_edit(const hop_type *type, const Twohop__Admin__Edit *edit, hop_arena *arena,
                       hop_bytes *payload, hop_error *error) {
    if (edit->payload_json[0] != '\0' &&
        !replace_whole(type, edit->payload_json, arena, payload, error))
        return false;
    if (!hop_payload_check(hop_type_layout(type), *payload, error))
        return hop_error_prefix(error, "it does not decode, so replace it whole, with --payload");
    for (size_t index = 0; index < edit->n_assignments; index++) {
        const Twohop__Admin__Edit__Assignment *assignment = edit->assignments[index];
        if (!hop_type_set_field(type, assignment->field, assignment->value, arena, payload, error))
            return false;
    }
    return true;
}

static bool check_size(const hop_turn *turn, hop_bytes payload, hop_error *error) {
    uint64_t limit = hop_counter_get(turn->transaction, HOP_COUNTER_MAX_MESSAGE_SIZE);
    return payload.size <= limit ||
           hop_error_set(error, HOP_INVALID, "%zu bytes are past the max_message_size of %s",
                         payload.size, hop_format_size(limit).text);
}

Twohop__Admin__Event *hop_admin_edit_event(hop_turn *turn, const Twohop__Admin__Edit *edit,
                                           hop_error *error) {
    hop_event *event = hop_events_find_open(turn->transaction, edit->id, error);
    if (event == NULL)
        return NULL;

    hop_event_types types = {.transaction = turn->transaction,
                             .directory = &turn->engine->directory};
    const hop_type *type = hop_event_type(&types, event, error);
    hop_bytes payload = hop_message_payload(turn->transaction, event->message);
    bool is_edited = type != NULL && apply_edit(type, edit, turn->arena, &payload, error) &&
                     check_size(turn, payload, error);
    hop_event_types_free(&types);
    if (!is_edited) {
        hop_error_prefix(error, "%s is unchanged", edit->id);
        return NULL;
    }
    hop_event_replace_payload(turn->transaction, event, payload);
    hop_log_line line = {.level = HOP_LEVEL_INFO, .event = "edit"};
    hop_turn_note(turn, line, event->message, "failed event edited");
    return hop_admin_show_event(turn, edit->id, error);
}
