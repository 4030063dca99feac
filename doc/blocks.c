#include "doc/blocks.h"

enum vx_code vx_doc_block(const struct vx_doc *doc, uint32_t block_id, struct vx_arena *arena,
                          struct vx_work *work, struct vx_value *definition)
{
    struct vx_str id = vx_block_row_id(block_id, arena);
    if (!id.bytes)
        return vx_out_of_memory(work->error);
    struct vx_row row;
    *definition = (struct vx_value){.type = VX_NIL};
    VX_TRY(vx_table_get(&doc->lists[VX_BLOCKS], id, (struct vx_rows){arena, work}, &row));
    return row.id.bytes ? vx_value_parse(row.bytes, arena, definition, work->error) : VX_OK;
}

static enum vx_code look_up(struct vx_collision *collision, uint32_t block_id, bool *collidable)
{
    struct vx_arena arena = {0};
    struct vx_value definition;
    *collidable = true;
    enum vx_code code =
        vx_doc_block(collision->doc, block_id, &arena, collision->work, &definition);
    if (code == VX_OK)
        code = vx_get_bool(&definition, "collidable", collidable, collision->work->error);
    vx_arena_free(&arena);
    return code;
}

enum vx_code vx_collides(struct vx_collision *collision, vx_cell cell, bool *collides)
{
    const uint32_t ids[] = {vx_block_of(vx_first(cell)), vx_block_of(vx_partner(cell))};
    *collides = false;
    for (unsigned i = 0; i < 2 && ids[i] && !*collides; i++) {
        size_t place = ids[i] % VX_REMEMBERED_BLOCKS;
        if (collision->known[place].block_id != ids[i])
            VX_TRY(look_up(collision, ids[i], &collision->known[place].collidable));
        collision->known[place].block_id = ids[i];
        *collides = collision->known[place].collidable;
    }
    return VX_OK;
}
