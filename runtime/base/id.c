#include "runtime/base/id.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

hop_id_text hop_id_format(hop_id id) {
    hop_id_text result;
    snprintf(result.text, sizeof result.text, "%08" PRIx32 "-%s%" PRIu64, id.run,
             id.number < HOP_FIRST_CALL_NUMBER ? "" : "c", id.number % HOP_FIRST_CALL_NUMBER);
    return result;
}

bool hop_id_parse_any(const char *text, hop_id *id) {
    char *rest = NULL;
    id->run = (uint32_t)strtoul(text, &rest, 16);
    if (*rest != '-')
        return false;
    bool is_call = rest[1] == 'c' || rest[1] == 'C';
    id->number = strtoull(rest + 1 + is_call, NULL, 10) + (is_call ? HOP_FIRST_CALL_NUMBER : 0);
    return strcasecmp(hop_id_format(*id).text, text) == 0;
}

bool hop_id_parse(const char *text, hop_id *id) {
    return hop_id_parse_any(text, id) && id->number < HOP_FIRST_CALL_NUMBER;
}
