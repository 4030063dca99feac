#include "formats/minecraft/column.h"

static struct vx_point key_of(const struct vx_column *column, int32_t level)
{
    return (struct vx_point){column->place.x, column->dimension->min_section + level,
                             column->place.z};
}

static void release_chunks(struct vx_column *column)
{
    for (size_t i = 0; i < VX_MAX_SECTIONS; i++) {
        vx_release(column->chunks[i]);
        column->chunks[i] = NULL;
    }
}

enum vx_code vx_column_begin(struct vx_column *column, const struct vx_export *export,
                             const struct vx_dimension *dimension, struct vx_place place,
                             struct vx_part *tree, struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    release_chunks(column);
    vx_arena_reset(&column->arena);
    column->dimension = dimension;
    column->place = place;
    column->version = column->own_version = VX_NO_VERSION;
    column->tags = (struct vx_nbt){0};
    column->entities.size = column->own_entities.size = 0;
    column->is_of_world = column->has_voxels = false;
    for (int32_t i = 0; i < dimension->sections; i++) {
        struct vx_attachment *attachment = &column->attachments[i];
        VX_TRY(vx_chunk_at(tree, key_of(column, i), &work, &column->chunks[i]));
        VX_TRY(vx_extras_take(export->job, column->chunks[i], key_of(column, i), &column->arena,
                              attachment, &column->own_entities, error));
        column->own_version = vx_older(column->own_version, attachment->version);
        column->is_of_world |= attachment->is_of_world;
        column->has_voxels |= column->chunks[i] && column->chunks[i]->voxels;
    }
    for (int32_t i = 0; (column->has_voxels || column->is_of_world) && i < dimension->sections;
         i++) {
        vx_section_clear(&column->sections[i]);
        column->biomes[i] = (struct vx_nbt){0};
    }
    return column->own_version < VX_1_18_VERSION ? vx_too_old(error) : VX_OK;
}

enum vx_code vx_column_load(struct vx_column *column, const struct vx_stored_column *stored,
                            struct vx_catalogue *catalogue, struct vx_error *error)
{
    if (stored->version < VX_1_18_VERSION)
        return vx_fail(error, VX_INVALID,
                       "it is from before Minecraft 1.18: upgrade that world in the game first");
    column->version = stored->version;
    column->tags = stored->tags;
    struct vx_nbt_cursor cursor = vx_nbt_inside(stored->sections);
    struct vx_stored_section read;
    struct vx_section section;
    for (struct vx_nbt item; vx_nbt_next(&cursor, &item);) {
        VX_TRY(vx_column_section(stored, item, catalogue, &read, &section, error));
        int32_t level = read.y - column->dimension->min_section;
        if (level >= 0 && level < column->dimension->sections) {
            column->sections[level] = section;
            column->biomes[level] = read.biomes;
        } else if (!vx_section_is_air(&section)) {
            return vx_fail(error, VX_INVALID, "it has blocks beyond the dimension's usual height");
        }
    }
    return vx_column_entities(stored, column->place, &column->entities, error);
}

/* The cells of a chunk in which the document's air replaces a block. */
static struct vx_box cleared_cells(const struct vx_column *column, const struct vx_export *export,
                                   struct vx_point key)
{
    return column->is_of_world ? vx_clip_to_chunk(export->box, key) : (struct vx_box){0};
}

static bool is_replaced(const struct vx_chunk *chunk, struct vx_box cleared, unsigned index)
{
    return vx_chunk_get(chunk, index) || vx_box_contains(cleared, vx_cube(vx_point_at(index), 1));
}

static enum vx_code overlay_blocks(struct vx_section *section, const struct vx_chunk *chunk,
                                   struct vx_box cleared, const struct vx_export *export,
                                   struct vx_catalogue *catalogue, struct vx_error *error)
{
    bool is_whole = vx_section_is_air(section) || vx_box_equal(cleared, vx_whole_chunk());
    if (is_whole && !chunk) {
        vx_section_clear(section);
        return VX_OK;
    }
    unsigned first = is_whole ? 0 : section->palette_size;
    section->palette[first] = NULL;
    section->palette_size = first + (chunk ? chunk->palette_size : 1);
    if (chunk)
        VX_TRY(vx_blocks_of_chunk(catalogue, export, chunk, section->palette + first, error));
    for (unsigned i = 0; i < VX_CHUNK_CELLS; i++)
        if (is_whole || is_replaced(chunk, cleared, i))
            section->indices[i] = (uint16_t)(first + (chunk ? vx_chunk_entry(chunk, i) : 0));
    vx_section_tidy(section);
    return VX_OK;
}

