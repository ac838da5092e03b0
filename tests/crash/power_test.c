/* A loss of power. A kill alone leaves the page cache intact, and so proves nothing about syncs. */
#include "tests/crash/disk.h"
#include "tests/crash/load.h"
#include "tests/support/module.h"

#include <stdlib.h>

SUITE(power);

#define CUT_COUNT 15

Test(power, power_loss_keeps_what_was_confirmed) {
    disk data = disk_on_image();
    load *storm = load_start();
    for (size_t count = 0; count < CUT_COUNT; count++) {
        load_await_progress(storm);
        kill_engine(storm->engine);
        disk_cut_power(data);
        storm->engine = start_engine(NULL);
    }
    load_stop_producers(storm);
    expect_clean_audit(load_audit(storm), "cuts", CUT_COUNT);
}

Test(power, power_loss_is_noticed_when_the_sync_is_off) {
    disk data = disk_on_image();
    setenv("ASAN_OPTIONS", "abort_on_error=1:verify_asan_link_order=0", true);
    setenv("LD_PRELOAD", NO_SYNC_LIBRARY, true);
    load *storm = load_start();
    unsetenv("LD_PRELOAD");

    load_await_progress(storm);
    for (size_t place = 0; place < PRODUCERS_AT_ONCE; place++)
        load_kill_producer(storm, place);
    kill_engine(storm->engine);
    disk_cut_power(data);

    /* What is left need not even be a store. */
    if (TWOHOP("verify").status != 0)
        output_of(run_shell("rm .twohop/store.mdb*"));
    storm->engine = start_engine(NULL);
    cr_expect_gt(load_audit(storm).lost, 0);
}
