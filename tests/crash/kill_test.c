/* SIGKILL for any process, at any moment. */
#include "tests/crash/load.h"
#include "tests/support/module.h"

#include <signal.h>
#include <stdlib.h>

SUITE(kills);

#define KILL_COUNT 60

static void kill_something(load *storm) {
    size_t choice = load_draw(storm, 10);
    if (choice < 5) {
        kill_engine(storm->engine);
        storm->engine = start_engine(NULL);
    } else if (choice < 8) {
        AWAIT(kill_a_worker(storm->engine));
    } else {
        size_t place = load_draw(storm, PRODUCERS_AT_ONCE);
        load_kill_producer(storm, place);
        load_start_producer(storm, place);
    }
}

Test(kills, kill_storm_loses_nothing) {
    load *storm = load_start();
    for (size_t count = 0; count < KILL_COUNT; count++) {
        /* Without this, the kill hits an engine that is still recovering. */
        if (load_draw(storm, 5) != 0)
            load_await_progress(storm);
        kill_something(storm);
    }
    load_stop_producers(storm);
    expect_clean_audit(load_audit(storm), "kills", KILL_COUNT);
}
