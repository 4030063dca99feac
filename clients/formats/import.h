/* The sink that readers pour files into. All files of an import become one revision, or nothing.
 *
 *     struct vx_import_layer *layer;
 *     uint32_t block_id;
 *     VX_TRY(vx_import_layer(import, &(struct vx_layer_wish){0}, &layer, error));
 *     VX_TRY(vx_import_block(import, &definition, &block_id, error));
 *     VX_TRY(vx_import_chunk(import, layer, key, chunk, error));
 *
 * Voxels that do not come chunk by chunk go through "formats/loose.h".
 *
 * Any thread may call these functions, unless they say otherwise. A reader leaves --position and
 * --template to the frame: it writes layers, in its file's own coordinates.
 */
#pragma once

#include "doc/chunk.h"
#include "doc/lists.h"
#include "formats/format.h"

/* A block id is its blockset's slot, shifted by this, and a local id. */
#define VX_SLOT_SHIFT 16

/* A missing document appears with the commit. `paths` ends with NULL. */
enum voxsync_code vx_import_files(struct vx_job *job, char *const *paths,
                                  struct voxsync_error *error);

struct vx_import {
    struct vx_job *job;
    struct vx_answer info; /* The document before the import, as the request `info` gives it. */

    /* A reader may set this to the cell of its file that is the pivot, should it be a template. */
    bool has_pivot;
    struct vx_point pivot;

    /* What a reader keeps from file to file, such as a block report. The frame frees it. */
    void *kept;
    void (*free_kept)(void *kept);

    /* The rest is the frame's. */
    pthread_mutex_t lock;
    struct vx_upload *upload;
    struct vx_import_layer *layers;
    struct vx_taken_id *taken_ids;
    struct vx_import_blocks *blocks;
    struct vx_import_blocksets *blocksets;
    const struct vx_format *format; /* Of the last file. */
};

/* Its strings may be any bytes. Zero means the default. */
struct vx_layer_wish {
    struct vx_str name; /* By default the file's. */
    struct vx_str id;   /* By default the name. A taken one gets a suffix. */
    struct vx_str rank; /* Only for a document without layers. */
    bool hidden, replaces;
    /* Files that fill different plots share the layer of this name. It takes chunks only. */
    const struct vx_point *plot;
    struct vx_point position;
    const struct vx_value *properties;
};

/* Adds a layer on top, which lives as long as the import. */
enum vx_code vx_import_layer(struct vx_import *import, const struct vx_layer_wish *wish,
                             struct vx_import_layer **layer, struct vx_error *error);

/* Gives the id of the block with this `name` and `state`, or, for a definition without a name, of a
 * cube with this `color` that is as transparent. If there is none, it defines one under an id that
 * nothing uses. `definition` is a MessagePack map, whose text must be UTF-8. With an `id` it keeps
 * that if it is free, and stays apart from its file's other blocks. This takes a lock and a
 * microsecond or two, so remember the result. */
enum vx_code vx_import_block(struct vx_import *import, const struct vx_buf *definition,
                             uint32_t *block_id, struct vx_error *error);

/* Compresses a chunk with its data and attachment, and queues it to replace the one at `key`. The
 * chunk stays the caller's; NULL or an empty one is skipped. It waits if the upload is behind. */
enum vx_code vx_import_chunk(struct vx_import *import, struct vx_import_layer *layer,
                             struct vx_point key, const struct vx_chunk *chunk,
                             struct vx_error *error);

/* Adds an object layer with these objects, under a name that is free. */
enum vx_code vx_import_objects(struct vx_import *import, struct vx_str name, bool visible,
                               const struct vx_value *objects, size_t count,
                               struct vx_error *error);

/* Adds a template in the form that `template-defined` takes, under an id that is free. */
enum vx_code vx_import_template(struct vx_import *import, const struct vx_value *form,
                                struct vx_error *error);

/* Defines a material or blend group, unless its id is there. */
enum vx_code vx_import_group(struct vx_import *import, enum vx_list_kind kind,
                             const struct vx_value *group, struct vx_error *error);

/* Finds the blockset with this image and `tileSize`, or adds it, in `*slot` if that is free. Gives
 * its slot and id. For one thread at a time. */
enum vx_code vx_import_blockset(struct vx_import *import, const struct vx_value *blockset,
                                unsigned *slot, struct vx_str *id, struct vx_error *error);

/* Queues any other command, as MessagePack, and frees the buffer. */
enum vx_code vx_import_command(struct vx_import *import, struct vx_buf *command,
                               struct vx_error *error);
