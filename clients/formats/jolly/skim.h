/* Cuts a JSON text into pieces without decoding them. Decoded whole, a world would take thirty
 * times the memory of its file. The pieces are checked only when they are decoded. */
#pragma once

#include "doc/buf.h"
#include "doc/value.h"

/* Goes through an object or an array. */
struct vx_skim {
    struct vx_str rest;
    char closer;
    bool has_begun;
};

/* `opener` is '{' or '['. */
enum vx_code vx_skim_open(struct vx_skim *skim, struct vx_str text, char opener,
                          struct vx_error *error);

/* Gives the text of the next value, or VX_STOP. A `key` lacks its quotes, and keeps its escapes. */
enum vx_code vx_skim_next(struct vx_skim *skim, struct vx_str *key, struct vx_str *value,
                          struct vx_error *error);

/* Appends the struct vx_str of each item of an array. */
enum vx_code vx_skim_items(struct vx_str text, struct vx_buf *items, struct vx_error *error);

/* Decodes a piece, unless it is absurdly large. */
enum vx_code vx_skim_decode(struct vx_str text, struct vx_arena *arena, struct vx_value *value,
                            struct vx_error *error);

/* Decodes an object but for the fields in `large`, which ends with NULL. Of each of those it gives
 * the text, which is empty if the field is absent or null. */
enum vx_code vx_skim_object(struct vx_str text, const char *const *large, struct vx_str *texts,
                            struct vx_arena *arena, struct vx_value *object,
                            struct vx_error *error);
