/* A filter's value for one subject, in the three-valued logic of SQL. */
#include "runtime/base/bounds.h"
#include "runtime/filter/tree.h"

#include <math.h>

/* In this order AND is the least of its operands, and OR the greatest. */
typedef enum { NO, UNKNOWN, YES } truth;

static hop_value value_of(const hop_filter *part, hop_subject subject);

/* ---- Values */

typedef struct {
    hop_value value;
    size_t count;
} lone_value;

static bool take_lone_value(void *argument, hop_value value) {
    lone_value *self = argument;
    self->value = value;
    return ++self->count == 1;
}

static hop_value value_of_name(const hop_filter *name, hop_subject subject) {
    lone_value found = {0};
    subject.read(subject.self, name->meaning.key, (hop_value_taker){take_lone_value, &found});
    return found.count == 1 ? found.value : (hop_value){0};
}

/* Headers are all text, so text that spells a number counts as one where a number is needed. */
static hop_value as_number(hop_value value) {
    return value.kind == HOP_VALUE_TEXT ? hop_spelled_number(value.text) : value;
}

/* Fractions are written and stored as doubles, and 1 / 10 has to equal 0.1. */
static hop_value rounded(long double number) {
    const long double largest_exact = 0x1p53;
    return hop_number_value(number > -largest_exact && number < largest_exact ? (double)number
                                                                              : number);
}

static hop_value calculate(hop_value left, char sign, hop_value right) {
    if (left.kind != HOP_VALUE_NUMBER || right.kind != HOP_VALUE_NUMBER)
        return (hop_value){0};
    switch (sign) {
    case '+':
        return rounded(left.number + right.number);
    case '-':
        return rounded(left.number - right.number);
    case '*':
        return rounded(left.number * right.number);
    default:
        return right.number == 0 ? (hop_value){0} : rounded(left.number / right.number);
    }
}

/* ---- Tests */

static unsigned order_of_numbers(long double left, long double right) {
    if (isunordered(left, right))
        return 0;
    if (left == right)
        return HOP_EQUAL;
    return left < right ? HOP_LESS : HOP_GREATER;
}

static unsigned order_of(hop_value left, hop_value right) {
    if (left.kind == HOP_VALUE_TEXT && right.kind == HOP_VALUE_TEXT)
        return order_of_numbers(hop_bytes_compare(left.text, right.text), 0);
    left = as_number(left);
    right = as_number(right);
    bool are_alike = left.kind == right.kind &&
                     (left.kind == HOP_VALUE_NUMBER || left.kind == HOP_VALUE_BOOLEAN);
    return are_alike ? order_of_numbers(left.number, right.number) : 0;
}

static truth truth_of(bool is_true) {
    return is_true ? YES : NO;
}

static truth compare(hop_value left, unsigned orders, hop_value right) {
    unsigned order = order_of(left, right);
    return order == 0 ? UNKNOWN : truth_of((order & orders) != 0);
}

typedef struct {
    const hop_filter *test;
    hop_value other; /* What it compares with; or the lower bound. */
    hop_value upper;
    size_t count;
    truth result;
} trial;

static truth apply(const trial *self, hop_value value) {
    switch (self->test->form) {
    case HOP_FILTER_COMPARISON:
        return compare(value, self->test->orders, self->other);
    case HOP_FILTER_BETWEEN:
        return hop_min(compare(value, HOP_GREATER | HOP_EQUAL, self->other),
                       compare(value, HOP_LESS | HOP_EQUAL, self->upper));
    case HOP_FILTER_LIKE:
        return value.kind == HOP_VALUE_TEXT
                   ? truth_of(hop_pattern_matches(self->test->pattern, value.text))
                   : UNKNOWN;
    default:
        return truth_of(value.kind != HOP_VALUE_NULL);
    }
}

static bool try_value(void *argument, hop_value value) {
    trial *self = argument;
    self->count++;
    self->result = hop_max(self->result, apply(self, value));
    return self->result != YES;
}

/* A list passes a test if any of its values does. */
static truth run_trial(trial each, hop_subject subject) {
    const hop_filter *tested = each.test->operands[0];
    if (tested->form != HOP_FILTER_NAME)
        return apply(&each, value_of(tested, subject));
    subject.read(subject.self, tested->meaning.key, (hop_value_taker){try_value, &each});
    return each.count > 0 ? each.result : apply(&each, (hop_value){0});
}

static truth judge_test(const hop_filter *test, hop_subject subject) {
    trial each = {.test = test, .result = NO};
    if (test->form == HOP_FILTER_BETWEEN) {
        each.other = value_of(test->operands[1], subject);
        each.upper = value_of(test->operands[2], subject);
    }
    if (test->form != HOP_FILTER_COMPARISON)
        return run_trial(each, subject);
    truth result = NO;
    for (size_t index = 1; result != YES && index < test->operand_count; index++) {
        each.other = value_of(test->operands[index], subject);
        result = hop_max(result, run_trial(each, subject));
    }
    return result;
}

/* ---- Conditions */

static truth judge(const hop_filter *part, hop_subject subject) {
    hop_value value = value_of(part, subject);
    return value.kind == HOP_VALUE_BOOLEAN ? truth_of(value.number != 0) : UNKNOWN;
}

/* `decisive` is NO for AND, and YES for OR. */
static truth judge_series(const hop_filter *series, truth decisive, hop_subject subject) {
    truth result = YES - decisive;
    for (size_t index = 0; result != decisive && index < series->operand_count; index++) {
        truth next = judge(series->operands[index], subject);
        result = decisive == YES ? hop_max(result, next) : hop_min(result, next);
    }
    return result;
}

static hop_value value_of_truth(truth result) {
    return result == UNKNOWN ? (hop_value){0} : hop_boolean_value(result == YES);
}

static hop_value value_of(const hop_filter *part, hop_subject subject) {
    switch (part->form) {
    case HOP_FILTER_LITERAL:
        return part->literal;
    case HOP_FILTER_NAME:
        return value_of_name(part, subject);
    case HOP_FILTER_ARITHMETIC:
        return calculate(as_number(value_of(part->operands[0], subject)), part->sign,
                         as_number(value_of(part->operands[1], subject)));
    case HOP_FILTER_NOT:
        return value_of_truth(YES - judge(part->operands[0], subject));
    case HOP_FILTER_AND:
        return value_of_truth(judge_series(part, NO, subject));
    case HOP_FILTER_OR:
        return value_of_truth(judge_series(part, YES, subject));
    default:
        return value_of_truth(judge_test(part, subject));
    }
}

bool hop_filter_matches(const hop_filter *filter, hop_subject subject) {
    return judge(filter, subject) == YES;
}
