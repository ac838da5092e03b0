#include "runtime/filter/units.h"

#include "runtime/base/quantity.h"

bool hop_filter_read_time(const char *text, hop_value *value, hop_error *error) {
    int64_t wall_ms = 0;
    bool is_time = hop_parse_time(text, &wall_ms, error);
    *value = hop_number_value(wall_ms);
    return is_time;
}

bool hop_filter_read_duration(const char *text, hop_value *value, hop_error *error) {
    uint64_t duration_ms = 0;
    bool is_duration = hop_parse_duration(text, &duration_ms, error);
    *value = hop_number_value(duration_ms);
    return is_duration;
}
