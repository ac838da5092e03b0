#include "runtime/base/trace.h"

#include "runtime/base/headers.h"
#include "runtime/base/random.h"

#include <ctype.h>

#define DIGITS_PER_NUMBER 16
#define SAMPLED 1

/* Every message of a monitored module passes here, and printf would be much of its cost. */
static char *write_digits(char *target, uint64_t number, size_t count) {
    for (size_t index = count; index-- > 0; number >>= 4)
        target[index] = "0123456789abcdef"[number % 16];
    return target + count;
}

static char *write_id(char *target, hop_trace_id id) {
    return write_digits(write_digits(target, id.high, DIGITS_PER_NUMBER), id.low,
                        DIGITS_PER_NUMBER);
}

hop_trace_text hop_trace_format(hop_trace_id id) {
    hop_trace_text result = {""};
    write_id(result.text, id);
    return result;
}

hop_trace_text hop_span_format(uint64_t span) {
    hop_trace_text result = {""};
    write_digits(result.text, span, DIGITS_PER_NUMBER);
    return result;
}

/* Each moves `*rest` past what it reads. */

static bool read_digits(const char **rest, size_t count, uint64_t *number) {
    for (*number = 0; count > 0; count--, (*rest)++) {
        int digit = tolower((unsigned char)**rest);
        if (!isxdigit(digit))
            return false;
        *number = *number << 4 | (uint64_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return true;
}

static bool read_dash(const char **rest) {
    return *(*rest)++ == '-';
}

static bool read_id(const char **rest, hop_trace_id *id) {
    return read_digits(rest, DIGITS_PER_NUMBER, &id->high) &&
           read_digits(rest, DIGITS_PER_NUMBER, &id->low) && (id->high | id->low) != 0;
}

/* A later version may add parts at the end. */
static bool parse_parent(const char *rest, hop_trace *trace) {
    uint64_t version = 0;
    uint64_t flags = 0;
    bool is_whole = read_digits(&rest, 2, &version) && read_dash(&rest) &&
                    read_id(&rest, &trace->id) && read_dash(&rest) &&
                    read_digits(&rest, DIGITS_PER_NUMBER, &trace->span) && read_dash(&rest) &&
                    read_digits(&rest, 2, &flags);
    trace->flags = (uint8_t)flags;
    return is_whole && version != UINT8_MAX && trace->span != 0 &&
           (*rest == '\0' || (*rest == '-' && version > 0));
}

bool hop_trace_id_parse(const char *text, hop_trace_id *id) {
    hop_trace trace = {0};
    bool is_read = parse_parent(text, &trace) || (read_id(&text, &trace.id) && *text == '\0');
    *id = trace.id;
    return is_read;
}

bool hop_trace_find(hop_bytes headers, hop_trace *trace) {
    const char *text = hop_headers_find(headers, HOP_TRACE_HEADER);
    return text != NULL && parse_parent(text, trace);
}

hop_trace hop_trace_of(hop_id message, hop_bytes headers) {
    hop_trace trace = {0};
    if (hop_trace_find(headers, &trace))
        return trace;
    hop_random random = {((uint64_t)message.run << 32) + message.number};
    trace.id.high = random.state;
    trace.id.low = hop_random_next(&random) | 1;
    trace.span = hop_random_next(&random) | 1;
    trace.flags = SAMPLED;
    return trace;
}

hop_bytes hop_trace_put(hop_bytes headers, hop_trace trace, hop_arena *arena) {
    char text[sizeof "00-" + sizeof(hop_trace_text) + DIGITS_PER_NUMBER + sizeof "-00"] = "";
    char *end = write_id(stpcpy(text, "00-"), trace.id);
    end = write_digits(stpcpy(end, "-"), trace.span, DIGITS_PER_NUMBER);
    write_digits(stpcpy(end, "-"), trace.flags, 2);
    hop_header_field header = {HOP_TRACE_HEADER, text};
    hop_bytes changed = hop_headers_without(headers, HOP_TRACE_HEADER, arena);
    hop_error ignored;
    return hop_headers_add(&changed, header, arena, &ignored) ? changed : headers;
}
