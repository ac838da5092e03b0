/* The meanings of names whose values are times or durations, in milliseconds. */
#pragma once

#include "runtime/filter/filter.h"

bool hop_filter_read_time(const char *text, hop_value *value, hop_error *error);
bool hop_filter_read_duration(const char *text, hop_value *value, hop_error *error);

#define HOP_TIME_MEANING                                                                           \
    { .read_text = hop_filter_read_time, .example = "2030-01-31 03:00" }
#define HOP_DURATION_MEANING                                                                       \
    { .read_text = hop_filter_read_duration, .example = "15m" }
