/* What can be told of a filter before it has a subject. A filter may choose what is discarded, so a
 * slip has to be refused, and not merely match all or nothing. */
#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/filter/tokens.h"
#include "runtime/filter/tree.h"

static const char *const kind_names[] = {
    [HOP_VALUE_NULL] = "a value",
    [HOP_VALUE_BOOLEAN] = "TRUE, FALSE or a condition",
    [HOP_VALUE_NUMBER] = "a number",
    [HOP_VALUE_TEXT] = "text",
};

static hop_value_kind kind_of(const hop_filter *part) {
    if (part->form == HOP_FILTER_LITERAL)
        return part->literal.kind;
    if (part->form == HOP_FILTER_NAME)
        return part->meaning.range.kind;
    return part->form == HOP_FILTER_ARITHMETIC ? HOP_VALUE_NUMBER : HOP_VALUE_BOOLEAN;
}

static bool is_quoted(const hop_filter *part) {
    return part->form == HOP_FILTER_LITERAL && part->literal.kind == HOP_VALUE_TEXT;
}

static bool has_unit(const hop_filter *part) {
    return part->form == HOP_FILTER_NAME && part->meaning.example != NULL;
}

static bool may_spell_number(const hop_filter *part) {
    if (is_quoted(part))
        return hop_spelled_number(part->literal.text).kind == HOP_VALUE_NUMBER;
    return kind_of(part) == HOP_VALUE_TEXT && part->meaning.range.choice_count == 0 &&
           part->meaning.read_text == NULL;
}

static bool refuse_without_unit(const hop_filter *name, size_t column, hop_error *error) {
    hop_error_set(error, HOP_INVALID, "compare it only with a quoted text, such as '%s'",
                  name->meaning.example);
    return hop_blame_column(column, error);
}

static bool check_kind(const hop_filter *part, hop_value_kind wanted, hop_error *error) {
    hop_value_kind kind = kind_of(part);
    if (has_unit(part))
        return refuse_without_unit(part, part->column, error);
    if (kind == HOP_VALUE_MESSAGE)
        hop_error_set(error, HOP_INVALID,
                      "this is a message. Name one of its fields, such as .value or .seconds, or "
                      "ask whether it IS NULL");
    else if (kind == wanted || kind == HOP_VALUE_NULL || wanted == HOP_VALUE_NULL ||
             (wanted == HOP_VALUE_NUMBER && may_spell_number(part)))
        return true;
    else
        hop_error_set(error, HOP_INVALID, "this is %s, where %s is needed", kind_names[kind],
                      kind_names[wanted]);
    return hop_blame_column(part->column, error);
}

static bool check_operands(const hop_filter *part, hop_value_kind wanted, hop_error *error) {
    for (size_t index = 0; index < part->operand_count; index++)
        if (!check_kind(part->operands[index], wanted, error))
            return false;
    return true;
}

static bool check_choice(hop_value_range range, const char *text, hop_error *error) {
    hop_hint hint = {.wanted = text};
    for (size_t index = 0; index < range.choice_count; index++) {
        if (hop_text_equals(range.choices[index], text))
            return true;
        hop_hint_offer(&hint, range.choices[index]);
    }
    return range.choice_count == 0 || hop_error_set(error, HOP_INVALID, "it is never \"%.64s\". %s",
                                                    text, hop_hint_sentence(&hint));
}

static bool read_quoted(const hop_meaning *meaning, hop_filter *quoted, hop_error *error) {
    const char *text = (const char *)quoted->literal.text.data; /* A token's ends with a NUL. */
    bool is_good =
        check_choice(meaning->range, text, error) &&
        (meaning->read_text == NULL || meaning->read_text(text, &quoted->literal, error));
    return is_good || hop_blame_column(quoted->column, error);
}

static bool check_pair(const hop_filter *tested, hop_filter *other, hop_error *error) {
    if (has_unit(tested))
        return is_quoted(other) ? read_quoted(&tested->meaning, other, error)
                                : refuse_without_unit(tested, other->column, error);
    bool is_numeric = kind_of(other) == HOP_VALUE_NUMBER && may_spell_number(tested);
    return check_kind(tested, HOP_VALUE_NULL, error) &&
           check_kind(other, is_numeric ? HOP_VALUE_NUMBER : kind_of(tested), error) &&
           (tested->form != HOP_FILTER_NAME || !is_quoted(other) ||
            read_quoted(&tested->meaning, other, error));
}

static bool check_comparison(const hop_filter *part, hop_error *error) {
    for (size_t index = 1; index < part->operand_count; index++)
        if (!check_pair(part->operands[0], part->operands[index], error))
            return false;
    return true;
}

static bool check_part(const hop_filter *part, hop_error *error) {
    for (size_t index = 0; index < part->operand_count; index++)
        if (!check_part(part->operands[index], error))
            return false;
    switch (part->form) {
    case HOP_FILTER_ARITHMETIC:
        return check_operands(part, HOP_VALUE_NUMBER, error);
    case HOP_FILTER_NOT:
    case HOP_FILTER_AND:
    case HOP_FILTER_OR:
        return check_operands(part, HOP_VALUE_BOOLEAN, error);
    case HOP_FILTER_COMPARISON:
    case HOP_FILTER_BETWEEN:
        return check_comparison(part, error);
    case HOP_FILTER_LIKE:
        return check_operands(part, HOP_VALUE_TEXT, error);
    default:
        return true;
    }
}

bool hop_filter_check(hop_filter *filter, hop_error *error) {
    return check_part(filter, error) && check_kind(filter, HOP_VALUE_BOOLEAN, error);
}
