#include "components/codegen/messages.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/base/stream.h"

#define GENERATOR "protoc-gen-c"

static bool run_generator(int input, int output, hop_error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child = 0;
    errno = posix_spawnp(&child, GENERATOR, &actions, NULL, (char *[]){GENERATOR, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (errno != 0)
        return hop_error_set_errno(error, "install protobuf-c-compiler; cannot run " GENERATOR);
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
        return hop_error_set(error, HOP_SYSTEM_FAILED, GENERATOR " failed, for the reason above");
    return true;
}

static bool rewind_file(int descriptor) {
    return lseek(descriptor, 0, SEEK_SET) == 0;
}

/* Files in memory, unlike pipes, cannot fill up and leave the two programs waiting for each other.
 */
static bool exchange(int input, int output, hop_bytes request, hop_buffer *response,
                     hop_error *error) {
    if (!hop_stream_write_all(input, request) || !rewind_file(input))
        return hop_error_set_errno(error, "cannot write the request for " GENERATOR);
    if (!run_generator(input, output, error))
        return false;
    if (!rewind_file(output) || !hop_stream_read_all(output, SIZE_MAX, response))
        return hop_error_set_errno(error, "cannot read the response of " GENERATOR);
    return true;
}

bool hop_generate_messages(hop_protoc_request *request, hop_arena *arena, hop_buffer *response,
                           hop_error *error) {
    for (size_t index = 0; index < request->n_proto_file; index++)
        request->proto_file[index]->n_service = 0;
    int input = memfd_create("request", MFD_CLOEXEC);
    int output = memfd_create("response", MFD_CLOEXEC);
    bool is_generated =
        exchange(input, output, hop_arena_pack(arena, &request->base), response, error);
    close(input);
    close(output);
    return is_generated;
}
