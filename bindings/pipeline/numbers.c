#include "bindings/pipeline/notation.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define GROUP_SIZE 3
#define LONGEST_NUMBER 400
#define LONGEST_EXPONENT 4
#define MINUS_SIGN "\xE2\x88\x92"

/* A number with nothing but its digits. */
typedef struct {
    bool is_negative;
    char digits[LONGEST_NUMBER + 1];
    size_t whole_count; /* Those after it are decimals. */
    bool has_exponent;
    long exponent;
} numeral;

/* Spaces of each width and apostrophes, which only ever divide thousands. */
static size_t spacer_size(const char *text) {
    static const char *const spacers[] = {
        " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};
    for (size_t index = 0; index < HOP_COUNT(spacers); index++)
        if (hop_text_starts_with(text, spacers[index]))
            return strlen(spacers[index]);
    return 0;
}

static const char *read_sign(const char *text, bool *is_negative) {
    *is_negative = *text == '-' || hop_text_starts_with(text, MINUS_SIGN);
    if (*text == '-' || *text == '+')
        return text + 1;
    return *is_negative ? text + strlen(MINUS_SIGN) : text;
}

bool hop_number_is_ambiguous(const char *text) {
    bool ignored = false;
    text = read_sign(text, &ignored);
    size_t lead = strspn(text, DIGITS);
    if (lead == 0 || lead > GROUP_SIZE || *text == '0' || (text[lead] != '.' && text[lead] != ','))
        return false;
    return strspn(text + lead + 1, DIGITS) == GROUP_SIZE && text[lead + 1 + GROUP_SIZE] == '\0';
}

/* The last mark begins the decimals, unless it stands more than once. */
static char find_decimal_mark(const char *text) {
    const char *point = strrchr(text, '.');
    const char *comma = strrchr(text, ',');
    const char *last = point == NULL || (comma != NULL && comma > point) ? comma : point;
    if (last == NULL)
        return '.';
    if (strchr(text, *last) == last)
        return *last;
    return *last == '.' ? ',' : '.';
}

static size_t add_digits(numeral *number, const char *text) {
    size_t count = strspn(text, DIGITS);
    strncat(number->digits, text, count);
    return count;
}

/* Returns what follows the whole part. */
static const char *read_groups(const char *text, char decimal_mark, numeral *number) {
    size_t lead = add_digits(number, text);
    bool may_have_groups = lead > 0 && lead <= GROUP_SIZE && *text != '0';
    text += lead;
    while (may_have_groups) {
        size_t mark_size = *text == (decimal_mark == '.' ? ',' : '.') ? 1 : spacer_size(text);
        if (mark_size == 0 || strspn(text + mark_size, DIGITS) != GROUP_SIZE)
            break;
        text += mark_size + add_digits(number, text + mark_size);
    }
    number->whole_count = strlen(number->digits);
    return text;
}

static const char *read_exponent(const char *text, numeral *number) {
    if (*text != 'e' && *text != 'E')
        return text;
    const char *digits = text + 1 + (text[1] == '-' || text[1] == '+');
    size_t count = strspn(digits, DIGITS);
    if (count == 0 || count > LONGEST_EXPONENT)
        return text;
    number->has_exponent = true;
    number->exponent = strtol(text + 1, NULL, 10);
    return digits + count;
}

static bool read_numeral(const char *text, char decimal_mark, numeral *number, hop_error *error) {
    if (strlen(text) > LONGEST_NUMBER)
        return hop_error_set(error, HOP_INVALID, "is too long for a number");
    if (decimal_mark == 0 && hop_number_is_ambiguous(text))
        return hop_error_set(error, HOP_INVALID,
                             "could have decimals or thousands. Give the stage the option decimal: "
                             "\".\" or decimal: \",\"");
    char mark = decimal_mark;
    if (mark == 0)
        mark = find_decimal_mark(text);

    const char *rest = read_groups(read_sign(text, &number->is_negative), mark, number);
    if (*rest == mark)
        rest += 1 + add_digits(number, rest + 1);
    if (*read_exponent(rest, number) == '\0' && *number->digits != '\0')
        return true;
    if (decimal_mark != 0)
        return hop_error_set(error, HOP_INVALID, "is not a number like 1234%c5", decimal_mark);
    return hop_error_set(error, HOP_INVALID,
                         "is not a number. Write it like -1234.5, with no unit");
}

/* A spreadsheet writes a long whole number as 1.23457E+11, and its last digits are gone. */
bool hop_read_whole(const char *text, hop_notation notation, bool *is_negative, uint64_t *magnitude,
                    hop_error *error) {
    numeral number = {0};
    if (!read_numeral(text, notation.decimal_mark, &number, error))
        return false;
    if (number.has_exponent)
        return hop_error_set(error, HOP_INVALID,
                             "may have lost digits to its exponent. Write the number in full");
    char *decimals = number.digits + number.whole_count;
    if (decimals[strspn(decimals, "0")] != '\0')
        return hop_error_set(error, HOP_INVALID, "is not a whole number");

    *decimals = '\0';
    errno = 0;
    *magnitude = strtoull(number.digits, NULL, 10);
    *is_negative = number.is_negative && *magnitude > 0;
    return errno == 0 || hop_error_set(error, HOP_INVALID, "does not fit in 64 bits");
}

bool hop_read_real(const char *text, hop_notation notation, double *number, hop_error *error) {
    if (hop_text_equals(text, "NaN") || hop_text_equals(text + (*text == '-'), "Infinity")) {
        *number = strtod(text, NULL);
        return true;
    }
    if (notation.decimal_mark == 0 && notation.is_point_usual && strchr(text, '.') != NULL &&
        hop_number_is_ambiguous(text))
        notation.decimal_mark = '.';
    numeral read = {0};
    if (!read_numeral(text, notation.decimal_mark, &read, error))
        return false;

    /* With no mark in it, it reads the same in every locale that a module may have set. */
    char plain[2 * LONGEST_NUMBER];
    snprintf(plain, sizeof plain, "%s%se%ld", read.is_negative ? "-" : "", read.digits,
             read.exponent - (long)strlen(read.digits + read.whole_count));
    *number = strtod(plain, NULL);
    return isfinite(*number) || hop_error_set(error, HOP_INVALID, "is too large");
}
