#include "runtime/topics/client_queues.h"

static bool is_vacant(const hop_queue_record *record) {
    return record->is_of_client && record->retired && record->depth == 0;
}

/* The first is taken, so the directory in the store never has a gap. */
hop_queue *hop_client_queue_find_place(hop_directory *directory) {
    size_t count = 0;
    for (size_t index = 0; index < directory->count; index++) {
        hop_queue *queue = directory->queues[index];
        if (is_vacant(hop_queue_record_of(queue)) && is_vacant(hop_queue_committed_record(queue)))
            return queue;
        count += hop_queue_record_of(queue)->is_of_client;
    }
    hop_queue_record vacancy = TWOHOP__STORE__DESTINATION__INIT;
    vacancy.is_of_client = true;
    vacancy.is_for_clients = true;
    vacancy.retired = true;
    return count < HOP_MAX_CLIENT_QUEUES ? hop_directory_add(directory, vacancy) : NULL;
}

void hop_client_queue_claim(hop_queue *place, hop_client_wish wish, hop_arena *arena) {
    hop_queue_record *record = hop_queue_amend(place);
    record->retired = false;
    record->name = hop_arena_text(arena, hop_bytes_of_text(wish.name));
    record->filter = hop_arena_text(arena, hop_bytes_of_text(wish.filter));
    record->owner = wish.owner;
    record->topic = wish.topic == NULL ? 0 : hop_queue_record_of(wish.topic)->number;
    record->completed = 0;
    record->discarded = 0;
    record->is_paused = false;
}

void hop_client_queue_end(hop_queue *queue) {
    hop_queue_record *record = hop_queue_amend(queue);
    record->retired = true;
    record->name = "";
    record->filter = "";
    record->service = "";
    record->owner = 0;
}

hop_message *hop_client_queue_shed(hop_queue *queue, hop_transaction *transaction) {
    uint64_t position = 0;
    hop_message *message = hop_queue_peek(queue, transaction, &position);
    if (message != NULL) {
        hop_queue_withdraw(queue, transaction, position, message);
        return message;
    }
    uint64_t due_tick = 0;
    return hop_queue_pop_scheduled(queue, transaction, HOP_NEVER, &due_tick);
}
