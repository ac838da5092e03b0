#include "components/codegen/names.h"

#include <ctype.h>

#include "runtime/base/text.h"

/* No conversion more than doubles a name. */
static char *room_for(hop_arena *arena, const char *name) {
    return HOP_NEW_ARRAY(arena, char, 2 * strlen(name) + 1);
}

static bool is_upper(char letter) {
    return isupper((unsigned char)letter) != 0;
}

static bool is_lower(char letter) {
    return islower((unsigned char)letter) != 0;
}

static char to_upper(char letter) {
    return (char)toupper((unsigned char)letter);
}

static char to_lower(char letter) {
    return (char)tolower((unsigned char)letter);
}

char *hop_c_type_name(hop_arena *arena, const char *full_name) {
    char *result = room_for(arena, full_name);
    char *end = result;
    for (const char *at = full_name; *at != '\0'; at++) {
        bool starts_word = at == full_name || at[-1] == '.' || at[-1] == '_';
        if (*at == '.')
            end = stpcpy(end, "__");
        else if (*at != '_')
            *end++ = (char)(starts_word ? to_upper(*at) : *at);
    }
    return result;
}

char *hop_c_descriptor_name(hop_arena *arena, const char *full_name) {
    char *result = room_for(arena, full_name);
    char *end = result;
    for (const char *at = full_name; *at != '\0'; at++) {
        if (is_upper(*at) && at != full_name && at[-1] != '.' && !is_upper(at[-1]))
            *end++ = '_';
        if (*at == '.')
            end = stpcpy(end, "__");
        else
            *end++ = to_lower(*at);
    }
    return hop_arena_printf(arena, "%s__descriptor", result);
}

char *hop_snake_case(hop_arena *arena, const char *name) {
    char *result = room_for(arena, name);
    char *end = result;
    for (const char *at = name; *at != '\0'; at++) {
        bool is_inside_word = at != name && at[-1] != '.' && at[-1] != '_';
        if (is_inside_word && is_upper(*at) && (!is_upper(at[-1]) || is_lower(at[1])))
            *end++ = '_';
        *end++ = (char)(*at == '.' ? '_' : to_lower(*at));
    }
    return result;
}

char *hop_upper_case(hop_arena *arena, const char *name) {
    char *result = room_for(arena, name);
    for (size_t index = 0; name[index] != '\0'; index++)
        result[index] = to_upper(name[index]);
    return result;
}

const char *hop_c_member_name(hop_arena *arena, const char *name) {
    /* The keywords of C11 and C23, and the macros that the C library or the compiler may define. */
    static const char taken[] =
        " alignas alignof asm auto bool break case char complex const constexpr continue default do"
        " double else enum errno extern false float for goto hop_base if inline int linux long"
        " noreturn nullptr register restrict return short signed sizeof static static_assert stderr"
        " stdin stdout struct switch thread_local true typedef typeof union unix unsigned void"
        " volatile while ";
    bool is_taken = strstr(taken, hop_arena_printf(arena, " %s ", name)) != NULL;
    return is_taken ? hop_arena_printf(arena, "%s_", name) : name;
}

bool hop_is_c_identifier(const char *name) {
    for (const char *at = name; *at != '\0'; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return *name != '\0' && !isdigit((unsigned char)*name);
}

char *hop_file_stem(hop_arena *arena, const char *path) {
    const char *extension = strrchr(path, '.');
    bool is_proto = extension != NULL && hop_text_equals(extension, ".proto");
    return hop_arena_text(arena,
                          hop_bytes_at(path, is_proto ? (size_t)(extension - path) : strlen(path)));
}
