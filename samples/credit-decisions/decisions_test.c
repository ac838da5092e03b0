/* The module on the test kit. Run it with ctest. */
#undef NDEBUG /* The checks are assertions, in every kind of build. */
#include <assert.h>
#include <string.h>
#include <twohop/testkit.h>

#include "decisions.hop.h"

static void decide(hop_test *test, uint32_t score) {
    Credit__Application application = CREDIT__APPLICATION__INIT;
    application.id = "A-1";
    application.account = "0000-0001";
    application.score = score;
    hop_test_send(test, "applications", "Decide", &application.base, NULL);
}

static void an_approval_waits_for_the_payer(hop_test *test) {
    decide(test, 600);
    const Credit__Decision *decision = hop_test_message_payload(
        hop_test_queued(test, "subscription.payouts", 0), &credit__decision__descriptor);
    assert(strcmp(decision->account, "0000-0001") == 0);
    assert(hop_test_seen_count(test, "auditor") == 0);
}

static void only_a_very_low_score_is_audited(hop_test *test) {
    decide(test, 500);
    decide(test, 499);
    assert(hop_test_seen_count(test, "auditor") == 1);
    assert(hop_test_logged(test, "whose score is only 499") == 1);
    assert(hop_test_queued_count(test, "subscription.payouts") == 0);
}

static void run(void (*check)(hop_test *test)) {
    hop_test *test = hop_test_open(HOP_TEST(.prints_log = true));
    check(test);
    hop_test_close(test);
}

int main(void) {
    run(an_approval_waits_for_the_payer);
    run(only_a_very_low_score_is_audited);
    return 0;
}
