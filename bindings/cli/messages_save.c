/* twohop messages save, and twohop instances save */
#include "bindings/cli/admin_client.h"
#include "bindings/cli/instance_requests.h"
#include "bindings/cli/message_selection.h"
#include "bindings/cli/output.h"
#include "bindings/cli/saved_message.h"
#include "runtime/base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const hop_command_line *line;
    Twohop__Admin__Selection *selection;
    FILE *stream;
    uint64_t count;
} saving;

static const Twohop__Admin__Selection *write_page(void *argument,
                                                  const Twohop__Admin__Response *response) {
    saving *self = argument;
    const Twohop__Admin__MessagePage *page = response->messages;
    for (size_t index = 0; index < page->n_messages; index++)
        hop_saved_message_write(self->stream, page->messages[index]);
    self->count += page->n_messages;
    return ferror(self->stream) ? NULL : page->next;
}

static bool write_all(saving *self, const char *name, hop_error *error) {
    const hop_command_line *line = self->line;
    Twohop__Admin__ListMessages list = TWOHOP__ADMIN__LIST_MESSAGES__INIT;
    list.detail = TWOHOP__ADMIN__LIST_MESSAGES__DETAIL__SAVED;
    list.reveal = hop_has_option(line, HOP_OPTION_REVEAL);
    list.selection = self->selection;
    Twohop__Admin__Request request = HOP_ADMIN_REQUEST(LIST_MESSAGES, line->arena);
    request.list_messages = &list;
    if (!hop_selection_follow(line, &request, &list.selection, write_page, self, error))
        return false;
    return (fflush(self->stream) == 0 && !ferror(self->stream)) ||
           hop_error_set_errno(error, "cannot write %s", name);
}

/* Takes what `open` has returned, and closes it. */
static bool write_file(saving *self, int descriptor, const char *path, bool must_sync,
                       hop_error *error) {
    self->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (self->stream == NULL)
        return hop_error_set_errno(error, "cannot write %s", path);
    bool is_written =
        write_all(self, path, error) && (!must_sync || fsync(descriptor) == 0 ||
                                         hop_error_set_errno(error, "cannot write %s", path));
    fclose(self->stream);
    return is_written;
}

/* Some file systems cannot sync a folder, and then there is no more to be done. */
static void sync_folder_of(char *path) {
    int descriptor = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

/* The file may soon be the only copy, so it appears whole and on disk, or not at all. */
static bool replace_file(saving *self, const char *path, const char *real_path, hop_error *error) {
    char *draft = hop_arena_printf(self->line->arena, "%s.partial-XXXXXX", real_path);
    int descriptor = mkstemp(draft);
    bool is_saved =
        write_file(self, descriptor, path, true, error) &&
        (rename(draft, real_path) == 0 || hop_error_set_errno(error, "cannot write %s", path));
    if (is_saved)
        sync_folder_of(draft);
    else if (descriptor >= 0)
        unlink(draft);
    return is_saved;
}

static bool save_to(saving *self, const char *path, hop_error *error) {
    struct stat found;
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return write_file(self, open(path, O_WRONLY | O_CLOEXEC), path, false, error);
    char *real_path = realpath(path, NULL);
    bool is_saved = replace_file(self, path, real_path == NULL ? path : real_path, error);
    free(real_path);
    return is_saved;
}

/* The file is the operand at `path_index`, if there is one. */
static bool save(const hop_command_line *line, Twohop__Admin__Selection *selection,
                 size_t path_index, hop_error *error) {
    saving self = {.line = line, .selection = selection, .stream = stdout};
    const char *path = line->operands.count > path_index ? line->operands.items[path_index] : "-";
    if (hop_text_equals(path, "-") || hop_text_equals(path, "/dev/stdout"))
        return write_all(&self, "the output", error);
    if (!save_to(&self, path, error))
        return false;
    if (hop_has_option(line, HOP_OPTION_JSON))
        hop_print_json(json_pack("{sI}", "saved", (json_int_t)self.count));
    else
        printf("saved %" PRIu64 " message%s\n", self.count, hop_plural(self.count));
    return true;
}

bool hop_command_messages_save(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__Selection *selection = hop_selection_read(line, error);
    return selection != NULL && save(line, selection, 1, error);
}

bool hop_command_instances_save(const hop_command_line *line, hop_error *error) {
    Twohop__Admin__ShowInstance show = TWOHOP__ADMIN__SHOW_INSTANCE__INIT;
    show.must_be_sure = true;
    const Twohop__Admin__Instance *instance = hop_instance_ask(line, show, error);
    return instance != NULL && save(line, hop_instance_selection(instance, line->arena), 2, error);
}
