/* The tags of a Sponge schematic, of any version. Its cells stay in the file. */
#pragma once

#include "formats/minecraft/extras.h"

/* The properties of a layer that came from one, in that layer's own space. */
#define VX_SCHEM_SIZE "schematicSize"
#define VX_SCHEM_PIVOT "schematicPivot"

/* Varints into a palette: X runs fastest, then Z, then Y. */
struct vx_schem_cells {
    struct vx_nbt palette; /* A compound of indices; absent if there are no such cells. */
    struct vx_nbt_bulk indices;
    bool is_flat; /* One layer stands for all. */
};

struct vx_schem {
    int fd;
    struct vx_inflow file;
    struct vx_buf tags;
    int32_t data_version;
    struct vx_point size;
    bool has_pivot;
    struct vx_point pivot; /* The cell that lands where it is pasted. */
    struct vx_schem_cells blocks, biomes;
    struct vx_buf block_entities; /* Of struct vx_block_entity, sorted. */
    size_t entity_count;
};

/* Close it after a failure too. */
enum vx_code vx_schem_open(struct vx_schem *schem, const char *path, struct vx_error *error);
void vx_schem_close(struct vx_schem *schem);

/* A slab of 16 layers is in memory at once, so there is a limit to its area. */
enum vx_code vx_schem_check_floor(struct vx_point size, struct vx_error *error);
