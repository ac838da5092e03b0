/* The filter language, over a small subject of its own. */
#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/filter/filter.h"
#include "runtime/schema/json.h"
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(filter);

static const char job[] =
    "{\"label\": \"blåbær's 50%_\", \"script\": \"12\", \"count\": 7,"
    " \"big_number\": \"9007199254740993\", \"notes\": [{\"text\": \"a\"}, {\"text\": \"c\"}],"
    " \"tags\": {\"a.b\": \"red\", \"size\": \"0.1\"}}";

static const hop_type *subject_type;
static hop_bytes subject_bytes;

static void use_subject(const char *type, const char *json) {
    subject_type = hop_schema_type(world_start(LONE_A(""))->assembly->schema, type);
    cr_assert(hop_json_to_payload(subject_type, hop_bytes_of_text(json), test_arena(),
                                  &subject_bytes, &(hop_error){0}));
}

static bool look_up(void *self, const char *name, hop_meaning *meaning, hop_error *error) {
    (void)self;
    *meaning = (hop_meaning){.key = name};
    return hop_type_range_at(subject_type, name, &meaning->range, test_arena(), error);
}

static void read_field(void *decoded, const void *path, hop_value_taker taker) {
    hop_decoded_read(decoded, path, taker);
}

static const hop_filter *parse(const char *text, hop_error *error) {
    if (subject_type == NULL)
        use_subject("probe.Job", job);
    return hop_filter_parse(text, (hop_vocabulary){.look_up = look_up}, test_arena(), error);
}

static bool matches(const char *text) {
    hop_error error;
    const hop_filter *filter = parse(text, &error);
    cr_assert_not_null(filter, "%s: %s", text, error.text);
    hop_decoded *decoded = hop_decoded_new(subject_type, subject_bytes);
    bool result = hop_filter_matches(filter, (hop_subject){read_field, decoded});
    hop_decoded_free(decoded);
    return result;
}

static void expect_truth(const char *text, bool is_true, bool is_false) {
    cr_expect_eq(matches(text), is_true, "%s", text);
    cr_expect_eq(matches(text_of("NOT (%s)", text)), is_false, "NOT (%s)", text);
}

static void expect_true(const char *text) {
    expect_truth(text, true, false);
}

static void expect_false(const char *text) {
    expect_truth(text, false, true);
}

static void expect_unknown(const char *text) {
    expect_truth(text, false, false);
}

static const char *mistake_in(const char *text) {
    hop_error error;
    cr_assert_null(parse(text, &error), "%s", text);
    return text_of("%s", error.text);
}

Test(filter, numbers_compare_exactly) {
    expect_true("count = 7 and count <> 8 AND count != 6 And count >= 7.0 and count < 1e1");
    expect_true("8 > count AND 7 <= count");
    expect_false("count > 7");
    expect_true("big_number = 9007199254740993");
    expect_false("bigNumber = 9007199254740992");
    expect_true("count BETWEEN 7 AND 8 AND count NOT BETWEEN 1 AND 6");
    expect_true("count IN (1, 7) AND count NOT IN (1, 2)");
}

Test(filter, operators_bind_as_in_sql) {
    expect_true("1 + count * 2 = 15 AND (1 + count) * 2 = 16 AND count-4-2 = 1");
    expect_true("-count = 0 - 7 AND count / 2 = 3.5");
    expect_true("count / 10 = 0.7 AND big_number + 2 = 9007199254740995");
    expect_true("TRUE OR FALSE AND FALSE");
    expect_false("NOT count = 7 AND FALSE");
}

Test(filter, text_that_spells_a_number_compares_with_one) {
    expect_true("script > 9 AND script < '9' AND tags[size] = 0.1 AND script + 1 = 13");
    expect_true("big_number = '9007199254740993'");
    expect_unknown("label > 9");
}

Test(filter, what_is_not_set_is_unknown) {
    expect_unknown("note.text = ''");
    expect_unknown("note.text NOT IN ('a')");
    expect_unknown("note.text LIKE '%' AND TRUE");
    expect_unknown("note.text LIKE '%' OR FALSE");
    expect_unknown("count / 0 = 1");
    expect_false("note.text = '' AND FALSE");
    expect_true("note.text = '' OR TRUE");
    expect_true("note IS NULL AND padding IS NOT NULL AND notes[0] IS NOT NULL");
}

Test(filter, list_matches_if_any_item_does) {
    expect_true("notes.text = 'c' AND 'a' = notes.text AND tags = 'red'");
    expect_false("notes.text BETWEEN 'b' AND 'b'");
    expect_false("notes.text NOT LIKE 'a'");
    expect_true("notes[1].text = 'c' AND notes[2].text IS NULL");
    expect_true("tags[a.b] = 'red' AND tags['a.b'] = 'red' AND \"tags[a]\" IS NULL");
    expect_true("tags[\"size\"] = tags[ size ] AND notes[01].text = 'c'");
    expect_unknown("label = notes.text");
}

Test(filter, every_kind_of_field_has_a_value) {
    use_subject("probe.Sundry",
                "{\"colour\": \"GREEN\", \"ratio\": 0.1, \"weights\": [0.3, \"NaN\"],"
                " \"serial\": \"18446744073709551615\", \"notes\": {\"-2\": {\"text\": \"a\"}}}");
    expect_true("colour = 'GREEN' AND ratio = 0.1 AND weights = 0.3");
    expect_true("NOT is_paid AND is_paid = FALSE AND debt IS NULL");
    expect_true("serial > 18446744073709551614 AND notes[-2].text = 'a' AND notes[2] IS NULL");
    expect_unknown("weights[1] <> 0");
}

