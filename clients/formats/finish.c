#include "formats/finish.h"

#include <math.h>

static double fraction(const struct vx_value *group, const char *name, double otherwise)
{
    const struct vx_value *field = vx_field(group, name);
    bool is_number = field && (field->type == VX_INT || field->type == VX_REAL);
    return is_number ? fmin(fmax(vx_value_real(field), 0), 1) : otherwise;
}

struct vx_finish vx_finish_of(const struct vx_value *info, struct vx_str id)
{
    const struct vx_value *groups = vx_field(info, "materialGroups"), *group = NULL;
    for (uint32_t i = 0; id.size && groups && groups->type == VX_ARRAY && i < groups->size; i++)
        if (vx_str_equal(vx_field_str(&groups->items[i], "id"), id))
            group = &groups->items[i];
    struct vx_finish finish = {fraction(group, "metalness", 0), fraction(group, "roughness", 1),
                               .opacity = fraction(group, "opacity", 1)};
    struct vx_color *light = &finish.emissive;
    if (vx_read_color(vx_field(group, "emissive"), light) && (light->r || light->g || light->b))
        finish.glow = fraction(group, "emissiveIntensity", 1);
    return finish;
}
