/* What a module declares, for `twohop check`. Packing only reads the strings that are cast. */
#include "components/container/container.h"
#include "runtime/base/buffer.h"
#include "runtime/base/sized.h"

typedef Twohop__Worker__Catalogue__Implementation implementation_entry;

static void list_handlers(implementation_entry *entry, const hop_handlers *handlers,
                          hop_arena *arena) {
    entry->service = (char *)handlers->service->name;
    for (const hop_operation *const *each = handlers->service->operations; *each != NULL; each++)
        if (!(*each)->has_handler(handlers))
            HOP_PUSH(arena, entry->missing_handlers, entry->n_missing_handlers,
                     (char *)(*each)->name);
}

static void list_references(implementation_entry *entry, const hop_reference *const *references,
                            hop_arena *arena) {
    for (; *references != NULL; references++) {
        Twohop__Worker__Catalogue__Reference *reference =
            hop_arena_message(arena, &twohop__worker__catalogue__reference__descriptor);
        reference->name = (char *)(*references)->name;
        reference->service = (char *)(*references)->service->name;
        HOP_PUSH(arena, entry->references, entry->n_references, reference);
    }
}

static implementation_entry *describe(const hop_component *declared, hop_arena *arena) {
    hop_component component;
    hop_read_sized(&component, sizeof component, declared);
    implementation_entry *entry =
        hop_arena_message(arena, &twohop__worker__catalogue__implementation__descriptor);
    entry->name = (char *)component.name;
    entry->has_open = component.open != NULL;
    if (component.properties != NULL)
        entry->properties = (char *)component.properties->name;
    if (component.state != NULL)
        entry->state = (char *)component.state->name;
    if (component.service != NULL)
        list_handlers(entry, component.service, arena);
    if (component.references != NULL)
        list_references(entry, component.references, arena);
    return entry;
}

/* Packed sets, end to end, read as one. */
static hop_bytes join_descriptor_sets(const hop_module_contents *module, hop_arena *arena) {
    hop_buffer joined = {0};
    for (const hop_descriptor_set *const *each = module->descriptor_sets;
         each != module->descriptor_sets_end; each++)
        hop_buffer_append(&joined, hop_bytes_at((*each)->bytes, (*each)->byte_count));
    hop_bytes bytes = hop_arena_copy(arena, hop_buffer_bytes(&joined));
    hop_buffer_free(&joined);
    return bytes;
}

Twohop__Worker__Catalogue *hop_module_catalogue(const hop_module_contents *module,
                                                hop_arena *arena) {
    Twohop__Worker__Catalogue *catalogue =
        hop_arena_message(arena, &twohop__worker__catalogue__descriptor);
    catalogue->schema = hop_field_of_bytes(join_descriptor_sets(module, arena));
    for (const hop_component *const *each = module->components; each != module->components_end;
         each++)
        HOP_PUSH(arena, catalogue->implementations, catalogue->n_implementations,
                 describe(*each, arena));
    return catalogue;
}
