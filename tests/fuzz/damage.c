#include "damage.h"

static size_t place_in(const struct vx_buf *file, const struct vx_value *offset)
{
    int64_t size = (int64_t)file->size;
    return offset->type == VX_INT ? (size_t)((offset->integer % size + size) % size) : 0;
}

bool damage_file(struct vx_buf *file, const struct cue *cue)
{
    const struct vx_value *poke = vx_field(&cue->value, "poke");
    const struct vx_value *cut = vx_field(&cue->value, "cut");
    if (cut && file->size)
        file->size = place_in(file, cut);
    for (size_t i = 1; poke && poke->type == VX_ARRAY && i < poke->size && file->size; i++)
        if (poke->items[i].type == VX_INT)
            file->bytes[(place_in(file, poke->items) + i - 1) % file->size] =
                (char)poke->items[i].integer;
    return poke || cut;
}
