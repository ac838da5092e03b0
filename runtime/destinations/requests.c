#include "runtime/destinations/requests.h"

#include "runtime/destinations/message.h"
#include "runtime/store/record.h"

static hop_store_key key_of(hop_asking asking) {
    return HOP_KEY(HOP_KEY_ASKED, asking.caller, asking.fingerprint, asking.occurrence);
}

bool hop_asked_find(hop_transaction *transaction, hop_asking asking, uint64_t *number) {
    const Twohop__Store__Asked *asked =
        hop_record_get(transaction, key_of(asking), &twohop__store__asked__descriptor);
    *number = asked == NULL ? 0 : asked->request;
    return asked != NULL;
}

void hop_asked_save(hop_transaction *transaction, hop_asking asking, uint64_t number) {
    Twohop__Store__Asked asked = TWOHOP__STORE__ASKED__INIT;
    asked.request = number;
    hop_record_put(transaction, key_of(asking), &asked.base);
}

hop_request *hop_request_find(hop_transaction *transaction, uint64_t number) {
    hop_request *request = hop_record_get(transaction, HOP_KEY(HOP_KEY_REQUEST, number),
                                          &twohop__store__request__descriptor);
    hop_arena *arena = hop_transaction_arena(transaction);
    if (request != NULL && *request->damaged_record != '\0')
        request->answer = hop_answer_failure(arena, HOP_ANSWER(EXCEPTION), "%s",
                                             hop_describe_stand_in(request->damaged_record, arena));
    return request;
}

void hop_request_save(hop_transaction *transaction, uint64_t number, const hop_request *request) {
    hop_record_put(transaction, HOP_KEY(HOP_KEY_REQUEST, number), &request->base);
}

void hop_request_forget(hop_transaction *transaction, uint64_t number) {
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_REQUEST, number));
}

bool hop_request_end(hop_transaction *transaction, uint64_t number, const hop_answer *answer) {
    hop_request *request = hop_request_find(transaction, number);
    if (request == NULL)
        return false;
    request->answer = (hop_answer *)answer;
    request->is_abandoned = false;
    if (request->is_claimed)
        hop_request_save(transaction, number, request);
    else
        hop_request_forget(transaction, number);
    return true;
}

/* An abandoned request has to stay so until it is taken. */
static void release_request(hop_transaction *transaction, uint64_t number) {
    hop_request *request = hop_request_find(transaction, number);
    if (request == NULL)
        return;
    request->is_claimed = false;
    if (request->is_abandoned)
        hop_request_save(transaction, number, request);
    else
        hop_request_forget(transaction, number);
}

static void release_from(hop_transaction *transaction, uint64_t caller, size_t fixed_count) {
    hop_store_key key = key_of((hop_asking){.caller = caller});
    const Twohop__Store__Asked *asked = NULL;
    while ((asked = hop_record_seek(transaction, &key, fixed_count,
                                    &twohop__store__asked__descriptor)) != NULL) {
        release_request(transaction, asked->request);
        hop_record_remove(transaction, key);
    }
}

void hop_requests_release(hop_transaction *transaction, uint64_t caller) {
    release_from(transaction, caller, 1);
}

void hop_requests_release_calls(hop_transaction *transaction) {
    release_from(transaction, HOP_FIRST_CALL_NUMBER, 0);
}
