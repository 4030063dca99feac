#include "formats/minecraft/intake.h"

#include <stdlib.h>

#include "doc/pack.h"
#include "formats/color.h"

static void free_catalogue(void *catalogue)
{
    vx_catalogue_close(catalogue);
    free(catalogue);
}

enum vx_code vx_intake_catalogue(struct vx_import *import, struct vx_catalogue **catalogue,
                                 struct vx_error *error)
{
    if ((*catalogue = import->kept))
        return VX_OK;
    if (!(*catalogue = import->kept = malloc(sizeof **catalogue)))
        return vx_out_of_memory(error);
    import->free_kept = free_catalogue;
    return vx_catalogue_open(*catalogue, import->job, error);
}

static void put_definition(struct vx_buf *out, const struct vx_game_block *block, int32_t version)
{
    struct vx_state state = vx_state_of(block);
    struct vx_looks looks = block->looks;
    struct vx_color color = {(uint8_t)(looks.rgba >> 24), (uint8_t)(looks.rgba >> 16),
                             (uint8_t)(looks.rgba >> 8), (uint8_t)looks.rgba};
    bool is_clear = color.a < UINT8_MAX;
    vx_put_map(out, 9 + (looks.shape_transform != 0));
    vx_put_str(vx_key(out, "name"), state.name);
    vx_put_map(vx_key(out, "state"), state.count);
    for (size_t i = 0; i < state.count; i++) {
        vx_put_str(out, state.properties[i].key);
        vx_put_str(out, state.properties[i].value);
    }
    vx_put_int(vx_key(out, VX_VERSION_FIELD), version);
    vx_put_text(vx_key(out, "color"), vx_color_text(color).text);
    vx_put_text(vx_key(out, "shapeId"), looks.shape);
    if (looks.shape_transform)
        vx_put_uint(vx_key(out, "shapeTransform"), looks.shape_transform);
    vx_put_text(vx_key(out, "alphaMode"), is_clear                     ? "blend"
                                          : looks.nature == VX_FOLIAGE ? "mask"
                                                                       : "opaque");
    vx_put_bool(vx_key(out, "collidable"), looks.nature < VX_SLIGHT);
    vx_put_bool(vx_key(out, "blocksLight"), looks.nature == VX_SOLID || looks.nature > VX_SLIGHT);
    /* Without a texture there are no holes to see the inner faces through. */
    vx_put_bool(vx_key(out, "cullCoveredFaces"), is_clear || looks.nature == VX_FOLIAGE);
}

enum vx_code vx_intake_block(struct vx_import *import, struct vx_game_block *block, int32_t version,
                             struct vx_error *error)
{
    if (!block || block->number)
        return VX_OK;
    struct vx_buf definition = {0};
    uint32_t block_id = 0;
    put_definition(&definition, block, version);
    enum vx_code code = vx_import_block(import, &definition, &block_id, error);
    vx_buf_free(&definition);
    if (code == VX_OK)
        block->number = block_id;
    return code;
}

enum vx_code vx_intake_section(struct vx_import *import, struct vx_import_layer *layer,
                               struct vx_point key, const struct vx_section *section,
                               const struct vx_attachment *attachment,
                               const struct vx_buf *entities, struct vx_error *error)
{
    vx_cell cells[VX_CHUNK_CELLS];
    for (size_t i = 0; i < section->palette_size; i++)
        cells[i] =
            vx_cell_of(vx_voxel_of(section->palette[i] ? section->palette[i]->number : 0, 0), 0);
    struct vx_chunk *chunk = vx_chunk_new(cells, section->palette_size, section->indices);
    if (!chunk)
        return vx_out_of_memory(error);
    size_t count = 0;
    const struct vx_block_entity *inside = vx_entities_in(entities, key, &count);
    enum vx_code code = vx_extras_give(import->job, chunk, attachment, inside, count, error);
    if (code == VX_OK)
        code = vx_import_chunk(import, layer, key, chunk, error);
    vx_release(chunk);
    return code;
}
