#include "formats/jolly/jolly.h"

void vx_jolly_remove_field(struct vx_value *map, const char *name)
{
    struct vx_value *field = vx_jolly_field(map, name);
    if (field)
        memmove(field - 1, &map->items[2 * (size_t)--map->size], 2 * sizeof *field);
}

void vx_jolly_rename_field(const struct vx_value *map, const char *from, const char *to)
{
    if (!vx_field(map, from) || vx_field(map, to))
        return;
    struct vx_value *renamed = vx_jolly_field(map, from);
    /* The new name may be there with null, and a key must not be repeated. */
    for (size_t i = 0; i < map->size; i++)
        if (vx_str_is(vx_value_str(&map->items[2 * i]), to))
            map->items[2 * i] = vx_value_text(from);
    renamed[-1] = vx_value_text(to);
}
