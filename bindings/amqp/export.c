#include "bindings/amqp/export.h"

#include "bindings/amqp/backout.h"
#include "bindings/amqp/browser.h"
#include "runtime/base/memory.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct {
    hop_amqp_site site;
    hop_inlet *inlet;
    hop_amqp_consumer consumer;
    hop_amqp_backout backout;
    hop_amqp_browser browser;
    bool has_started;
} amqp_export;

static int descriptor(void *self) {
    return ((const amqp_export *)self)->site.news_signal;
}

static void pass_on_orders(amqp_export *self) {
    hop_arrivals *decided = hop_inlet_decided(self->inlet);
    for (hop_arrival *arrival = decided->first, *next; arrival != NULL; arrival = next) {
        next = arrival->next;
        if (arrival->fate != HOP_FATE_BACK_OUT)
            continue;
        hop_arrivals_remove(decided, arrival);
        hop_amqp_backout_add(&self->backout, arrival);
    }
    hop_amqp_consumer_wish(&self->consumer, hop_inlet_wishes_of(self->inlet));
    hop_amqp_consumer_settle(&self->consumer, decided);
    hop_amqp_browser_follow(&self->browser, hop_inlet_shelf(self->inlet));
}

/* This is asked straight after each turn, which is when the threads have most to gain. */
static uint64_t patience_ms(void *self) {
    pass_on_orders(self);
    return HOP_NEVER;
}

static void receive(void *argument) {
    amqp_export *self = argument;
    if (eventfd_read(self->site.news_signal, &(eventfd_t){0}) != 0)
        return;
    hop_amqp_consumer_report(&self->consumer, self->inlet);
    hop_amqp_backout_report(&self->backout, self->inlet);
    hop_amqp_browser_report(&self->browser, hop_inlet_shelf(self->inlet));
}

static void close_export(void *argument) {
    amqp_export *self = argument;
    if (self->has_started)
        pass_on_orders(self);
    hop_amqp_browser_stop(&self->browser);
    hop_amqp_backout_stop(&self->backout);
    hop_amqp_consumer_stop(&self->consumer);
    close(self->site.news_signal);
    free(self);
}

static bool start(amqp_export *self, hop_error *error) {
    if (self->site.news_signal < 0)
        return hop_error_set_errno(error, "cannot make a signal");
    self->has_started = hop_amqp_consumer_start(&self->consumer, &self->site, error) &&
                        hop_amqp_backout_start(&self->backout, &self->consumer, error) &&
                        hop_amqp_browser_start(&self->browser, &self->site, error);
    return self->has_started;
}

bool hop_amqp_open_exports(hop_engine *engine, const hop_assembly *assembly, hop_bindings *bindings,
                           hop_error *error) {
    static const hop_binding_operations operations = {.descriptor = descriptor,
                                                      .patience_ms = patience_ms,
                                                      .receive = receive,
                                                      .close = close_export};
    for (size_t index = assembly->first_export; index < assembly->destination_count; index++) {
        const hop_destination_model *export = &assembly->destinations[index];
        if (export->amqp == NULL)
            continue;
        amqp_export *self = hop_allocate(1, sizeof *self);
        self->inlet = hop_engine_inlet(engine, index);
        self->site =
            (hop_amqp_site){.assembly = assembly,
                            .export = export,
                            .amqp = export->amqp,
                            .connection_name = hop_arena_printf(&bindings->arena, "twohop %s %s",
                                                                assembly->module, export->name),
                            .news_signal = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)};
        hop_bindings_add(bindings, &operations, self);
        if (!start(self, error))
            return hop_error_prefix(error, "export \"%s\"", export->short_name);
    }
    return true;
}
