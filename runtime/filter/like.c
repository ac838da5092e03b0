#include "runtime/filter/like.h"

enum { ANY_RUN = -1, ANY_CHARACTER = -2, END = -3 };

static int step_of(char character) {
    if (character == '%')
        return ANY_RUN;
    return character == '_' ? ANY_CHARACTER : (unsigned char)character;
}

bool hop_pattern_read(const char *text, char escape, hop_pattern *pattern, hop_arena *arena) {
    int *steps = HOP_NEW_ARRAY(arena, int, strlen(text) + 1);
    *pattern = (hop_pattern){.steps = steps};
    for (; *text != '\0'; text++) {
        bool is_escaped = *text == escape;
        text += is_escaped;
        if (*text == '\0')
            return false;
        steps[pattern->count++] = is_escaped ? (unsigned char)*text : step_of(*text);
    }
    return true;
}

static size_t after_character(hop_bytes text, size_t at) {
    do
        at++;
    while (at < text.size && (text.data[at] & 0xC0) == 0x80);
    return at;
}

/* After a mismatch only the last % has to take more, so no pattern takes exponential time. */
bool hop_pattern_matches(hop_pattern pattern, hop_bytes text) {
    size_t next = 0;
    size_t after_run = 0; /* The step after the last %, or 0. */
    size_t run_end = 0;
    for (size_t at = 0; at < text.size;) {
        int step = next < pattern.count ? pattern.steps[next] : END;
        next++;
        if (step == ANY_RUN) {
            after_run = next;
            run_end = at;
        } else if (step == ANY_CHARACTER) {
            at = after_character(text, at);
        } else if (step == text.data[at]) {
            at++;
        } else if (after_run != 0) {
            next = after_run;
            run_end = after_character(text, run_end);
            at = run_end;
        } else {
            return false;
        }
    }
    while (next < pattern.count && pattern.steps[next] == ANY_RUN)
        next++;
    return next == pattern.count;
}
