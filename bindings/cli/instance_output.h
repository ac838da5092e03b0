/* Instances, printed. */
#pragma once

#include "bindings/cli/output.h"
#include "twohop/admin.pb-c.h"

#define HOP_INSTANCE_HEADINGS "COMPONENT,KEY,STATE,ID,STEPS,STARTED,LAST STEP,ERROR"

void hop_instance_add_row(hop_table *table, const Twohop__Admin__Instance *instance);

/* Its state, with the operation that is pending. */
HOP_NEVER_NULL const char *hop_instance_state_text(const Twohop__Admin__Instance *instance,
                                                   hop_arena *arena);

/* What a list has of it. */
json_t *hop_instance_summary_json(const Twohop__Admin__Instance *instance);

/* Each prints all of one that has come whole. `members` is as for hop_print_json_with. */
void hop_instance_print_json(const Twohop__Admin__Instance *instance, const char *members);
void hop_instance_print(const Twohop__Admin__Instance *instance);
