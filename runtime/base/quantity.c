#include "runtime/base/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "runtime/base/bounds.h"

#define DIGITS "0123456789"
#define LARGEST_SIZE 1e18
#define SHORTEST_INTERVAL_MS 0.001
#define LONGEST_INTERVAL_MS (365 * 86400000.0)

typedef struct {
    const char *name;
    uint64_t scale;
} unit;

static const unit time_units[] = {
    {"d", 86400000}, {"h", 3600000}, {"m", 60000}, {"s", 1000}, {"ms", 1}, {NULL, 0},
};

static const unit size_units[] = {
    {"TiB", UINT64_C(1) << 40},
    {"GiB", 1 << 30},
    {"MiB", 1 << 20},
    {"KiB", 1 << 10},
    {"", 1},
    {"B", 1},
    {"kB", 1000},
    {"MB", 1000000},
    {"GB", 1000000000},
    {"TB", 1000000000000},
    {NULL, 0},
};

bool hop_parse_count(const char *text, uint64_t low, uint64_t high, uint64_t *count,
                     hop_error *error) {
    bool is_digits = text[0] != '\0' && text[strspn(text, DIGITS)] == '\0';
    errno = 0;
    uint64_t value = strtoull(text, NULL, 10);
    if (!is_digits || errno != 0 || value < low || value > high)
        return hop_error_set(error, HOP_INVALID,
                             "\"%.64s\" is not a whole number from %" PRIu64 " to %" PRIu64, text,
                             low, high);
    *count = value;
    return true;
}

/* Takes only digits and a point, so no sign, exponent or "inf" gets through. */
static bool read_decimal(const char **text, double *number) {
    size_t length = strspn(*text, DIGITS ".");
    char *end = NULL;
    *number = strtod(*text, &end);
    bool is_plain = length > 0 && end == *text + length;
    *text += length;
    return is_plain;
}

bool hop_parse_number(const char *text, double low, double high, double *number, hop_error *error) {
    const char *rest = text;
    double value = 0;
    if (!read_decimal(&rest, &value) || *rest != '\0' || value < low || value > high)
        return hop_error_set(error, HOP_INVALID, "\"%.64s\" is not a number from %g to %g", text,
                             low, high);
    *number = value;
    return true;
}

/* Adds one number with its unit to `total`. */
static bool read_term(const char **text, const unit *units, double *total) {
    double number = 0;
    if (!read_decimal(text, &number))
        return false;
    *text += strspn(*text, " ");
    size_t length = 0;
    while (isalpha((unsigned char)(*text)[length]))
        length++;

    for (; units->name != NULL; units++) {
        if (strlen(units->name) != length || strncasecmp(*text, units->name, length) != 0)
            continue;
        *total += number * (double)units->scale;
        *text += length + strspn(*text + length, " ");
        return true;
    }
    return false;
}

bool hop_parse_duration(const char *text, uint64_t *duration_ms, hop_error *error) {
    double total = 0;
    const char *rest = strcmp(text, "0") == 0 ? "0s" : text;
    do {
        if (!read_term(&rest, time_units, &total))
            return hop_error_set(error, HOP_INVALID,
                                 "\"%.64s\" is not a duration. Write a number and a unit (ms, s, "
                                 "m, h or d), such as 30s",
                                 text);
    } while (*rest != '\0');
    if (total > (double)HOP_MAX_DURATION_MS)
        return hop_error_set(error, HOP_INVALID, "\"%.64s\" is longer than the limit of 100 years",
                             text);
    *duration_ms = (uint64_t)(total + 0.999); /* A positive duration never becomes 0. */
    return true;
}

