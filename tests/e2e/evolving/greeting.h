/* A library beside the module's own, which that finds by $ORIGIN. */
#pragma once

const char *evolving_greeting(void);
