/* The module on the test kit. Run it with ctest. */
#undef NDEBUG /* The checks are assertions, in every kind of build. */
#include <assert.h>
#include <string.h>
#include <twohop/testkit.h>

#include "loan.hop.h"

#define TWO_DAYS_MS (UINT64_C(2) * 24 * 3600 * 1000)

static void apply(hop_test *test) {
    const char *batch = "id,applicant.name,applicant.income,amount,months\n"
                        "L-1,Ada Berg,64000,12000,36\n";
    hop_test_send_bytes(test, "batches", "Apply", batch, strlen(batch), NULL);
}

static const Loan__Case *the_case(hop_test *test) {
    return hop_test_state(test, "loans", "L-1", &loan__case__descriptor);
}

static void a_slow_manager_is_passed_over(hop_test *test) {
    apply(test);
    hop_test_advance(test, TWO_DAYS_MS - 1);
    assert(strcmp(the_case(test)->waits_for, "the manager") == 0);
    hop_test_advance(test, 1);
    assert(strcmp(the_case(test)->waits_for, "the director") == 0);
}

static void a_decision_ends_the_case(hop_test *test) {
    apply(test);
    Loan__Decision decision = LOAN__DECISION__INIT;
    decision.id = "L-1";
    decision.is_approved = true;
    hop_test_send(test, "decisions", "Decide", &decision.base, NULL);
    hop_test_advance(test, TWO_DAYS_MS);

    assert(the_case(test) == NULL);
    assert(hop_test_logged(test, "L-1 is approved") == 1);
    assert(hop_test_logged(test, "the director") == 0);
}

static void a_low_score_is_declined(hop_test *test) {
    Loan__Rating rating = LOAN__RATING__INIT;
    rating.score = 449;
    hop_test_stub_answer(test, "scoring", "Score", &rating.base);
    apply(test);
    assert(hop_test_logged(test, "L-1 is declined for its score") == 1);
}

static void run(void (*check)(hop_test *test)) {
    hop_test *test = hop_test_open(HOP_TEST(.prints_log = true));
    check(test);
    hop_test_close(test);
}

int main(void) {
    run(a_slow_manager_is_passed_over);
    run(a_decision_ends_the_case);
    run(a_low_score_is_declined);
    return 0;
}
