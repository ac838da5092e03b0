#include "runtime/base/hint.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/bounds.h"

#define ELLIPSIS ", ..."

static bool is_same_letter(char left, char right) {
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* Counts insertions, deletions, replacements and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(const char *from, const char *to) {
    size_t from_length = strnlen(from, HOP_MAX_NAME_LENGTH);
    size_t to_length = strnlen(to, HOP_MAX_NAME_LENGTH);
    size_t rows[3][HOP_MAX_NAME_LENGTH + 1] = {{0}};
    for (size_t column = 0; column <= to_length; column++)
        rows[0][column] = column;

    for (size_t line = 1; line <= from_length; line++) {
        size_t *row = rows[line % 3];
        const size_t *above = rows[(line + 2) % 3];
        const size_t *two_above = rows[(line + 1) % 3];
        row[0] = line;
        for (size_t column = 1; column <= to_length; column++) {
            size_t replaced = above[column - 1] + !is_same_letter(from[line - 1], to[column - 1]);
            row[column] = hop_min(replaced, hop_min(above[column], row[column - 1]) + 1);
            if (line > 1 && column > 1 && is_same_letter(from[line - 1], to[column - 2]) &&
                is_same_letter(from[line - 2], to[column - 1]))
                row[column] = hop_min(row[column], two_above[column - 2] + 1);
        }
    }
    return rows[from_length % 3][to_length];
}

static bool is_listed(const hop_hint *hint, const char *name) {
    size_t length = strlen(name);
    for (const char *at = hint->names; length > 0 && (at = strstr(at, name)) != NULL; at++)
        if ((at == hint->names || at[-1] == ' ') && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

static void add_to_list(hop_hint *hint, const char *name) {
    size_t length = strlen(hint->names);
    size_t room = sizeof hint->names - length;
    if (strstr(hint->names, ELLIPSIS) != NULL || is_listed(hint, name))
        return;
    if (strlen(", ") + strlen(name) + sizeof ELLIPSIS <= room)
        snprintf(hint->names + length, room, "%s%s", length > 0 ? ", " : "", name);
    else
        snprintf(hint->names + length, room, ELLIPSIS);
}

void hop_hint_offer(hop_hint *hint, const char *name) {
    add_to_list(hint, name);
    size_t length = strlen(name);
    size_t wanted_length = strlen(hint->wanted);
    size_t tolerance = hop_min(hop_max(length / 3, 1), 4);
    if (wanted_length + tolerance < length || wanted_length > length + tolerance)
        return;

    size_t distance = edit_distance(hint->wanted, name);
    if (distance <= tolerance && (hint->nearest == NULL || distance < hint->distance)) {
        hint->nearest = name;
        hint->distance = distance;
    }
}

const char *hop_hint_sentence(hop_hint *hint) {
    if (hint->nearest != NULL)
        snprintf(hint->sentence, sizeof hint->sentence, "Did you mean \"%s\"?", hint->nearest);
    else if (hint->names[0] != '\0')
        snprintf(hint->sentence, sizeof hint->sentence, "Choose from: %s.", hint->names);
    else
        return "There is none to choose from.";
    return hint->sentence;
}

const char *hop_hint_names(const hop_hint *hint) {
    return hint->names[0] != '\0' ? hint->names : "none";
}
