/* Redis Streams: a consumer group for each queue, pipelined, with a transaction for each batch. */
#include "runtime/base/bounds.h"
#include "tests/bench/must.h"
#include "tests/bench/peers/peer.h"

#include <hiredis/hiredis.h>

#define WORDS_BEFORE_IDS 3

static redisContext *connect_to(const peer_order *order) {
    redisContext *connection = redisConnect("127.0.0.1", order->port);
    must(connection != NULL && connection->err == 0, "cannot connect to Redis");
    return connection;
}

static redisReply *next_reply(redisContext *connection) {
    void *received = NULL;
    must(redisGetReply(connection, &received) == REDIS_OK, connection->errstr);
    redisReply *reply = received;
    must(reply->type != REDIS_REPLY_ERROR, reply->str);
    return reply;
}

static void await_replies(redisContext *connection, size_t count) {
    for (; count > 0; count--)
        freeReplyObject(next_reply(connection));
}

static void set_up(const peer_order *order) {
    redisContext *connection = connect_to(order);
    redisAppendCommand(connection, "FLUSHALL");
    redisAppendCommand(connection, "XGROUP CREATE a stage 0 MKSTREAM");
    redisAppendCommand(connection, "XGROUP CREATE b stage 0 MKSTREAM");
    await_replies(connection, 3);
}

static void produce(const peer_order *order) {
    redisContext *connection = connect_to(order);
    uint8_t body[REFERENCE_BODY_SIZE] = {0};
    for (uint64_t sent = 0; sent < order->count;) {
        uint64_t count = hop_min(order->window, order->count - sent);
        for (uint64_t index = 0; index < count; index++) {
            label_write(body, (label){.number = sent++});
            redisAppendCommand(connection, "XADD a * p %b", body, sizeof body);
        }
        await_replies(connection, count);
    }
}

static hop_bytes body_of(const redisReply *entry) {
    const redisReply *value = entry->element[1]->element[1];
    return hop_bytes_at(value->str, value->len);
}

/* Appends two commands. */
static void acknowledge(redisContext *connection, const char *stream, const redisReply *entries) {
    const char *words[WORDS_BEFORE_IDS + STAGE_BATCH] = {"XACK", stream, "stage"};
    size_t count = WORDS_BEFORE_IDS;
    for (size_t index = 0; index < entries->elements; index++)
        words[count++] = entries->element[index]->element[0]->str;
    redisAppendCommandArgv(connection, (int)count, words, NULL);
    redisAppendCommand(connection, "XTRIM %s MINID %s", stream, words[count - 1]);
}

static void ask_for_batch(redisContext *connection, const char *stream) {
    redisAppendCommand(connection, "XREADGROUP GROUP stage one COUNT %d BLOCK 0 STREAMS %s >",
                       STAGE_BATCH, stream);
}

/* `target` is NULL for the last stage. The next batch is asked for with the transaction, so that
 * one sync serves both. */
static void drain(const peer_order *order, const char *stream, const char *target) {
    redisContext *connection = connect_to(order);
    ask_for_batch(connection, stream);
    for (uint64_t done = 0; done < order->count;) {
        redisReply *reply = next_reply(connection);
        const redisReply *entries = reply->element[0]->element[1];

        redisAppendCommand(connection, "MULTI");
        for (size_t index = 0; index < entries->elements; index++) {
            hop_bytes body = body_of(entries->element[index]);
            if (target == NULL)
                tally_note(order->arrivals, label_read(body));
            else
                redisAppendCommand(connection, "XADD %s * p %b", target, body.data, body.size);
        }
        acknowledge(connection, stream, entries);
        redisAppendCommand(connection, "EXEC");
        done += entries->elements;
        if (done < order->count)
            ask_for_batch(connection, stream);
        await_replies(connection, 4 + (target == NULL ? 0 : entries->elements));
        freeReplyObject(reply);
    }
}

static void forward(const peer_order *order) {
    drain(order, "a", "b");
}

static void finish(const peer_order *order) {
    drain(order, "b", NULL);
}

const peer redis_peer = {"redis", set_up, produce, forward, finish};
