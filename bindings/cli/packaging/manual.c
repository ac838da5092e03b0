/* twohop manual: the page twohop(1), from the tables of commands. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "bindings/cli/commands.h"

/* Where the meaning of an option begins, in a line of help. */
#define MEANING_COLUMN 22

static const char opening[] =
    ".TH TWOHOP 1 \"\" \"twohop " HOP_VERSION "\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "twohop \\- run reliable services that are written in plain C\n"
    ".SH SYNOPSIS\n"
    ".B twohop\n.I COMMAND\n.RI [ OPTIONS ]\n"
    ".SH DESCRIPTION\n"
    "A module is a library of C handlers, and a descriptor that wires them.\n"
    "Its asynchronous calls are durable messages.\n"
    "When a handler fails, crashes or hangs, its message is retried, and in the end it becomes a\n"
    "failed event that an operator can read, edit and resubmit.\n"
    ".PP\n"
    "Data goes to standard output, and logs to standard error.\n"
    ".SH OPTIONS\n"
    "Every command takes these.\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\ndone\n"
    ".TP\n.B 1\nfailed\n"
    ".TP\n.B 2\nwrong usage or descriptor\n"
    ".TP\n.B 3\na call was answered with a fault\n"
    ".TP\n.B 4\noutcome unknown: the engine fell silent, and it may have been done\n"
    ".TP\n.B 5\npartial: done, but without an engine that is missing\n"
    ".SH SEE ALSO\n"
    "The manual begins at\n.I share/doc/twohop/README.md\nunder the prefix of the installation.\n";

/* What roff would otherwise obey, or print as a mark that no shell takes. */
static const char *const escapes[128] = {
    ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
    ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
};

static void print_line(const char *request, const char *text) {
    printf("%s\\&", request);
    for (; *text != '\0'; text++) {
        unsigned char character = (unsigned char)*text;
        if (character < HOP_COUNT(escapes) && escapes[character] != NULL)
            fputs(escapes[character], stdout);
        else
            putchar(character);
    }
    putchar('\n');
}

/* A line is an option with its meaning, more of that meaning, or a remark. */
static void print_help_line(const char *line, hop_arena *arena) {
    size_t indent = strspn(line, " ");
    if (indent >= MEANING_COLUMN) {
        print_line(isupper((unsigned char)line[indent]) ? ".br\n" : "", line + indent);
    } else if (line[indent] == '-' && strlen(line) > MEANING_COLUMN) {
        print_line(".TP\n.B ",
                   hop_arena_printf(arena, "%.*s", (int)(MEANING_COLUMN - indent), line + indent));
        print_line("", line + MEANING_COLUMN);
    } else {
        print_line(".br\n", line + indent);
    }
}

static void print_help(const char *help, hop_arena *arena) {
    char *rest = hop_arena_printf(arena, "%s", help);
    for (const char *line; (line = strsep(&rest, "\n")) != NULL;)
        if (*line != '\0')
            print_help_line(line, arena);
}

static void print_command(const hop_command *command, hop_arena *arena) {
    print_line(".SS ", hop_arena_printf(arena, "twohop %s %s", command->name, command->usage));
    print_line("", hop_arena_printf(arena, "%s.", command->summary));
    if (command->reach != HOP_REACH_DIRECTORY)
        printf("It also works on %s: see\n.BR ENGINES .\n",
               command->reach == HOP_REACH_ONE_ENGINE ? "an engine elsewhere" : "several engines");
    print_help(command->details, arena);
    print_line(".PP\n.EX\n", command->example);
    puts(".EE");
}

bool hop_command_manual(const hop_command_line *line, hop_error *error) {
    (void)error;
    fputs(opening, stdout);
    print_help(HOP_DATA_HELP "  --help              print its options and an example\n"
                             "  --version           print the release\n",
               line->arena);
    puts(".SH COMMANDS");
    for (size_t index = 0; hop_command_at(index) != NULL; index++)
        print_command(hop_command_at(index), line->arena);
    puts(".SH ENGINES");
    const hop_command widest = {.reach = HOP_REACH_ALL_ENGINES};
    print_help(hop_command_reach_help(&widest, line->arena), line->arena);
    fputs(closing, stdout);
    return true;
}
