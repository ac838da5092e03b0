#include "tests/support/suite.h"

#include "runtime/base/stream.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_OPEN_FOLDERS 16

typedef struct {
    void (*run)(void *self);
    void *self;
} clean_up_step;

/* Criterion passes nothing to a test's `fini`. */
static struct {
    hop_arena arena;
    clean_up_step *steps;
    size_t step_count;
    char *folder;
} test;

void expect_part(const char *file, int line, const char *text, const char *part, bool is_wanted) {
    cr_expect((strstr(text, part) != NULL) == is_wanted, "%s:%d: \"%s\" is %s:\n%.4000s", file,
              line, part, is_wanted ? "not in" : "in", text);
}

void expect_text(const char *file, int line, const char *text, const char *wanted) {
    cr_expect(strcmp(text, wanted) == 0, "%s:%d:\n   got \"%.4000s\"\nwanted \"%.4000s\"", file,
              line, text, wanted);
}

void expect_number(const char *file, int line, const char *what, int64_t number, int64_t wanted) {
    cr_expect(number == wanted, "%s:%d: %s is %lld, not %lld", file, line, what, (long long)number,
              (long long)wanted);
}

hop_arena *test_arena(void) {
    return &test.arena;
}

char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = hop_arena_vprintf(&test.arena, format, arguments);
    va_end(arguments);
    return text;
}

char *repeated(const char *part, size_t count) {
    char *text = HOP_NEW_ARRAY(&test.arena, char, strlen(part) * count + 1);
    char *end = text;
    for (size_t index = 0; index < count; index++)
        end = stpcpy(end, part);
    return text;
}

size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    const char *end = text + strlen(text);
    while ((text = memmem(text, (size_t)(end - text), part, strlen(part))) != NULL) {
        text += strlen(part);
        count++;
    }
    return count;
}

void at_test_end(void (*clean_up)(void *self), void *self) {
    HOP_PUSH(&test.arena, test.steps, test.step_count, ((clean_up_step){clean_up, self}));
}

static int remove_entry(const char *path, const struct stat *entry, int kind, struct FTW *place) {
    (void)entry;
    (void)kind;
    (void)place;
    return remove(path);
}

void finish_test(void) {
    while (test.step_count > 0) {
        clean_up_step step = test.steps[--test.step_count];
        step.run(step.self);
    }
    if (test.folder != NULL)
        nftw(test.folder, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    hop_arena_free(&test.arena);
}

const char *scratch_path(const char *name) {
    const char *parent = getenv("TMPDIR");
    if (test.folder == NULL)
        test.folder = mkdtemp(text_of("%s/twohop-test-XXXXXX", parent == NULL ? "/tmp" : parent));
    cr_assert_not_null(test.folder);
    return text_of("%s/%s", test.folder, name);
}

const char *write_scratch_bytes(const char *name, hop_bytes content) {
    const char *path = scratch_path(name);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    cr_assert(file >= 0 && hop_stream_write_all(file, content), "cannot write %s", path);
    close(file);
    return path;
}

const char *write_scratch(const char *name, const char *content) {
    return write_scratch_bytes(name, hop_bytes_of_text(content));
}

char *read_whole(const char *path) {
    hop_buffer content = {0};
    cr_assert(hop_stream_read_file(path, SIZE_MAX / 2, &content), "cannot read %s", path);
    return hop_buffer_move_text(&content, &test.arena);
}

void *copy_message(const ProtobufCMessage *message) {
    void *copy =
        hop_arena_unpack(test_arena(), message->descriptor, hop_arena_pack(test_arena(), message));
    cr_assert_not_null(copy);
    return copy;
}
