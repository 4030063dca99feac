#include "formats/minecraft/column_read.h"

#include <stdio.h>

#include "doc/palette.h"
#include "formats/files.h"
#include "formats/minecraft/indices.h"

enum {
    LEAST_BITS = 4,
    MAX_SECTION_Y = VX_WORLD_LIMIT / VX_CHUNK_EDGE,
};

static struct vx_nbt either(struct vx_nbt first, struct vx_nbt second)
{
    return first.type ? first : second;
}

static bool is_finished(struct vx_nbt status)
{
    struct vx_state name = {.name = vx_nbt_string(status)};
    struct vx_str stage = vx_state_path(&name);
    return !status.type || vx_str_is(stage, "full") || vx_str_is(stage, "fullchunk") ||
           vx_str_is(stage, "postprocessed");
}

enum vx_code vx_column_open(struct vx_str nbt, struct vx_stored_column *column,
                            struct vx_error *error)
{
    enum {
        VERSION,
        LEVEL,
        STATUS,
        X,
        Z,
        SECTIONS,
        OLD_SECTIONS,
        ENTITIES,
        OLD_ENTITIES,
        BLOCKS,
        TAGS
    };
    static const char *const names[] = {"DataVersion",  "Level",    "Status",   "xPos",
                                        "zPos",         "sections", "Sections", "block_entities",
                                        "TileEntities", "Blocks",   NULL};
    struct vx_nbt root, tags[TAGS];
    VX_TRY(vx_nbt_parse(nbt, &root, error));
    vx_nbt_fields(root, names, tags);
    *column = (struct vx_stored_column){.version = vx_version_in(tags[VERSION], 0),
                                        .tags = either(tags[LEVEL], root)};
    if (tags[LEVEL].type)
        vx_nbt_fields(column->tags, names, tags);
    if (tags[BLOCKS].type)
        return vx_fail(error, VX_INVALID,
                       "it is from before Minecraft 1.2: upgrade that world in the game first");
    column->x = tags[X];
    column->z = tags[Z];
    column->sections = either(tags[SECTIONS], tags[OLD_SECTIONS]);
    column->entities = either(tags[ENTITIES], tags[OLD_ENTITIES]);
    column->is_terrain = column->sections.type == VX_NBT_LIST || tags[STATUS].type || tags[X].type;
    column->is_finished = is_finished(tags[STATUS]);
    if (column->is_terrain && column->sections.type && column->sections.type != VX_NBT_LIST)
        return vx_fail(error, VX_INVALID, "its sections are no list");
    return VX_OK;
}

enum vx_code vx_column_entities(const struct vx_stored_column *column, struct vx_place place,
                                struct vx_buf *entities, struct vx_error *error)
{
    enum {
        ID,
        X,
        Y,
        Z,
        TAGS
    };
    static const char *const names[] = {"id", "x", "y", "z", NULL};
    struct vx_nbt_cursor cursor = vx_nbt_inside(column->entities);
    for (struct vx_nbt item, tags[TAGS]; vx_nbt_next(&cursor, &item);) {
        vx_nbt_fields(item, names, tags);
        struct vx_block_entity entity = {
            {place.x * VX_CHUNK_EDGE + (int32_t)(vx_nbt_integer(tags[X], 0) & 15),
             (int32_t)vx_nbt_integer(tags[Y], 0),
             place.z * VX_CHUNK_EDGE + (int32_t)(vx_nbt_integer(tags[Z], 0) & 15)},
            vx_nbt_string(tags[ID]),
            item};
        if (entity.id.size)
            vx_buf_append(entities, &entity, sizeof entity);
    }
    vx_entities_sort(entities);
    return vx_buf_check(entities, error);
}

static enum vx_code read_entry(struct vx_nbt entry, struct vx_catalogue *catalogue,
                               struct vx_game_block **block, struct vx_error *error)
{
    /* A list has one type, so a bare name among compounds is wrapped in one, under no key. */
    enum {
        NAME,
        ID,
        WRAPPED,
        PROPERTIES,
        TERSE_PROPERTIES,
        TAGS
    };
    static const char *const names[] = {"Name", "id", "", "Properties", "properties", NULL};
    struct vx_nbt tags[TAGS], property;
    vx_nbt_fields(entry, names, tags);
    struct vx_state state;
    state.name = vx_nbt_string(either(either(tags[NAME], tags[ID]), either(tags[WRAPPED], entry)));
    state.count = 0;
    struct vx_nbt_cursor cursor = vx_nbt_inside(either(tags[PROPERTIES], tags[TERSE_PROPERTIES]));
    while (vx_nbt_next(&cursor, &property))
        if (!vx_state_set(&state, property.name, vx_nbt_string(property)))
            return vx_fail(error, VX_TOO_LARGE, "a block has more than %d properties",
                           VX_MAX_PROPERTIES);
    return vx_catalogue_state(catalogue, &state, block, error);
}

