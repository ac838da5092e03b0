/* From tokens to a tree, by recursive descent. Each parse_ function returns NULL with an error. */
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/filter/tokens.h"
#include "runtime/filter/tree.h"

#include <strings.h>

typedef struct {
    const hop_token *next;
    size_t depth;
    hop_vocabulary vocabulary;
    hop_arena *arena;
    hop_error *error;
} parser;

typedef hop_filter *parse_function(parser *self);

static parse_function parse_condition;

/* Whether the next token is this keyword or sign. */
static bool sees(const parser *self, const char *word) {
    return (self->next->kind == HOP_TOKEN_WORD || self->next->kind == HOP_TOKEN_SIGN) &&
           strcasecmp(self->next->text, word) == 0;
}

static bool take(parser *self, const char *word) {
    bool is_there = sees(self, word);
    self->next += is_there;
    return is_there;
}

/* Places an error that is set. */
static hop_filter *blame(const parser *self, const hop_token *token) {
    hop_blame_column(token->column, self->error);
    return NULL;
}

static hop_filter *miss(const parser *self, const char *wanted) {
    if (self->next->kind == HOP_TOKEN_END)
        hop_error_set(self->error, HOP_INVALID, "it ends where %s should follow", wanted);
    else
        hop_error_set(self->error, HOP_INVALID, "\"%.64s\" stands where %s should",
                      self->next->text, wanted);
    return blame(self, self->next);
}

static hop_filter *new_part(const parser *self, hop_filter_form form, size_t column) {
    hop_filter *part = HOP_NEW(self->arena, hop_filter);
    part->form = form;
    part->column = column;
    return part;
}

/* Returns `part`, or NULL if it or `operand` is. */
static hop_filter *with_operand(const parser *self, hop_filter *part, hop_filter *operand) {
    if (part == NULL || operand == NULL)
        return NULL;
    HOP_PUSH(self->arena, part->operands, part->operand_count, operand);
    return part;
}

/* A new part, whose first operand is `first`, which may be NULL. */
static hop_filter *around(const parser *self, hop_filter_form form, hop_filter *first) {
    return first == NULL ? NULL : with_operand(self, new_part(self, form, first->column), first);
}

static hop_filter *new_literal(const parser *self, const hop_token *token, hop_value value) {
    hop_filter *part = new_part(self, HOP_FILTER_LITERAL, token->column);
    part->literal = value;
    return part;
}

static hop_filter *parse_nested(parser *self, parse_function *parse) {
    if (self->depth == HOP_MAX_FILTER_DEPTH) {
        hop_error_set(self->error, HOP_INVALID, "it is nested past the limit of %d",
                      HOP_MAX_FILTER_DEPTH);
        return blame(self, self->next);
    }
    self->depth++;
    hop_filter *part = parse(self);
    self->depth--;
    return part;
}

/* ---- Values */

static hop_filter *parse_number(parser *self) {
    const hop_token *token = self->next++;
    hop_value number = hop_spelled_number(hop_bytes_of_text(token->text));
    if (number.kind == HOP_VALUE_NUMBER)
        return new_literal(self, token, number);
    hop_error_set(self->error, HOP_INVALID,
                  "%.64s is no number. Put a text, a time or a duration in ' quotes", token->text);
    return blame(self, token);
}

static hop_filter *parse_name(parser *self) {
    const hop_token *token = self->next++;
    hop_filter *part = new_part(self, HOP_FILTER_NAME, token->column);
    bool is_known =
        self->vocabulary.look_up(self->vocabulary.self, token->text, &part->meaning, self->error);
    return is_known ? part : blame(self, token);
}

static bool sees_keyword(const parser *self) {
    static const char *const keywords[] = {"AND",  "OR",      "NOT",    "IN",  "IS",
                                           "LIKE", "BETWEEN", "ESCAPE", "NULL"};
    for (size_t index = 0; index < HOP_COUNT(keywords); index++)
        if (sees(self, keywords[index]))
            return true;
    return false;
}

