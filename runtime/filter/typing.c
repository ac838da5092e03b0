/* What can be told of a filter's kinds before it has a subject. */
#include "runtime/filter/tokens.h"
#include "runtime/filter/tree.h"

static const char *const kind_names[] = {
    [HOP_VALUE_BOOLEAN] = "a condition",
    [HOP_VALUE_NUMBER] = "a number",
    [HOP_VALUE_TEXT] = "text",
};

static hop_value_kind kind_of(const hop_filter *part) {
    if (part->form == HOP_FILTER_LITERAL)
        return part->literal.kind;
    if (part->form == HOP_FILTER_NAME)
        return part->meaning.kind;
    return part->form == HOP_FILTER_ARITHMETIC ? HOP_VALUE_NUMBER : HOP_VALUE_BOOLEAN;
}

static bool check_kind(const hop_filter *part, hop_value_kind wanted, hop_error *error) {
    hop_value_kind kind = kind_of(part);
    if (kind == wanted || kind == HOP_VALUE_NULL || wanted == HOP_VALUE_NULL)
        return true;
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

static bool convert_texts(const hop_filter *comparison, hop_error *error) {
    const hop_filter *name = comparison->operands[0];
    if (name->form != HOP_FILTER_NAME || name->meaning.read_text == NULL)
        return true;
    for (size_t index = 1; index < comparison->operand_count; index++) {
        hop_filter *other = comparison->operands[index];
        if (other->form != HOP_FILTER_LITERAL)
            continue;
        if (!check_kind(other, HOP_VALUE_TEXT, error))
            return false;
        /* A token's text ends with a NUL. */
        if (!name->meaning.read_text((const char *)other->literal.text.data, &other->literal,
                                     error))
            return hop_blame_column(other->column, error);
    }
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
        return convert_texts(part, error) &&
               check_operands(part, kind_of(part->operands[0]), error);
    case HOP_FILTER_LIKE:
        return check_operands(part, HOP_VALUE_TEXT, error);
    default:
        return true;
    }
}

bool hop_filter_check(hop_filter *filter, hop_error *error) {
    return check_part(filter, error) && check_kind(filter, HOP_VALUE_BOOLEAN, error);
}
