#include "runtime/schema/reports.h"

#include "runtime/base/worker_link.h"

/* A frame of a success is this, and then each send. */
typedef struct {
    uint64_t token;
    uint64_t duration_ns;
} success_header;

/* A send is this, its operation with the NUL, and its payload. */
typedef struct {
    uint64_t delay_ms;
    uint32_t target;
    uint32_t payload_size;
} send_header;

static void append_success(hop_buffer *stream, const Twohop__Worker__Outcome *outcome) {
    size_t size = sizeof(success_header);
    for (size_t index = 0; index < outcome->n_sends; index++)
        size += sizeof(send_header) + strlen(outcome->sends[index]->operation) + 1 +
                outcome->sends[index]->payload.len;

    success_header success = {outcome->token, outcome->duration_ns};
    uint8_t *next =
        mempcpy(hop_frame_add(stream, HOP_FRAME_SUCCESS, size), &success, sizeof success);
    for (size_t index = 0; index < outcome->n_sends; index++) {
        const Twohop__Worker__Send *send = outcome->sends[index];
        send_header header = {send->delay_ms, send->target, (uint32_t)send->payload.len};
        next = mempcpy(next, &header, sizeof header);
        next = mempcpy(next, send->operation, strlen(send->operation) + 1);
        next = hop_bytes_write(next, hop_bytes_of_field(send->payload));
    }
}

static bool is_plain_success(const Twohop__Worker__Outcome *outcome) {
    for (size_t index = 0; index < outcome->n_sends; index++)
        if (outcome->sends[index]->headers.len > 0 || outcome->sends[index]->callback != NULL ||
            outcome->sends[index]->terms != NULL || *outcome->sends[index]->name != '\0')
            return false;
    return outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE && outcome->answer == NULL &&
           outcome->step == NULL && outcome->n_databases == 0;
}

void hop_report_append(hop_buffer *stream, const Twohop__Worker__Report *report) {
    if (report->kind_case == TWOHOP__WORKER__REPORT__KIND_OUTCOME &&
        is_plain_success(report->outcome))
        append_success(stream, report->outcome);
    else
        hop_frame_append(stream, &report->base);
}

/* The send borrows from `rest`. */
static Twohop__Worker__Send *read_send(hop_bytes *rest, hop_arena *arena) {
    send_header header;
    if (!hop_bytes_read(rest, &header, sizeof header))
        return NULL;
    size_t name_size = strnlen((const char *)rest->data, rest->size) + 1;
    if (name_size + header.payload_size > rest->size)
        return NULL;

    Twohop__Worker__Send *send = hop_arena_take(arena, sizeof *send);
    twohop__worker__send__init(send);
    send->target = header.target;
    send->delay_ms = header.delay_ms;
    send->operation = (char *)rest->data;
    send->payload = hop_field_of_bytes(hop_bytes_at(rest->data + name_size, header.payload_size));
    *rest = hop_bytes_after(*rest, name_size + header.payload_size);
    return send;
}

static const Twohop__Worker__Report *read_success(hop_bytes content, hop_arena *arena) {
    success_header header;
    if (!hop_bytes_read(&content, &header, sizeof header))
        return NULL;
    Twohop__Worker__Outcome *outcome = hop_arena_take(arena, sizeof *outcome);
    twohop__worker__outcome__init(outcome);
    outcome->token = header.token;
    outcome->duration_ns = header.duration_ns;
    for (hop_bytes rest = hop_arena_copy(arena, content); rest.size > 0;) {
        Twohop__Worker__Send *send = read_send(&rest, arena);
        if (send == NULL || outcome->n_sends == HOP_MAX_UNIT_SENDS_SIZE / HOP_SEND_OVERHEAD)
            return NULL;
        HOP_PUSH(arena, outcome->sends, outcome->n_sends, send);
    }

    Twohop__Worker__Report *report = hop_arena_take(arena, sizeof *report);
    twohop__worker__report__init(report);
    report->kind_case = TWOHOP__WORKER__REPORT__KIND_OUTCOME;
    report->outcome = outcome;
    return report;
}

const Twohop__Worker__Report *hop_report_read(hop_frame frame, hop_arena *arena) {
    if (frame.kind == HOP_FRAME_SUCCESS)
        return read_success(frame.content, arena);
    if (frame.kind != HOP_FRAME_PROTOBUF)
        return NULL;
    return hop_arena_unpack_within(arena, &twohop__worker__report__descriptor, frame.content,
                                   HOP_MAX_REPORT_GROWTH);
}