static hop_filter *parse_value(parser *self) {
    if ((sees(self, "DATE") || sees(self, "TIMESTAMP")) && self->next[1].kind == HOP_TOKEN_TEXT)
        self->next++;
    const hop_token *token = self->next;
    if (take(self, "(")) {
        hop_filter *inner = parse_nested(self, parse_condition);
        return inner == NULL || take(self, ")") ? inner : miss(self, "a )");
    }
    if (take(self, "TRUE") || take(self, "FALSE"))
        return new_literal(self, token, hop_boolean_value(strcasecmp(token->text, "TRUE") == 0));
    if (token->kind == HOP_TOKEN_TEXT)
        return new_literal(self, self->next++, hop_text_value(hop_bytes_of_text(token->text)));
    if (token->kind == HOP_TOKEN_NUMBER)
        return parse_number(self);
    if (token->kind == HOP_TOKEN_QUOTED_NAME ||
        (token->kind == HOP_TOKEN_WORD && !sees_keyword(self)))
        return parse_name(self);
    return miss(self, sees(self, "NULL") ? "a value (write IS NULL)" : "a name or a value");
}

static hop_filter *new_arithmetic(const parser *self, hop_filter *left, char sign,
                                  hop_filter *right) {
    hop_filter *part = with_operand(self, around(self, HOP_FILTER_ARITHMETIC, left), right);
    if (part != NULL)
        part->sign = sign;
    return part;
}

static hop_filter *parse_signed(parser *self) {
    const hop_token *token = self->next;
    if (!take(self, "-") && !take(self, "+"))
        return parse_value(self);
    return new_arithmetic(self, new_literal(self, token, hop_number_value(0)), *token->text,
                          parse_nested(self, parse_signed));
}

static hop_filter *parse_arithmetic(parser *self, const char *signs,
                                    parse_function *parse_operand) {
    hop_filter *left = parse_operand(self);
    while (left != NULL && self->next->kind == HOP_TOKEN_SIGN &&
           strchr(signs, *self->next->text) != NULL) {
        char sign = *self->next++->text;
        left = new_arithmetic(self, left, sign, parse_operand(self));
    }
    return left;
}

static hop_filter *parse_product(parser *self) {
    return parse_arithmetic(self, "*/", parse_signed);
}

static hop_filter *parse_sum(parser *self) {
    return parse_arithmetic(self, "+-", parse_product);
}

/* ---- Tests */

/* Returns 0 if no comparison follows. */
static unsigned take_orders(parser *self) {
    static const struct {
        const char *sign;
        unsigned orders;
    } comparisons[] = {
        {"=", HOP_EQUAL},
        {"==", HOP_EQUAL},
        {"<>", HOP_LESS | HOP_GREATER},
        {"!=", HOP_LESS | HOP_GREATER},
        {"<", HOP_LESS},
        {"<=", HOP_LESS | HOP_EQUAL},
        {">", HOP_GREATER},
        {">=", HOP_GREATER | HOP_EQUAL},
    };
    for (size_t index = 0; index < HOP_COUNT(comparisons); index++)
        if (take(self, comparisons[index].sign))
            return comparisons[index].orders;
    return 0;
}

static unsigned mirror(unsigned orders) {
    return (orders & HOP_EQUAL) | (orders & HOP_LESS ? HOP_GREATER : 0) |
           (orders & HOP_GREATER ? HOP_LESS : 0);
}

/* A lone name goes first, where it may be a list. */
static hop_filter *parse_comparison(parser *self, hop_filter *left, unsigned orders) {
    hop_filter *right = parse_sum(self);
    if (right == NULL)
        return NULL;
    bool is_swapped = left->form != HOP_FILTER_NAME && right->form == HOP_FILTER_NAME;
    hop_filter *part = new_part(self, HOP_FILTER_COMPARISON, left->column);
    part->orders = is_swapped ? mirror(orders) : orders;
    with_operand(self, part, is_swapped ? right : left);
    return with_operand(self, part, is_swapped ? left : right);
}

static hop_filter *parse_in(parser *self, hop_filter *left) {
    if (!take(self, "("))
        return miss(self, "a list in ( )");
    hop_filter *part = new_part(self, HOP_FILTER_COMPARISON, left->column);
    part->orders = HOP_EQUAL;
    with_operand(self, part, left);
    do
        part = with_operand(self, part, parse_sum(self));
    while (part != NULL && take(self, ","));
    return part == NULL || take(self, ")") ? part : miss(self, "a comma or a )");
}

