#include "drill.h"

Credit__Drill drill_of(const Credit__Employee *employee) {
    Credit__Drill drill = CREDIT__DRILL__INIT;
    drill.should_fail = employee->should_fail;
    drill.should_segfault = employee->should_segfault;
    return drill;
}

/* The compiler, the linter and a sanitizer would each stop this, and are each told not to. */
__attribute__((no_sanitize("undefined"))) static void follow_null_pointer(void) {
    volatile int *volatile nowhere = NULL;
    *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

hop_status run_drill(hop_ctx *ctx, const Credit__Drill *drill, Credit__Step step) {
    if (drill == NULL)
        return HOP_OK;
    if (drill->should_segfault == step)
        follow_null_pointer();
    if (drill->should_fail == step)
        return hop_fail(ctx, "this step was asked to fail");
    return HOP_OK;
}
