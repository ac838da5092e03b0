/* Storing the messages of a file, part by part. The command reads the file and converts its JSON.
 */
#include "runtime/admin/message_fit.h"
#include "runtime/admin/message_scan.h"
#include "runtime/admin/running_audit.h"
#include "runtime/base/bounds.h"
#include "runtime/base/headers.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/engine/room.h"
#include "runtime/engine/slice.h"
#include "runtime/schema/wire_headers.h"
#include "runtime/store/counter.h"

#include <inttypes.h>

static uint64_t max_message_size(const hop_turn *turn) {
    uint64_t size = hop_counter_get(turn->transaction, HOP_COUNTER_MAX_MESSAGE_SIZE);
    return size == 0 ? HOP_DEFAULT_MESSAGE_SIZE : size;
}

void *hop_admin_prepare_load(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const hop_queue *queue = hop_admin_choose_queue(turn, errand->request->prepare_load, error);
    if (queue == NULL)
        return NULL;
    Twohop__Admin__LoadTarget *target =
        hop_arena_message(turn->arena, &twohop__admin__load_target__descriptor);
    target->destination = hop_queue_record_of(queue)->name;
    target->service = hop_queue_record_of(queue)->service;
    target->descriptor_set = hop_field_of_bytes(hop_directory_schema_of(queue, turn->transaction));
    target->max_message_size = max_message_size(turn);
    return target;
}

typedef struct {
    hop_turn *turn;
    const Twohop__Admin__Load *load;
    hop_queue *queue;
    uint64_t max_message_size;
    uint64_t room_needed;
} loading;

static bool check_reply_to(const loading *self, const char *name, hop_error *error) {
    const hop_queue *queue = hop_directory_follow(&self->turn->engine->directory, name);
    return *name == '\0' || hop_text_starts_with(name, HOP_TEMPORARY_QUEUE_PREFIX) ||
           (queue != NULL && !hop_queue_record_of(queue)->retired) ||
           hop_error_set(error, HOP_INVALID, "reply_to is %s, which the module does not have",
                         name);
}

static bool check_limits(const loading *self, const Twohop__Wire__Message *content,
                         hop_error *error) {
    if (strlen(content->operation) > HOP_MAX_NAME_LENGTH)
        return hop_error_set(error, HOP_INVALID,
                             "the operation's name is past the limit of %d bytes",
                             HOP_MAX_NAME_LENGTH);
    if (content->payload.len > self->max_message_size)
        return hop_error_set(error, HOP_INVALID, "the message is past the max_message_size of %s",
                             hop_format_size(self->max_message_size).text);
    for (size_t index = 0; index < content->n_headers; index++)
        if (hop_header_is_credential(content->headers[index]->name))
            return hop_error_set(error, HOP_INVALID,
                                 "header \"%s\" is a credential, which is never stored. Remove it",
                                 content->headers[index]->name);
    return hop_terms_check(content->terms, content->delay_ms, error);
}

static bool plan_line(const loading *self, const Twohop__Wire__Message *content, hop_parcel *parcel,
                      hop_error *error) {
    if (content == NULL)
        return hop_error_set(error, HOP_INVALID, "it has no message");
    const char *name = hop_queue_record_of(self->queue)->name;
    *parcel = (hop_parcel){.operation = content->operation,
                           .payload = hop_bytes_of_field(content->payload),
                           .delay_ms = content->delay_ms,
                           .terms = hop_terms_or_defaults(content->terms)};
    if (!check_limits(self, content, error) ||
        !check_reply_to(self, parcel->terms->reply_to, error) ||
        !hop_headers_of_wire(content, self->turn->arena, &parcel->headers, error))
        return false;
    bool is_guest = hop_headers_are_of_guest(parcel->headers);
    hop_newcomer newcomer = {parcel->operation, parcel->terms, parcel->payload,
                             is_guest && hop_text_equals(content->export_name, name)};
    return hop_queue_check_fit(self->turn, self->queue, newcomer, &parcel->service, error) ||
           hop_error_prefix(error, "it does not fit %s", name);
}

static bool check_room(loading *self, const hop_parcel *parcels, hop_error *error) {
    uint64_t left = hop_room_left(self->turn);
    hop_intake_room room = {left - hop_min(left, self->load->room_needed), "it is full"};
    bool fits = true;
    for (size_t index = 0; fits && index < self->load->n_lines; index++)
        fits =
            hop_room_take(&room, parcels[index].payload.size + parcels[index].headers.size) == NULL;
    self->room_needed = left - room.bytes;
    return fits || hop_error_set(error, HOP_CONFLICT,
                                 "the store has no room for the messages of %.256s. Let a backlog "
                                 "drain, or raise store.quota, or free its disk",
                                 self->load->file);
}

static hop_parcel *plan_lines(loading *self, hop_error *error) {
    const Twohop__Admin__Load *load = self->load;
    hop_parcel *parcels = HOP_NEW_ARRAY(self->turn->arena, hop_parcel, load->n_lines);
    for (size_t index = 0; index < load->n_lines; index++) {
        if (!plan_line(self, load->lines[index]->content, &parcels[index], error)) {
            hop_error_prefix(error, "%.256s, line %" PRIu64, load->file,
                             load->lines[index]->number);
            return NULL;
        }
    }
    return check_room(self, parcels, error) ? parcels : NULL;
}

static void store(const hop_errand *errand, const loading *self, const hop_parcel *parcels,
                  uint64_t *audit_entry) {
    const Twohop__Admin__Load *load = self->load;
    hop_arena *arena = self->turn->arena;
    for (size_t index = 0; index < load->n_lines; index++)
        hop_turn_send(self->turn, self->queue, &parcels[index]);
    hop_audited_work work = {.action = "load",
                             .destination = hop_queue_record_of(self->queue)->name,
                             .description = hop_arena_printf(arena, "from %s", load->file),
                             .progress = hop_arena_printf(arena, ", through line %" PRIu64,
                                                          load->lines[load->n_lines - 1]->number)};
    hop_running_audit_add(errand, work, load->n_lines, audit_entry);
}

void *hop_admin_load_messages(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__Load *load = errand->request->load_messages;
    if (load->n_lines == 0 || load->n_lines > HOP_MAX_BATCH_COUNT) {
        hop_error_set(error, HOP_INVALID, "a load has from 1 to %d lines at a time",
                      HOP_MAX_BATCH_COUNT);
        return NULL;
    }
    hop_slice slice = hop_slice_begin(turn, 1);
    loading self = {.turn = turn,
                    .load = load,
                    .queue = hop_admin_choose_queue(turn, load->destination, error),
                    .max_message_size = max_message_size(turn)};
    const hop_parcel *parcels = self.queue == NULL ? NULL : plan_lines(&self, error);
    if (parcels == NULL)
        return NULL;
    Twohop__Admin__MessageResult *result =
        hop_arena_message(turn->arena, &twohop__admin__message_result__descriptor);
    result->done = load->n_lines;
    result->room_needed = self.room_needed;
    result->audit_entry = load->audit_entry;
    if (!load->dry_run)
        store(errand, &self, parcels, &result->audit_entry);
    errand->rest_ms = hop_slice_rest_ms(&slice);
    return result;
}
