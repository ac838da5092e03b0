/* Payloads and their types, as operators see them. Every payload that leaves the admin service
 * passes the masking here. */
#include "runtime/admin/operations.h"
#include "runtime/base/text.h"
#include "runtime/schema/masking.h"

Twohop__Admin__Payload *hop_admin_show_payload(hop_bytes bytes, hop_payload_terms terms,
                                               hop_arena *arena) {
    Twohop__Admin__Payload *payload = hop_arena_message(arena, &twohop__admin__payload__descriptor);
    hop_error ignored;
    char *json = NULL;
    if (terms.type != NULL && hop_type_to_json(terms.type, bytes, arena, &json, &ignored)) {
        payload->form_case = TWOHOP__ADMIN__PAYLOAD__FORM_JSON;
        payload->json = json;
        if (!terms.is_revealed && hop_type_is_sensitive(terms.type))
            payload->json = hop_arena_text(
                arena, hop_json_mask(hop_json_whole(terms.type, hop_bytes_of_text(json)), arena));
        payload->is_masked = !hop_text_equals(payload->json, json);
    } else if (terms.may_be_sensitive && !terms.is_revealed) {
        payload->form_case = TWOHOP__ADMIN__PAYLOAD__FORM_HIDDEN_SIZE;
        payload->hidden_size = bytes.size;
        payload->is_masked = true;
    } else {
        payload->form_case = TWOHOP__ADMIN__PAYLOAD__FORM_RAW;
        payload->raw = hop_field_of_bytes(bytes);
    }
    return payload;
}

static const hop_queue *any_present_queue(const hop_directory *directory) {
    for (size_t index = 0; index < directory->count; index++)
        if (!hop_queue_record_of(directory->queues[index])->retired)
            return directory->queues[index];
    return NULL;
}

Twohop__Admin__Observed *hop_admin_show_observation(const hop_turn *turn,
                                                    hop_observation *observation) {
    Twohop__Admin__Observed *view =
        hop_arena_message(turn->arena, &twohop__admin__observed__descriptor);
    view->observation = observation;
    if (observation->has_payload && *observation->payload_type != '\0') {
        hop_event_types types = hop_turn_types(turn);
        hop_payload_terms terms = {.type = hop_event_types_named(&types,
                                                                 any_present_queue(types.directory),
                                                                 observation->payload_type)};
        terms.may_be_sensitive = terms.type == NULL || hop_type_is_sensitive(terms.type);
        view->payload =
            hop_admin_show_payload(hop_bytes_of_field(observation->payload), terms, turn->arena);
    }
    observation->payload = (ProtobufCBinaryData){0};
    return view;
}

static Twohop__Admin__Type__Field *describe_field(const hop_field_type *field, hop_arena *arena) {
    Twohop__Admin__Type__Field *view =
        hop_arena_message(arena, &twohop__admin__type__field__descriptor);
    view->name = (char *)field->name;
    view->kind = (char *)field->kind;
    view->type = field->type == NULL ? "" : (char *)hop_type_layout(field->type)->name;
    view->choices = (char **)field->choices;
    view->n_choices = field->choice_count;
    view->is_list = field->is_list;
    view->key_kind = (char *)field->key_kind;
    view->has_presence = field->has_presence;
    view->oneof_name = (char *)field->oneof;
    view->is_sensitive = field->is_sensitive;
    return view;
}

void hop_admin_add_types(Twohop__Admin__Event *view, const hop_type *type, hop_arena *arena) {
    const char *name = hop_type_layout(type)->name;
    for (size_t index = 0; index < view->n_types; index++)
        if (view->types[index]->name == name)
            return;
    Twohop__Admin__Type *added = hop_arena_message(arena, &twohop__admin__type__descriptor);
    added->name = (char *)name;
    HOP_PUSH(arena, view->types, view->n_types, added);

    size_t count = 0;
    const hop_field_type *fields = hop_type_fields(type, &count);
    for (size_t index = 0; index < count; index++) {
        HOP_PUSH(arena, added->fields, added->n_fields, describe_field(&fields[index], arena));
        if (fields[index].type != NULL)
            hop_admin_add_types(view, fields[index].type, arena);
    }
}
