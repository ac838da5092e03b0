/* Writing a stage of a pipeline: a component that implements twohop.Stage.
 *
 *     static hop_status process(hop_ctx *ctx, const Twohop__Part *document) {
 *         Twohop__Parts parts = TWOHOP__PARTS__INIT;
 *         ...
 *         return twohop_stage_process_reply(ctx, &parts);
 *     }
 *     HOP_COMPONENT(edi, .service = TWOHOP_STAGE_SERVICE(.process = process));
 *
 * For a document that is broken it returns hop_reject, with the line in its text. */
#pragma once

#include "twohop/stage.hop.h"

/* Adds a copy of some bytes, for the next stage. */
HOP_PUBLIC void hop_parts_add(hop_ctx *ctx, Twohop__Parts *parts, const void *bytes, size_t size);

/* Adds a copy of a message, in the last stage of an export. `operation` is a one-way operation of
 * the export's target, or NULL for the one that the document was sent to. */
HOP_PUBLIC void hop_parts_add_message(hop_ctx *ctx, Twohop__Parts *parts, const char *operation,
                                      const ProtobufCMessage *message);
