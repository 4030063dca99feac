#include "doc/area.h"

#include "doc/pack.h"
#include "doc/tree.h"

static const char *const names[] = {[VX_AREA_ALL] = "all", [VX_AREA_NONE] = "none", NULL};

enum vx_code vx_read_area(const struct vx_value *value, struct vx_area *area,
                          struct vx_error *error)
{
    struct vx_area read = {.kind = VX_AREA_ALL};
    if (value && value->type == VX_MAP) {
        read.kind = VX_AREA_BOX;
        VX_TRY(vx_get_box(value, VX_REQUIRED, &read.box, error));
    } else if (value && vx_expect_choice(value, names, &read.kind, error) != VX_OK) {
        return vx_fail(error, VX_INVALID, "expected \"all\", \"none\" or {min, max}");
    }
    *area = read;
    return VX_OK;
}

void vx_put_area(struct vx_buf *out, const struct vx_area *area)
{
    if (area->kind == VX_AREA_BOX) {
        vx_put_map(out, 2);
        vx_put_corners(out, area->box);
    } else {
        vx_put_text(out, names[area->kind]);
    }
}

enum vx_code vx_area_crop(const struct vx_area *area, struct vx_layer *layer, struct vx_work *work)
{
    struct vx_box outside[VX_BOX_SIDES];
    size_t count = vx_box_minus(vx_all_keys(), vx_area_keys(area, layer), outside);
    for (size_t i = 0; i < count; i++)
        VX_TRY(vx_tree_clear(&layer->chunks, outside[i], work));
    return VX_OK;
}

enum vx_code vx_area_crop_all(const struct vx_area *area, struct vx_doc *doc, struct vx_work *work)
{
    for (uint32_t i = 0; area->kind != VX_AREA_ALL && i < doc->count; i++)
        VX_TRY(vx_area_crop(area, &doc->layers[i], work));
    return VX_OK;
}