bool hop_parse_rate(const char *text, uint64_t *interval_ns, hop_error *error) {
    double count = 0;
    const char *rest = text;
    bool has_count = read_decimal(&rest, &count) && count > 0;
    rest += strspn(rest, " ");
    char period[64] = "";
    if (has_count && *rest == '/') {
        rest += 1 + strspn(rest + 1, " ");
        snprintf(period, sizeof period, "%s%s", isalpha((unsigned char)*rest) ? "1" : "", rest);
    }
    uint64_t period_ms = 0;
    double interval_ms =
        hop_parse_duration(period, &period_ms, error) ? (double)period_ms / count : 0;
    if (interval_ms < SHORTEST_INTERVAL_MS || interval_ms > LONGEST_INTERVAL_MS)
        return hop_error_set(error, HOP_INVALID,
                             "\"%.64s\" is not a rate from 1/365d to 1000000/s. Write one like "
                             "10/s, 600/m or 1/5s",
                             text);
    *interval_ns = (uint64_t)(interval_ms * 1e6 + 0.5);
    return true;
}

bool hop_parse_size(const char *text, uint64_t *size, hop_error *error) {
    double total = 0;
    const char *rest = text;
    if (!read_term(&rest, size_units, &total) || *rest != '\0' || total > LARGEST_SIZE)
        return hop_error_set(error, HOP_INVALID,
                             "\"%.64s\" is not a size. Write a number and a unit (B, KiB, MiB or "
                             "GiB), such as 16MiB",
                             text);
    *size = (uint64_t)total;
    return true;
}

/* Moves past what fits `format`, if all of that does. */
static bool read_time_part(const char **rest, const char *format, struct tm *parts) {
    struct tm read = *parts;
    const char *end = strptime(*rest, format, &read);
    if (end == NULL)
        return false;
    *rest = end;
    *parts = read;
    return true;
}

static int read_milliseconds(const char **rest) {
    if (**rest != '.')
        return 0;
    int milliseconds = 0;
    for (int weight = 100; isdigit((unsigned char)*++*rest); weight /= 10)
        milliseconds += weight * (**rest - '0');
    return milliseconds;
}

/* Reads as much as it can of what follows a date, and returns the milliseconds. */
static int read_time_of_day(const char **rest, struct tm *parts) {
    if (!read_time_part(rest, isspace((unsigned char)**rest) ? " %R" : "T%R", parts))
        return 0;
    int milliseconds = read_time_part(rest, ":%S", parts) ? read_milliseconds(rest) : 0;
    (void)read_time_part(rest, "%z", parts);
    return milliseconds;
}

bool hop_parse_time(const char *text, int64_t *wall_ms, hop_error *error) {
    char capitals[64] = "";
    for (size_t index = 0; text[index] != '\0' && index + 1 < sizeof capitals; index++)
        capitals[index] = (char)toupper((unsigned char)text[index]);
    const char *rest = capitals;
    struct tm parts = {0};
    /* Any other order of day, month and year could be read in two ways. */
    bool has_date = strspn(text, DIGITS) == 4 && read_time_part(&rest, "%F", &parts);
    int milliseconds = read_time_of_day(&rest, &parts);

    struct tm normal = parts;
    *wall_ms = (timegm(&normal) - parts.tm_gmtoff) * 1000 + milliseconds;
    return (has_date && *rest == '\0' && normal.tm_mon == parts.tm_mon) ||
           hop_error_set(error, HOP_INVALID,
                         "\"%.64s\" is not a time. Write one like 2030-01-31, 2030-01-31 03:00 or "
                         "2030-01-31T03:00:00+01:00",
                         text);
}

hop_quantity_text hop_format_duration(uint64_t duration_ms) {
    const unit *largest = time_units;
    while (largest->scale > hop_max(duration_ms, 1))
        largest++;
    double amount = (double)duration_ms / (double)largest->scale;
    hop_quantity_text result;
    snprintf(result.text, sizeof result.text, amount < 10 ? "%.2g%s" : "%.0f%s", amount,
             largest->name);
    return result;
}

hop_quantity_text hop_format_size(uint64_t size) {
    const unit *exact = size_units;
    while (exact->scale > 1 && (size < exact->scale || size % exact->scale != 0))
        exact++;
    hop_quantity_text result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 "%s", size / exact->scale,
             exact->scale > 1 ? exact->name : " bytes");
    return result;
}
