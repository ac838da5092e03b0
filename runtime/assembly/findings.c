#include "runtime/assembly/findings.h"

#include <stdlib.h>

#include "runtime/base/text.h"

struct hop_finding {
    hop_place place;
    const char *text;
};

void hop_findings_add(hop_findings *findings, hop_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    hop_finding finding = {place, hop_arena_vprintf(findings->arena, format, arguments)};
    va_end(arguments);
    HOP_PUSH(findings->arena, findings->items, findings->count, finding);
}

static int compare_findings(const void *first, const void *second) {
    const hop_finding *left = first;
    const hop_finding *right = second;
    if (left->place.line != right->place.line)
        return left->place.line < right->place.line ? -1 : 1;
    if (left->place.column != right->place.column)
        return left->place.column < right->place.column ? -1 : 1;
    return strcmp(left->text, right->text);
}

static const char *format_finding(const hop_finding *finding, const char *path, hop_arena *arena) {
    if (finding->place.line == 0)
        return hop_arena_printf(arena, "%s: %s", path, finding->text);
    return hop_arena_printf(arena, "%s:%zu:%zu: %s", path, finding->place.line,
                            finding->place.column, finding->text);
}

void hop_findings_report(hop_findings *findings, hop_mistakes *mistakes) {
    if (findings->count > 0)
        qsort(findings->items, findings->count, sizeof *findings->items, compare_findings);
    for (size_t index = 0; index < findings->count; index++) {
        const hop_finding *finding = &findings->items[index];
        /* What an anchor holds is read once for each alias. */
        if (index > 0 && compare_findings(finding - 1, finding) == 0)
            continue;
        const char *line = format_finding(finding, findings->path, findings->arena);
        HOP_PUSH(&mistakes->arena, mistakes->lines, mistakes->count,
                 hop_text_printable(&mistakes->arena, line));
    }
}

void hop_findings_warn(const hop_findings *findings, hop_assembly *assembly, hop_place place,
                       const char *text) {
    hop_arena *arena = &assembly->arena;
    hop_finding warning = {place, hop_arena_printf(arena, "warning: %s", text)};
    HOP_PUSH(arena, assembly->warnings.items, assembly->warnings.count,
             hop_text_printable(arena, format_finding(&warning, findings->path, arena)));
}
