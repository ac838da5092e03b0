/* Where a module keeps its data, and who may use it. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

SUITE(data_directory);

Test(data_directory, store_refuses_a_stranger) {
    keep_store_in_directory();
    process *engine = start_engine(LONE_A(""));
    EXPECT_CONTAINS(errors_of(TWOHOP("run", "module.yaml"), 1),
                    "another engine is already running");
    send_job("", "say(undisturbed)");
    wait_until_idle();
    EXPECT_CONTAINS(stop_engine(engine), "said undisturbed");

    const char *digest = output_of(run_shell("sha256sum .twohop/store.mdb"));
    write_scratch("other.yaml", "module: other\nlibrary: " PROBE_LIBRARY "\n" LONE_A(""));
    EXPECT_CONTAINS(errors_of(TWOHOP("run", "other.yaml"), 1),
                    "belongs to module \"probe\", not \"other\"");
    EXPECT_TEXT(output_of(run_shell("sha256sum .twohop/store.mdb")), digest);
}

Test(data_directory, any_data_path_works) {
    const char *path = text_of("with spaces/%s/%s", repeated("long", 50), repeated("er", 50));
    write_descriptor(LONE_A(""));
    process *engine = start_process(
        WORDS("bash", "-c", "umask 0; exec $TWOHOP run module.yaml --data \"$0\"", path));
    output_of(TWOHOP("wait", "--ready", "--timeout", "1m", "--data", scratch_path(path)));
    output_of(run_shell("export TWOHOP_DATA='%s'; $TWOHOP send in Run '{}' && $TWOHOP wait --idle",
                        path));

    EXPECT_TEXT(output_of(run_shell("find '%s' -perm /077", path)), "");
    EXPECT_CONTAINS(output_of(run_shell("find '%s' -type s", path)), "/socket");
    EXPECT_CONTAINS(stop_engine(engine), "ran ");
}

Test(data_directory, run_checks_before_it_touches_anything) {
    write_descriptor(LONE_A("stlye: sync"));
    EXPECT_CONTAINS(errors_of(TWOHOP("run", "module.yaml"), 2), "module.yaml:4:29: unknown key");
    EXPECT_TEXT(output_of(run_shell("find . -name .twohop")), "");
}
