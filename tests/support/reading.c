#include "tests/support/reading.h"

#include "tests/support/linked_probe.h"
#include "tests/support/suite.h"

static void free_assembly(void *assembly) {
    hop_assembly_free(assembly);
}

/* Sets `lines` to the mistakes, each without the file's name. */
static const hop_assembly *load(const char *descriptor, const char **lines) {
    const char *path = write_scratch("module.yaml", descriptor);
    hop_mistakes mistakes = {0};
    hop_assembly *assembly = hop_assembly_load(path, linked_probe_inspector(), &mistakes);
    at_test_end(free_assembly, assembly);

    *lines = "";
    for (size_t index = 0; index < mistakes.count; index++)
        *lines = text_of("%s%s\n", *lines, mistakes.lines[index] + strlen(path));
    hop_arena_free(&mistakes.arena);
    return assembly;
}

const char *mistakes_in(const char *descriptor) {
    const char *lines = NULL;
    cr_expect_null(load(descriptor, &lines));
    return lines;
}

const hop_assembly *sound(const char *descriptor) {
    const char *lines = NULL;
    const hop_assembly *assembly = load(descriptor, &lines);
    cr_assert_not_null(assembly, "%s", lines);
    return assembly;
}
