/* The container of a .glb file: JSON, and one buffer. The JSON comes first but is known last, so
 * the buffer is written at the start of the stream and then moved. */
#pragma once

#include <stdio.h>

#include <jansson.h>

#include "doc/buf.h"

struct vx_glb {
    FILE *stream;
    json_t *root;
    uint64_t buffer_bytes;
    bool failed; /* Memory ran out for the JSON. */
};

/* Appends `entry`, which may be NULL after a failure, to the root's array `list`. Gives its index.
 */
int vx_glb_add(struct vx_glb *glb, const char *list, json_t *entry);

/* Writes bytes to the buffer, and gives the index of their view. `stride` and `target` may be 0. */
int vx_glb_add_view(struct vx_glb *glb, struct vx_str bytes, int stride, int target);

/* Sets a field to `value`, which may be NULL after a failure. */
void vx_glb_set(struct vx_glb *glb, json_t *object, const char *key, json_t *value);

/* Fails if memory has run out, or the file would be too large. */
enum vx_code vx_glb_check(const struct vx_glb *glb, struct vx_error *error);

enum vx_code vx_glb_finish(struct vx_glb *glb, struct vx_error *error);
