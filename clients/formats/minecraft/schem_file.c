#include "formats/minecraft/schem_file.h"

#include <unistd.h>

#include "formats/files.h"

enum {
    MAX_TAG_BYTES = 256 << 20, /* Besides the cells. */
    MAX_FLOOR_EDGE = 4096,
    VERSION_OF_1_13 = 1631, /* The first version of the format names none. */
};

enum tag {
    NESTED,
    VERSION,
    DATA_VERSION,
    WIDTH,
    HEIGHT,
    LENGTH,
    OFFSET,
    METADATA,
    ENTITIES,
    MATERIALS,
    BLOCKS,
    BIOMES,
    PALETTE,
    BLOCK_DATA,
    BLOCK_ENTITIES,
    TILE_ENTITIES,
    BIOME_PALETTE,
    BIOME_DATA,
    DATA,
    TAGS,
};

static const char *const names[] = {
    "Schematic",     "Version",      "DataVersion",  "Width",     "Height", "Length",  "Offset",
    "Metadata",      "Entities",     "Materials",    "Blocks",    "Biomes", "Palette", "BlockData",
    "BlockEntities", "TileEntities", "BiomePalette", "BiomeData", "Data",   NULL};

/* A short counts as unsigned. */
static enum vx_code read_extent(struct vx_nbt tag, int32_t *extent, struct vx_error *error)
{
    int64_t number = vx_nbt_integer(tag, -1) & (tag.type == VX_NBT_SHORT ? UINT16_MAX : -1);
    if (number < 0 || number > UINT16_MAX)
        return vx_fail(error, VX_INVALID, "its Width, Height or Length is missing or absurd");
    *extent = (int32_t)number;
    return VX_OK;
}

static bool read_point(struct vx_nbt numbers, int sign, struct vx_point *point)
{
    int32_t *axes[] = {&point->x, &point->y, &point->z};
    if (vx_nbt_count(numbers) != 3 || numbers.type == VX_NBT_BYTES)
        return false;
    for (size_t i = 0; i < 3; i++) {
        int64_t number = vx_nbt_integer_at(numbers, i);
        if (number <= -VX_WORLD_LIMIT || number >= VX_WORLD_LIMIT)
            return false;
        *axes[i] = sign * (int32_t)number;
    }
    return true;
}

/* Files that were converted from version 2 keep its WEOffset, and its Offset in the world. */
static bool read_pivot(const struct vx_nbt *tags, int64_t version, struct vx_point *pivot)
{
    static const char *const axes[] = {"WEOffsetX", "WEOffsetY", "WEOffsetZ", NULL};
    struct vx_nbt offsets[3];
    vx_nbt_fields(tags[METADATA], axes, offsets);
    if (offsets[0].type == VX_NBT_NONE)
        return version >= 3 && read_point(tags[OFFSET], -1, pivot);
    int32_t *numbers[] = {&pivot->x, &pivot->y, &pivot->z};
    for (size_t i = 0; i < 3; i++)
        *numbers[i] = (int32_t) - (vx_nbt_integer(offsets[i], 0) % VX_WORLD_LIMIT);
    return true;
}

static enum vx_code read_cells(struct vx_schem *schem, const char *what, struct vx_nbt palette,
                               struct vx_nbt data, struct vx_schem_cells *cells,
                               struct vx_error *error)
{
    if (!data.type && !palette.type)
        return VX_OK;
    if (data.type != VX_NBT_BYTES || palette.type != VX_NBT_COMPOUND)
        return vx_fail(error, VX_INVALID, "its %s lack their palette or their data", what);
    struct vx_point size = schem->size;
    cells->palette = palette;
    cells->indices = vx_nbt_bulk(data);
    if (cells->indices.size <
        (uint64_t)size.x * (uint64_t)size.z * (uint64_t)(cells->is_flat ? 1 : size.y))
        return vx_fail(error, VX_INVALID,
                       "it claims a size of %d x %d x %d, but has only %zu bytes of %s", size.x,
                       size.y, size.z, (size_t)cells->indices.size, what);
    return VX_OK;
}

static enum vx_code read_block_entities(struct vx_schem *schem, struct vx_nbt list, int64_t version,
                                        struct vx_error *error)
{
    enum {
        ID,
        SMALL_ID,
        POSITION,
        FIELDS,
        ENTITY_TAGS
    };
    static const char *const keys[] = {"Id", "id", "Pos", "Data", NULL};
    struct vx_nbt_cursor cursor = vx_nbt_inside(list);
    for (struct vx_nbt item, tags[ENTITY_TAGS]; vx_nbt_next(&cursor, &item);) {
        vx_nbt_fields(item, keys, tags);
        bool is_nested = version >= 3 && tags[FIELDS].type == VX_NBT_COMPOUND;
        struct vx_block_entity entity = {.id = vx_nbt_string(tags[tags[ID].type ? ID : SMALL_ID]),
                                         .fields = is_nested ? tags[FIELDS] : item};
        if (!read_point(tags[POSITION], 1, &entity.position))
            return vx_fail(error, VX_INVALID, "a block entity has no Pos, or an absurd one");
        if (entity.id.size)
            vx_buf_append(&schem->block_entities, &entity, sizeof entity);
    }
    vx_entities_sort(&schem->block_entities);
    return vx_buf_check(&schem->block_entities, error);
}

