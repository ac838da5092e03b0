/* A worker's reports, to and from frames. An outcome that is DONE, with no answer, header,
 * terms or callback, travels in a frame of its own kind, and all else as a Report. */
#pragma once

#include "runtime/base/frame.h"
#include "twohop/worker.pb-c.h"

void hop_report_append(hop_buffer *stream, const Twohop__Worker__Report *report);

/* Returns a copy of the frame's report in `arena`, or NULL if it holds none. The frame is not
 * trusted. */
const Twohop__Worker__Report *hop_report_read(hop_frame frame, hop_arena *arena);
