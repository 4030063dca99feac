/* What the files that read a world share. */
#pragma once

#include "doc/runs.h"
#include "formats/jolly/jolly.h"
#include "formats/jolly/skim.h"
#include "formats/loose.h"

struct vx_jolly {
    struct vx_skim skim; /* First, so that a skim leads to the rest. */
    struct vx_import *import;
    struct vx_loose *loose; /* NULL until it is needed. */
    struct vx_arena arena;
    struct vx_value world; /* Without its layers and templates. */
    struct vx_buf layers;
    struct vx_error *error;
    /* What the file's blocksets and blocks have become: */
    struct vx_jolly_blockset {
        struct vx_str old_id, id; /* Empty if the file has none in this slot. */
        unsigned slot;
    } blocksets[VX_BLOCKSET_SLOTS];
    struct vx_buf block_ids;
};

/* read.c: decodes the value that the skim is at. */
enum vx_code vx_jolly_decode(struct vx_jolly *jolly, struct vx_arena *arena,
                             struct vx_value *value);

/* Begins a step of the progress, which is `share` of the work on `span`. */
void vx_jolly_step(struct vx_jolly *jolly, struct vx_span span, double share);

/* lists.c: the blocksets, groups and blocks. */
enum vx_code vx_jolly_read_lists(struct vx_jolly *jolly);

/* Checks a {block, transform}, and gives its block the id that it has in the document. */
enum vx_code vx_jolly_renumber(const struct vx_jolly *jolly, const struct vx_value *entry,
                               vx_voxel *voxel);
enum vx_code vx_jolly_renumber_palette(const struct vx_jolly *jolly, const struct vx_value *owner);

/* voxels.c: a layer's `voxels`, whose keys count from `origin`. */
enum vx_code vx_jolly_read_voxels(struct vx_jolly *jolly, struct vx_import_layer *layer,
                                  struct vx_span span, struct vx_point origin);

/* chunks.c */
enum vx_code vx_jolly_read_chunks(struct vx_jolly *jolly, struct vx_import_layer *layer,
                                  struct vx_span palette, struct vx_span chunks);
