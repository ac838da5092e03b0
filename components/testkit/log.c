/* The log of a test. */
#include "components/testkit/kit.h"

#include <stdio.h>

static void add_line(hop_test *test, uint32_t level, const char *source, hop_bytes text) {
    static const char *const levels[] = {"debug", "info", "warning", "error"};
    size_t earlier_size = hop_buffer_size(&test->log);
    hop_buffer_printf(&test->log, "%s %s: %.*s\n", levels[hop_min(level, HOP_LEVEL_ERROR)], source,
                      (int)text.size, (const char *)text.data);
    if (test->options.prints_log)
        fputs(hop_buffer_text(&test->log) + earlier_size, stderr);
}

static void log_for_engine(void *self, const hop_log_line *line) {
    const char *source = line->destination != NULL ? line->destination : line->event;
    add_line(self, line->level, source, hop_bytes_of_text(line->text));
}

hop_logger hop_kit_logger(hop_test *test) {
    return (hop_logger){.write = log_for_engine, .self = test};
}

void hop_kit_log_for_handler(void *self, const Twohop__Worker__LogLine *line) {
    hop_test *test = self;
    if (!test->running->is_dead)
        add_line(test, line->level, test->assembly->components[line->component].name,
                 hop_bytes_of_field(line->text));
}

const char *hop_test_log(hop_test *test) {
    return hop_arena_text(&test->arena, hop_buffer_bytes(&test->log));
}

size_t hop_test_logged(hop_test *test, const char *part) {
    if (*part == '\0')
        return hop_kit_mistake(test, "hop_test_logged has an empty text to look for");
    size_t count = 0;
    for (const char *rest = hop_buffer_text(&test->log); (rest = strstr(rest, part)) != NULL;
         rest += strlen(part))
        count++;
    return count;
}
