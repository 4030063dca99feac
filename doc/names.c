/* Keeps the names of voxel layers unique. */
#include <stdio.h>

#include "doc/doc.h"

/* N if `name` is `stem (N)`, else 0. */
static unsigned suffix_of(struct vx_str name, struct vx_str stem)
{
    if (name.size < stem.size + 4 || memcmp(name.bytes, stem.bytes, stem.size) != 0 ||
        memcmp(name.bytes + stem.size, " (", 2) != 0 || name.bytes[stem.size + 2] == '0' ||
        name.bytes[name.size - 1] != ')')
        return 0;
    unsigned number = 0;
    for (size_t i = stem.size + 2; i < name.size - 1; i++) {
        if (name.bytes[i] < '0' || name.bytes[i] > '9' || number > VX_MAX_LAYERS)
            return 0;
        number = number * 10 + (unsigned)(name.bytes[i] - '0');
    }
    return number <= VX_MAX_LAYERS ? number : 0;
}

enum vx_code vx_make_name_unique(const struct vx_doc *doc, struct vx_layer *layer,
                                 struct vx_error *error)
{
    struct vx_layer_fields fields = layer->fields;
    bool clash = false, taken[VX_MAX_LAYERS + 2] = {0};
    for (uint32_t i = 0; layer->kind == VX_LAYER && i < doc->layer_count; i++) {
        if (doc->layers[i].handle != layer->handle) {
            clash |= vx_str_equal(doc->layers[i].fields.name, fields.name);
            taken[suffix_of(doc->layers[i].fields.name, fields.name)] = true;
        }
    }
    if (!clash)
        return VX_OK;
    unsigned number = 1;
    while (taken[number])
        number++;
    char name[VX_MAX_NAME_BYTES + 1];
    if (snprintf(name, sizeof name, "%.*s (%u)", (int)fields.name.size, fields.name.bytes,
                 number) >= (int)sizeof name)
        return vx_fail(error, VX_TOO_LARGE, "the name is taken, and too long for a suffix");
    fields.name = vx_str(name);
    return vx_layer_write(layer, &fields, error);
}
