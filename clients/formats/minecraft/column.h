/* A column on its way out: what a world has there, if anything, with a document laid over it. */
#pragma once

#include "formats/minecraft/biomes.h"
#include "formats/minecraft/column_read.h"
#include "formats/minecraft/world_folder.h"

/* Zeroed, it is ready for vx_column_begin. */
struct vx_column {
    const struct vx_dimension *dimension;
    struct vx_place place;
    int32_t version;    /* May be VX_NO_VERSION. */
    struct vx_nbt tags; /* Those besides the content. May be absent. */
    struct vx_section sections[VX_MAX_SECTIONS];
    struct vx_nbt biomes[VX_MAX_SECTIONS]; /* An absent one is as the one below. */
    struct vx_buf entities;                /* Of struct vx_block_entity, sorted. */

    /* What the document has. */
    struct vx_chunk *chunks[VX_MAX_SECTIONS];
    struct vx_attachment attachments[VX_MAX_SECTIONS];
    struct vx_buf own_entities;
    bool is_of_world, has_voxels;
    int32_t own_version;

    struct vx_arena arena;
    struct vx_biome_names biome_names;
};

/* Makes it air, and looks up what `tree` has there. Only a column that then `has_voxels` or
 * `is_of_world` is worth writing. */
enum vx_code vx_column_begin(struct vx_column *column, const struct vx_export *export,
                             const struct vx_dimension *dimension, struct vx_place place,
                             struct vx_part *tree, struct vx_error *error);

/* Fills it from a world, and borrows from `stored`. */
enum vx_code vx_column_load(struct vx_column *column, const struct vx_stored_column *stored,
                            struct vx_catalogue *catalogue, struct vx_error *error);

/* Lays the document over it. The document's air counts only in a column that came from a world. */
enum vx_code vx_column_overlay(struct vx_column *column, const struct vx_export *export,
                               struct vx_catalogue *catalogue, struct vx_error *error);

void vx_column_free(struct vx_column *column);

/* The rest is column_write.c. The tags `sections` and `block_entities`. */
void vx_column_put_content(struct vx_buf *out, const struct vx_column *column, int32_t version);

/* All of its NBT. */
void vx_column_put(struct vx_buf *out, const struct vx_column *column, int32_t version);
