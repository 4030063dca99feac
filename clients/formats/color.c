#include "formats/color.h"

#include <stdio.h>
#include <stdlib.h>

bool vx_read_color(const struct vx_value *field, struct vx_color *color)
{
    bool has_color = field && field->type == VX_STR && (field->size == 7 || field->size == 9);
    char digits[] = "ffffffff";
    if (has_color)
        memcpy(digits, field->bytes + 1, field->size - 1);
    unsigned long rgba = strtoul(digits, NULL, 16);
    *color = (struct vx_color){(uint8_t)(rgba >> 24), (uint8_t)(rgba >> 16), (uint8_t)(rgba >> 8),
                               (uint8_t)rgba};
    return has_color;
}

bool vx_block_color(const struct vx_value *block, struct vx_color *color)
{
    return vx_read_color(vx_field(block, "color"), color);
}

struct vx_color vx_shown_color(const struct vx_value *block, uint32_t block_id)
{
    struct vx_color color;
    if (vx_block_color(block, &color))
        return color;
    /* Seven bits a channel, around the middle. */
    uint32_t mixed = block_id * UINT32_C(0x9e3779b1);
    return (struct vx_color){(uint8_t)(80 + (mixed >> 25)), (uint8_t)(80 + (mixed >> 18 & 127)),
                             (uint8_t)(80 + (mixed >> 11 & 127)), UINT8_MAX};
}

struct vx_color_text vx_color_text(struct vx_color color)
{
    struct vx_color_text out;
    snprintf(out.text, sizeof out.text, "#%02x%02x%02x%02x", color.r, color.g, color.b, color.a);
    if (color.a == UINT8_MAX)
        out.text[strlen("#rrggbb")] = '\0';
    return out;
}
