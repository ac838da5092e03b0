/* The stages of a `pipeline`, and their options. */
#pragma once

#include "runtime/assembly/reader.h"

typedef Twohop__Worker__Pipeline__Stage hop_stage_model;
#define HOP_STAGE(name) TWOHOP__WORKER__PIPELINE__STAGE__KIND__##name

/* A pipeline as it is read. */
typedef struct {
    hop_reader *reader;
    hop_component_model *owner; /* Has its `pipeline`, with the direction set. */
    /* The operations whose messages pass it. There are none after a mistake. */
    const hop_operation_type **operations;
    size_t operation_count;
} hop_pipeline_reading;

/* stages.c: adds the stages in `list` to the pipeline, and wires its owner to those that are
 * components. The option `operation` leaves only one of the operations. */
void hop_read_stages(hop_pipeline_reading *reading, const hop_node *list);
/* stage_options.c: the options of a stage that comes with twohop. `map` may be NULL. */
void hop_read_stage_options(const hop_pipeline_reading *reading, hop_stage_model *stage,
                            const hop_node *map);
