/* The thread that fills an export's shelf from its backout queue. It is connected only while that
 * is open. */
#pragma once

#include "bindings/amqp/publisher.h"
#include "bindings/amqp/thread.h"
#include "runtime/engine/broker/shelf.h"

typedef struct {
    hop_shelf_wishes served; /* Its round is 0 if there is nothing to tell. */
    hop_arrivals fetched;
    bool has_more;
    hop_error failure;
} hop_browser_news;

typedef struct {
    hop_amqp_thread thread;

    /* Under its lock. */
    hop_shelf_wishes wishes;
    hop_arrivals removed;
    hop_browser_news news;

    /* The thread's own. */
    hop_amqp_connection connection;
    hop_shelf_wishes served;
    uint64_t failed_opening;
    size_t held_count;
    size_t held_size;
    hop_arena scratch;
} hop_amqp_browser;

/* `browser` starts zeroed. The second follows even a failure, and acknowledges the last removals.
 */
HOP_MUST_USE bool hop_amqp_browser_start(hop_amqp_browser *browser, const hop_amqp_site *site,
                                         hop_error *error);
void hop_amqp_browser_stop(hop_amqp_browser *browser);

/* ---- On the engine's loop */

void hop_amqp_browser_follow(hop_amqp_browser *browser, hop_shelf *shelf);
void hop_amqp_browser_report(hop_amqp_browser *browser, hop_shelf *shelf);
