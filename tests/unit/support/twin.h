/* A naive twin of a document: a table of cells for each layer, with no chunks and no sharing.
 *
 * To cover another command, give it a row in twin.c and one in scene.c. */
#pragma once

#include <uthash.h>

#include "support/document.h"

struct twin_cell {
    UT_hash_handle hh;
    struct vx_point at;      /* In the world. */
    uint32_t voxel, partner; /* blockId × 256 + transform, or 0 for none. */
};

struct twin_layer {
    char id[16], name[32], rank[16];
    bool visible;
    struct vx_point position;
    struct twin_cell *cells;
};

/* Zeroed, it is empty. */
struct twin {
    struct twin_layer layers[16]; /* From the bottom up. */
    size_t layer_count;
};

/* Takes a well-formed command. A refused one changes nothing. */
enum vx_code twin_apply(struct twin *twin, const struct vx_value *command);
/* NULL for air. */
struct twin_cell *twin_cell_at(const struct twin_layer *layer, struct vx_point at);
struct vx_box twin_bounds(const struct twin_layer *layer);
void twin_free(struct twin *twin);

/* twin_compare.c. A NULL `layer` stands for the composited world. */
void assert_same_info(const struct twin *twin, struct document *document);
void assert_same_cell(const struct twin *twin, struct document *document,
                      const struct twin_layer *layer, struct vx_point at);
/* By `read`, page after page, and by `count`. */
void assert_same_box(const struct twin *twin, struct document *document,
                     const struct twin_layer *layer, struct vx_box box);
/* A new document with the twin's content, and none of its history. */
struct document document_of(const struct twin *twin);
