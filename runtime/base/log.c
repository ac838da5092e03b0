#include "runtime/base/log.h"

#include "runtime/base/arena.h"

void hop_logger_printf(hop_logger logger, hop_level level, const char *event, const char *format,
                       ...) {
    hop_arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *text = hop_arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    logger.write(logger.self, &(hop_log_line){.level = level, .event = event, .text = text});
    hop_arena_free(&arena);
}

static void log_nothing(void *self, const hop_log_line *line) {
    (void)self;
    (void)line;
}

hop_logger hop_silent_logger(void) {
    return (hop_logger){.write = log_nothing};
}
