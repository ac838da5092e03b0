/* twohop new */
#include "bindings/cli/command.h"
#include "bindings/cli/template/template.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_NAME 40
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* The spellings of a name, as the template's @name@, @package@, @PACKAGE@ and @Package@ need. */
typedef struct {
    const char *name;
    char *package;
    char *upper;
    char *camel;
} spellings;

static bool is_well_formed(const char *name) {
    size_t length = strspn(name, LETTERS "0123456789_-");
    if (name[length] != '\0' || length > LONGEST_NAME || strspn(name, LETTERS) == 0)
        return false;
    for (const char *at = name; (at = strpbrk(at, "_-")) != NULL; at++)
        if (!isalnum((unsigned char)at[1]))
            return false;
    return true;
}

/* The targets that CMake keeps for itself, and the packages that every module imports. */
static bool is_taken(const char *package, hop_arena *arena) {
    static const char taken[] =
        " all clean depend edit_cache help install package package_source"
        " preinstall rebuild_cache test debug general optimized google twohop ";
    return strstr(taken, hop_arena_printf(arena, " %s ", package)) != NULL;
}

static spellings spell(const char *name, hop_arena *arena) {
    size_t size = strlen(name) + 1;
    spellings self = {name, HOP_NEW_ARRAY(arena, char, size), HOP_NEW_ARRAY(arena, char, size),
                      HOP_NEW_ARRAY(arena, char, size)};
    char *camel_end = self.camel;
    for (size_t index = 0; name[index] != '\0'; index++) {
        self.package[index] = (char)(name[index] == '-' ? '_' : name[index]);
        self.upper[index] = (char)toupper((unsigned char)self.package[index]);
        bool starts_word = index == 0 || self.package[index - 1] == '_';
        if (self.package[index] != '_')
            *camel_end++ = (char)(starts_word ? self.upper[index] : name[index]);
    }
    return self;
}

static bool check_name(const spellings *names, hop_arena *arena, hop_error *error) {
    if (!is_well_formed(names->name))
        return hop_error_set(error, HOP_USAGE,
                             "\"%.64s\" cannot name a new module. Use up to %d lower-case letters "
                             "and digits, with a letter first and one - or _ between words",
                             names->name, LONGEST_NAME);
    return !is_taken(names->package, arena) ||
           hop_error_set(error, HOP_USAGE,
                         "\"%s\" cannot name a module, as CMake or protobuf has a use for it. "
                         "Choose another",
                         names->name);
}

static const char *replace(const char *text, const char *mark, const char *word, hop_arena *arena) {
    hop_buffer result = {0};
    for (const char *found; (found = strstr(text, mark)) != NULL; text = found + strlen(mark))
        hop_buffer_printf(&result, "%.*s%s", (int)(found - text), text, word);
    hop_buffer_printf(&result, "%s", text);
    return hop_buffer_move_text(&result, arena);
}

static const char *fill(const char *text, const spellings *names, hop_arena *arena) {
    text = replace(text, "@name@", names->name, arena);
    text = replace(text, "@package@", names->package, arena);
    text = replace(text, "@PACKAGE@", names->upper, arena);
    return replace(text, "@Package@", names->camel, arena);
}

static const char *path_of(const hop_template_file *file, const spellings *names,
                           hop_arena *arena) {
    return hop_arena_printf(arena, "%s/%s", names->name,
                            replace(file->name, "NAME", names->package, arena));
}

static bool write_new_file(const char *path, const char *text, hop_error *error) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool is_written = (file >= 0 && hop_stream_write_all(file, hop_bytes_of_text(text))) ||
                      hop_error_set_errno(error, "cannot write %s", path);
    if (file >= 0 && close(file) != 0 && is_written)
        return hop_error_set_errno(error, "cannot write %s", path);
    return is_written;
}

/* A half-made folder would be in the way of the next try. */
static void remove_folder(const spellings *names, hop_arena *arena) {
    for (const hop_template_file *file = hop_template; file->name != NULL; file++)
        unlink(path_of(file, names, arena));
    rmdir(names->name);
}

static bool make_folder(const spellings *names, hop_arena *arena, hop_error *error) {
    if (mkdir(names->name, 0777) != 0)
        return errno == EEXIST
                   ? hop_error_set(error, HOP_CONFLICT,
                                   "%s is there already. Choose another name, or move it away",
                                   names->name)
                   : hop_error_set_errno(error, "cannot make the folder %s", names->name);
    for (const hop_template_file *file = hop_template; file->name != NULL; file++) {
        if (write_new_file(path_of(file, names, arena), fill(file->text, names, arena), error))
            continue;
        remove_folder(names, arena);
        return false;
    }
    return true;
}

bool hop_command_new(const hop_command_line *line, hop_error *error) {
    spellings names = spell(line->operands.items[0], line->arena);
    if (!check_name(&names, line->arena, error) || !make_folder(&names, line->arena, error))
        return false;
    printf("made the module %s. To build, test and run it:\n\n"
           "  cd %s\n"
           "  cmake -S . -B build && cmake --build build\n"
           "  ctest --test-dir build\n"
           "  twohop run build/module.yaml &\n"
           "  twohop send greetings Greet '{\"name\": \"Ada\"}'\n",
           names.name, names.name);
    return true;
}
