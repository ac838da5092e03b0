/* What was built against one release works with every later one. See tests/compatibility. */
#include "tests/support/module.h"

#include <twohop/common.h>

SUITE(compatibility);

#define KEPT SOURCE_DIR "/tests/compatibility"
#define FROZEN KEPT "/0.1.0"
#define BUILT BUILD_DIR "/tests/compatibility"

static void expect_parcels_to_arrive(const char *library) {
    setenv("PARCEL_LIBRARY", library, 1);
    process *engine = start_process(WORDS(TWOHOP_COMMAND, "run", KEPT "/parcel.yaml"));
    output_of(TWOHOP("wait", "--ready", "--timeout", "1m"));
    output_of(run_shell(BUILT "/frozen-sender"));
    AWAIT(logged(engine, "the red van has 700 grams for Oslo at the rear") == 1);
    wait_until_idle();
    EXPECT_CONTAINS(text_at(only_event(), "error"), "the limit is 2000 grams");

    const char *log = stop_engine(engine);
    EXPECT_CONTAINS(log, "accepted 300 grams from a client");
    EXPECT_CONTAINS(log, "accepted 400 grams from a session");
    EXPECT_CONTAINS(log, "the red van is parked");
    output_of(run_shell("rm -r .twohop"));
}

Test(compatibility, module_and_client_of_the_first_release_run) {
    expect_parcels_to_arrive(BUILT "/libfrozen_parcel.so");
}

Test(compatibility, sources_of_the_first_release_build_and_run) {
    expect_parcels_to_arrive(BUILT "/libparcel.so");
}

/* Builds the module against the frozen headers, as a script for sed changes them. */
static const char *build_against(const char *release, const char *edit) {
    output_of(run_shell("rm -rf include && cp -r " FROZEN "/include . && "
                        "sed -i 's/HOP_RELEASE \".*\"/HOP_RELEASE \"%s\"/; %s' include/twohop/*.h",
                        release, edit));
    output_of(run_shell("cc %s -shared -fPIC -Wl,-z,lazy -o libparcel.so -Iinclude -I" FROZEN
                        "/generated -I" BUILT "/parcel_messages.generated -I" BUILD_DIR
                        "/proto/types " KEPT "/parcel.c " FROZEN "/generated/parcel.hop.c " BUILT
                        "/libparcel_messages.a -lprotobuf-c",
                        IS_SANITIZED ? "-fsanitize=address,undefined" : ""));
    return scratch_path("libparcel.so");
}

static void expect_refusal(const char *release, const char *edit) {
    setenv("PARCEL_LIBRARY", build_against(release, edit), 1);
    const char *errors = errors_of(TWOHOP("check", KEPT "/parcel.yaml"), 2);
    EXPECT_CONTAINS(errors, text_of("libparcel.so was built against twohop %s, and this is the "
                                    "earlier release " HOP_RELEASE ". Upgrade twohop",
                                    release));
    EXPECT_TEXT(errors_of(TWOHOP("run", KEPT "/parcel.yaml"), 2), errors);
}

Test(compatibility, library_of_another_version_is_handled) {
    const char *shorter_struct = "/const char \\*release;/d; s/\\.release = HOP_RELEASE//";
    const char *unknown_function = "s/^#define HOP_PUBLIC/#define hop_key hop_novelty\\n&/";
    expect_parcels_to_arrive(build_against("0.0.9", ""));
    expect_parcels_to_arrive(build_against("0.0.1", shorter_struct));
    expect_refusal("99.0.0", "");
    expect_refusal("99.1.0", unknown_function);
}

static void list_declarations(const char *headers, const char *file) {
    output_of(run_shell(PYTHON " " KEPT
                               "/declarations.py %s $(pkg-config --cflags libpq) -I" BUILD_DIR
                               "/proto/types -I" BUILD_DIR "/components/stage >%s",
                        headers, file));
}

Test(compatibility, headers_keep_all_that_the_first_release_declared) {
    list_declarations(FROZEN "/include", "then");
    list_declarations(SOURCE_DIR "/components/include", "now");
    EXPECT_CONTAINS(read_whole(scratch_path("then")),
                    "hop_reference: member 1 is const char * name");
    EXPECT_TEXT(output_of(run_shell("LC_ALL=C comm -23 then now")), "");
}

/* Left out is what the linker, the C library and the sanitizers add to any program. */
static void expect_exports(const char *binary, const char *list) {
    result difference =
        run_shell("nm --dynamic --defined-only --format=just-symbols %s | "
                  "grep -vE '^_|@|^data_start$' | LC_ALL=C sort | diff " KEPT "/exports/%s -",
                  binary, list);
    cr_expect_eq(difference.status, 0,
                 "No symbol may go, and a new one has to be added to %s:\n%s%s", list,
                 difference.output, difference.errors);
}

Test(compatibility, exported_symbols_are_the_listed_ones) {
    expect_exports(WORKER_PROGRAM, "worker.txt");
    expect_exports(CLIENT_LIBRARY, "client.txt");
    expect_exports(TESTKIT_LIBRARY, "testkit.txt");
    expect_exports(REPLAY_PROGRAM, "worker.txt");
}
