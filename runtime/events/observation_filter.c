#include "runtime/events/observation_filter.h"

#include "runtime/base/clock.h"
#include "runtime/base/hint.h"
#include "runtime/destinations/message.h"
#include "runtime/filter/units.h"

#include <strings.h>

#define US_PER_MS 1000

enum {
    KIND,
    TIME,
    AGE,
    DURATION,
    COMPONENT,
    OPERATION,
    DESTINATION,
    MESSAGE,
    TRACE,
    ATTEMPT,
    REASON,
    ERROR
};

typedef struct {
    const char *name;
    hop_meaning meaning;
} attribute;

static const attribute attributes[] = {
    [KIND] = {"kind", {.range = {HOP_VALUE_TEXT, (const char *[]){"entry", "exit", "failure"}, 3}}},
    [TIME] = {"time", HOP_TIME_MEANING},
    [AGE] = {"age", HOP_DURATION_MEANING},
    [DURATION] = {"duration", HOP_DURATION_MEANING},
    [COMPONENT] = {"component", {.range.kind = HOP_VALUE_TEXT}},
    [OPERATION] = {"operation", {.range.kind = HOP_VALUE_TEXT}},
    [DESTINATION] = {"destination", {.range.kind = HOP_VALUE_TEXT}},
    [MESSAGE] = {"message", {.range.kind = HOP_VALUE_TEXT}},
    [TRACE] = {"trace", {.range.kind = HOP_VALUE_TEXT}},
    [ATTEMPT] = {"attempt", {.range.kind = HOP_VALUE_NUMBER}},
    [REASON] = {"reason", {.range.kind = HOP_VALUE_TEXT}},
    [ERROR] = {"error", {.range.kind = HOP_VALUE_TEXT}},
};

static bool look_up(void *self, const char *name, hop_meaning *meaning, hop_error *error) {
    (void)self;
    hop_hint hint = {.wanted = name};
    for (const attribute *each = attributes; each < attributes + HOP_COUNT(attributes); each++) {
        if (strcasecmp(each->name, name) == 0) {
            *meaning = each->meaning;
            meaning->key = each;
            return true;
        }
        hop_hint_offer(&hint, each->name);
    }
    return hop_error_set(error, HOP_INVALID,
                         "a monitoring event has no \"%.64s\" (text takes ' quotes). %s", name,
                         hop_hint_sentence(&hint));
}

const hop_filter *hop_observation_filter_parse(const char *text, hop_arena *arena,
                                               hop_error *error) {
    return hop_filter_parse(text, (hop_vocabulary){.look_up = look_up}, arena, error);
}

typedef struct {
    const hop_observation *observation;
    int64_t wall_ms;
} observation_subject;

static hop_value value_of(const observation_subject *self, ptrdiff_t part) {
    const hop_observation *seen = self->observation;
    bool is_failure = seen->kind == HOP_KIND(FAILURE);
    const char *texts[HOP_COUNT(attributes)] = {
        [KIND] = hop_observation_kind_name(seen->kind),
        [COMPONENT] = seen->component,
        [OPERATION] = seen->operation,
        [DESTINATION] = seen->destination,
        [MESSAGE] = seen->message_id,
        [TRACE] = seen->trace,
        [REASON] = is_failure ? hop_reason_name(seen->reason) : NULL,
        [ERROR] = is_failure ? seen->error : NULL,
    };
    int64_t time_ms = seen->time_us / US_PER_MS;
    switch (part) {
    case TIME:
        return hop_number_value(time_ms);
    case AGE:
        return hop_number_value((long double)self->wall_ms - time_ms);
    case DURATION:
        return hop_number_value((long double)seen->duration_ns / HOP_NS_PER_MS);
    case ATTEMPT:
        return hop_number_value(seen->attempt);
    default:
        return texts[part] == NULL ? (hop_value){0}
                                   : hop_text_value(hop_bytes_of_text(texts[part]));
    }
}

static void read_value(void *self, const void *key, hop_value_taker taker) {
    taker.take(taker.self, value_of(self, (const attribute *)key - attributes));
}

bool hop_observation_matches(const hop_observation *observation, const hop_filter *filter,
                             int64_t wall_ms) {
    observation_subject subject = {observation, wall_ms};
    return hop_filter_matches(filter, (hop_subject){read_value, &subject});
}
