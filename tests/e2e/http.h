/* HTTP as the tests speak it: through curl, to 127.0.0.1. */
#pragma once

#include "tests/support/module.h"

#define JSON_HEADER "-H", "Content-Type: application/json"

typedef struct {
    int status; /* 0 if there was no response. */
    const char *head;
    const char *body;
} response;

/* `words` are curl's, with the URL among them. */
HOP_NEVER_NULL process *start_request(const char *const *words);
response finish_request(process *curl);
#define REQUEST(...) finish_request(start_request(WORDS(__VA_ARGS__)))

/* Writes tls.crt and tls.key, for 127.0.0.1. */
void make_certificate(void);
