#include "runtime/base/branch_name.h"

#include "runtime/base/text.h"

#include <stdio.h>
#include <stdlib.h>

#define PREFIX "twohop"

hop_branch_text hop_branch_name_format(hop_branch_name name) {
    hop_branch_text written;
    snprintf(written.text, sizeof written.text,
             PREFIX ":%016" PRIx64 ":%" PRIx64 ":%" PRIx64 ":%" PRIx32, name.store, name.epoch,
             name.token, name.number);
    return written;
}

static uint64_t read_part(const char **rest) {
    char *end = NULL;
    uint64_t part = strtoull(*rest + (**rest == ':'), &end, 16);
    *rest = end;
    return part;
}

bool hop_branch_name_parse(const char *text, hop_branch_name *name) {
    if (!hop_text_starts_with(text, PREFIX))
        return false;
    const char *rest = text + strlen(PREFIX);
    name->store = read_part(&rest);
    name->epoch = read_part(&rest);
    name->token = read_part(&rest);
    name->number = (uint32_t)read_part(&rest);
    return hop_text_equals(hop_branch_name_format(*name).text, text);
}
