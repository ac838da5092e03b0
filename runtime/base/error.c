#include "runtime/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Builds the text apart from `error`, because the arguments may point into it. */
HOP_PRINTF(3, 0)
static void compose(hop_error *error, const char *cause, const char *format, va_list arguments) {
    char text[sizeof error->text];
    vsnprintf(text, sizeof text, format, arguments);
    size_t length = strlen(text);
    if (*cause != '\0')
        snprintf(text + length, sizeof text - length, ": %.*s", (int)(sizeof text - 3), cause);
    memcpy(error->text, text, sizeof text);
}

bool hop_error_set(hop_error *error, hop_error_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    compose(error, "", format, arguments);
    va_end(arguments);
    error->code = code;
    return false;
}

bool hop_error_set_errno(hop_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    compose(error, strerror(errno), format, arguments);
    va_end(arguments);
    error->code = HOP_SYSTEM_FAILED;
    return false;
}

bool hop_error_prefix(hop_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    compose(error, error->text, format, arguments);
    va_end(arguments);
    return false;
}
