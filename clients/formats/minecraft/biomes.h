/* The biomes of a chunk, one for each block, between the forms that the files give them. */
#pragma once

#include "doc/mesh_table.h"
#include "formats/minecraft/extras.h"

#define VX_DEFAULT_BIOME "minecraft:plains"

/* Numbers the names of biomes from 1 as they come; 0 is none. Zeroed, it is empty. */
struct vx_biome_names {
    struct vx_mesh_table numbers;
    struct vx_buf names; /* Of struct vx_str. */
};

enum vx_code vx_biome_number(struct vx_biome_names *names, struct vx_str name, uint16_t *number,
                             struct vx_error *error);

static inline struct vx_str vx_biome_name(const struct vx_biome_names *names, size_t number)
{
    return number ? VX_ITEMS(&names->names, struct vx_str)[number - 1] : vx_str("");
}

void vx_biome_names_free(struct vx_biome_names *names);

static inline bool vx_has_biomes(const struct vx_attachment *attachment)
{
    return attachment->biomes.type || attachment->block_biomes.type;
}

/* Of an attachment that has biomes. */
enum vx_code vx_biomes_read(const struct vx_attachment *attachment, struct vx_biome_names *names,
                            uint16_t cells[VX_CHUNK_CELLS], struct vx_error *error);

/* These write a compound's payload: an attachment's `block_biomes`, and a section's `biomes`. */
void vx_biomes_put_blocks(struct vx_buf *out, const struct vx_biome_names *names,
                          const uint16_t cells[VX_CHUNK_CELLS]);
void vx_biomes_put_section(struct vx_buf *out, const struct vx_biome_names *names,
                           const uint16_t cells[VX_CHUNK_CELLS]);
