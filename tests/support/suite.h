/* What every test has: memory, a scratch folder and clean-ups, which all end with the test.
 * Criterion runs each test in a process of its own. */
#pragma once

#include "runtime/base/arena.h"

#include <criterion/criterion.h>

/* Every suite has the same time-out, because Criterion mixes different ones up. */
#define SUITE(name) TestSuite(name, .timeout = 240, .fini = finish_test)

#define EXPECT_CONTAINS(text, part) expect_part(__FILE__, __LINE__, text, part, true)
#define EXPECT_LACKS(text, part) expect_part(__FILE__, __LINE__, text, part, false)
#define EXPECT_TEXT(text, wanted) expect_text(__FILE__, __LINE__, text, wanted)
#define EXPECT_NUMBER(number, wanted)                                                              \
    expect_number(__FILE__, __LINE__, #number, (int64_t)(number), (int64_t)(wanted))

void expect_part(const char *file, int line, const char *text, const char *part, bool is_wanted);
void expect_text(const char *file, int line, const char *text, const char *wanted);
void expect_number(const char *file, int line, const char *what, int64_t number, int64_t wanted);

hop_arena *test_arena(void);
HOP_NEVER_NULL HOP_PRINTF(1, 2) char *text_of(const char *format, ...);
HOP_NEVER_NULL char *repeated(const char *part, size_t count);
HOP_NEVER_NULL void *copy_message(const ProtobufCMessage *message);
size_t count_of(const char *text, const char *part);

/* Clean-ups run in reverse order, also after a failed assertion. */
void at_test_end(void (*clean_up)(void *self), void *self);
void finish_test(void);

/* The path of `name` in the test's own folder. */
HOP_NEVER_NULL const char *scratch_path(const char *name);
/* Both return the path. */
const char *write_scratch_bytes(const char *name, hop_bytes content);
const char *write_scratch(const char *name, const char *content);
HOP_NEVER_NULL char *read_whole(const char *path);
