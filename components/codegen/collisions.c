#include "components/codegen/collisions.h"

#include <stdlib.h>

#include "runtime/base/text.h"

typedef struct {
    const char *c_name;
    const char *owner;
} claim;

typedef struct {
    claim *items;
    size_t count;
} claims;

static const char *const one_way_suffixes[] = {"", "_sync", "_async", NULL};

static const char *const two_way_suffixes[] = {"",      "_sync",          "_reply", "_defer",
                                               "_wait", "_with_callback", NULL};

static void add_claims(claims *all, const char *stem, const char *const *suffixes,
                       const char *owner, hop_arena *arena) {
    for (; *suffixes != NULL; suffixes++) {
        claim made = {hop_arena_printf(arena, "%s%s", stem, *suffixes), owner};
        HOP_PUSH(arena, all->items, all->count, made);
    }
}

static void add_interface(claims *all, const hop_interface *interface, hop_arena *arena) {
    const char *file = interface->file->name;
    add_claims(all, interface->prefix, (const char *const[]){"_ref", NULL},
               hop_arena_printf(arena, "service %s (%s)", interface->name, file), arena);
    for (size_t index = 0; index < interface->operation_count; index++) {
        const hop_interface_operation *operation = &interface->operations[index];
        add_claims(
            all, operation->function,
            operation->output == NULL ? one_way_suffixes : two_way_suffixes,
            hop_arena_printf(arena, "rpc %s.%s (%s)", interface->name, operation->name, file),
            arena);
    }
}

static int compare_claims(const void *first, const void *second) {
    const claim *left = first;
    const claim *right = second;
    int order = strcmp(left->c_name, right->c_name);
    return order != 0 ? order : strcmp(left->owner, right->owner);
}

bool hop_check_collisions(const hop_interfaces *interfaces, hop_arena *arena, hop_error *error) {
    claims all = {0};
    for (size_t index = 0; index < interfaces->count; index++)
        add_interface(&all, &interfaces->items[index], arena);
    if (all.count > 0)
        qsort(all.items, all.count, sizeof *all.items, compare_claims);
    for (size_t index = 1; index < all.count; index++) {
        const claim *earlier = &all.items[index - 1];
        const claim *later = &all.items[index];
        if (hop_text_equals(earlier->c_name, later->c_name))
            return hop_error_set(error, HOP_INVALID,
                                 "%s and %s both need the C name %s. Rename an rpc with option "
                                 "(twohop.c_name) = \"NAME\", or a service with (twohop.c_prefix).",
                                 earlier->owner, later->owner, later->c_name);
    }
    return true;
}
