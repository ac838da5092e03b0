#include "runtime/events/watches.h"

#include "runtime/base/text.h"
#include "runtime/store/record.h"

typedef Twohop__Monitoring__Watches watch_list;
typedef Twohop__Monitoring__Watch__Level watch_level;

const char *hop_watch_level_name(watch_level level) {
    static const char *const names[] = {[HOP_WATCH_LEVEL(INHERITED)] = "",
                                        [HOP_WATCH_LEVEL(NONE)] = "none",
                                        [HOP_WATCH_LEVEL(DIGEST)] = "digest",
                                        [HOP_WATCH_LEVEL(FULL)] = "full"};
    return (size_t)level < HOP_COUNT(names) ? names[level] : "";
}

static const watch_list *load(hop_transaction *transaction) {
    static const watch_list none = TWOHOP__MONITORING__WATCHES__INIT;
    const watch_list *list = hop_record_get(transaction, hop_key_alone(HOP_KEY_WATCHES),
                                            &twohop__monitoring__watches__descriptor);
    return list == NULL ? &none : list;
}

static bool covers(const hop_watch *watch, const char *component, const char *operation) {
    return hop_text_equals(watch->component, component) &&
           (*watch->operation == '\0' || hop_text_equals(watch->operation, operation));
}

/* Of two in a list, the later one wins. */
static hop_levels apply(hop_levels levels, hop_watch *const *watches, size_t count,
                        const char *component, const char *operation) {
    for (size_t index = 0; index < count; index++) {
        const hop_watch *watch = watches[index];
        const watch_level wanted[HOP_OBSERVATION_KINDS] = {watch->entry, watch->exit,
                                                           watch->failure};
        for (unsigned kind = 0; kind < HOP_OBSERVATION_KINDS; kind++)
            if (covers(watch, component, operation) && *hop_watch_level_name(wanted[kind]) != '\0')
                levels = hop_levels_with(levels, kind,
                                         (hop_detail)(wanted[kind] - HOP_WATCH_LEVEL(NONE)));
    }
    return levels;
}

hop_bytes hop_watches_levels(hop_transaction *transaction, const hop_assembly *assembly) {
    const watch_list *switched = load(transaction);
    hop_levels *table =
        HOP_NEW_ARRAY(hop_transaction_arena(transaction), hop_levels, assembly->level_count);
    bool has_any = false;
    for (size_t index = 0; index < assembly->system_exception; index++) {
        const hop_component_model *component = &assembly->components[index];
        for (size_t place = 0; place <= component->service->operation_count; place++) {
            const char *operation =
                place == 0 ? "" : component->service->operations[place - 1].name;
            hop_levels *levels = &table[component->first_level + place];
            *levels =
                apply(0, assembly->watches, assembly->watch_count, component->name, operation);
            *levels =
                apply(*levels, switched->watches, switched->n_watches, component->name, operation);
            has_any |= *levels != 0;
        }
    }
    return hop_bytes_at(table, has_any ? assembly->level_count : 0);
}

static bool has_levels(const hop_watch *watch) {
    return watch->entry != 0 || watch->exit != 0 || watch->failure != 0;
}

static void take_back(hop_watch *earlier, const hop_watch *watch) {
    bool takes_all = !has_levels(watch);
    if (takes_all || watch->entry != 0)
        earlier->entry = 0;
    if (takes_all || watch->exit != 0)
        earlier->exit = 0;
    if (takes_all || watch->failure != 0)
        earlier->failure = 0;
}

/* The latest word counts, so what it covers is taken back, and the list stays short. */
void hop_watches_set(hop_transaction *transaction, const hop_watch *watch) {
    hop_arena *arena = hop_transaction_arena(transaction);
    const watch_list *earlier = load(transaction);
    watch_list list = TWOHOP__MONITORING__WATCHES__INIT;
    for (size_t index = 0; index < earlier->n_watches; index++) {
        hop_watch *kept = earlier->watches[index];
        if (covers(watch, kept->component, kept->operation))
            take_back(kept, watch);
        if (has_levels(kept))
            HOP_PUSH(arena, list.watches, list.n_watches, kept);
    }
    if (has_levels(watch))
        HOP_PUSH(arena, list.watches, list.n_watches, (hop_watch *)watch);
    hop_record_put(transaction, hop_key_alone(HOP_KEY_WATCHES), &list.base);
}

hop_levels hop_levels_of(hop_bytes table, const hop_component_model *component,
                         const char *operation) {
    size_t place = 0;
    for (size_t index = 0; index < component->service->operation_count; index++)
        if (hop_text_equals(component->service->operations[index].name, operation))
            place = index + 1;
    return hop_levels_at(table, component->first_level + place);
}
