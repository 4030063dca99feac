/* A naive twin of a document: a table of cells for each layer, with no chunks and no sharing. It
 * leaves out attachments and properties.
 *
 * To cover another command, give it a row in twin.c and one in scene.c. */
#pragma once

#include <uthash.h>

#include "support/document.h"
#include "support/scene.h"

struct twin_cell {
    UT_hash_handle hh;
    struct vx_point at;      /* In the world. */
    uint32_t voxel, partner; /* blockId × 256 + transform, or 0 for none. */
    char data;               /* 0 for none. */
};

struct twin_layer {
    char id[16], name[128], rank[16];
    bool visible, is_template;
    struct vx_point position, pivot;
    struct twin_cell *cells;
};

/* Each made-up entry has a number `x`, whatever its list. */
struct twin_entry {
    char id[16];
    int64_t x, slot;
};

struct twin_list {
    char name[16]; /* Of an object layer. */
    bool visible;
    struct twin_entry entries[8];
    size_t count;
};

/* Zeroed, it is empty. */
struct twin {
    struct twin_layer layers[32]; /* From the bottom up. */
    struct twin_layer templates[4];
    struct twin_list lists[VX_DOC_LISTS], object_layers[4];
    size_t layer_count, template_count, object_layer_count;
};

/* Takes a well-formed command. A refused one changes nothing. */
enum vx_code twin_apply(struct twin *twin, const struct vx_value *command);
/* Submits a few commands that the twin takes, and then the first that it refuses, if any. */
void edit_both(struct scene *scene, struct twin *twin, struct document *document);
/* The layer whose voxel the world shows there, or NULL. */
const struct twin_layer *twin_seen_at(const struct twin *twin, struct vx_point at);
void twin_free(struct twin *twin);

/* twin_cells.c. Air is NULL. */
struct twin_cell *twin_cell_at(const struct twin_layer *layer, struct vx_point at);
void twin_put(struct twin_layer *layer, struct vx_point at, uint32_t voxel, uint32_t partner);
struct vx_box twin_bounds(const struct twin_layer *layer);
/* Of a blockId and a transform that follow each other. */
uint32_t twin_voxel_in(const struct vx_value *items);
/* Whether the cell belongs to the shape of a `box-filled`. */
bool twin_fills(const struct vx_value *metadata, struct vx_point at);

/* twin_compare.c. A NULL `layer` stands for the composited world. */
void assert_same_info(const struct twin *twin, struct document *document);
/* The fields of templates, the object layers and the lists. */
void assert_same_rest(const struct twin *twin, struct document *document);
void assert_same_cell(const struct twin *twin, struct document *document,
                      const struct twin_layer *layer, struct vx_point at);
/* By `read` and `chunks`, page after page, and by `count`. */
void assert_same_box(const struct twin *twin, struct document *document,
                     const struct twin_layer *layer, struct vx_box box);
/* A new document with the twin's layers, and none of its history or data. */
struct document document_of(const struct twin *twin);

/* twin_entries.c */
void assert_same_lists(const struct twin *twin, const struct vx_value *info);
