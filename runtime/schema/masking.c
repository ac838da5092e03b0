#include "runtime/schema/masking.h"

#include "runtime/base/text.h"

#include <stdlib.h>

#define QUOTED_MASK "\"" HOP_MASK "\""
/* An item that has moved is compared with every other. */
#define MOST_ITEMS_TO_SEARCH 256

static bool may_hide(hop_json_part part) {
    return part.type != NULL && hop_type_is_sensitive(part.type);
}

static hop_bytes replace_sensitive(hop_json_part part, const char *replacement, hop_arena *arena) {
    if (part.is_sensitive && part.text.size > 0)
        return hop_bytes_of_text(replacement);
    if (!may_hide(part))
        return part.text;
    hop_json_parts parts = hop_json_split(part, arena);
    for (size_t index = 0; index < parts.count; index++)
        parts.items[index].text = replace_sensitive(parts.items[index], replacement, arena);
    return hop_json_join(part, parts, arena);
}

hop_bytes hop_json_mask(hop_json_part part, hop_arena *arena) {
    return replace_sensitive(part, QUOTED_MASK, arena);
}

static bool has_mask(hop_json_part part) {
    return memmem(part.text.data, part.text.size, QUOTED_MASK, strlen(QUOTED_MASK)) != NULL;
}

hop_bytes hop_json_looks(hop_json_part item, hop_arena *arena) {
    hop_bytes looks = {0};
    hop_error ignored;
    bool is_sound =
        item.type != NULL && hop_type_from_json(item.type, replace_sensitive(item, "null", arena),
                                                arena, &looks, &ignored);
    return is_sound ? looks : item.text;
}

/* The parts of a value, to be paired with those of another. */
typedef struct {
    hop_json_parts parts;
    hop_bytes *looks; /* Of a list's items. */
} lineup;

static lineup line_up(hop_json_part whole, hop_arena *arena) {
    lineup self = {.parts = hop_json_split(whole, arena)};
    self.looks = HOP_NEW_ARRAY(arena, hop_bytes, self.parts.count);
    if (hop_json_is_object(whole))
        hop_json_sort(self.parts);
    for (size_t index = 0; hop_json_is_list(whole) && index < self.parts.count; index++)
        self.looks[index] = hop_json_looks(self.parts.items[index], arena);
    return self;
}

/* Returns how many items look like that, and gives the last of them. */
static size_t count_lookalikes(const lineup *self, hop_bytes looks, const hop_json_part **last) {
    size_t count = 0;
    for (size_t index = 0; index < self->parts.count; index++) {
        if (hop_bytes_compare(self->looks[index], looks) == 0) {
            *last = &self->parts.items[index];
            count++;
        }
    }
    return count;
}

/* Of two lists of one length. */
static size_t count_changed(const lineup *earlier, const lineup *edited) {
    size_t count = 0;
    for (size_t index = 0; index < earlier->parts.count; index++)
        count += hop_bytes_compare(earlier->looks[index], edited->looks[index]) != 0;
    return count;
}

/* An item is known by its place, if it looks as it did or is the only one that does not. Else it is
 * known by its looks, if no other has them. Two that have changed may also have been swapped. */
static const hop_json_part *find_item(const lineup *earlier, const lineup *edited, size_t index) {
    if (edited->parts.count == earlier->parts.count &&
        (hop_bytes_compare(earlier->looks[index], edited->looks[index]) == 0 ||
         count_changed(earlier, edited) == 1))
        return &earlier->parts.items[index];
    const hop_json_part *found = NULL;
    const hop_json_part *twin = NULL;
    bool is_unique = earlier->parts.count <= MOST_ITEMS_TO_SEARCH &&
                     count_lookalikes(earlier, edited->looks[index], &found) == 1 &&
                     count_lookalikes(edited, edited->looks[index], &twin) == 1;
    return is_unique ? found : NULL;
}

static const hop_json_part *find_member(const lineup *self, const hop_json_part *member) {
    return self->parts.count == 0 ? NULL
                                  : bsearch(member, self->parts.items, self->parts.count,
                                            sizeof *member, hop_json_compare_keys);
}

/* `original` may be NULL. */
static bool unmask(hop_json_part *edited, const hop_json_part *original, hop_arena *arena,
                   hop_error *error) {
    if (edited->is_sensitive &&
        hop_bytes_compare(edited->text, hop_bytes_of_text(QUOTED_MASK)) == 0) {
        if (original == NULL)
            return hop_error_set(error, HOP_INVALID,
                                 "field \"%s\" is masked, and there is no telling which value it "
                                 "had. Change one item of its list at a time, or give it a value",
                                 edited->field);
        edited->text = original->text;
        return true;
    }
    if (!may_hide(*edited) || !has_mask(*edited))
        return true;

    lineup now = line_up(*edited, arena);
    lineup earlier = line_up(original == NULL ? (hop_json_part){0} : *original, arena);
    for (size_t index = 0; index < now.parts.count; index++) {
        const hop_json_part *pair = hop_json_is_list(*edited)
                                        ? find_item(&earlier, &now, index)
                                        : find_member(&earlier, &now.parts.items[index]);
        if (!unmask(&now.parts.items[index], pair, arena, error))
            return false;
    }
    edited->text = hop_json_join(*edited, now.parts, arena);
    return true;
}

bool hop_json_unmask(const hop_type *type, hop_bytes *edited, hop_bytes original, hop_arena *arena,
                     hop_error *error) {
    hop_json_part whole = hop_json_whole(type, *edited);
    hop_json_part earlier = hop_json_whole(type, original);
    if (!unmask(&whole, &earlier, arena, error))
        return false;
    *edited = whole.text;
    return true;
}

/* Such an error names the place, and then after a colon may quote the value. */
bool hop_error_withhold_value(const hop_type *type, hop_error *error) {
    char *quotation = strstr(error->text, ": ");
    if (hop_type_is_sensitive(type) && quotation != NULL &&
        strstr(error->text, " has no field ") == NULL)
        *quotation = '\0';
    return false;
}
