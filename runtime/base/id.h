/* The id of a message or a producer. `number` comes from a stored counter, so ids ascend and are
 * unique in one store. `run` is drawn at each start of the engine, so that a wiped or restored
 * store does not repeat an id that the outside world has seen. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A call that is not stored has a number from here on, which is unique only in its run. */
#define HOP_FIRST_CALL_NUMBER (UINT64_C(1) << 63)

typedef struct {
    uint32_t run;
    uint64_t number;
} hop_id;

typedef struct {
    char text[32];
} hop_id_text;

hop_id_text hop_id_format(hop_id id);

/* Returns false unless `text` is the id of something stored. */
bool hop_id_parse(const char *text, hop_id *id);

/* The same, but it takes the id of a call too. */
bool hop_id_parse_any(const char *text, hop_id *id);
