/* A broker's backout queue, as a destination that operators search and take messages from. */
#pragma once

#include "runtime/admin/message_scan.h"

/* The inlet whose backout queue has this name, or NULL. */
hop_inlet *hop_backout_named(const hop_engine *engine, const char *name);

/* For a name with the prefix of one, where that is not wanted or not there. Returns false. */
bool hop_backout_explain(const hop_engine *engine, const char *name, hop_error *error);

/* Sets the scan up for its `inlet`. It waits while the broker hands the messages over. */
HOP_MUST_USE bool hop_backout_begin(hop_message_scan *scan, hop_error *error);

/* Finds the next message, or none. */
void hop_backout_step(hop_message_scan *scan, hop_found_message *found);

/* What the operator should know at the end of the scan, or NULL. */
const char *hop_backout_remark(const hop_message_scan *scan);

/* Makes what was found a message of `operation`. Unless its payload `is_replaced`, the body has to
 * decode. It writes nothing. Sets HOP_INVALID. */
HOP_MUST_USE bool hop_backout_decode(const hop_message_scan *scan, const hop_found_message *found,
                                     const char *operation, bool is_replaced, hop_error *error);

/* It leaves the broker once the turn has committed. */
void hop_backout_remove(const hop_message_scan *scan, const hop_found_message *found);
