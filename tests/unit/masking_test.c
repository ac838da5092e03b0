/* Fields that are marked (twohop.sensitive). */
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(masking);

/* Every secret has 999 in it. */
#define SECRET                                                                                     \
    "{\"script\": \"leak\", \"pin\": \"9990\", "                                                   \
    "\"cards\": [{\"holder\": \"a\", \"card_number\": 9991}, {\"holder\": \"b\", "                 \
    "\"card_number\": 9992}], "                                                                    \
    "\"spares\": {\"c\": {\"card_number\": 9993}}, "                                               \
    "\"extra\": {\"@type\": \"type.googleapis.com/probe.Card\", \"card_number\": 9994}}"

static const char *fail_with_secret(world *module) {
    world_send_secret(module, SECRET);
    world_run(module);
    return world_only_event(module)->id;
}

static const Twohop__Admin__Event *reveal(world *module, const char *id) {
    Twohop__Admin__Show show = TWOHOP__ADMIN__SHOW__INIT;
    show.id = (char *)id;
    show.reveal = true;
    return WORLD_ADMIN(module, SHOW_EVENT, &show)->event;
}

Test(masking, sensitive_fields_are_masked) {
    world *module = world_start(A_AND_VAULT("events: {entry: full}"));
    const char *id = fail_with_secret(module);
    const char *shown = world_event(module, id)->payload->json;
    EXPECT_LACKS(shown, "999");
    EXPECT_NUMBER(count_of(shown, "\"[masked]\""), 5);
    EXPECT_TEXT(world_observations(module, "")->observations[0]->payload->json, shown);
    EXPECT_CONTAINS(world_log(module),
                    "pin: [masked], cards: [{holder: \"a\", card_number: [masked]}");

    EXPECT_TEXT(world_set_payload(module, id,
                                  text_of("{\"label\": \"new\", %s", strstr(shown, "\"script\""))),
                "");
    EXPECT_TEXT(world_set_field(module, id, "pin", "9995"), "");
    EXPECT_LACKS(world_set_field(module, id, "cards[0].card_number", "x9996"), "9996");
    EXPECT_LACKS(world_event(module, id)->original_payload->json, "999");

    const char *revealed = reveal(module, id)->payload->json;
    EXPECT_CONTAINS(revealed, "\"label\":\"new\",\"script\":\"leak\",\"pin\":\"9995\"");
    EXPECT_NUMBER(count_of(revealed, "\"card_number\":\"999"), 4);
    EXPECT_TEXT(world_audit(module, ""), text_of("tester edit %s label:\"\">\"new\"\n"
                                                 "tester edit %s pin:\"[masked]\">\"[masked]\"\n"
                                                 "tester reveal %s\n",
                                                 id, id, id));
}

/* Returns the cards as they then are, or the refusal. */
static const char *cards_after(const char *cards) {
    world *module = world_start(A_AND_VAULT(""));
    const char *id = fail_with_secret(module);
    const char *refusal = world_set_payload(module, id, text_of("{\"cards\": [%s]}", cards));
    return *refusal != '\0' ? refusal : strstr(reveal(module, id)->payload->json, "\"cards\"");
}

#define CARD(holder) "{\"cardNumber\": \"[masked]\", \"holder\": \"" holder "\"}"
#define KEPT(holder, number) "{\"holder\":\"" holder "\",\"card_number\":\"" number "\"}"

Test(masking, hidden_value_stays_with_its_own_item) {
    EXPECT_CONTAINS(cards_after(CARD("b")), "[" KEPT("b", "9992") "]");
    EXPECT_CONTAINS(cards_after(CARD("b") "," CARD("a")), KEPT("b", "9992") "," KEPT("a", "9991"));
    EXPECT_CONTAINS(cards_after(CARD("z") "," CARD("b")), KEPT("z", "9991") "," KEPT("b", "9992"));
    EXPECT_CONTAINS(cards_after(CARD("\\u0062") "," CARD("\\u0061")),
                    KEPT("b", "9992") "," KEPT("a", "9991"));
    EXPECT_CONTAINS(cards_after(CARD("b") "," CARD("b")), KEPT("b", "9991") "," KEPT("b", "9992"));
    EXPECT_CONTAINS(cards_after(CARD("B") "," CARD("A")), "there is no telling which value it had");
    EXPECT_CONTAINS(cards_after(CARD("z")), "there is no telling which value it had");
    EXPECT_CONTAINS(cards_after(CARD("b") "," CARD("z")), "there is no telling which value it had");
}

