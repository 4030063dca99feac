#include "formats/minecraft/section.h"

#include "doc/palette.h"
#include "formats/minecraft/extras.h"

void vx_section_clear(struct vx_section *section)
{
    section->palette_size = 1;
    section->palette[0] = NULL;
    memset(section->indices, 0, sizeof section->indices);
}

void vx_section_tidy(struct vx_section *section)
{
    if (section->palette_size == 1)
        return;
    struct vx_palette seen;
    struct vx_game_block *used[VX_CHUNK_CELLS];
    uint16_t places[2 * VX_CHUNK_CELLS];
    vx_palette_clear(&seen);
    memset(places, 0xff, section->palette_size * sizeof *places);
    for (size_t i = 0; i < VX_CHUNK_CELLS; i++) {
        unsigned old = section->indices[i];
        if (places[old] == UINT16_MAX) {
            places[old] = vx_palette_entry(&seen, (uintptr_t)section->palette[old]);
            used[places[old]] = section->palette[old];
        }
        section->indices[i] = places[old];
    }
    section->palette_size = seen.size;
    memcpy(section->palette, used, seen.size * sizeof *used);
}

enum vx_code vx_blocks_of_chunk(struct vx_catalogue *catalogue, const struct vx_export *export,
                                const struct vx_chunk *chunk, struct vx_game_block **blocks,
                                struct vx_error *error)
{
    for (unsigned i = 0; i < chunk->palette_size; i++) {
        vx_cell cell = chunk->uses[i] ? chunk->palette[i] : VX_AIR;
        VX_TRY(vx_catalogue_cell(catalogue, export, cell, &blocks[i], error));
        if (vx_partner(cell))
            vx_job_note(export->job, chunk->uses[i], "merged cells that became one block");
    }
    export->job->voxels += chunk->voxels;
    return VX_OK;
}

int32_t vx_version_of_blocks(const struct vx_export *export, const struct vx_chunk *chunk)
{
    int32_t oldest = VX_NO_VERSION;
    for (unsigned i = 0; chunk && i < chunk->palette_size; i++) {
        const struct vx_value *block =
            vx_export_block(export, vx_block_of(vx_first(chunk->palette[i])));
        const struct vx_value *version = block ? vx_field(block, VX_VERSION_FIELD) : NULL;
        if (chunk->uses[i] && version && version->type == VX_INT && version->integer >= 0 &&
            version->integer < oldest)
            oldest = (int32_t)version->integer;
    }
    return oldest;
}
