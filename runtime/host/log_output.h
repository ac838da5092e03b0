/* The log on standard error, one line for each entry, whatever its text holds. */
#pragma once

#include "runtime/base/log.h"

hop_logger hop_text_logger(void);

/* Objects with `time`, `level`, `event` and `text`; and `id`, `destination` and `component` where
 * they apply. */
hop_logger hop_json_logger(void);
