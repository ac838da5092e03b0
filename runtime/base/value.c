#include "runtime/base/value.h"

#include <stdlib.h>

#define LONGEST_NUMBER 64

hop_value hop_boolean_value(bool is_true) {
    return (hop_value){.kind = HOP_VALUE_BOOLEAN, .number = is_true};
}

hop_value hop_number_value(long double number) {
    return (hop_value){.kind = HOP_VALUE_NUMBER, .number = number};
}

hop_value hop_text_value(hop_bytes text) {
    return (hop_value){.kind = HOP_VALUE_TEXT, .text = text};
}

hop_value hop_spelled_number(hop_bytes text) {
    char digits[LONGEST_NUMBER + 1] = "";
    if (text.size == 0 || text.size > LONGEST_NUMBER)
        return (hop_value){0};
    memcpy(digits, text.data, text.size);
    char *end = NULL;
    long double number =
        strpbrk(digits, ".eE") == NULL ? strtold(digits, &end) : strtod(digits, &end);
    bool is_decimal = strspn(digits, "0123456789+-.eE") == text.size && *end == '\0';
    return is_decimal ? hop_number_value(number) : (hop_value){0};
}
