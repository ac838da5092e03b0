#include "tests/support/linked_probe.h"

#include "components/container/container.h"
#include "probe.hop.h"
#include "runtime/base/stream.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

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

hop_assembly *load_probe_descriptor(hop_bytes descriptor, hop_mistakes *mistakes) {
    int file = memfd_create("module.yaml", MFD_CLOEXEC);
    if (file < 0 || !hop_stream_write_all(file, descriptor))
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    hop_assembly *assembly = hop_assembly_load(path, linked_probe_inspector(), mistakes);
    close(file);
    return assembly;
}

hop_bytes probe_job(const char *label, const char *script, hop_arena *arena) {
    Probe__Job job = PROBE__JOB__INIT;
    job.label = (char *)label;
    job.script = (char *)script;
    return hop_arena_pack(arena, &job.base);
}
