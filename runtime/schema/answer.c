#include "runtime/schema/answer.h"

#include "runtime/base/text.h"

hop_answer *hop_answer_new(hop_arena *arena) {
    return hop_arena_message(arena, &twohop__wire__answer__descriptor);
}

hop_answer *hop_answer_failure(hop_arena *arena, hop_answer_kind kind, const char *format, ...) {
    hop_answer *answer = hop_answer_new(arena);
    answer->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    answer->error = hop_text_keep(arena, hop_arena_vprintf(arena, format, arguments));
    va_end(arguments);
    return answer;
}