Test(masking, refusal_quotes_no_value) {
    world *module = world_start(A_AND_VAULT(""));
    const char *id = fail_with_secret(module);
    const char *refusals[] = {
        world_set_field(module, id, "cards[0]", "{\"card_number\": \"99 96\"}"),
        world_set_payload(module, id, "{\"cards\": [{\"card_number\": \"99 96\"}]}"),
        world_set_payload(module, id, "{\"pin\" \"99 96\"}"),
    };
    for (size_t index = 0; index < HOP_COUNT(refusals); index++) {
        EXPECT_CONTAINS(refusals[index], "is unchanged");
        EXPECT_LACKS(refusals[index], "99 96");
    }
    EXPECT_CONTAINS(world_set_field(module, id, "unheard_of", "1"), "pin, cards");
}

Test(masking, retyping_cannot_uncover_a_field) {
    world *module = world_start(A_AND_VAULT(""));
    world_send_secret(module, "{\"script\": \"reject\", \"pin\": \"9990\"}");
    world_run(module);
    const char *id = world_only_event(module)->id;
    Twohop__Remedy__Order *order = ORDER(EDIT);
    order->operation = "Tally";
    EXPECT_CONTAINS(world_act(module, id, order, 0), "would not be sensitive there");
    world_set_field(module, id, "pin", "");
    EXPECT_TEXT(world_act(module, id, order, 0), "");
}

Test(masking, batch_names_no_key) {
    world *module = world_start(A_AND_VAULT(""));
    world_start_batch(module, setting(ORDER(EDIT), "spares[9997]", "{}"), search_of(""), 0);
    EXPECT_TEXT(world_audit(module, ""), "tester edit edit all, setting spares\n");
}

Test(masking, mask_is_never_stored_as_a_value) {
    world *module = world_start(A_AND_VAULT(""));
    const char *id = fail_with_secret(module);
    EXPECT_CONTAINS(world_set_field(module, id, "pin", "[masked]"), "would get the mask");
}

Test(masking, bytes_that_do_not_decode_are_withheld) {
    world *module = world_start(A_AND_VAULT(""));
    world_send_message(module, wire_message("vault", "Kepe",
                                            hop_bytes_of_text("\x12\x04"
                                                              "9990")));
    world_settle(module);
    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_NUMBER(event->payload->form_case, TWOHOP__ADMIN__PAYLOAD__FORM_HIDDEN_SIZE);
    EXPECT_NUMBER(reveal(module, event->id)->payload->raw.len, 6);

    Twohop__Remedy__Order *order = ORDER(EDIT);
    order->destination = "a";
    order->operation = "Run";
    EXPECT_TEXT(world_act(module, event->id, order, 0), "");
    EXPECT_CONTAINS(world_audit(module, ""), "(payload):6 bytes>6 bytes");
}

Test(masking, search_by_a_sensitive_field_is_audited_without_its_value) {
    world *module = world_start(A_AND_VAULT(""));
    fail_with_secret(module);
    EXPECT_NUMBER(world_search(module, search_of("cards.holder = 'a'"))->n_events, 1);
    EXPECT_NUMBER(world_search(module, search_of("cards.card_number = 9992"))->n_events, 1);
    EXPECT_TEXT(world_audit(module, ""), "tester search where cards.card_number = [masked]\n");

    Twohop__Remedy__Search *later_page = search_of("pin = '9990'");
    later_page->from = 1;
    world_search(module, later_page);
    world_search(module, later_page);
    EXPECT_NUMBER(count_of(world_audit(module, ""), "where pin = [masked]"), 1);
}