static hop_filter *parse_between(parser *self, hop_filter *left) {
    hop_filter *part = with_operand(self, around(self, HOP_FILTER_BETWEEN, left), parse_sum(self));
    if (part == NULL)
        return NULL;
    return take(self, "AND") ? with_operand(self, part, parse_sum(self)) : miss(self, "AND");
}

static hop_filter *parse_like(parser *self, hop_filter *left) {
    if (self->next->kind != HOP_TOKEN_TEXT)
        return miss(self, "a pattern in ' quotes");
    const hop_token *pattern = self->next++;
    char escape = '\0';
    if (take(self, "ESCAPE")) {
        if (self->next->kind != HOP_TOKEN_TEXT || strlen(self->next->text) != 1)
            return miss(self, "one ASCII character in ' quotes");
        escape = *self->next++->text;
    }
    hop_filter *part = new_part(self, HOP_FILTER_LIKE, left->column);
    if (hop_pattern_read(pattern->text, escape, &part->pattern, self->arena))
        return with_operand(self, part, left);
    hop_error_set(self->error, HOP_INVALID, "the pattern ends with its escape. Write that twice");
    return blame(self, pattern);
}

static hop_filter *parse_is_null(parser *self, hop_filter *left) {
    hop_filter *is_set = around(self, HOP_FILTER_IS_SET, left);
    hop_filter *part = take(self, "NOT") ? is_set : around(self, HOP_FILTER_NOT, is_set);
    return take(self, "NULL") ? part : miss(self, "NULL");
}

static hop_filter *parse_deniable_test(parser *self, hop_filter *left) {
    if (take(self, "IN"))
        return parse_in(self, left);
    if (take(self, "BETWEEN"))
        return parse_between(self, left);
    return take(self, "LIKE") ? parse_like(self, left) : miss(self, "IN, BETWEEN or LIKE");
}

static hop_filter *parse_test(parser *self) {
    hop_filter *left = parse_sum(self);
    if (left == NULL)
        return NULL;
    unsigned orders = take_orders(self);
    if (orders != 0)
        return parse_comparison(self, left, orders);
    if (take(self, "IS"))
        return parse_is_null(self, left);
    if (take(self, "NOT"))
        return around(self, HOP_FILTER_NOT, parse_deniable_test(self, left));
    if (sees(self, "IN") || sees(self, "BETWEEN") || sees(self, "LIKE"))
        return parse_deniable_test(self, left);
    return left;
}

/* ---- Conditions */

static hop_filter *parse_denial(parser *self) {
    return take(self, "NOT") ? around(self, HOP_FILTER_NOT, parse_nested(self, parse_denial))
                             : parse_test(self);
}

static hop_filter *parse_series(parser *self, const char *word, hop_filter_form form,
                                parse_function *parse_operand) {
    hop_filter *part = parse_operand(self);
    if (sees(self, word))
        part = around(self, form, part);
    while (part != NULL && take(self, word))
        part = with_operand(self, part, parse_operand(self));
    return part;
}

static hop_filter *parse_conjunction(parser *self) {
    return parse_series(self, "AND", HOP_FILTER_AND, parse_denial);
}

static hop_filter *parse_condition(parser *self) {
    return parse_series(self, "OR", HOP_FILTER_OR, parse_conjunction);
}

const hop_filter *hop_filter_parse(const char *text, hop_vocabulary vocabulary, hop_arena *arena,
                                   hop_error *error) {
    if (strlen(text) > HOP_MAX_FILTER_SIZE) {
        hop_error_set(error, HOP_INVALID, "the filter is past the limit of %zuKiB",
                      HOP_MAX_FILTER_SIZE / HOP_KIB);
        return NULL;
    }
    parser self = {.next = hop_tokens_read(text, arena, error),
                   .vocabulary = vocabulary,
                   .arena = arena,
                   .error = error};
    hop_filter *filter = self.next == NULL ? NULL : parse_condition(&self);
    if (filter != NULL && self.next->kind != HOP_TOKEN_END)
        return miss(&self, "a comparison, AND, OR or the end");
    return filter != NULL && hop_filter_check(filter, error) ? filter : NULL;
}
