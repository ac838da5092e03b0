/* What an installation has beside the programs. `./dev test package` tests the package itself. */
#include "tests/support/module.h"

SUITE(packaging);

#define SCHEMA_CHECK PYTHON " " SOURCE_DIR "/tests/packaging/schema.py"
#define SHARE "prefix/share"

static void install(void) {
    output_of(run_shell("cmake --install " BUILD_DIR " --prefix first && mv first prefix"));
}

static const char *differences_of(const char *aspect) {
    return output_of(
        run_shell("PROBE_LIBRARY=" PROBE_LIBRARY " " SCHEMA_CHECK " %s $TWOHOP", aspect));
}

Test(packaging, schema_has_the_keys_of_the_parser_and_no_other) {
    EXPECT_TEXT(differences_of("keys"), "");
}

Test(packaging, schema_has_the_choices_and_bounds_of_the_parser) {
    EXPECT_TEXT(differences_of("values"), "");
}

Test(packaging, schema_takes_the_samples_and_finds_a_slip) {
    EXPECT_TEXT(output_of(run_shell(SCHEMA_CHECK " validate " SOURCE_DIR "/samples/*/*.yaml")), "");
    write_scratch("slip.yaml", "module: shop\ncomponents: {stock: {stile: sync, timeout: 5}}");
    const char *mistakes = output_of(run_shell(SCHEMA_CHECK " validate slip.yaml"));
    EXPECT_CONTAINS(mistakes, "'stile'");
    EXPECT_CONTAINS(mistakes, "stock.timeout");
}

/* `words` are as bash splits a line. The last is the one to complete. */
static const char *completions(const char *words) {
    write_scratch("complete", text_of(". " SHARE "/bash-completion/completions/twohop\n"
                                      "COMP_WORDS=(twohop %s)\n"
                                      "COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                                      "$(complete -p twohop | grep -o '_[a-z]*')\n"
                                      "echo -n \"${COMPREPLY[*]}\"\n",
                                      words));
    result finished = run_shell("bash complete");
    EXPECT_TEXT(finished.errors, "");
    return output_of(finished);
}

Test(packaging, completion_offers_commands_and_their_own_options) {
    install();
    EXPECT_TEXT(completions("fa"), "failed");
    EXPECT_TEXT(completions("failed ''"), "discard edit groups list resubmit show");
    EXPECT_TEXT(completions("--data dir failed res"), "resubmit");
    EXPECT_TEXT(completions("--data = dir failed res"), "resubmit");
    EXPECT_TEXT(completions("keygen name --"), "--data --help --json --symmetric");
    EXPECT_TEXT(completions("failed show 7 --en"), "--engine");
    EXPECT_TEXT(completions("--v"), "--version");
    EXPECT_TEXT(completions("run ''"), "");
    EXPECT_TEXT(completions("--data ''"), "");
}

Test(packaging, manual_page_has_every_command_and_no_mistake) {
    install();
    result page =
        run_shell("zcat " SHARE "/man/man1/twohop.1.gz | groff -man -ww -Tascii -P-cbou -rLL=300n");
    EXPECT_TEXT(page.errors, "");
    char *names = text_of(
        "%s",
        output_of(run_shell("$TWOHOP --help | sed -n '3,/^$/p' | cut -c3-22 | sed 's/ *$//'")));
    cr_assert_gt(count_of(names, "\n"), 40);
    for (const char *name; (name = strsep(&names, "\n")) != NULL;)
        EXPECT_CONTAINS(page.output, text_of("\n   twohop %s", name));
    EXPECT_CONTAINS(page.output, "twohop call scores Score '{\"id\": \"E-1\"}'");
    EXPECT_CONTAINS(page.output, "--idempotency-key K\n");
}

Test(packaging, pkg_config_builds_a_module_and_a_client_as_the_manual_says) {
    install();
    output_of(run_shell("sed -n '/^## pkg-config/,/^## /p' " SOURCE_DIR "/docs/installing.md | "
                        "sed -n '/^```sh/,/^```$/{/^```/!p}' >commands && cp " SOURCE_DIR
                        "/samples/credit-service/* ."));
    output_of(run_shell("export PKG_CONFIG_PATH=$(dirname $PWD/$(find prefix -name twohop.pc)); "
                        "cc() { command cc %s \"$@\"; }; set -e; . ./commands",
                        IS_SANITIZED ? "-fsanitize=address,undefined" : ""));
    EXPECT_CONTAINS(output_of(run_shell("prefix/bin/twohop check module.yaml")), "is sound");
    EXPECT_CONTAINS(output_of(run_shell("readelf --dynamic credit-sender")),
                    "[libtwohop-client.so.0]");
}
