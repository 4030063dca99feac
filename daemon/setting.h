/* One row of the table of settings, and how its text becomes a value. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "doc/error.h"
#include "doc/str.h"

enum vx_setting_kind {
    VX_SETTING_SWITCH, /* A bool. */
    VX_SETTING_TEXT,   /* A const char *, which is NULL for "". */
    VX_SETTING_NUMBER, /* This and those below: any integer or enum of 4 or 8 bytes. */
    VX_SETTING_SIZE,   /* Bytes, with a unit or without. */
    VX_SETTING_CHOICE, /* The place of a word among those of `value`, as in "one|two". */
};

struct vx_setting {
    const char *flag;
    unsigned actions;
    enum vx_setting_kind kind;
    const char *value; /* What --help calls it. */
    size_t offset, width;
    int64_t least, most;
    const char *preset; /* Without one, the setting is needed. */
    const char *help;
};

/* Sets its field of `settings`. An error names `origin`, the flag or variable that gave `text`. */
enum vx_code vx_setting_set(const struct vx_setting *setting, void *settings, const char *text,
                            const char *origin, struct vx_error *error);

/* Without the white space around it, and without a byte order mark. */
struct vx_str vx_str_trimmed(struct vx_str text);
