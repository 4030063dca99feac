/* What a document keeps of the game's files besides blocks, as docs/minecraft.md specifies it: a
 * block entity as a voxel's data, and the rest as a chunk's attachment. Each is an NBT compound, or
 * where room is short a zlib stream of one. */
#pragma once

#include "doc/chunk.h"
#include "formats/job.h"
#include "formats/minecraft/nbt.h"

enum {
    VX_PADDED_VERSION = 2529,  /* Indices no longer span longs. */
    VX_1_18_VERSION = 2844,    /* The tag Level is gone. */
    VX_FOLDERS_VERSION = 4774, /* Each dimension is in dimensions/. */
    VX_NEW_VERSION = 4790,     /* What content of our own gets. */
    VX_TERSE_VERSION = 5023,   /* Palette entries may be bare names. */
    VX_NO_VERSION = INT32_MAX, /* Above all others, so that the oldest is the least. */
};

/* Of a column. Light and heightmaps go stale with any edit. */
#define VX_TAGS_MADE_ANEW                                                                          \
    "DataVersion", "sections", "Sections", "block_entities", "TileEntities", "Heightmaps",         \
        "HeightMap", "isLightOn", "starlight.light_version"

/* The tag DataVersion. */
int32_t vx_version_in(struct vx_nbt tag, int32_t fallback);

static inline int32_t vx_older(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

struct vx_block_entity {
    struct vx_point position;
    struct vx_str id;
    struct vx_nbt fields; /* A compound. Its id, position and version do not count. */
};

/* Sorts a buffer of them by chunk, Y first, and then by cell. Of two in a cell the last stays. */
void vx_entities_sort(struct vx_buf *entities);

/* Those of a sorted buffer that lie in a chunk. */
const struct vx_block_entity *vx_entities_in(const struct vx_buf *entities, struct vx_point key,
                                             size_t *count);

/* Writes the fields into an open compound. */
void vx_entity_put_fields(struct vx_buf *out, const struct vx_block_entity *entity);

struct vx_attachment {
    int32_t version;
    bool is_of_world;           /* The document has the whole of a world's column here. */
    struct vx_nbt biomes;       /* As in a section of the game: 4 × 4 × 4 of them. */
    struct vx_nbt block_biomes; /* Likewise, with one for each block; "" stands for none. */
    struct vx_nbt column;       /* The column's other tags, in one of its chunks. */
    int32_t y;                  /* The key at which that chunk came in. */
};

/* Gives a new chunk its attachment, and the data of the voxels that have an entity. */
enum vx_code vx_extras_give(struct vx_job *job, struct vx_chunk *chunk,
                            const struct vx_attachment *attachment,
                            const struct vx_block_entity *entities, size_t entity_count,
                            struct vx_error *error);

/* The reverse, for the chunk at `key`. It appends to `entities`; the version is the oldest of all.
 * The results borrow from the chunk and from `arena`. Other programs' data is left out. */
enum vx_code vx_extras_take(struct vx_job *job, const struct vx_chunk *chunk, struct vx_point key,
                            struct vx_arena *arena, struct vx_attachment *attachment,
                            struct vx_buf *entities, struct vx_error *error);

/* The attachment alone. `chunk` may be NULL. */
enum vx_code vx_attachment_of(const struct vx_chunk *chunk, struct vx_arena *arena,
                              struct vx_attachment *attachment, struct vx_error *error);
