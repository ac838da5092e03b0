/* twohop failed groups */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/fleet/roll_call.h"
#include "bindings/cli/output.h"
#include "runtime/base/clock.h"
#include "runtime/base/text.h"
#include "runtime/destinations/message.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const Twohop__Remedy__Group *group;
    const hop_member *member;
} share;

/* A group's id follows from its cause, so it is the same on every engine. */
typedef struct {
    Twohop__Remedy__Group sum;
    const share *shares;
    size_t share_count;
} joint_group;

typedef struct {
    joint_group *groups; /* The largest first. */
    size_t count;
    uint64_t omitted;
} joint_list;

static int compare_shares(const void *left, const void *right) {
    const share *first = left;
    const share *second = right;
    int order = strcmp(first->group->id, second->group->id);
    return order != 0 ? order : (int)first->member->index - (int)second->member->index;
}

static int compare_largest_first(const void *left, const void *right) {
    const Twohop__Remedy__Group *first = &((const joint_group *)left)->sum;
    const Twohop__Remedy__Group *second = &((const joint_group *)right)->sum;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return strcmp(first->id, second->id);
}

static void add_share(joint_group *joint, const Twohop__Remedy__Group *group) {
    Twohop__Remedy__Group *sum = &joint->sum;
    joint->share_count++;
    sum->count += group->count;
    if (group->first_ms < sum->first_ms)
        sum->first_ms = group->first_ms;
    if (group->last_ms > sum->last_ms) {
        sum->last_ms = group->last_ms;
        sum->error = group->error;
    }
}

static void join_shares(joint_list *list, share *shares, size_t count, hop_arena *arena) {
    qsort(shares, count, sizeof *shares, compare_shares);
    list->groups = HOP_NEW_ARRAY(arena, joint_group, count);
    for (const share *next = shares; next < shares + count; next++) {
        if (next > shares && hop_text_equals(next->group->id, next[-1].group->id))
            add_share(&list->groups[list->count - 1], next->group);
        else
            list->groups[list->count++] =
                (joint_group){.sum = *next->group, .shares = next, .share_count = 1};
    }
    qsort(list->groups, list->count, sizeof *list->groups, compare_largest_first);
}

static joint_list join_answers(const hop_fleet *fleet, hop_arena *arena) {
    joint_list list = {0};
    share *shares = NULL;
    size_t count = 0;
    HOP_EACH_PRESENT (member, fleet) {
        const Twohop__Admin__Groups *own = member->response->groups;
        list.omitted += own->omitted;
        for (size_t index = 0; index < own->n_groups; index++)
            HOP_PUSH(arena, shares, count, ((share){own->groups[index], member}));
    }
    if (count > 0)
        join_shares(&list, shares, count, arena);
    return list;
}

static json_t *shares_json(const joint_group *joint) {
    json_t *list = json_array();
    for (size_t index = 0; index < joint->share_count; index++) {
        json_t *object = hop_json_with_engine(json_object(), joint->shares[index].member->name);
        hop_json_add_count(object, "count", joint->shares[index].group->count);
        json_array_append_new(list, object);
    }
    return list;
}

static void print_json(const joint_group *joint, bool names_engines) {
    const Twohop__Remedy__Group *group = &joint->sum;
    json_t *object = json_object();
    hop_json_add_text(object, "id", group->id);
    hop_json_add_count(object, "count", group->count);
    hop_json_add_text(object, "component", group->component);
    hop_json_add_text(object, "operation", group->operation);
    hop_json_add_text(object, "reason", hop_reason_name(group->reason));
    hop_json_add_text(object, "cause", group->cause);
    hop_json_add_text(object, "error", group->error);
    hop_json_add_text(object, "first", hop_format_time(group->first_ms).text);
    hop_json_add_text(object, "last", hop_format_time(group->last_ms).text);
    if (names_engines)
        json_object_set_new(object, "engines", shares_json(joint));
    hop_print_json(object);
}

/* A frame says more than the name of a signal, and an error more than its format. */
static void add_row(hop_table *table, const joint_group *joint, bool names_engines) {
    const Twohop__Remedy__Group *group = &joint->sum;
    bool shows_frame = group->reason == TWOHOP__REASON__CRASH && *group->cause != '\0';
    const char *file = strrchr(group->cause, '/');
    hop_table_add(table, "%s", group->id);
    hop_table_add(table, "%" PRIu64, group->count);
    if (names_engines)
        hop_table_add(table, "%zu", joint->share_count);
    hop_table_add(table, "%s", hop_format_time(group->last_ms).text);
    hop_table_add(table, "%s", group->component);
    hop_table_add(table, "%s", group->operation);
    hop_table_add(table, "%s", hop_reason_name(group->reason));
    if (shows_frame && file != NULL)
        hop_table_add(table, "%.*s at %s", (int)strcspn(group->cause, " "), group->cause, file + 1);
    else
        hop_table_add(table, "%s", shows_frame ? group->cause : group->error);
}

static void print_table(const joint_list *list, bool names_engines) {
    hop_table table = {0};
    hop_table_add_headings(&table, names_engines
                                       ? "GROUP,COUNT,ENGINES,LAST,COMPONENT,OPERATION,REASON,CAUSE"
                                       : "GROUP,COUNT,LAST,COMPONENT,OPERATION,REASON,CAUSE");
    for (size_t index = 0; index < list->count; index++)
        add_row(&table, &list->groups[index], names_engines);
    hop_table_flush(&table);
}

bool hop_command_failed_groups(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_GROUPS, line->arena);
    if (!hop_fleet_gather(line->fleet, error) || !hop_fleet_ask_all(line->fleet, &request, error))
        return false;
    joint_list list = join_answers(line->fleet, line->arena);
    bool names_engines = hop_fleet_is_remote(line->fleet);
    if (hop_has_option(line, HOP_OPTION_JSON))
        for (size_t index = 0; index < list.count; index++)
            print_json(&list.groups[index], names_engines);
    else if (list.count > 0)
        print_table(&list, names_engines);
    else if (list.omitted == 0)
        fputs("no failed events\n", stderr);
    if (list.omitted > 0)
        hop_complain(hop_arena_printf(line->arena,
                                      "%" PRIu64 " more failed event%s in none of these groups",
                                      list.omitted, list.omitted == 1 ? " is" : "s are"));
    return true;
}
