#include "tests/support/linked_probe.h"

#include "components/container/container.h"
#include "probe.hop.h"

static const Twohop__Worker__Catalogue *inspect(void *self, const char *library, hop_arena *arena,
                                                hop_error *error) {
    (void)self;
    (void)library;
    (void)error;
    return hop_module_catalogue(&hop_module, arena);
}

hop_inspector linked_probe_inspector(void) {
    return (hop_inspector){.inspect = inspect};
}

hop_bytes probe_job(const char *label, const char *script, hop_arena *arena) {
    Probe__Job job = PROBE__JOB__INIT;
    job.label = (char *)label;
    job.script = (char *)script;
    return hop_arena_pack(arena, &job.base);
}
