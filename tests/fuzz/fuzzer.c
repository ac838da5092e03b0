/* libFuzzer's way into the target that is named by TARGET. Its first argument is the corpus folder,
 * which gets the target's examples. */
#include "tests/fuzz/targets.h"

#include <stdio.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    hop_arena arena = {0};
    fuzz_examples examples = {.arena = &arena};
    TARGET.add_examples(&examples);
    for (size_t index = 0; *argc > 1 && index < examples.count; index++) {
        FILE *file = fopen(hop_arena_printf(&arena, "%s/example-%zu", (*argv)[1], index), "we");
        if (file == NULL) /* The argument is an input to replay. */
            break;
        fwrite(examples.items[index].data, 1, examples.items[index].size, file);
        fclose(file);
    }
    hop_arena_free(&arena);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    TARGET.run(hop_bytes_at(data, size));
    return 0;
}
