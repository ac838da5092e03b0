#include "tests/sim/backups.h"

#include "runtime/base/text.h"
#include "twohop/failure.pb-c.h"

#include <inttypes.h>

#define TRIES_ON_THE_WEB 2

#define REQUIRE(holds, text) sim_require(self->journal, holds, "m%" PRIu32 " " text, sighting->tag)

sim_outlet sim_outlet_of(const char *destination) {
    if (hop_text_equals(destination, "import.web"))
        return SIM_WEB;
    if (hop_text_equals(destination, "import.spare"))
        return SIM_SPARE;
    return hop_text_starts_with(destination, "import.") ? SIM_LINK : SIM_NO_OUTLET;
}

static void see_takeover(sim_model *self, const sim_message *message,
                         const sim_sighting *sighting) {
    REQUIRE(sighting->outlet > message->outlet, "has come back from a backup");
    bool is_exhausted = sighting->attempts - message->attempts_on_arrival >= TRIES_ON_THE_WEB;
    bool is_charged = sighting->attempts > message->attempts;
    REQUIRE(sighting->outlet != SIM_SPARE || is_exhausted || self->has_had_web_outage,
            "has gone to the backup of an import that had tries left");
    sim_note(self->journal, is_charged ? SIM_TAKEOVER : SIM_STANDING_IN, "m%" PRIu32,
             sighting->tag);
}

void model_see_outlet(sim_model *self, sim_message *message, const sim_sighting *sighting) {
    bool has_just_failed = sighting->is_failed_event && message->stage != SIM_FAILED;
    if (has_just_failed && sighting->outlet == SIM_WEB)
        REQUIRE(sighting->reason != TWOHOP__REASON__EXCEPTION &&
                    sighting->reason != TWOHOP__REASON__TIMEOUT,
                "is a failed event, though its import has a backup");
    if (sighting->outlet == message->outlet)
        return;
    if (message->stage != SIM_UNBORN &&
        REQUIRE(message->outlet != SIM_NO_OUTLET, "has strayed to an import"))
        see_takeover(self, message, sighting);
    message->outlet = sighting->outlet;
    message->attempts_on_arrival = sighting->attempts;
}
