#include "formats/minecraft/biomes.h"

#include "doc/palette.h"
#include "formats/minecraft/indices.h"
#include "formats/minecraft/nbt_write.h"

enum {
    COARSE_CELLS = 64
};

/* The cell of 4 × 4 × 4 blocks that a block lies in. */
static unsigned coarse_index(unsigned index)
{
    return (index >> 2 & 3) | (index >> 6 & 3) << 2 | index >> 10 << 4;
}

enum vx_code vx_biome_number(struct vx_biome_names *names, struct vx_str name, uint16_t *number,
                             struct vx_error *error)
{
    const uint16_t *known = vx_mesh_table_find(&names->numbers, name);
    *number = known ? *known : 0;
    if (known || name.size == 0)
        return VX_OK;
    if (VX_COUNT(&names->names, struct vx_str) == UINT16_MAX)
        return vx_fail(error, VX_TOO_LARGE, "there are more than %d biomes", UINT16_MAX);
    name = vx_arena_copy(&names->numbers.arena, name);
    vx_buf_append(&names->names, &name, sizeof name);
    *number = (uint16_t)VX_COUNT(&names->names, struct vx_str);
    if (!name.bytes || !vx_mesh_table_add(&names->numbers, name, number, sizeof *number))
        return vx_out_of_memory(error);
    return vx_buf_check(&names->names, error);
}

void vx_biome_names_free(struct vx_biome_names *names)
{
    vx_mesh_table_free(&names->numbers);
    vx_buf_free(&names->names);
}

enum vx_code vx_biomes_read(const struct vx_attachment *attachment, struct vx_biome_names *names,
                            uint16_t cells[VX_CHUNK_CELLS], struct vx_error *error)
{
    bool is_coarse = attachment->biomes.type;
    struct vx_nbt biomes = is_coarse ? attachment->biomes : attachment->block_biomes, name;
    struct vx_nbt_cursor palette = vx_nbt_inside(vx_nbt_field(biomes, "palette"));
    uint16_t numbers[VX_CHUNK_CELLS] = {0}, indices[VX_CHUNK_CELLS];
    size_t size = 0;
    while (size < VX_CHUNK_CELLS && vx_nbt_next(&palette, &name))
        VX_TRY(vx_biome_number(names, vx_nbt_string(name), &numbers[size++], error));
    VX_TRY(vx_within(vx_indices_read(vx_nbt_field(biomes, "data"), size ? size : 1, 1, false,
                                     indices, is_coarse ? COARSE_CELLS : VX_CHUNK_CELLS, error),
                     error, "biomes"));
    for (unsigned i = 0; i < VX_CHUNK_CELLS; i++)
        cells[i] = numbers[indices[is_coarse ? coarse_index(i) : i]];
    return VX_OK;
}

static void put_cells(struct vx_buf *out, const struct vx_biome_names *names, const uint16_t *cells,
                      size_t count, const char *for_none)
{
    struct vx_palette palette;
    uint16_t indices[VX_CHUNK_CELLS];
    vx_palette_clear(&palette);
    for (size_t i = 0; i < count; i++)
        indices[i] = vx_palette_entry(&palette, cells[i]);
    vx_nbt_put_list(out, "palette", VX_NBT_STRING, palette.size);
    for (size_t i = 0; i < palette.size; i++)
        vx_nbt_put_str(out, NULL,
                       palette.cells[i] ? vx_biome_name(names, palette.cells[i])
                                        : vx_str(for_none));
    if (palette.size > 1)
        vx_indices_put(out, "data", vx_index_bits(palette.size, 1), indices, count);
    vx_nbt_close(out);
}

void vx_biomes_put_blocks(struct vx_buf *out, const struct vx_biome_names *names,
                          const uint16_t cells[VX_CHUNK_CELLS])
{
    put_cells(out, names, cells, VX_CHUNK_CELLS, "");
}

void vx_biomes_put_section(struct vx_buf *out, const struct vx_biome_names *names,
                           const uint16_t cells[VX_CHUNK_CELLS])
{
    uint16_t coarse[COARSE_CELLS] = {0};
    for (unsigned i = 0; i < VX_CHUNK_CELLS; i++)
        if (!coarse[coarse_index(i)])
            coarse[coarse_index(i)] = cells[i];
    put_cells(out, names, coarse, COARSE_CELLS, VX_DEFAULT_BIOME);
}
