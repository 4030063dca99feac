#include "doc/collage.h"

#include "doc/course.h"
#include "doc/palette.h"

bool vx_collage_is_plain(const struct vx_collage *collage)
{
    size_t entries = 1;
    for (size_t i = 0; i <= collage->count; i++) {
        const struct vx_chunk *chunk =
            i < collage->count ? collage->pieces[i].chunk : collage->base;
        if (chunk && chunk->data_count)
            return false;
        entries += chunk ? chunk->palette_size : 0;
    }
    return entries <= VX_CHUNK_CELLS;
}

static void lay_piece(const struct vx_piece *piece, struct vx_palette *palette,
                      uint16_t *restrict plane)
{
    const struct vx_chunk *chunk = piece->chunk;
    struct vx_course course;
    if (!chunk || !vx_plan_course(&course, piece->clip, piece->motion))
        return;
    uint16_t numbers[VX_CHUNK_CELLS], entries[VX_CHUNK_CELLS];
    for (unsigned entry = 0; entry < chunk->palette_size; entry++)
        numbers[entry] =
            vx_palette_entry(palette, vx_turn_cell(piece->motion.transform, chunk->palette[entry]));
    vx_unpack_slices(chunk->entries, chunk->bits, course.clip.min.y, course.clip.max.y, entries);
    for (int32_t y = 0; y < course.size.y; y++) {
        for (int32_t z = 0; z < course.size.z; z++) {
            uint16_t *to = &plane[vx_row_target(&course, y, z)];
            const uint16_t *from = &entries[vx_row_source(&course, y, z)];
#pragma GCC unroll 4
            for (int32_t x = 0; x < course.size.x; x++)
                to[x * course.along_x] = numbers[from[x]];
        }
    }
}

static void fill_gaps(uint16_t *restrict upper, const uint16_t *restrict lower, uint16_t air)
{
    for (size_t i = 0; i < VX_CHUNK_CELLS; i++)
        upper[i] ^= (uint16_t)((air ^ lower[i]) & -(upper[i] == air));
}

enum vx_code vx_collage_make(const struct vx_collage *collage, struct vx_chunk **chunk,
                             struct vx_error *error)
{
    const struct vx_chunk *base = collage->base;
    struct vx_palette palette;
    vx_palette_clear(&palette);
    /* The base's entries come first, and so keep their numbers. */
    for (unsigned entry = 0; base && entry < base->palette_size; entry++)
        vx_palette_entry(&palette, base->palette[entry]);
    uint16_t air = vx_palette_entry(&palette, VX_AIR), laid[VX_CHUNK_CELLS], own[VX_CHUNK_CELLS];
    for (size_t i = 0; i < VX_CHUNK_CELLS; i++)
        laid[i] = air;
    for (size_t i = 0; i < collage->count; i++)
        lay_piece(&collage->pieces[i], &palette, laid);
    uint16_t *result = base && collage->yields ? own : laid;
    if (base) {
        vx_unpack_entries(base->entries, base->bits, own);
        fill_gaps(result, result == own ? laid : own, air);
    }
    *chunk = vx_chunk_new(palette.cells, palette.size, result);
    if (!*chunk)
        return vx_out_of_memory(error);
    *chunk = vx_chunk_unless_empty(*chunk);
    return VX_OK;
}
