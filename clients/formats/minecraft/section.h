/* 16 × 16 × 16 blocks of the game, indexed as the cells of a chunk are. */
#pragma once

#include "doc/chunk.h"
#include "formats/minecraft/catalogue.h"

struct vx_section {
    unsigned palette_size;
    uint16_t indices[VX_CHUNK_CELLS];
    struct vx_game_block *palette[2 * VX_CHUNK_CELLS]; /* With room to lay one over another. */
};

void vx_section_clear(struct vx_section *section);

/* Leaves each block that is used in the palette once, in the order of the cells. */
void vx_section_tidy(struct vx_section *section);

/* Of a tidy section. */
static inline bool vx_section_is_air(const struct vx_section *section)
{
    return section->palette_size == 1 && !section->palette[0];
}

/* A field of a block's definition: the DataVersion of the file that it first came from. */
#define VX_VERSION_FIELD "dataVersion"

/* The oldest of those in a chunk, which may be NULL; or VX_NO_VERSION. It is for voxels that were
 * copied or placed, and so have left their attachment behind. A block that later files reuse keeps
 * its version, so it does not count where anything else has one. */
int32_t vx_version_of_blocks(const struct vx_export *export, const struct vx_chunk *chunk);

/* Fills in the block for each palette entry of a chunk, and tells the summary of its voxels. */
enum vx_code vx_blocks_of_chunk(struct vx_catalogue *catalogue, const struct vx_export *export,
                                const struct vx_chunk *chunk, struct vx_game_block **blocks,
                                struct vx_error *error);
