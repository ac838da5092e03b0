/* twohop completion: a script for bash, from the tables of commands. */
#include <stdio.h>

#include "bindings/cli/commands.h"

/* It reads `options` and `with_value`. Where it offers nothing, bash offers files. */
static const char matching[] =
    "    local current=${COMP_WORDS[COMP_CWORD]} name=twohop index word choices=\n"
    "    COMPREPLY=()\n"
    "    for ((index = 1; index < COMP_CWORD; index++)); do\n"
    "        word=${COMP_WORDS[index]}\n"
    "        if [[ $with_value == *\" $word \"* ]]; then\n"
    "            [[ ${COMP_WORDS[index + 1]} != = ]] || index=$((index + 1))\n"
    "            index=$((index + 1))\n"
    "        elif [[ $word != -* && -z ${options[$name]-} ]]; then\n"
    "            name+=\" $word\"\n"
    "        fi\n"
    "    done\n"
    "    ((index == COMP_CWORD)) || return 0 # It is the value of an option.\n"
    "\n"
    "    if [[ $current == -* ]]; then\n"
    "        choices=${options[$name]---data --help --version}\n"
    "    else\n"
    "        for word in \"${!options[@]}\"; do\n"
    "            [[ $word == \"$name \"* ]] || continue\n"
    "            word=${word#\"$name \"}\n"
    "            choices+=\" ${word%% *}\"\n"
    "        done\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$current\" | sort -u)\n";

static void print_options_of(const hop_command *command) {
    printf("        ['twohop %s']='--data --help", command->name);
    for (hop_option option = 0; option < HOP_OPTION_COUNT; option++)
        if (hop_command_lists(command, option) || hop_command_reaches_with(command, option))
            printf(" %s", hop_option_name(option));
    puts("'");
}

static void print_options_with_value(void) {
    printf("    local with_value=' ");
    for (hop_option option = 0; option < HOP_OPTION_COUNT; option++)
        if (hop_option_takes_value(option))
            printf("%s ", hop_option_name(option));
    puts("'");
}

bool hop_command_completion(const hop_command_line *line, hop_error *error) {
    (void)line;
    (void)error;
    puts("# Completion for bash, written by \"twohop completion\".\n"
         "_twohop() {\n"
         "    local -A options=(");
    for (size_t index = 0; hop_command_at(index) != NULL; index++)
        print_options_of(hop_command_at(index));
    puts("    )");
    print_options_with_value();
    printf("%s}\ncomplete -o default -F _twohop twohop\n", matching);
    return true;
}
