/* The mistakes that have been found in a descriptor so far. Reading goes on after each one. */
#pragma once

#include "runtime/assembly/assembly.h"

/* Both count from 1. A line of 0 stands for the file as a whole. */
typedef struct {
    size_t line;
    size_t column;
} hop_place;

typedef struct hop_finding hop_finding;

/* Start one with only `arena` and `path` set. */
typedef struct {
    hop_arena *arena;
    const char *path; /* Of the descriptor. */
    hop_finding *items;
    size_t count;
} hop_findings;

HOP_PRINTF(3, 4)
void hop_findings_add(hop_findings *findings, hop_place place, const char *format, ...);

/* Sorts the findings, and writes each of them once. */
void hop_findings_report(hop_findings *findings, hop_mistakes *mistakes);

/* Adds a line to the assembly's warnings, which do not keep it from loading. */
void hop_findings_warn(const hop_findings *findings, hop_assembly *assembly, hop_place place,
                       const char *text);
