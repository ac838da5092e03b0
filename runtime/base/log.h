/* Where log lines go. The sink decides their form, and makes their text safe for it. */
#pragma once

#include "runtime/base/attributes.h"

typedef enum { HOP_LEVEL_DEBUG, HOP_LEVEL_INFO, HOP_LEVEL_WARNING, HOP_LEVEL_ERROR } hop_level;

typedef struct {
    hop_level level;
    const char *event; /* One word that a program can select by, such as "reroute". */
    const char *text;
    /* These may be NULL. */
    const char *message_id;
    const char *destination;
    const char *component;
} hop_log_line;

typedef struct {
    void (*write)(void *self, const hop_log_line *line);
    void *self;
} hop_logger;

/* Drops every line. */
hop_logger hop_silent_logger(void);

/* Writes a line that is about no message in particular. */
HOP_PRINTF(4, 5)
void hop_logger_printf(hop_logger logger, hop_level level, const char *event, const char *format,
                       ...);
