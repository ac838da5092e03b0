#include "tests/support/world_instances.h"

#include "runtime/recovery/verification.h"
#include "tests/support/linked_probe.h"

#include <stdlib.h>

void world_post_to(world *self, const char *operation, const char *key, const char *script) {
    world_send_message(self, wire_message("in", operation, probe_job(key, script, test_arena())));
}

void world_step(world *self, const char *operation, const char *key, const char *script) {
    world_post_to(self, operation, key, script);
    world_run(self);
}

void world_post_many(world *self, const char *operation, const char *key, const char *script,
                     size_t count) {
    Twohop__Wire__Message **messages =
        HOP_NEW_ARRAY(test_arena(), Twohop__Wire__Message *, count + 1);
    for (size_t index = 0; index < count; index++) {
        const char *label = key != NULL ? key : text_of("%zu", index);
        messages[index] = wire_message("in", operation, probe_job(label, script, test_arena()));
    }
    const Twohop__Wire__Reply *reply = world_send_batch(self, world_enrol(self), 0, 1, messages);
    cr_assert_eq(reply->receipt->stored_through, count);
}

static const char *joined(const char *text, const char *word) {
    return text_of("%s%s%s", text, *text == '\0' ? "" : " ", word);
}

const char *world_said(world *self) {
    static const char mark[] = "handler: said ";
    const char *said = "";
    for (const char *rest = world_log(self); (rest = strstr(rest, mark)) != NULL;) {
        rest += strlen(mark);
        said = joined(said, text_of("%.*s", (int)strcspn(rest, "\n"), rest));
    }
    return said;
}

static Twohop__Admin__InstanceName *name_of(const char *key, uint64_t id) {
    Twohop__Admin__InstanceName *name =
        hop_arena_message(test_arena(), &twohop__admin__instance_name__descriptor);
    name->component = "f";
    name->key = (char *)key;
    name->id = id;
    return name;
}

const Twohop__Admin__Instance *world_instance_numbered(world *self, const char *key, uint64_t id) {
    Twohop__Admin__ShowInstance show = TWOHOP__ADMIN__SHOW_INSTANCE__INIT;
    show.name = name_of(key, id);
    const Twohop__Admin__Response *response = WORLD_ADMIN(self, SHOW_INSTANCE, &show);
    cr_assert_str_empty(refusal_of(response), "%s", refusal_of(response));
    return response->instance;
}

const Twohop__Admin__Instance *world_instance(world *self, const char *key) {
    return world_instance_numbered(self, key, 0);
}

/* The value of the first field, which is a string. */
static const char *first_value(const Twohop__Admin__Payload *payload) {
    cr_assert_eq(payload->form_case, TWOHOP__ADMIN__PAYLOAD__FORM_JSON);
    const char *value = strstr(payload->json, ":\"") + 2;
    return text_of("%.*s", (int)strcspn(value, "\""), value);
}

const char *world_notes(world *self, const char *key) {
    return first_value(world_instance(self, key)->data);
}

const char *world_steer_numbered(world *self, const char *key, uint64_t id,
                                 Twohop__Admin__SteerInstance__Operation operation) {
    Twohop__Admin__SteerInstance order = TWOHOP__ADMIN__STEER_INSTANCE__INIT;
    order.name = name_of(key, id);
    order.operation = operation;
    return refusal_of(WORLD_ADMIN(self, STEER_INSTANCE, &order));
}

const char *world_steer(world *self, const char *key,
                        Twohop__Admin__SteerInstance__Operation operation) {
    return world_steer_numbered(self, key, 0, operation);
}

const char *world_break(world *self, const char *key, const char *operation, bool clears) {
    Twohop__Admin__Break order = TWOHOP__ADMIN__BREAK__INIT;
    order.component = "f";
    order.key = (char *)key;
    order.operation = (char *)operation;
    order.clears = clears;
    return refusal_of(WORLD_ADMIN(self, SET_BREAKPOINT, &order));
}

static int compare_ids(const void *first, const void *second) {
    uint64_t left = (*(const Twohop__Admin__Instance *const *)first)->id;
    uint64_t right = (*(const Twohop__Admin__Instance *const *)second)->id;
    return (left > right) - (left < right);
}

const char *world_instances(world *self, Twohop__Admin__ListInstances *search) {
    if (search == NULL)
        search = hop_arena_message(test_arena(), &twohop__admin__list_instances__descriptor);
    search->page_size = 2;
    const Twohop__Admin__Instance **found = NULL;
    size_t count = 0;
    while (search != NULL) {
        const Twohop__Admin__Response *response = WORLD_ADMIN(self, LIST_INSTANCES, search);
        if (*refusal_of(response) != '\0')
            return refusal_of(response);
        for (size_t index = 0; index < response->instances->n_instances; index++)
            HOP_PUSH(test_arena(), found, count, response->instances->instances[index]);
        search = response->instances->next;
    }

    if (count > 0)
        qsort(found, count, sizeof *found, compare_ids);
    const char *text = "";
    for (size_t index = 0; index < count; index++)
        text = joined(text, text_of("%s:%s", found[index]->key, found[index]->state));
    return text;
}

static const char *list_messages(world *self, Twohop__Admin__Selection *selection) {
    Twohop__Admin__ListMessages list = TWOHOP__ADMIN__LIST_MESSAGES__INIT;
    list.detail = TWOHOP__ADMIN__LIST_MESSAGES__DETAIL__WHOLE;
    list.page_size = 2;
    const char *text = "";
    for (list.selection = selection; list.selection != NULL;) {
        const Twohop__Admin__Response *response = WORLD_ADMIN(self, LIST_MESSAGES, &list);
        cr_assert_str_empty(refusal_of(response), "%s", refusal_of(response));
        for (size_t index = 0; index < response->messages->n_messages; index++) {
            const Twohop__Admin__Message *message = response->messages->messages[index];
            text = joined(text, text_of("%s:%s", first_value(message->payload), message->state));
        }
        list.selection = response->messages->next;
    }
    return text;
}

const char *world_messages(world *self, const char *destination) {
    Twohop__Admin__Selection selection = TWOHOP__ADMIN__SELECTION__INIT;
    selection.destination = (char *)destination;
    return list_messages(self, &selection);
}

const char *world_messages_of(world *self, const Twohop__Admin__Instance *instance) {
    Twohop__Admin__Selection selection = TWOHOP__ADMIN__SELECTION__INIT;
    selection.destination = instance->destination;
    selection.key = instance->key;
    selection.instance = instance->id;
    return list_messages(self, &selection);
}

static void note_problem(void *self, const hop_discovery *discovery) {
    const char **problems = self;
    if (!discovery->is_set_aside)
        *problems = text_of("%s%s %s\n", *problems, discovery->record, discovery->text);
}

const char *world_store_problems(world *self) {
    const char *problems = "";
    hop_verification verification = {.discover = note_problem, .self = (void *)&problems};
    hop_error error;
    cr_assert(hop_store_verify(self->watch.memory, &verification, &error), "%s", error.text);
    return problems;
}

void world_expect_sound_store(world *self) {
    EXPECT_TEXT(world_store_problems(self), "");
}
