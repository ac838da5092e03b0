/* Reading a whole descriptor against the probe, within the test's process. */
#pragma once

#include "runtime/assembly/assembly.h"

/* Expects it to be refused, and returns the lines of its mistakes, each without the file's name. */
const char *mistakes_in(const char *descriptor);

/* Asserts that it has none. The assembly lasts as long as the test. */
const hop_assembly *sound(const char *descriptor);
