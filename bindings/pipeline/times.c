#include "bindings/pipeline/notation.h"
#include "runtime/base/quantity.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* What a google.protobuf.Timestamp holds: the years from 1 to 9999. */
#define FIRST_SECOND INT64_C(-62135596800)
#define LAST_SECOND INT64_C(253402300799)
#define LONGEST_TIME 64
#define NS_PER_TENTH 100000000

static bool read_in_format(const char *text, const char *format, hop_moment *moment) {
    struct tm parts = {0};
    const char *rest = *format == '\0' ? NULL : strptime(text, format, &parts);
    if (rest == NULL || *rest != '\0')
        return false;
    struct tm normal = parts;
    *moment = (hop_moment){.seconds = timegm(&normal) - parts.tm_gmtoff};
    /* To strptime, 24 is a year of four digits too. */
    bool has_short_year = parts.tm_year < 100 - 1900;
    return normal.tm_mon == parts.tm_mon && !has_short_year;
}

static uint32_t nanoseconds_in(const char *text) {
    const char *point = strchr(text, '.');
    uint32_t sum = 0;
    for (uint32_t weight = NS_PER_TENTH; point != NULL && isdigit((unsigned char)*++point);
         weight /= 10)
        sum += weight * (uint32_t)(*point - '0');
    return sum;
}

static bool read_in_iso(const char *text, hop_moment *moment) {
    int64_t wall_ms = 0;
    hop_error ignored;
    if (!hop_parse_time(text, &wall_ms, &ignored))
        return false;
    moment->nanoseconds = nanoseconds_in(text);
    moment->seconds = (wall_ms - moment->nanoseconds / 1000000) / 1000;
    return true;
}

/* No country reads any of these in another order. A time of day may follow, as in ISO 8601. */
static bool read_in_plain_order(const char *text, hop_moment *moment) {
    static const char *const formats[] = {"%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y",
                                          "%b %d, %Y"};
    for (size_t index = 0; index < HOP_COUNT(formats); index++) {
        struct tm date = {0};
        const char *rest = strptime(text, formats[index], &date);
        char iso[LONGEST_TIME];
        if (rest != NULL && (size_t)snprintf(iso, sizeof iso, "%d-%d-%d%s", date.tm_year + 1900,
                                             date.tm_mon + 1, date.tm_mday, rest) < sizeof iso)
            return !isdigit((unsigned char)*rest) && read_in_iso(iso, moment);
    }
    return false;
}

bool hop_read_moment(const char *text, hop_notation notation, hop_moment *moment,
                     hop_error *error) {
    bool is_read = read_in_format(text, notation.date_format, moment) ||
                   read_in_iso(text, moment) ||
                   (*notation.date_format == '\0' && read_in_plain_order(text, moment));
    if (is_read && moment->seconds >= FIRST_SECOND && moment->seconds <= LAST_SECOND)
        return true;
    if (*notation.date_format != '\0')
        return hop_error_set(error, HOP_INVALID, "is not a date of the date_format \"%s\"",
                             notation.date_format);
    return hop_error_set(error, HOP_INVALID,
                         "is not a date like 2030-01-31 or 2030-01-31T03:00:00Z. For another "
                         "order, give the stage an option like date_format: \"%%d/%%m/%%Y\"");
}
