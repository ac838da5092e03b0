#include "bindings/postgres/databases.h"

#include "bindings/postgres/crew.h"
#include "runtime/base/bounds.h"

#include <sys/eventfd.h>
#include <unistd.h>

#define MOST_CONNECTIONS 8

typedef struct {
    hop_engine *engine;
    int news_signal;
    int stop_signal;
    hop_crew *crews[HOP_MAX_DATABASES];
    size_t crew_count;
} binding;

static void order(void *self, hop_database_order given) {
    hop_crew_order(((binding *)self)->crews[given.database], given);
}

static int descriptor(void *self) {
    return ((const binding *)self)->news_signal;
}

static uint64_t patience_ms(void *self) {
    (void)self;
    return HOP_NEVER;
}

static void receive(void *argument) {
    const binding *self = argument;
    if (eventfd_read(self->news_signal, &(eventfd_t){0}) != 0)
        return;
    hop_commissions done = STAILQ_HEAD_INITIALIZER(done);
    for (size_t index = 0; index < self->crew_count; index++)
        hop_crew_collect(self->crews[index], &done);
    for (const hop_commission *each = STAILQ_FIRST(&done); each != NULL;
         each = STAILQ_NEXT(each, link))
        hop_engine_hear_database(self->engine, &each->report);
    hop_commissions_free(&done);
}

static void close_binding(void *argument) {
    const binding *self = argument;
    eventfd_write(self->stop_signal, 1);
    for (size_t index = 0; index < self->crew_count; index++)
        hop_crew_stop(self->crews[index]);
    close(self->news_signal);
    close(self->stop_signal);
}

static bool add_crew(binding *self, const hop_assembly *assembly, const hop_database_url *url,
                     hop_error *error) {
    hop_agent first = {.url = url, .stop_signal = self->stop_signal};
    hop_crew *crew = hop_crew_start(first, hop_min(assembly->max_workers, MOST_CONNECTIONS),
                                    self->news_signal, error);
    self->crews[self->crew_count++] = crew;
    return crew != NULL;
}

bool hop_postgres_open_databases(hop_engine *engine, const hop_assembly *assembly,
                                 hop_bindings *bindings, hop_error *error) {
    static const hop_binding_operations operations = {.descriptor = descriptor,
                                                      .patience_ms = patience_ms,
                                                      .receive = receive,
                                                      .close = close_binding};
    if (assembly->database_count == 0)
        return true;
    binding *self = HOP_NEW(&bindings->arena, binding);
    *self = (binding){.engine = engine,
                      .news_signal = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC),
                      .stop_signal = eventfd(0, EFD_CLOEXEC)};
    hop_bindings_add(bindings, &operations, self);
    if (self->news_signal < 0 || self->stop_signal < 0)
        return hop_error_set_errno(error, "cannot make a signal");
    for (size_t index = 0; index < assembly->database_count; index++)
        if (!add_crew(self, assembly, assembly->databases[index].url, error))
            return hop_error_prefix(error, "database \"%s\"", assembly->databases[index].name);
    hop_engine_attach_databases(engine, (hop_databases){order, self});
    return true;
}

bool hop_postgres_check_database(const hop_database_model *database, hop_error *error) {
    hop_agent agent = {.url = database->url};
    bool is_refused = !hop_agent_connect(&agent, error) && error->code == HOP_INVALID;
    hop_agent_disconnect(&agent);
    return !is_refused || hop_error_prefix(error, "database \"%s\"", database->name);
}