Test(filter, comparison_that_cannot_be_meant_is_refused) {
    use_subject("probe.Sundry", "{}");
    EXPECT_CONTAINS(mistake_in("colour <> 'GREN'"), "Did you mean \"GREEN\"?");
    EXPECT_CONTAINS(mistake_in("colour = 1"), "a number, where text is needed");
    EXPECT_CONTAINS(mistake_in("is_paid = 'true'"), "text, where TRUE, FALSE");
    EXPECT_CONTAINS(mistake_in("debt > '5,000'"), "text, where a number is needed");
    EXPECT_CONTAINS(mistake_in("debt LIKE '1%'"), "a number, where text is needed");
    EXPECT_CONTAINS(mistake_in("notes[1] = TRUE"), "this is a message");
    EXPECT_CONTAINS(mistake_in("notes[one] IS NULL"), "has no item [one]");
    EXPECT_CONTAINS(mistake_in("debt < 5 --200"), "column 10");
}

Test(filter, like_counts_characters_and_has_an_escape) {
    expect_true("label LIKE 'bl_b_r''s%' AND label LIKE '%b%b%' AND label LIKE '%%'");
    expect_false("label LIKE 'bl__b%'");
    expect_false("label LIKE 'BL%'");
    expect_false("label LIKE '%50'");
    expect_true("label LIKE '%50!%!_' ESCAPE '!'");
    expect_false("label LIKE '%5!%' ESCAPE '!'");
    expect_false(text_of("'%s' LIKE '%sb'", repeated("a", 1000), repeated("%a", 100)));
}

Test(filter, mistake_names_its_column_and_its_cure) {
    EXPECT_TEXT(mistake_in("label = 'å' AND"),
                "column 16 of the filter: it ends where a name or a value should follow");
    EXPECT_CONTAINS(mistake_in("label = 'it's'"),
                    "column 14 of the filter: this ' is never closed");
    EXPECT_CONTAINS(mistake_in("count = 1 && count = 2"), "Write AND");
    EXPECT_CONTAINS(mistake_in("cuont = 1"), "Did you mean \"count\"?");
    EXPECT_CONTAINS(mistake_in("tags.size = 1"), "write NAME[KEY]");
    EXPECT_CONTAINS(mistake_in("count[0] = 1"), "has no item [0]");
    EXPECT_CONTAINS(mistake_in("note = NULL"), "write IS NULL");
    EXPECT_CONTAINS(mistake_in("count > 5m"), "5m is no number");
    EXPECT_CONTAINS(mistake_in("count + 1"),
                    "a number, where TRUE, FALSE or a condition is needed");
    EXPECT_CONTAINS(mistake_in("count + 'a' = 1"), "text, where a number is needed");
    EXPECT_CONTAINS(mistake_in("(count = 1"), "a ) should follow");
    EXPECT_CONTAINS(mistake_in("1 < count < 9"), "column 11");
    EXPECT_CONTAINS(mistake_in("label LIKE 'a!' ESCAPE '!'"), "ends with its escape");
}

Test(filter, size_and_nesting_are_limited) {
    cr_expect(matches(text_of("%s1>0", repeated("1+", 2046))));
    EXPECT_CONTAINS(mistake_in(text_of("%s1>0", repeated("1+", 2047))), "limit of 4KiB");
    cr_expect(matches(text_of("%sTRUE%s", repeated("(", 64), repeated(")", 64))));
    EXPECT_CONTAINS(mistake_in(repeated("(", 4000)), "limit of 64");
    EXPECT_CONTAINS(mistake_in(repeated("- ", 2000)), "limit of 64");
    EXPECT_CONTAINS(mistake_in(repeated("NOT ", 1000)), "limit of 64");
}

static const char *time_of(const char *text) {
    int64_t wall_ms = 0;
    hop_error error;
    return hop_parse_time(text, &wall_ms, &error) ? text_of("%s", hop_format_time(wall_ms).text)
                                                  : "wrong";
}

Test(filter, time_is_read_as_people_write_it_or_refused) {
    EXPECT_TEXT(time_of("2030-01-31"), "2030-01-31T00:00:00.000Z");
    EXPECT_TEXT(time_of("2030-1-31 3:05"), "2030-01-31T03:05:00.000Z");
    EXPECT_TEXT(time_of("2030-01-31T03:05:07.2509Z"), "2030-01-31T03:05:07.250Z");
    EXPECT_TEXT(time_of("2030-01-31 00:30 +01:00"), "2030-01-30T23:30:00.000Z");
    EXPECT_TEXT(time_of("2030-02-30"), "wrong");
    EXPECT_TEXT(time_of("01-02-03"), "wrong");
    EXPECT_TEXT(time_of("03:00"), "wrong");
    EXPECT_TEXT(time_of("2030-01-31-05"), "wrong");
    EXPECT_TEXT(time_of("2030-01-31t03:00z"), "2030-01-31T03:00:00.000Z");
    EXPECT_TEXT(time_of("2030-01-31 03:00 CET"), "wrong");
}
