/* Writes a column in the layout of 1.18 and later. */
#include "formats/minecraft/column.h"
#include "formats/minecraft/indices.h"
#include "formats/minecraft/nbt_write.h"

enum {
    LEAST_BITS = 4,
    FLOOR_CELLS = VX_CHUNK_EDGE * VX_CHUNK_EDGE,
};

static void put_entry(struct vx_buf *out, const struct vx_game_block *block, bool is_terse)
{
    struct vx_state state = vx_state_of(block);
    vx_nbt_put_str(out, !is_terse ? "Name" : state.count ? "id" : "", state.name);
    if (state.count) {
        vx_nbt_open(out, is_terse ? "properties" : "Properties");
        for (size_t i = 0; i < state.count; i++) {
            vx_nbt_put_head(out, VX_NBT_STRING, state.properties[i].key);
            vx_nbt_put_str(out, NULL, state.properties[i].value);
        }
        vx_nbt_close(out);
    }
    vx_nbt_close(out);
}

static void put_block_states(struct vx_buf *out, const struct vx_section *section, bool is_terse)
{
    bool all_bare = is_terse;
    for (size_t i = 0; all_bare && i < section->palette_size; i++)
        all_bare = vx_state_of(section->palette[i]).count == 0;
    vx_nbt_open(out, "block_states");
    vx_nbt_put_list(out, "palette", all_bare ? VX_NBT_STRING : VX_NBT_COMPOUND,
                    section->palette_size);
    for (size_t i = 0; i < section->palette_size; i++) {
        if (all_bare)
            vx_nbt_put_str(out, NULL, vx_state_of(section->palette[i]).name);
        else
            put_entry(out, section->palette[i], is_terse);
    }
    if (section->palette_size > 1)
        vx_indices_put(out, "data", vx_index_bits(section->palette_size, LEAST_BITS),
                       section->indices, VX_CHUNK_CELLS);
    vx_nbt_close(out);
}

static void put_biomes(struct vx_buf *out, struct vx_nbt biomes)
{
    vx_nbt_open(out, "biomes");
    if (biomes.type == VX_NBT_COMPOUND) {
        vx_buf_append_str(out, biomes.payload);
        return;
    }
    vx_nbt_put_list(out, "palette", VX_NBT_STRING, 1);
    vx_nbt_put_text(out, NULL, VX_DEFAULT_BIOME);
    vx_nbt_close(out);
}

static void put_entities(struct vx_buf *out, const struct vx_buf *entities)
{
    size_t count = VX_COUNT(entities, struct vx_block_entity);
    vx_nbt_put_list(out, "block_entities", VX_NBT_COMPOUND, count);
    for (size_t i = 0; i < count; i++) {
        const struct vx_block_entity *entity = &VX_ITEMS(entities, struct vx_block_entity)[i];
        vx_nbt_put_str(out, "id", entity->id);
        vx_nbt_put_int(out, "x", entity->position.x);
        vx_nbt_put_int(out, "y", entity->position.y);
        vx_nbt_put_int(out, "z", entity->position.z);
        vx_entity_put_fields(out, entity);
        vx_nbt_close(out);
    }
}

void vx_column_put_content(struct vx_buf *out, const struct vx_column *column, int32_t version)
{
    int32_t count = column->dimension->sections;
    struct vx_nbt biomes = {0};
    for (int32_t i = 0; !biomes.type && i < count; i++)
        biomes = column->biomes[i];
    vx_nbt_put_list(out, "sections", VX_NBT_COMPOUND, (size_t)count);
    for (int32_t i = 0; i < count; i++) {
        if (column->biomes[i].type)
            biomes = column->biomes[i];
        vx_nbt_put_byte(out, "Y", column->dimension->min_section + i);
        put_block_states(out, &column->sections[i], version >= VX_TERSE_VERSION);
        put_biomes(out, biomes);
        vx_nbt_close(out);
    }
    put_entities(out, &column->entities);
}

static const char *const heightmaps[] = {"MOTION_BLOCKING", "MOTION_BLOCKING_NO_LEAVES",
                                         "OCEAN_FLOOR", "WORLD_SURFACE"};

/* A bit for each of the heightmaps that stop at the block. */
static unsigned stops_of(const struct vx_game_block *block)
{
    if (!block)
        return 0;
    bool is_solid = block->looks.nature < VX_SLIGHT;
    bool is_in_the_way = block->looks.nature != VX_SLIGHT || block->is_wet;
    return (is_in_the_way ? 1U : 0) | (is_in_the_way && !block->is_leaves ? 2U : 0) |
           (is_solid ? 4U : 0) | 8U;
}

static void put_heightmaps(struct vx_buf *out, const struct vx_column *column)
{
    enum {
        MAPS = sizeof heightmaps / sizeof *heightmaps,
        ALL = (1 << MAPS) - 1
    };
    uint16_t heights[MAPS][FLOOR_CELLS] = {0};
    int32_t top = column->dimension->sections;
    while (top > 0 && vx_section_is_air(&column->sections[top - 1]))
        top--;
    for (size_t cell = 0; cell < FLOOR_CELLS; cell++) {
        unsigned open = ALL;
        for (size_t y = (size_t)top * VX_CHUNK_EDGE; open && y--;) {
            const struct vx_section *section = &column->sections[y / VX_CHUNK_EDGE];
            unsigned stops =
                open &
                stops_of(
                    section->palette[section->indices[y % VX_CHUNK_EDGE * FLOOR_CELLS + cell]]);
            open &= ~stops;
            for (size_t map = 0; stops; map++, stops >>= 1)
                if (stops & 1)
                    heights[map][cell] = (uint16_t)(y + 1);
        }
    }
    unsigned bits = vx_index_bits((size_t)column->dimension->sections * VX_CHUNK_EDGE + 1, 1);
    vx_nbt_open(out, "Heightmaps");
    for (size_t map = 0; map < MAPS; map++)
        vx_indices_put(out, heightmaps[map], bits, heights[map], FLOOR_CELLS);
    vx_nbt_close(out);
}

void vx_column_put(struct vx_buf *out, const struct vx_column *column, int32_t version)
{
    static const char *const own[] = {VX_TAGS_MADE_ANEW, "xPos", "yPos", "zPos", NULL};
    vx_nbt_open(out, "");
    vx_nbt_put_int(out, "DataVersion", version);
    vx_nbt_put_int(out, "xPos", column->place.x);
    vx_nbt_put_int(out, "yPos", column->dimension->min_section);
    vx_nbt_put_int(out, "zPos", column->place.z);
    vx_nbt_copy_except(out, column->tags, own);
    if (!vx_nbt_field(column->tags, "Status").type)
        vx_nbt_put_text(out, "Status", "minecraft:full");
    if (!column->tags.type) {
        vx_nbt_put_long(out, "LastUpdate", 0);
        vx_nbt_put_long(out, "InhabitedTime", 0);
    }
    vx_nbt_put_byte(out, "isLightOn", 0);
    put_heightmaps(out, column);
    vx_column_put_content(out, column, version);
    vx_nbt_close(out);
}
