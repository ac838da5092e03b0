#include "bindings/cli/fleet/fleet_options.h"

#include "bindings/cli/fleet/route.h"
#include "bindings/cli/fleet/token_list.h"
#include "bindings/console/tokens.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define ENGINE_SEPARATORS ", \t\r\n"
#define ALTERNATIVE_SEPARATOR "|"
/* Shorter than for a data directory, since a machine that is off holds up the view of the rest. */
#define DEFAULT_TIMEOUT_MS 10000

typedef struct {
    const hop_command_line *line;
    hop_route *routes; /* As they are given, with repeats. */
    size_t *seats;
    size_t count;
    size_t seat_count;
} reading;

/* Returns NULL if it is not set, or empty. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value == NULL || *value == '\0' ? NULL : value;
}

static const char *option_or_variable(const hop_command_line *line, hop_option option,
                                      const char *name) {
    return hop_has_option(line, option) ? hop_option_value(line, option) : variable(name);
}

bool hop_names_engines(const hop_command_line *line) {
    return hop_has_option(line, HOP_OPTION_ENGINE) ||
           (variable("TWOHOP_ENGINES") != NULL && !hop_has_option(line, HOP_OPTION_DATA));
}

/* ---- Addresses */

static bool add_address(reading *self, const char *text, hop_error *error) {
    if (self->count == HOP_MAX_ENGINES)
        return hop_error_set(error, HOP_USAGE, "the engines are past the limit of %d",
                             HOP_MAX_ENGINES);
    hop_engine_address *address = &self->routes[self->count].address;
    self->seats[self->count++] = self->seat_count;
    if (!hop_engine_address_parse(text, self->line->arena, address, error))
        return hop_error_prefix(error, "the address of engine %zu", self->count);
    return hop_engine_address_check_private(address, error);
}

static bool add_addresses(reading *self, const char *list, hop_error *error) {
    char *rest = hop_arena_text(self->line->arena, hop_bytes_of_text(list));
    while (rest != NULL) {
        char *alternatives = strsep(&rest, ENGINE_SEPARATORS);
        if (*alternatives == '\0')
            continue;
        while (alternatives != NULL)
            if (!add_address(self, strsep(&alternatives, ALTERNATIVE_SEPARATOR), error))
                return false;
        self->seat_count++;
    }
    return true;
}

static bool read_addresses(reading *self, hop_error *error) {
    const hop_words *lists = &self->line->options[HOP_OPTION_ENGINE];
    if (lists->count == 0 && !add_addresses(self, variable("TWOHOP_ENGINES"), error))
        return hop_error_prefix(error, "TWOHOP_ENGINES");
    for (size_t index = 0; index < lists->count; index++)
        if (!add_addresses(self, lists->items[index], error))
            return false;
    return self->count > 0 ||
           hop_error_set(error, HOP_USAGE, "the list of engines holds no address");
}

/* ---- Tokens */

static bool take_token(hop_route *route, const char *list, const char *source, hop_arena *arena,
                       hop_error *error) {
    route->token = hop_token_list_find(list, &route->address, arena, error);
    return route->token != NULL || hop_error_prefix(error, "%s", source);
}

/* A file is read once, since it may be a pipe. */
static const char *read_token_file(const char *path, hop_arena *arena, hop_error *error) {
    const char *list = hop_read_text_file(path, arena, error);
    if (list == NULL && hop_is_token(path))
        hop_error_set(
            error, HOP_USAGE,
            "--token-file takes a file, and no token, which others could see on a command "
            "line");
    if (list == NULL)
        error->code = HOP_USAGE;
    return list;
}

static bool read_file_of_each(const reading *self, const hop_words *paths, hop_error *error) {
    hop_arena *arena = self->line->arena;
    if (paths->count != self->count)
        return hop_error_set(error, HOP_USAGE,
                             "there are %zu token files for %zu engine%s. Give one for all, or one "
                             "for each in their order",
                             paths->count, self->count, hop_plural(self->count));
    for (size_t index = 0; index < self->count; index++) {
        const char *list = read_token_file(paths->items[index], arena, error);
        if (list == NULL ||
            !take_token(&self->routes[index], list, paths->items[index], arena, error))
            return false;
    }
    return true;
}

