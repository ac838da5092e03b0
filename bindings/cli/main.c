/* twohop: finds the command, checks its arguments, and turns its result into an exit status. */
#include <stdio.h>

#include "bindings/cli/commands.h"
#include "bindings/cli/fleet/fleet_options.h"
#include "bindings/cli/fleet/roll_call.h"
#include "bindings/cli/output.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_FAULT = 3,
    EXIT_OUTCOME_UNKNOWN = 4,
    EXIT_PARTIAL = 5,
};

static void print_overview(FILE *stream, const char *group) {
    fputs("Usage: twohop COMMAND [OPTIONS]\n\n", stream);
    const char *example = "";
    for (size_t index = 0; hop_command_at(index) != NULL; index++) {
        const hop_command *command = hop_command_at(index);
        if (!hop_text_starts_with(command->name, group))
            continue;
        fprintf(stream, "  %-19s %s\n", command->name, command->summary);
        example = *example == '\0' ? command->example : example;
    }
    fprintf(stream,
            "\nEvery command takes:\n" HOP_DATA_HELP "  --help              its options\n\n"
            "Example:\n  %s\n",
            example);
}

static void print_help(const hop_command *command, hop_arena *arena) {
    printf("Usage: twohop %s %s%s[OPTIONS]\n\n%s.\n\n%s" HOP_DATA_HELP, command->name,
           command->usage, *command->usage == '\0' ? "" : " ", command->summary, command->details);
    printf("%s\nExample:\n  %s\n", hop_command_reach_help(command, arena), command->example);
}

/* Whether `word` is the first of a command's two, as "failed" is. */
static bool is_group(const char *word, hop_arena *arena) {
    for (size_t index = 0; hop_command_at(index) != NULL; index++)
        if (hop_text_starts_with(hop_command_at(index)->name, hop_arena_printf(arena, "%s ", word)))
            return true;
    return false;
}

/* Removes the name from the operands. */
static const hop_command *find_command(hop_command_line *line, size_t word_count,
                                       hop_error *error) {
    const char **words = line->operands.items;
    hop_hint hint = {.wanted = word_count == 1
                                   ? words[0]
                                   : hop_arena_printf(line->arena, "%s %s", words[0], words[1])};
    line->operands.items += word_count;
    line->operands.count -= word_count;
    for (size_t index = 0; hop_command_at(index) != NULL; index++) {
        const hop_command *command = hop_command_at(index);
        if (hop_text_equals(command->name, hint.wanted))
            return command;
        hop_hint_offer(&hint, command->name);
    }
    hop_error_set(error, HOP_USAGE, "there is no command \"%.64s\". %s", hint.wanted,
                  hop_hint_sentence(&hint));
    return NULL;
}

static bool check_option(const hop_command *command, const hop_command_line *line,
                         hop_option option, hop_error *error) {
    if (option == HOP_OPTION_DATA || hop_command_lists(command, option))
        return true;
    if (hop_command_reaches_with(command, option))
        return hop_names_engines(line) ||
               hop_error_set(error, HOP_USAGE, "%s takes %s only with --engine", command->name,
                             hop_option_name(option));
    return hop_error_set(error, HOP_USAGE, "%s does not take %s. See twohop %s --help",
                         command->name, hop_option_name(option), command->name);
}

static bool check_arguments(const hop_command *command, const hop_command_line *line,
                            hop_error *error) {
    for (hop_option option = 0; option < HOP_OPTION_COUNT; option++)
        if (hop_has_option(line, option) && !check_option(command, line, option, error))
            return false;
    size_t count = line->operands.count;
    if (count < command->least_operands || count > command->most_operands)
        return hop_error_set(error, HOP_USAGE, "usage: twohop %s %s%s[OPTIONS]. For example: %s",
                             command->name, command->usage, *command->usage == '\0' ? "" : " ",
                             command->example);
    return true;
}

static bool carry_out(const hop_command *command, const hop_command_line *line, hop_error *error) {
    if (command->reach != HOP_REACH_DIRECTORY && !hop_fleet_open(line->fleet, line, error))
        return false;
    if (command->reach != HOP_REACH_ONE_ENGINE)
        return command->function(line, error);
    const hop_member *engine = hop_fleet_gather_one(line->fleet, command->name, error);
    return engine != NULL && command->function(&engine->line, error);
}

static bool obey(hop_command_line *line, hop_error *error) {
    if (hop_has_option(line, HOP_OPTION_VERSION))
        return puts("twohop " HOP_VERSION) >= 0;
    bool wants_help = hop_has_option(line, HOP_OPTION_HELP);
    const hop_words *operands = &line->operands;
    size_t word_count = operands->count > 0 && is_group(operands->items[0], line->arena) ? 2 : 1;
    if (operands->count < word_count) {
        print_overview(wants_help ? stdout : stderr, operands->count > 0 ? operands->items[0] : "");
        return wants_help || hop_error_set(error, HOP_USAGE, "%s", "");
    }

    const hop_command *command = find_command(line, word_count, error);
    if (command == NULL)
        return false;
    if (!wants_help)
        return check_arguments(command, line, error) && carry_out(command, line, error);
    print_help(command, line->arena);
    return true;
}

static int exit_status_of(hop_error_code code) {
    if (code == HOP_USAGE)
        return EXIT_USAGE;
    if (code == HOP_FAULTED)
        return EXIT_FAULT;
    return code == HOP_OUTCOME_UNKNOWN ? EXIT_OUTCOME_UNKNOWN : EXIT_FAILED;
}

/* Tells what has gone wrong, and returns the exit status. */
static int conclude(const hop_fleet *fleet, bool is_done, const hop_error *error) {
    hop_error_code loss = hop_fleet_name_missing(fleet);
    if (!is_done && error->text[0] != '\0')
        hop_complain(error->text);
    if (loss == HOP_OUTCOME_UNKNOWN)
        return EXIT_OUTCOME_UNKNOWN;
    if (!is_done)
        return exit_status_of(error->code);
    return loss == HOP_NO_ERROR ? EXIT_DONE : EXIT_PARTIAL;
}

int main(int argc, char **argv) {
    hop_arena arena = {0};
    hop_fleet fleet = {0};
    hop_command_line line = {.arena = &arena, .fleet = &fleet};
    hop_error error = {0};
    bool is_done = hop_command_line_parse(&line, argv + (argc > 0), &error) && obey(&line, &error);
    if (is_done && (fflush(stdout) != 0 || ferror(stdout)))
        is_done = hop_error_set_errno(&error, "cannot write the output");
    int status = conclude(&fleet, is_done, &error);
    hop_fleet_close(&fleet);
    hop_arena_free(&arena);
    return status;
}
