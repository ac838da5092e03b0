/* The module on the test kit. Run it with ctest. */
#undef NDEBUG /* The checks are assertions, in every kind of build. */
#include <assert.h>
#include <string.h>
#include <twohop/testkit.h>

#include "credit.hop.h"

#define MINUTE_MS UINT64_C(60000)

static void apply(hop_test *test, char *id) {
    Credit__Employee employee = CREDIT__EMPLOYEE__INIT;
    employee.id = id;
    employee.first_name = "Ada";
    employee.last_name = "Berg";
    employee.amount = 5000;
    hop_test_send(test, "applications", "Apply", &employee.base, NULL);
}

static void a_good_score_is_approved(hop_test *test) {
    apply(test, "E-1");
    assert(hop_test_logged(test, "approved 5000 for Ada Berg") == 1);
}

static void the_manager_is_told_the_rating(hop_test *test) {
    Credit__Rating rating = CREDIT__RATING__INIT;
    rating.score = 123;
    hop_test_stub_answer(test, "scoring", "Score", &rating.base);
    hop_test_stub(test, "approval", NULL);
    apply(test, "E-1");

    const Credit__Request *request =
        hop_test_message_payload(hop_test_seen(test, "approval", 0), &credit__request__descriptor);
    assert(request->rating->score == 123);
}

static void a_stranger_has_no_score(hop_test *test) {
    Credit__Applicant applicant = CREDIT__APPLICANT__INIT;
    applicant.id = "X-9";
    assert(hop_test_call(test, "scores", "Score", &applicant.base, NULL) == HOP_FAULT);

    const Credit__Unknown *unknown = hop_test_answer(test, &credit__unknown__descriptor);
    assert(strcmp(unknown->id, "X-9") == 0);
}

static void approval_is_retried_alone(hop_test *test) {
    hop_test_inject(test, "approval", HOP_TEST_FAILURE(.kind = HOP_TEST_CRASH));
    apply(test, "E-1");
    hop_test_advance(test, MINUTE_MS);
    assert(hop_test_seen_count(test, "approval") == 5);
    assert(hop_test_seen_count(test, "intake") == 1);

    hop_test_inject(test, "approval", NULL);
    hop_test_resubmit(test, hop_test_message_id(hop_test_failed(test, 0)));
    assert(hop_test_logged(test, "approved 5000") == 1);
}

static void run(void (*check)(hop_test *test)) {
    hop_test *test = hop_test_open(HOP_TEST(.prints_log = true));
    check(test);
    hop_test_close(test);
}

int main(void) {
    run(a_good_score_is_approved);
    run(the_manager_is_told_the_rating);
    run(a_stranger_has_no_score);
    run(approval_is_retried_alone);
    return 0;
}
