/* Imports a Sponge schematic: one slab after another, its chunks in parallel. */
#include <stdlib.h>
#include <xxhash.h>

#include "doc/pack.h"
#include "doc/palette.h"
#include "formats/files.h"
#include "formats/minecraft/biomes.h"
#include "formats/minecraft/formats.h"
#include "formats/minecraft/intake.h"
#include "formats/minecraft/slab.h"
#include "formats/parallel.h"

struct reading {
    struct vx_import *import;
    struct vx_catalogue *catalogue;
    struct vx_import_layer *layer;
    struct vx_schem schem;
    struct vx_slab blocks, biomes;
    int32_t y;                              /* The key of the slab at hand. */
    struct vx_game_block *palette[1 << 16]; /* By the slab's numbers. */
    size_t palette_size;
    struct vx_biome_names biome_names;
    uint64_t *biomes_below; /* A hash for each chunk of a slab. */
};

static enum vx_code number_block(void *context, struct vx_str text, uint16_t *number,
                                 struct vx_error *error)
{
    struct reading *reading = context;
    struct vx_state state;
    struct vx_game_block *block = NULL;
    if (!vx_state_parse(text, &state))
        return vx_fail(error, VX_INVALID, "\"%.*s\" is no block state", VX_QUOTE(text));
    VX_TRY(vx_catalogue_state(reading->catalogue, &state, &block, error));
    if (reading->palette_size == UINT16_MAX)
        return vx_fail(error, VX_TOO_LARGE, "its palette has more than %d entries", UINT16_MAX);
    *number = block ? (uint16_t)++reading->palette_size : 0;
    reading->palette[*number] = block;
    return VX_OK;
}

static enum vx_code number_biome(void *context, struct vx_str name, uint16_t *number,
                                 struct vx_error *error)
{
    return vx_biome_number(&((struct reading *)context)->biome_names, name, number, error);
}

/* On one thread, so that ids do not depend on which was quicker. */
static enum vx_code define_blocks(struct reading *reading, struct vx_error *error)
{
    bool used[1 << 16] = {0};
    for (size_t i = 0; i < reading->blocks.count; i++) {
        const uint16_t *cells = reading->blocks.chunks[i];
        for (size_t cell = 0; cells && cell < VX_CHUNK_CELLS; cell++)
            used[cells[cell]] = true;
    }
    for (size_t i = 1; i <= reading->palette_size; i++)
        if (used[i])
            VX_TRY(vx_intake_block(reading->import, reading->palette[i],
                                   reading->schem.data_version, error));
    return VX_OK;
}

static void gather(const struct reading *reading, const uint16_t *cells, struct vx_section *section)
{
    vx_section_clear(section);
    if (!cells)
        return;
    struct vx_palette seen;
    vx_palette_clear(&seen);
    for (size_t i = 0, entry = 0; i < VX_CHUNK_CELLS; i++) {
        if (i == 0 || cells[i] != cells[i - 1]) {
            entry = vx_palette_entry(&seen, (uintptr_t)reading->palette[cells[i]]);
            section->palette[entry] = reading->palette[cells[i]];
        }
        section->indices[i] = (uint16_t)entry;
    }
    section->palette_size = seen.size;
}

static enum vx_code send_chunk(void *context, size_t piece, unsigned thread, struct vx_error *error)
{
    (void)thread;
    struct reading *reading = context;
    const uint16_t *biomes = reading->biomes.chunks[piece];
    uint64_t hash = biomes ? XXH3_64bits(biomes, VX_CHUNK_CELLS * sizeof *biomes) : 0;
    /* Air in the biomes of the chunk below needs no chunk. */
    if (!reading->blocks.chunks[piece] && hash == reading->biomes_below[piece])
        return VX_OK;
    reading->biomes_below[piece] = hash;

    struct vx_section section;
    struct vx_buf payload = {0};
    struct vx_attachment attachment = {.version = reading->schem.data_version};
    gather(reading, reading->blocks.chunks[piece], &section);
    if (biomes) {
        vx_biomes_put_blocks(&payload, &reading->biome_names, biomes);
        attachment.block_biomes = (struct vx_nbt){VX_NBT_COMPOUND, .payload = vx_buf_str(&payload)};
    }
    struct vx_point key = {(int32_t)(piece % reading->blocks.across), reading->y,
                           (int32_t)(piece / reading->blocks.across)};
    enum vx_code code = vx_buf_check(&payload, error);
    if (code == VX_OK)
        code = vx_intake_section(reading->import, reading->layer, key, &section, &attachment,
                                 &reading->schem.block_entities, error);
    vx_buf_free(&payload);
    return code;
}

static enum vx_code add_layer(struct reading *reading, struct vx_error *error)
{
    const struct vx_schem *schem = &reading->schem;
    struct vx_buf packed = {0};
    struct vx_arena arena = {0};
    struct vx_value properties;
    vx_put_map(&packed, 1 + schem->has_pivot);
    vx_put_point(vx_key(&packed, VX_SCHEM_SIZE), schem->size);
    if (schem->has_pivot)
        vx_put_point(vx_key(&packed, VX_SCHEM_PIVOT), schem->pivot);
    enum vx_code code = vx_buf_check(&packed, error);
    if (code == VX_OK)
        code = vx_value_parse(vx_buf_str(&packed), &arena, &properties, error);
    if (code == VX_OK)
        code = vx_import_layer(reading->import, &(struct vx_layer_wish){.properties = &properties},
                               &reading->layer, error);
    vx_arena_free(&arena);
    vx_buf_free(&packed);
    return code;
}

static enum vx_code read_schem(struct reading *reading, const char *path, struct vx_error *error)
{
    struct vx_import *import = reading->import;
    struct vx_schem *schem = &reading->schem;
    VX_TRY(vx_schem_open(schem, path, error));
    VX_TRY(vx_intake_catalogue(import, &reading->catalogue, error));
    VX_TRY(vx_slab_open(&reading->blocks, schem, schem->blocks, number_block, reading, error));
    VX_TRY(vx_slab_open(&reading->biomes, schem, schem->biomes, number_biome, reading, error));
    if (!(reading->biomes_below = calloc(reading->blocks.count + 1, sizeof(uint64_t))))
        return vx_out_of_memory(error);
    VX_TRY(add_layer(reading, error));
    import->has_pivot = schem->has_pivot;
    import->pivot = schem->pivot;
    vx_job_note(import->job, schem->entity_count, "entities left out");
    int32_t slabs = vx_keys_of((struct vx_box){{0}, schem->size}).max.y;
    for (; reading->y < slabs; reading->y++) {
        VX_TRY(vx_job_progress(import->job, (uint64_t)reading->y, (uint64_t)slabs, error));
        VX_TRY(vx_slab_read(&reading->blocks, reading->y, error));
        VX_TRY(vx_within(vx_slab_read(&reading->biomes, reading->y, error), error, "biomes"));
        VX_TRY(define_blocks(reading, error));
        VX_TRY(vx_in_parallel(reading->blocks.count, send_chunk, reading, error));
    }
    return VX_OK;
}

enum vx_code vx_schem_read(struct vx_import *import, const char *path, struct vx_error *error)
{
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return vx_out_of_memory(error);
    reading->import = import;
    enum vx_code code = read_schem(reading, path, error);
    vx_slab_close(&reading->blocks);
    vx_slab_close(&reading->biomes);
    vx_schem_close(&reading->schem);
    vx_biome_names_free(&reading->biome_names);
    free(reading->biomes_below);
    free(reading);
    return code;
}
