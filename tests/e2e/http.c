#include "tests/e2e/http.h"

process *start_request(const char *const *words) {
    const char **all = NULL;
    size_t count = 0;
    const char *const *own =
        WORDS("curl", "--silent", "--include", "--noproxy", "*", "-H", "Expect:");
    for (; *own != NULL; own++)
        HOP_PUSH(test_arena(), all, count, *own);
    do
        HOP_PUSH(test_arena(), all, count, *words);
    while (*words++ != NULL);
    return start_process(all);
}

response finish_request(process *curl) {
    const char *output = finish_process(curl).output;
    const char *gap = strstr(output, "\r\n\r\n");
    if (gap == NULL)
        return (response){.head = output, .body = ""};
    return (response){.status = (int)strtol(output + strlen("HTTP/1.1 "), NULL, 10),
                      .head = text_of("%.*s\r\n", (int)(gap - output), output),
                      .body = gap + strlen("\r\n\r\n")};
}

void make_certificate(void) {
    output_of(
        run_shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
                  "-keyout tls.key -out tls.crt -subj /CN=test "
                  "-addext subjectAltName=IP:127.0.0.1"));
}
