#include "greeting.h"

const char *evolving_greeting(void) {
    return "hello";
}
