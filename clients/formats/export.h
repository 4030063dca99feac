/* The source that writers read a document from: one revision, cut down to --layer and to the box.
 * A writer holds one box of chunks at a time, so the document may be larger than memory.
 *
 *     VX_TRY(vx_export_tiles(export, NULL, (struct vx_point){512, 0, 512}, &tiles, error));
 *     for (size_t i = 0; i < VX_COUNT(&tiles, struct vx_box); i++) {
 *         VX_TRY(vx_export_world(export, VX_ITEMS(&tiles, struct vx_box)[i], &tree, error));
 *         ... vx_chunk_at or vx_tree_walk, and fwrite to export->stream ...
 *         vx_release(tree);
 *     }
 *
 * The trees are in memory, so any thread may read them, with vx_blocking_work(NULL, error). A
 * writer gives the same bytes for the same content: it writes no time, and no palette in the order
 * found.
 */
#pragma once

#include <stdio.h>

#include "doc/layer.h"
#include "formats/format.h"

/* Writes under a temporary name beside `path`, and renames that once all is on disk. */
enum voxsync_code vx_export_file(struct vx_job *job, const char *path, struct voxsync_error *error);

struct vx_export_layer {
    enum vx_layer_kind kind;
    const struct vx_value *info; /* As the request `info` gives it. */
    struct vx_str id, name;
    struct vx_point position;
    bool visible;         /* The one that --layer names always is. */
    struct vx_box bounds; /* In the world, around its voxels, and cut down to the box. */
};

struct vx_export {
    struct vx_job *job;    /* The writer adds the voxels that it has written to `voxels`. */
    struct vx_answer info; /* The result of the request `info`. */
    struct vx_box box;     /* The options' box, else the whole world. */
    struct vx_box bounds;  /* Around the visible layers' bounds. */
    struct vx_export_layer *layers, *templates; /* From the bottom up. With --layer, just that. */
    size_t layer_count, template_count;

    /* Where to write. The frame checks the stream for errors at the end. It can seek. */
    FILE *stream;
    const char *folder; /* In its place, for VX_WRITES_FOLDER: an empty one. */

    struct vx_buf blocks; /* The frame's. */
};

/* The definition of a block, or NULL. Any thread may call it. */
const struct vx_value *vx_export_block(const struct vx_export *export, uint32_t block_id);

/* Appends the struct vx_block_count of the visible layers, or of all, by ascending id. Partners are
 * not counted. */
enum vx_code vx_export_census(struct vx_export *export, bool with_hidden, struct vx_buf *counts,
                              struct vx_error *error);

/* vx_job_progress for a writer that takes the layers in turn, and then the templates. */
enum vx_code vx_export_progress(struct vx_export *export, const struct vx_export_layer *layer,
                                size_t tile, size_t tiles, struct vx_error *error);

/* For a format without them: notes a chunk's data and attachment. */
void vx_export_note_data(struct vx_export *export, const struct vx_chunk *chunk);

/* Downloads an asset, for the caller to free. One that is missing is noted, and leaves NULL. */
enum vx_code vx_export_asset(struct vx_export *export, struct vx_str hash, void **image,
                             size_t *size, struct vx_error *error);

/* Cuts the world into tiles of `size`, in multiples of 16 where 0 is all of an axis, and appends
 * the struct vx_box of each that may have content, by Y, then Z, then X. With NULL for `layer` they
 * are for vx_export_world; else they are in that layer's own space, for vx_export_chunks. */
enum vx_code vx_export_tiles(struct vx_export *export, const struct vx_export_layer *layer,
                             struct vx_point size, struct vx_buf *tiles, struct vx_error *error);

/* Gives a tree of what the visible layers show in a box of the world, with the voxels' data. Its
 * keys count from the world's origin. A chunk has the attachment of the lowest layer that has one.
 */
enum vx_code vx_export_world(struct vx_export *export, struct vx_box box, struct vx_part **tree,
                             struct vx_error *error);

/* The same for one layer or template, with the box and the keys in its own space. */
enum vx_code vx_export_chunks(struct vx_export *export, const struct vx_export_layer *layer,
                              struct vx_box box, struct vx_part **tree, struct vx_error *error);