static enum vx_code overlay_entities(struct vx_column *column, const struct vx_export *export,
                                     struct vx_error *error)
{
    struct vx_block_entity *entities = VX_ITEMS(&column->entities, struct vx_block_entity);
    size_t kept = 0;
    for (size_t i = 0; i < VX_COUNT(&column->entities, struct vx_block_entity); i++) {
        struct vx_point key = vx_key_of(entities[i].position);
        int32_t level = key.y - column->dimension->min_section;
        if (level >= 0 && level < column->dimension->sections &&
            !is_replaced(column->chunks[level], cleared_cells(column, export, key),
                         vx_index_of(entities[i].position)))
            entities[kept++] = entities[i];
    }
    column->entities.size = kept * sizeof *entities;
    vx_buf_append_str(&column->entities, vx_buf_str(&column->own_entities));
    vx_entities_sort(&column->entities);
    return vx_buf_check(&column->entities, error);
}

/* Makes a section's biomes of a schematic's, with those `around` where it has none. */
static enum vx_code coarsen(struct vx_column *column, const struct vx_attachment *attachment,
                            struct vx_nbt around, struct vx_nbt *biomes, struct vx_error *error)
{
    uint16_t cells[VX_CHUNK_CELLS], others[VX_CHUNK_CELLS];
    VX_TRY(vx_biomes_read(attachment, &column->biome_names, cells, error));
    if (around.type) {
        VX_TRY(vx_biomes_read(&(struct vx_attachment){.biomes = around}, &column->biome_names,
                              others, error));
        for (size_t i = 0; i < VX_CHUNK_CELLS; i++)
            cells[i] = cells[i] ? cells[i] : others[i];
    }
    struct vx_buf payload = {0};
    vx_biomes_put_section(&payload, &column->biome_names, cells);
    *biomes = (struct vx_nbt){VX_NBT_COMPOUND,
                              .payload = vx_arena_copy(&column->arena, vx_buf_str(&payload))};
    bool failed = payload.failed || !biomes->payload.bytes;
    vx_buf_free(&payload);
    return failed ? vx_out_of_memory(error) : VX_OK;
}

static enum vx_code overlay_biomes(struct vx_column *column, const struct vx_export *export,
                                   struct vx_error *error)
{
    struct vx_nbt own = {0};
    for (int32_t i = 0; i < column->dimension->sections; i++) {
        const struct vx_attachment *attachment = &column->attachments[i];
        struct vx_nbt *biomes = &column->biomes[i];
        if (attachment->biomes.type)
            own = attachment->biomes;
        if (own.type && !vx_box_is_empty(cleared_cells(column, export, key_of(column, i))))
            *biomes = own;
        if (attachment->block_biomes.type)
            VX_TRY(coarsen(column, attachment, *biomes, biomes, error));
        else if (!biomes->type)
            *biomes = attachment->biomes;
    }
    return VX_OK;
}

/* Ticks and structures name their places, so they stay behind when a column has been moved. */
static bool is_in_place(const struct vx_column *column, int32_t level)
{
    enum {
        X,
        Y,
        Z,
        TAGS
    };
    static const char *const names[] = {"xPos", "yPos", "zPos", NULL};
    struct vx_nbt tags[TAGS];
    struct vx_point key = key_of(column, level);
    int32_t lowest = column->dimension->min_section;
    vx_nbt_fields(column->attachments[level].column, names, tags);
    return vx_nbt_integer(tags[X], INT64_MAX) == key.x &&
           vx_nbt_integer(tags[Z], INT64_MAX) == key.z &&
           vx_nbt_integer(tags[Y], lowest) == lowest && column->attachments[level].y == key.y;
}

static void take_version_of_blocks(struct vx_column *column, const struct vx_export *export)
{
    for (int32_t i = 0; i < column->dimension->sections; i++)
        column->version =
            vx_older(column->version, vx_version_of_blocks(export, column->chunks[i]));
    /* Not refused: they may have been reused by an import of the upgraded world. */
    if (column->version < VX_1_18_VERSION) {
        column->version = VX_1_18_VERSION;
        vx_job_note(export->job, 1, "columns with blocks from before 1.18, which it may not know");
    }
}

enum vx_code vx_column_overlay(struct vx_column *column, const struct vx_export *export,
                               struct vx_catalogue *catalogue, struct vx_error *error)
{
    for (int32_t i = 0; i < column->dimension->sections; i++) {
        VX_TRY(overlay_blocks(&column->sections[i], column->chunks[i],
                              cleared_cells(column, export, key_of(column, i)), export, catalogue,
                              error));
        /* A world's own tags are the fresher ones, unless the game has upgraded it since. */
        if (is_in_place(column, i) && column->own_version < column->version)
            column->tags = column->attachments[i].column;
    }
    column->version = vx_older(column->version, column->own_version);
    if (column->version == VX_NO_VERSION)
        take_version_of_blocks(column, export);
    VX_TRY(overlay_entities(column, export, error));
    return overlay_biomes(column, export, error);
}

void vx_column_free(struct vx_column *column)
{
    release_chunks(column);
    vx_buf_free(&column->entities);
    vx_buf_free(&column->own_entities);
    vx_arena_free(&column->arena);
    vx_biome_names_free(&column->biome_names);
}
