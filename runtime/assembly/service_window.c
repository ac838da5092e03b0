/* The `service_window` of a destination. */
#include <string.h>
#include <strings.h>
#include <time.h>

#include "runtime/assembly/reader.h"
#include "runtime/assembly/zone.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

#define WEEKDAYS 0x1FU
#define WEEKEND 0x60U
#define EVERY_DAY (WEEKDAYS | WEEKEND)
#define SHORTEST_DAY_NAME 2

typedef struct {
    const char *name;
    unsigned days;
} named_days;

/* These may be cut short. */
static const named_days day_names[] = {
    {"mondays", 1U << 0},   {"tuesdays", 1U << 1}, {"wednesdays", 1U << 2}, {"weds", 1U << 2},
    {"thursdays", 1U << 3}, {"fridays", 1U << 4},  {"saturdays", 1U << 5},  {"sundays", 1U << 6},
};

static const named_days set_names[] = {
    {"weekdays", WEEKDAYS}, {"weekday", WEEKDAYS}, {"weekends", WEEKEND},
    {"weekend", WEEKEND},   {"daily", EVERY_DAY},  {"all", EVERY_DAY},
};

/* Returns 0 if it is none. Spaces around it, and the dot of an abbreviation, do not count. */
static unsigned parse_day(const char *text) {
    text += strspn(text, " ");
    size_t length = strcspn(text, " .");
    if (length < SHORTEST_DAY_NAME || text[length + strspn(text + length, " .")] != '\0')
        return 0;
    for (size_t index = 0; index < HOP_COUNT(day_names); index++)
        if (strncasecmp(day_names[index].name, text, length) == 0)
            return day_names[index].days;
    return 0;
}

/* A day, a range that may run over the weekend, or a set. Returns 0 if it is none of those. */
static unsigned parse_days(char *text) {
    for (size_t index = 0; index < HOP_COUNT(set_names); index++)
        if (strcasecmp(set_names[index].name, text + strspn(text, " ")) == 0)
            return set_names[index].days;
    unsigned day = parse_day(strsep(&text, "-"));
    unsigned last = text == NULL ? day : parse_day(text);
    if (day == 0 || last == 0)
        return 0;
    unsigned days = last;
    for (; day != last; day = (day << 1 | day >> (HOP_DAYS_PER_WEEK - 1)) & EVERY_DAY)
        days |= day;
    return days;
}

static unsigned read_days_item(hop_findings *findings, const hop_node *node) {
    const char *text = hop_read_text(findings, node, "days");
    char *rest = text == NULL ? NULL : hop_arena_text(findings->arena, hop_bytes_of_text(text));
    unsigned days = 0;
    while (rest != NULL) {
        unsigned more = parse_days(strsep(&rest, ","));
        if (more == 0) {
            hop_findings_add(findings, node->place,
                             "days: \"%.100s\" is not a day. Write days like sat, Sunday or "
                             "mon-fri.",
                             text);
            break;
        }
        days |= more;
    }
    return days;
}

static unsigned read_days(hop_findings *findings, const hop_node *list) {
    if (list == NULL)
        return EVERY_DAY;
    if (hop_item_count(list) == 0)
        hop_findings_add(findings, list->place,
                         "days is empty, so the window never opens. Name some, or leave it out "
                         "for all.");
    unsigned days = 0;
    for (size_t index = 0; index < hop_item_count(list); index++)
        days |= read_days_item(findings, hop_item_at(list, index));
    return days;
}

/* Such as 6:00, 22:30 or 22:30:15. Returns -1 if it is none. */
static int64_t parse_time_of_day(const char *text) {
    if (hop_text_equals(text, "24:00") || hop_text_equals(text, "24:00:00"))
        return HOP_DAY_MS;
    struct tm parts = {0};
    const char *rest = strptime(text, "%H:%M", &parts);
    if (rest != NULL && *rest == ':')
        rest = strptime(rest, ":%S", &parts);
    if (rest == NULL || *rest != '\0' || parts.tm_sec >= 60)
        return -1;
    return ((parts.tm_hour * INT64_C(60) + parts.tm_min) * 60 + parts.tm_sec) * 1000;
}

/* Returns -1 after a mistake. */
static int64_t read_time(hop_findings *findings, const hop_node *map, const char *key,
                         int64_t default_ms) {
    const hop_node *node = hop_node_get(map, key);
    if (node == NULL)
        return default_ms;
    const char *text = hop_read_text(findings, node, key);
    int64_t time_ms = text == NULL ? -1 : parse_time_of_day(text);
    if (text != NULL && time_ms < 0)
        hop_findings_add(findings, node->place,
                         "%s: \"%.100s\" is not a time of day. Write one from \"00:00\" to "
                         "\"24:00\", like \"22:30\".",
                         key, text);
    return time_ms;
}

static void read_hours(hop_findings *findings, const hop_node *map, hop_window *window) {
    int64_t from_ms = read_time(findings, map, "from", 0);
    int64_t to_ms = read_time(findings, map, "to", HOP_DAY_MS);
    window->from_ms = from_ms;
    window->length_ms = to_ms - from_ms + (to_ms < from_ms ? HOP_DAY_MS : 0);
    if (from_ms >= 0 && to_ms >= 0 && window->length_ms == 0)
        hop_findings_add(findings, map->place,
                         "service_window closes as it opens, so it is empty. Change from or to, or "
                         "leave both out for whole days.");
}

/* Loading one takes some milliseconds, so destinations share it. */
static void read_zone(hop_reader *reader, const hop_node *map, hop_zone *zone) {
    const char *name = "UTC";
    hop_setting_text(reader->findings, map, "zone", &name);
    for (size_t index = 0; index < reader->zone_count; index++) {
        *zone = reader->zones[index];
        if (hop_text_equals(zone->name, name))
            return;
    }
    hop_arena *arena = &reader->assembly->arena;
    hop_error error;
    if (hop_zone_load(name, arena, zone, &error))
        HOP_PUSH(arena, reader->zones, reader->zone_count, *zone);
    else
        hop_findings_add(reader->findings, hop_node_get(map, "zone")->place, "zone: %s.",
                         error.text);
}

const hop_window *hop_read_service_window(hop_reader *reader, const hop_node *node) {
    hop_findings *findings = reader->findings;
    const hop_node *map =
        hop_read_map(findings, node, "service_window", HOP_WORDS("days", "from", "to", "zone"));
    if (map == NULL)
        return NULL;
    const hop_node *days = hop_node_get(map, "days");
    if (days == NULL && hop_node_get(map, "from") == NULL && hop_node_get(map, "to") == NULL)
        hop_findings_add(findings, map->place,
                         "service_window does not say when it is open. Give it days, or from and "
                         "to.");
    hop_window *window = HOP_NEW(&reader->assembly->arena, hop_window);
    window->days = read_days(findings, days);
    read_hours(findings, map, window);
    read_zone(reader, map, &window->zone);
    return window;
}
