#include "runtime/assembly/zone.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define MS_PER_SECOND INT64_C(1000)
#define START_OF_2000 INT64_C(946684800)
#define START_OF_2150 INT64_C(5680281600)
/* No zone changes its clocks twice within this many seconds. */
#define STRIDE (3 * HOP_DAY_MS / MS_PER_SECOND)
#define ZONE_FILE_MAGIC "TZif"

/* The C library would take anything else for UTC, without a word. */
static bool is_zone_file(const char *path) {
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return false;
    char magic[sizeof ZONE_FILE_MAGIC] = "";
    bool is_read = fread(magic, sizeof magic - 1, 1, file) == 1;
    fclose(file);
    return is_read && strcmp(magic, ZONE_FILE_MAGIC) == 0;
}

/* NULL stands for the machine's own. */
static void select_zone(const char *setting) {
    if (setting == NULL)
        unsetenv("TZ");
    else
        setenv("TZ", setting, true);
    tzset();
}

static int64_t offset_ms_at(time_t second) {
    struct tm parts = {0};
    localtime_r(&second, &parts);
    return parts.tm_gmtoff * MS_PER_SECOND;
}

/* The first second that has another offset than `before`. `after` has one. */
static time_t find_change(time_t before, time_t after) {
    int64_t offset_ms = offset_ms_at(before);
    while (after - before > 1) {
        time_t middle = before + (after - before) / 2;
        if (offset_ms_at(middle) == offset_ms)
            before = middle;
        else
            after = middle;
    }
    return after;
}

static void list_eras(hop_zone *zone, hop_arena *arena) {
    hop_era *eras = NULL;
    size_t count = 0;
    hop_era era = {.offset_ms = offset_ms_at(START_OF_2000)};
    for (time_t second = START_OF_2000; second < START_OF_2150; second += STRIDE) {
        int64_t next_offset_ms = offset_ms_at(second + STRIDE);
        if (next_offset_ms == era.offset_ms)
            continue;
        era.ends_ms = find_change(second, second + STRIDE) * MS_PER_SECOND;
        HOP_PUSH(arena, eras, count, era);
        era.offset_ms = next_offset_ms;
    }
    era.ends_ms = HOP_END_OF_TIME;
    HOP_PUSH(arena, eras, count, era);
    zone->eras = eras;
}

bool hop_zone_load(const char *name, hop_arena *arena, hop_zone *zone, hop_error *error) {
    static const hop_era utc = {.ends_ms = HOP_END_OF_TIME};
    *zone = (hop_zone){.name = name, .eras = &utc};
    if (strcasecmp(name, "UTC") == 0)
        return true;
    const char *folder = getenv("TZDIR");
    if (folder == NULL || *folder == '\0')
        folder = "/usr/share/zoneinfo";
    const char *path = hop_arena_printf(arena, "%s/%s", folder, name);
    if (strchr(name, '.') != NULL || !is_zone_file(path))
        return hop_error_set(error, HOP_INVALID,
                             "%.200s has no zone \"%.100s\". Write one like Europe/Oslo or UTC, or "
                             "install tzdata",
                             folder, name);
    const char *former = getenv("TZ");
    if (former != NULL)
        former = hop_arena_text(arena, hop_bytes_of_text(former));
    select_zone(hop_arena_printf(arena, ":%s", path));
    list_eras(zone, arena);
    select_zone(former);
    return true;
}
