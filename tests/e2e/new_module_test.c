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
