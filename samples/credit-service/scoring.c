/* Rates an applicant. A real one would connect to a database in `.open`; this one has a table. */
#include <string.h>

#include "credit.hop.h"
#include "drill.h"

typedef struct {
    const char *id;
    uint32_t score;
} payroll_entry;

static const payroll_entry payroll[] = {{"E-1", 780}, {"E-2", 655}, {"E-3", 540}, {"E-4", 710}};

static const payroll_entry *find_employee(const char *id) {
    for (size_t index = 0; index < sizeof payroll / sizeof *payroll; index++)
        if (strcmp(payroll[index].id, id) == 0)
            return &payroll[index];
    return NULL;
}

static hop_status score(hop_ctx *ctx, const Credit__Applicant *applicant) {
    HOP_TRY(run_drill(ctx, applicant->drill, CREDIT__STEP__SCORING));

    const payroll_entry *employee = find_employee(applicant->id);
    if (employee == NULL) {
        Credit__Unknown unknown = CREDIT__UNKNOWN__INIT;
        unknown.id = applicant->id;
        return hop_fault(ctx, &unknown.base);
    }

    const Credit__ScoringProperties *properties = hop_properties(ctx);
    Credit__Rating rating = CREDIT__RATING__INIT;
    rating.score = employee->score;
    rating.is_creditworthy = employee->score >= properties->floor;
    return credit_scoring_score_reply(ctx, &rating);
}

HOP_COMPONENT(scoring, .service = CREDIT_SCORING_SERVICE(.score = score),
              .properties = &credit__scoring_properties__descriptor);
