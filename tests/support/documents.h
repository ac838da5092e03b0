/* The stages that come with twohop, within the test's process, on the types of paper.proto.
 *
 * `pipeline` is as in a descriptor, such as "[gunzip, csv]". It may use the key in $KEY. */
#pragma once

#include "tests/support/suite.h"

#define PAPER_KEY "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"

/* What `check` says of a descriptor that comes without its `module` and `library` lines. */
const char *paper_mistakes(const char *descriptor);

/* Each message of the document as a line of JSON, or else the error. It is for Desk.Place. */
const char *received(const char *pipeline, hop_bytes document);
/* The same for Desk.Pay, whose messages are sensitive. */
const char *received_payments(const char *pipeline, const char *document);
/* The document that an import makes of an Order, or else the error. */
hop_bytes sent(const char *pipeline, const char *json, const char *seed);

/* Lines of JSON, spelled as `received` does. */
const char *as_orders(const char *json_lines);

#define EXPECT_ORDERS(pipeline, document, json_lines)                                              \
    EXPECT_TEXT(received(pipeline, hop_bytes_of_text(document)), as_orders(json_lines))
#define EXPECT_REFUSAL(pipeline, document, error)                                                  \
    EXPECT_CONTAINS(received(pipeline, hop_bytes_of_text(document)), error)
