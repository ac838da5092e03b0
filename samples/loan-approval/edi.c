/* A stage of a pipeline, which splits an interchange in the style of EDIFACT into applications.
 *
 * A segment ends with ', its values are divided by + or :, and ? makes the next character plain.
 * UNB and UNZ enclose the interchange, and UNH and UNT each application. Both closing segments have
 * a count, which shows whether anything was lost on the way. */
#include "loan.hop.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <twohop/stage.h>

#define MOST_VALUES 3
#define LONGEST_NUMBER 9

typedef struct {
    hop_ctx *ctx;
    char *rest; /* Values are cut out of it in place. */
    unsigned line;
    const char *values[MOST_VALUES]; /* Of the segment that was read last. The first is its tag. */
    unsigned segment_count;
} reader;

/* Returns the mark that ends the value, or 0 at the end of the document. */
static char read_value(reader *self, const char **value) {
    char *end = self->rest;
    *value = end;
    while (*self->rest != '\0' && strchr("+:'", *self->rest) == NULL) {
        self->rest += self->rest[0] == '?' && self->rest[1] != '\0';
        self->line += *self->rest == '\n';
        *end++ = *self->rest++;
    }
    char mark = *self->rest;
    self->rest += mark != '\0';
    *end = '\0';
    return mark;
}

static void skip_space(reader *self) {
    for (; *self->rest != '\0' && strchr(" \r\n", *self->rest) != NULL; self->rest++)
        self->line += *self->rest == '\n';
}

static hop_status read_segment(reader *self) {
    skip_space(self);
    for (size_t index = 0; index < MOST_VALUES; index++)
        self->values[index] = "";
    self->segment_count++;

    for (size_t index = 0;; index++) {
        const char *unused = NULL;
        char mark = read_value(self, index < MOST_VALUES ? &self->values[index] : &unused);
        if (mark == '\'')
            return HOP_OK;
        if (mark == '\0')
            return hop_reject(self->ctx, "line %u: the interchange is cut short", self->line);
    }
}

static bool is_value(const reader *self, size_t index, const char *text) {
    return strcmp(self->values[index], text) == 0;
}

static hop_status expect_tag(const reader *self, const char *tag) {
    if (is_value(self, 0, tag))
        return HOP_OK;
    return hop_reject(self->ctx, "line %u: %s is expected, and not \"%.20s\"", self->line, tag,
                      self->values[0]);
}

static hop_status read_number(const reader *self, size_t index, uint32_t *number) {
    const char *text = self->values[index];
    size_t length = strspn(text, "0123456789");
    if (length == 0 || length > LONGEST_NUMBER || text[length] != '\0')
        return hop_reject(self->ctx, "line %u: \"%.20s\" is not a number", self->line, text);
    *number = (uint32_t)strtoul(text, NULL, 10);
    return HOP_OK;
}

static hop_status expect_count(const reader *self, size_t found) {
    uint32_t count = 0;
    HOP_TRY(read_number(self, 1, &count));
    if (count == found)
        return HOP_OK;
    return hop_reject(self->ctx, "line %u: %s counts %u, but there are %zu", self->line,
                      self->values[0], count, found);
}

static hop_status fill_in(const reader *self, Loan__Application *application) {
    if (is_value(self, 0, "QTY"))
        return read_number(self, 1, &application->months);
    if (is_value(self, 0, "MOA") && is_value(self, 1, "REQ"))
        return read_number(self, 2, &application->amount);
    if (is_value(self, 0, "MOA") && is_value(self, 1, "INC"))
        return read_number(self, 2, &application->applicant->income);
    if (is_value(self, 0, "BGM"))
        application->id = (char *)self->values[1];
    else if (is_value(self, 0, "NAD"))
        application->applicant->name = (char *)self->values[1];
    else
        return hop_reject(self->ctx, "line %u: an application has no segment %.20s+%.20s",
                          self->line, self->values[0], self->values[1]);
    return HOP_OK;
}

static hop_status read_application(reader *self, Twohop__Parts *parts) {
    Loan__Applicant applicant = LOAN__APPLICANT__INIT;
    Loan__Application application = LOAN__APPLICATION__INIT;
    application.applicant = &applicant;

    HOP_TRY(expect_tag(self, "UNH"));
    self->segment_count = 1;
    HOP_TRY(read_segment(self));
    while (!is_value(self, 0, "UNT")) {
        HOP_TRY(fill_in(self, &application));
        HOP_TRY(read_segment(self));
    }
    HOP_TRY(expect_count(self, self->segment_count));
    hop_parts_add_message(self->ctx, parts, "Apply", &application.base);
    return HOP_OK;
}

static hop_status split(hop_ctx *ctx, const Twohop__Part *document) {
    reader self = {.ctx = ctx, .rest = hop_alloc(ctx, document->content.len + 1), .line = 1};
    memcpy(self.rest, document->content.data, document->content.len);
    const char *end = self.rest + document->content.len;
    Twohop__Parts parts = TWOHOP__PARTS__INIT;

    HOP_TRY(read_segment(&self));
    HOP_TRY(expect_tag(&self, "UNB"));
    HOP_TRY(read_segment(&self));
    while (!is_value(&self, 0, "UNZ")) {
        HOP_TRY(read_application(&self, &parts));
        HOP_TRY(read_segment(&self));
    }
    HOP_TRY(expect_count(&self, parts.n_parts));
    skip_space(&self);
    if (self.rest != end)
        return hop_reject(ctx, "line %u: more follows the interchange", self.line);
    return twohop_stage_process_reply(ctx, &parts);
}

HOP_COMPONENT(edi, .service = TWOHOP_STAGE_SERVICE(.process = split));
