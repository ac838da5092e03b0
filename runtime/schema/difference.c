#include "runtime/schema/difference.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/schema/masking.h"

#define MOST_CHANGES 64
#define LONGEST_VALUE 512

void hop_changes_add(hop_changes *changes, const char *field, hop_bytes before, hop_bytes after,
                     hop_arena *arena) {
    if (changes->count > MOST_CHANGES)
        return;
    hop_change *change = hop_arena_message(arena, &twohop__remedy__change__descriptor);
    change->field = "...";
    if (changes->count < MOST_CHANGES) {
        change->field = hop_text_shorten(arena, hop_bytes_of_text(field), LONGEST_VALUE);
        change->before = hop_text_shorten(arena, before, LONGEST_VALUE);
        change->after = hop_text_shorten(arena, after, LONGEST_VALUE);
    }
    HOP_PUSH(arena, changes->items, changes->count, change);
}

typedef struct {
    hop_changes *changes;
    hop_arena *arena;
} comparison;

static void compare(const comparison *self, const char *path, hop_json_part before,
                    hop_json_part after);

static hop_json_part part_at(hop_json_parts parts, size_t index) {
    return index < parts.count ? parts.items[index] : (hop_json_part){0};
}

static bool is_same(hop_json_part before, hop_json_part after) {
    return hop_bytes_compare(before.text, after.text) == 0;
}

static void compare_items(const comparison *self, const char *path, hop_json_parts before,
                          hop_json_parts after) {
    for (size_t index = 0; index < hop_max(before.count, after.count); index++)
        if (!is_same(part_at(before, index), part_at(after, index)))
            compare(self, hop_arena_printf(self->arena, "%s[%zu]", path, index),
                    part_at(before, index), part_at(after, index));
}

static const char *path_of_member(const char *path, hop_json_part member, hop_arena *arena) {
    if (member.field == NULL)
        return hop_arena_printf(arena, "%s[%.*s]", path, (int)member.key.size,
                                (const char *)member.key.data);
    return hop_arena_printf(arena, "%s%s%s", path, *path == '\0' ? "" : ".", member.field);
}

/* Which of two sorted lists of members has the next key. 0 if both have. */
static int order_of_next(hop_json_parts before, hop_json_parts after) {
    if (before.count == 0 || after.count == 0)
        return before.count == 0 ? 1 : -1;
    return hop_json_compare_keys(before.items, after.items);
}

static hop_json_part take_first(hop_json_parts *parts) {
    parts->count--;
    return *parts->items++;
}

static void compare_members(const comparison *self, const char *path, hop_json_parts before,
                            hop_json_parts after) {
    hop_json_sort(before);
    hop_json_sort(after);
    while (before.count + after.count > 0) {
        int order = order_of_next(before, after);
        hop_json_part old = order <= 0 ? take_first(&before) : (hop_json_part){0};
        hop_json_part new = order >= 0 ? take_first(&after) : (hop_json_part){0};
        if (!is_same(old, new))
            compare(self, path_of_member(path, order <= 0 ? old : new, self->arena), old, new);
    }
}

static void compare(const comparison *self, const char *path, hop_json_part before,
                    hop_json_part after) {
    hop_arena *arena = self->arena;
    if (self->changes->count > MOST_CHANGES || is_same(before, after))
        return;
    /* A value that has come into a sensitive field, or left one, is a secret on both sides. */
    bool is_sensitive = before.is_sensitive || after.is_sensitive;
    before.is_sensitive = is_sensitive;
    after.is_sensitive = is_sensitive;
    if (!is_sensitive && hop_json_is_list(before) && hop_json_is_list(after))
        compare_items(self, path, hop_json_split(before, arena), hop_json_split(after, arena));
    else if (!is_sensitive && hop_json_is_object(before) && hop_json_is_object(after))
        compare_members(self, path, hop_json_split(before, arena), hop_json_split(after, arena));
    else
        hop_changes_add(self->changes, path, hop_json_mask(before, arena),
                        hop_json_mask(after, arena), arena);
}

void hop_changes_find(hop_changes *changes, hop_json_part before, hop_json_part after,
                      hop_arena *arena) {
    compare(&(comparison){changes, arena}, "", before, after);
}
