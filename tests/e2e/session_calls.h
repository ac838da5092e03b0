/* Sessions with the test's engine, whose calls have to end as the test says. */
#pragma once

#include "probe.pb-c.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <twohop/client.h>

/* The queues hold any type. */
#define SESSION_MODULE                                                                             \
    QUICK_RETRIES LONE_A("") "queues: {work: {}, left: {}, right: {}}\n"                           \
                             "topics: {news: {service: probe.Step}}\n"

#define ASSERT_STATUS(session, call, wanted)                                                       \
    do {                                                                                           \
        hop_client_status found = (call);                                                          \
        cr_assert_eq(found, wanted, "%s gave %d: %s", #call, found, hop_session_error(session));   \
    } while (0)
#define ASSERT_OK(session, call) ASSERT_STATUS(session, call, HOP_CLIENT_OK)
#define ASSERT_REFUSED(session, call, part)                                                        \
    do {                                                                                           \
        ASSERT_STATUS(session, call, HOP_CLIENT_REFUSED);                                          \
        EXPECT_CONTAINS(hop_session_error(session), part);                                         \
    } while (0)

/* Each session ends with the test, unless close_session has ended it. A `source` may be NULL. */
HOP_NEVER_NULL hop_session *open_session_at(const char *address, const hop_session_options *options,
                                            const char *source);
HOP_NEVER_NULL hop_session *open_session(hop_session_mode mode, const char *source);
void close_session(hop_session *session);

HOP_NEVER_NULL const ProtobufCMessage *job_labelled(const char *label);
void send_label(hop_session *session, const char *destination, const char *label);
/* Stores Jobs with the labels 1 to `count`. */
void fill(const char *destination, size_t count);

HOP_NEVER_NULL hop_received *receive_one(hop_session *session);
/* "LABEL#ATTEMPT", with a star if it is redelivered. */
const char *summary_of(const hop_received *received);
/* The summaries of the next `count`, with spaces between. */
const char *receive_summaries(hop_session *session, size_t count);

int64_t depth_of(const char *destination);
int64_t in_flight_of(const char *destination);

/* Runs a consumer process until the message labelled `last` kills it. Returns the labels. */
const char *consume_until_killed(hop_session_mode mode, const char *source, const char *last);
