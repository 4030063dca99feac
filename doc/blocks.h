/* Looks up block definitions. */
#pragma once

#include "doc/doc.h"

/* The definition with its defaults filled in, in `arena`; VX_NIL if the block has none. */
enum vx_code vx_doc_block(const struct vx_doc *doc, uint32_t block_id, struct vx_arena *arena,
                          struct vx_work *work, struct vx_value *definition);

#define VX_REMEMBERED_BLOCKS 256

/* Remembers which blocks are collidable. Zero the rest. */
struct vx_collision {
    const struct vx_doc *doc;
    struct vx_work *work;
    struct {
        uint32_t block_id;
        bool collidable;
    } known[VX_REMEMBERED_BLOCKS];
};

/* Whether a voxel of the cell is collidable. An undefined block is. */
enum vx_code vx_collides(struct vx_collision *collision, vx_cell cell, bool *collides);
