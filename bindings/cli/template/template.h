/* The files of a new module, which are built into the command from this folder. */
#pragma once

typedef struct {
    const char *name; /* NAME in it stands for the module's package. */
    const char *text;
} hop_template_file;

/* Ends with an entry whose name is NULL. */
extern const hop_template_file hop_template[];