static bool read_tokens(const reading *self, hop_error *error) {
    const hop_command_line *line = self->line;
    if (line->options[HOP_OPTION_TOKEN_FILE].count > 1)
        return read_file_of_each(self, &line->options[HOP_OPTION_TOKEN_FILE], error);
    const char *path = option_or_variable(line, HOP_OPTION_TOKEN_FILE, "TWOHOP_TOKEN_FILE");
    if (path == NULL && variable("TWOHOP_TOKEN") == NULL)
        return hop_error_set(error, HOP_USAGE,
                             "an engine takes a token. Put what \"twohop console\" prints on its "
                             "machine in a file for --token-file, or in TWOHOP_TOKEN");
    const char *list =
        path == NULL ? variable("TWOHOP_TOKEN") : read_token_file(path, line->arena, error);
    for (size_t index = 0; list != NULL && index < self->count; index++)
        if (!take_token(&self->routes[index], list, path == NULL ? "TWOHOP_TOKEN" : path,
                        line->arena, error))
            return false;
    return list != NULL;
}

/* ---- The fleet */

static hop_member *add_member(hop_fleet *fleet, const hop_command_line *line, hop_route *route) {
    hop_member *member = &fleet->members[fleet->count];
    *member = (hop_member){.index = fleet->count++, .line = *line};
    member->line.route = route;
    member->name = route == NULL ? NULL : route->address.text;
    member->place = route == NULL ? "" : hop_arena_printf(line->arena, " on %s", member->name);
    return member;
}

static bool has_member(const hop_fleet *fleet, const char *name) {
    for (size_t index = 0; index < fleet->count; index++)
        if (hop_text_equals(fleet->members[index].name, name))
            return true;
    return false;
}

static bool connect_members(hop_fleet *fleet, const reading *given, hop_error *error) {
    const hop_command_line *line = given->line;
    const char *ca_file = option_or_variable(line, HOP_OPTION_CA_FILE, "TWOHOP_CA_FILE");
    if (ca_file != NULL && access(ca_file, R_OK) != 0)
        return hop_error_set(error, HOP_USAGE, "cannot read the CA file %s: %s", ca_file,
                             strerror(errno));
    fleet->connector = hop_connector_open(error);
    fleet->members = HOP_NEW_ARRAY(line->arena, hop_member, given->count);
    for (size_t index = 0; fleet->connector != NULL && index < given->count; index++) {
        hop_route *route = &given->routes[index];
        route->connector = fleet->connector;
        route->ca_file = ca_file;
        if (!has_member(fleet, route->address.text))
            add_member(fleet, line, route)->seat = given->seats[index];
    }
    return fleet->connector != NULL;
}

/* A script that has set one of the variables must not be led elsewhere by the other. */
static bool check_one_source(const hop_command_line *line, hop_error *error) {
    if (hop_has_option(line, HOP_OPTION_ENGINE))
        return !hop_has_option(line, HOP_OPTION_DATA) ||
               hop_error_set(error, HOP_USAGE, "give --data or --engine, not both");
    return variable("TWOHOP_DATA") == NULL ||
           hop_error_set(error, HOP_USAGE,
                         "both TWOHOP_DATA and TWOHOP_ENGINES are set. Unset one, or choose with "
                         "--data or --engine");
}

static bool open_remote(hop_fleet *fleet, const hop_command_line *line, hop_error *error) {
    reading given = {.line = line,
                     .routes = HOP_NEW_ARRAY(line->arena, hop_route, HOP_MAX_ENGINES),
                     .seats = HOP_NEW_ARRAY(line->arena, size_t, HOP_MAX_ENGINES)};
    fleet->timeout_ms = DEFAULT_TIMEOUT_MS;
    return check_one_source(line, error) && hop_option_timeout(line, &fleet->timeout_ms, error) &&
           read_addresses(&given, error) && read_tokens(&given, error) &&
           connect_members(fleet, &given, error);
}

bool hop_fleet_open(hop_fleet *fleet, const hop_command_line *line, hop_error *error) {
    if (hop_names_engines(line))
        return open_remote(fleet, line, error);
    fleet->timeout_ms = HOP_DEFAULT_TIMEOUT_MS;
    fleet->members = HOP_NEW(line->arena, hop_member);
    add_member(fleet, line, NULL);
    return true;
}

void hop_fleet_close(hop_fleet *fleet) {
    for (size_t index = 0; index < fleet->count; index++) {
        hop_arena_free(&fleet->members[index].status_arena);
        hop_arena_free(&fleet->members[index].response_arena);
    }
    hop_connector_close(fleet->connector);
}