static enum vx_code read_paletted(struct vx_nbt palette, struct vx_nbt longs, bool spans,
                                  struct vx_catalogue *catalogue, struct vx_section *section,
                                  struct vx_error *error)
{
    /* The game keeps air in a palette, even where no block is air. */
    if (palette.type != VX_NBT_LIST || vx_nbt_count(palette) > VX_CHUNK_CELLS + 1)
        return vx_fail(error, VX_INVALID, "its palette is missing or too long");
    struct vx_nbt_cursor cursor = vx_nbt_inside(palette);
    section->palette_size = 0;
    for (struct vx_nbt entry; vx_nbt_next(&cursor, &entry);)
        VX_TRY(read_entry(entry, catalogue, &section->palette[section->palette_size++], error));
    return vx_indices_read(longs, section->palette_size, LEAST_BITS, spans, section->indices,
                           VX_CHUNK_CELLS, error);
}

static bool has_bytes(struct vx_nbt array, size_t count)
{
    return array.type == VX_NBT_BYTES && vx_nbt_count(array) == count;
}

static unsigned nibble_at(struct vx_nbt array, size_t index)
{
    return array.type ? (unsigned)vx_nbt_items(array)[index / 2] >> index % 2 * 4 & 15U : 0;
}

/* Before 1.13 a block is an id of 8 bits, with 4 more in `high`, and a meta value of 4. */
static enum vx_code read_numbered(struct vx_nbt ids, struct vx_nbt high, struct vx_nbt metas,
                                  struct vx_catalogue *catalogue, struct vx_section *section,
                                  struct vx_error *error)
{
    if (!has_bytes(ids, VX_CHUNK_CELLS) || (high.type && !has_bytes(high, VX_CHUNK_CELLS / 2)) ||
        (metas.type && !has_bytes(metas, VX_CHUNK_CELLS / 2)))
        return vx_fail(error, VX_INVALID, "its Blocks, Add or Data has the wrong size");
    struct vx_palette seen;
    vx_palette_clear(&seen);
    for (size_t i = 0; i < VX_CHUNK_CELLS; i++)
        section->indices[i] =
            vx_palette_entry(&seen, nibble_at(high, i) << 12 | (unsigned)vx_nbt_items(ids)[i] << 4 |
                                        nibble_at(metas, i));
    section->palette_size = seen.size;
    for (size_t i = 0; i < seen.size; i++) {
        char text[64];
        unsigned id = (unsigned)seen.cells[i] >> 4;
        snprintf(text, sizeof text, VX_LEGACY_PREFIX "%u[meta=%u]", id,
                 (unsigned)seen.cells[i] & 15);
        struct vx_state state;
        vx_state_parse(vx_str(id ? text : "air"), &state);
        VX_TRY(vx_catalogue_state(catalogue, &state, &section->palette[i], error));
    }
    return VX_OK;
}

enum vx_code vx_column_section(const struct vx_stored_column *column, struct vx_nbt item,
                               struct vx_catalogue *catalogue, struct vx_stored_section *stored,
                               struct vx_section *section, struct vx_error *error)
{
    enum {
        Y,
        BIOMES,
        STATES,
        PALETTE,
        LONGS,
        BLOCKS,
        ADD,
        DATA,
        TAGS
    };
    static const char *const names[] = {
        "Y", "biomes", "block_states", "Palette", "BlockStates", "Blocks", "Add", "Data", NULL};
    static const char *const inner[] = {"palette", "data", NULL};
    struct vx_nbt tags[TAGS];
    vx_nbt_fields(item, names, tags);
    int64_t y = vx_nbt_integer(tags[Y], INT64_MAX);
    if (y < -MAX_SECTION_Y || y >= MAX_SECTION_Y)
        return vx_fail(error, VX_INVALID, "a section has no Y, or an absurd one");
    *stored = (struct vx_stored_section){(int32_t)y, tags[BIOMES]};
    if (tags[STATES].type)
        vx_nbt_fields(tags[STATES], inner, &tags[PALETTE]);
    enum vx_code code = VX_OK;
    if (vx_nbt_count(tags[PALETTE]) || vx_nbt_count(tags[LONGS]))
        code = read_paletted(tags[PALETTE], tags[LONGS],
                             !tags[STATES].type && column->version < VX_PADDED_VERSION, catalogue,
                             section, error);
    else if (tags[BLOCKS].type)
        code = read_numbered(tags[BLOCKS], tags[ADD], tags[DATA], catalogue, section, error);
    else
        vx_section_clear(section);
    if (code == VX_OK)
        vx_section_tidy(section);
    else
        vx_error_prefix(error, "section %d", stored->y);
    return code;
}

enum vx_code vx_in_column(enum vx_code code, const struct vx_region_file *file, unsigned slot,
                          struct vx_error *error)
{
    struct vx_place place = vx_column_in(file->is_named ? file->place : (struct vx_place){0}, slot);
    if (vx_is_refusal(code))
        vx_error_prefix(error, "chunk %d,%d", place.x, place.z);
    return code;
}