/* Version 3 has moved the tags of blocks and of biomes into a compound each. */
static enum vx_code read_content(struct vx_schem *schem, struct vx_nbt *tags, int64_t version,
                                 struct vx_error *error)
{
    struct vx_nbt inner[TAGS];
    schem->biomes.is_flat = !tags[BIOMES].type;
    if (tags[BIOMES].type) {
        vx_nbt_fields(tags[BIOMES], names, inner);
        tags[BIOME_PALETTE] = inner[PALETTE];
        tags[BIOME_DATA] = inner[DATA];
    }
    if (tags[BLOCKS].type) {
        vx_nbt_fields(tags[BLOCKS], names, inner);
        tags[PALETTE] = inner[PALETTE];
        tags[BLOCK_DATA] = inner[DATA];
        tags[BLOCK_ENTITIES] = inner[BLOCK_ENTITIES];
    }
    if (version < 3 && !tags[BLOCK_DATA].type)
        return vx_fail(error, VX_INVALID, "it has no BlockData");
    VX_TRY(read_cells(schem, "blocks", tags[PALETTE], tags[BLOCK_DATA], &schem->blocks, error));
    /* Some programs write empty tags for biomes that they do not have. */
    if (tags[BIOME_DATA].type == VX_NBT_BYTES && vx_nbt_bulk(tags[BIOME_DATA]).size)
        VX_TRY(read_cells(schem, "biomes", tags[BIOME_PALETTE], tags[BIOME_DATA], &schem->biomes,
                          error));
    return read_block_entities(
        schem, tags[tags[BLOCK_ENTITIES].type ? BLOCK_ENTITIES : TILE_ENTITIES], version, error);
}

static enum vx_code read_tags(struct vx_schem *schem, struct vx_nbt root, struct vx_error *error)
{
    struct vx_nbt tags[TAGS];
    vx_nbt_fields(root, names, tags);
    if (tags[NESTED].type)
        vx_nbt_fields(tags[NESTED], names, tags);
    if (tags[MATERIALS].type)
        return vx_fail(error, VX_INVALID, "it is an MCEdit schematic: save it as a Sponge one");
    if (!tags[VERSION].type || !tags[WIDTH].type)
        return vx_fail(error, VX_INVALID, "it is NBT, but no Sponge schematic");
    int64_t version = vx_nbt_integer(tags[VERSION], 0);
    if (version < 1 || version > 3)
        return vx_fail(error, VX_INVALID, "its version is %lld, and only 1 to 3 are known",
                       (long long)version);
    VX_TRY(read_extent(tags[WIDTH], &schem->size.x, error));
    VX_TRY(read_extent(tags[HEIGHT], &schem->size.y, error));
    VX_TRY(read_extent(tags[LENGTH], &schem->size.z, error));
    schem->data_version =
        vx_version_in(tags[DATA_VERSION], version == 1 ? VERSION_OF_1_13 : VX_NEW_VERSION);
    schem->has_pivot = read_pivot(tags, version, &schem->pivot);
    schem->entity_count = tags[ENTITIES].type == VX_NBT_LIST ? vx_nbt_count(tags[ENTITIES]) : 0;
    return read_content(schem, tags, version, error);
}

enum vx_code vx_schem_open(struct vx_schem *schem, const char *path, struct vx_error *error)
{
    uint64_t size = 0;
    struct vx_nbt root = {0};
    *schem = (struct vx_schem){.fd = -1};
    VX_TRY(vx_open_input(path, &schem->fd, &size, error));
    VX_TRY(vx_inflow_open(&schem->file, schem->fd, error));
    VX_TRY(vx_nbt_sieve(&schem->file, MAX_TAG_BYTES, &schem->tags, &root, error));
    return read_tags(schem, root, error);
}

void vx_schem_close(struct vx_schem *schem)
{
    if (schem->fd >= 0)
        close(schem->fd);
    vx_inflow_close(&schem->file);
    vx_buf_free(&schem->tags);
    vx_buf_free(&schem->block_entities);
}

enum vx_code vx_schem_check_floor(struct vx_point size, struct vx_error *error)
{
    if ((int64_t)size.x * size.z > (int64_t)MAX_FLOOR_EDGE * MAX_FLOOR_EDGE)
        return vx_fail(error, VX_TOO_LARGE, "a floor of %d x %d is larger than %d x %d", size.x,
                       size.z, MAX_FLOOR_EDGE, MAX_FLOOR_EDGE);
    return VX_OK;
}
