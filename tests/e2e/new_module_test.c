/* twohop new, and the tutorial that starts from it. */
#include "tests/support/command.h"

SUITE(new_module);

/* The tutorial's bug is to crash, and not to be reported by a sanitizer. */
#define SANITIZER_FLAGS (IS_SANITIZED ? "-fsanitize=address,undefined -fno-sanitize=null" : "")

static result run_installed(const char *commands) {
    output_of(run_shell("cmake --install " BUILD_DIR " --prefix prefix"));
    return run_shell("export PATH=$PWD/prefix/bin:$PATH CFLAGS='%s'; unset DEBUGINFOD_URLS\n"
                     "set -e; trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT\n%s",
                     SANITIZER_FLAGS, commands);
}

Test(new_module, new_module_builds_and_passes_its_test) {
    result finished = run_installed("twohop new order-desk2 | grep '^  ' >commands\n"
                                    ". ./commands\n"
                                    "twohop wait --idle");
    EXPECT_CONTAINS(output_of(finished), "100% tests passed, 0 tests failed out of 1");
    EXPECT_LACKS(finished.errors, "warning");
    EXPECT_CONTAINS(finished.errors, "hello, Ada");
}

Test(new_module, bad_name_is_refused) {
    for (const char *const *name = WORDS("", "Shop", "1shop", "a/b", "..", "a b", "a--b", "a_", "é",
                                         "test", "twohop", repeated("a", 41));
         *name != NULL; name++)
        EXPECT_CONTAINS(errors_of(TWOHOP("new", *name), 2), "cannot name a");
    EXPECT_TEXT(output_of(run_shell("find . -mindepth 1 -type d")), "");
}

Test(new_module, nothing_is_overwritten) {
    output_of(run_shell("mkdir shop && echo mine >shop/shop.c && ln -s nowhere link"));
    EXPECT_CONTAINS(errors_of(TWOHOP("new", "shop"), 1), "shop is there already");
    EXPECT_CONTAINS(errors_of(TWOHOP("new", "link"), 1), "link is there already");
    EXPECT_TEXT(output_of(run_shell("ls -A shop; cat shop/shop.c")), "shop.c\nmine\n");
}

/* Makes a script of the shell blocks, and of each block that follows a line with only a file's
 * name.
 */
#define SCRIPT_OF_PAGE                                                                             \
    "awk '/^`[^` ]+`$/ { name = substr($0, 2, length($0) - 2); next }"                             \
    "     /^```$/ { if (name != \"\") print \"END\"; name = \"\"; copies = 0; next }"              \
    "     /^```/ { if (name != \"\") print \"cat >\" name \" <<\\\\END\";"                         \
    "              copies = name != \"\" || /^```sh/; next }"                                      \
    "     copies' "

Test(new_module, tutorial_works_as_written) {
    result finished =
        run_installed(output_of(run_shell(SCRIPT_OF_PAGE SOURCE_DIR "/docs/tutorial.md")));
    const char *story = output_of(finished);
    EXPECT_NUMBER(count_of(story, "100% tests passed"), 3);
    EXPECT_CONTAINS(story, "received signal SIGSEGV");
    EXPECT_CONTAINS(story, "order->address->city);");
    EXPECT_CONTAINS(story,
                    "shipping logs: 1 teapot will be picked up\nthe unit of work would succeed");
    EXPECT_CONTAINS(finished.errors, "2 kettle will go to Oslo");
    EXPECT_NUMBER(count_of(finished.errors, "charging for 1 teapot"), 1);
    EXPECT_NUMBER(count_of(finished.errors, "1 teapot will be picked up"), 1);
}

/* The README's block of a language that has `part`. */
static const char *block_of_readme(const char *language, const char *part) {
    return output_of(run_shell("awk '/^```/ { if (fence == \"```%s\" && index(block, \"%s\")) "
                               "printf \"%%s\", block; fence = $0; block = \"\"; next }"
                               "{ block = block $0 \"\\n\" }' " SOURCE_DIR "/README.md",
                               language, part));
}

Test(new_module, commands_of_the_readme_work_as_written) {
    result finished =
        run_installed(text_of("%stwohop wait --idle", block_of_readme("sh", "twohop new")));
    EXPECT_CONTAINS(errors_of(finished, 0), "hello, Ada");
}

Test(new_module, component_of_the_readme_works_in_the_credit_sample) {
    output_of(run_shell("cp -r " SOURCE_DIR "/samples/credit-service credit"));
    write_scratch("credit/mapper.c", block_of_readme("c", "HOP_COMPONENT"));
    write_scratch("credit/readme.yaml",
                  "module: credit\n"
                  "library: build/libcredit.so\n"
                  "components:\n"
                  "  mapper: {references: {scoring: scoring, approval: approval}}\n"
                  "  scoring: {properties: {floor: 600}}\n"
                  "  approval: {style: async}\n"
                  "exports: {in: {target: mapper}}\n");
    result finished =
        run_installed("cd credit; cmake -S . -B build; cmake --build build -t credit\n"
                      "twohop run readme.yaml &\n"
                      "twohop send in Apply '{\"id\": \"E-1\"}'\n"
                      "twohop wait --idle");
    EXPECT_CONTAINS(errors_of(finished, 0), "whose score is 780");
    EXPECT_LACKS(finished.errors, "failed");
}
