#include "doc/stale.h"

#include "doc/pack.h"
#include "doc/tree.h"

enum {
    MAX_BOXES = 64,     /* For all layers together, or one each if there are more layers. */
    NEARBY_CHUNKS = 64, /* A box may take in this many unchanged chunks to reach a changed one. */
};

struct cover {
    struct vx_box boxes[MAX_BOXES];
    size_t count, limit;
};

static enum vx_code cover_key(void *context, struct vx_point key, struct vx_part *before,
                              struct vx_part *after)
{
    (void)before;
    (void)after;
    struct cover *cover = context;
    struct vx_box chunk = vx_cube(key, 1), *best = NULL;
    double least = 0;
    for (struct vx_box *box = cover->boxes; box < cover->boxes + cover->count; box++) {
        double growth = vx_box_volume(vx_box_union(*box, chunk)) - vx_box_volume(*box);
        if (!best || growth < least) {
            best = box;
            least = growth;
        }
    }
    if (best && (cover->count == cover->limit || least <= NEARBY_CHUNKS + vx_box_volume(*best)))
        *best = vx_box_union(*best, chunk);
    else
        cover->boxes[cover->count++] = chunk;
    return VX_OK;
}

static void put_command(struct vx_buf *out, const struct vx_layer *layer, struct vx_box keys)
{
    vx_put_command(out, "stale", layer->fields.id, 3);
    vx_put_uint(vx_key(out, "handle"), layer->handle);
    vx_put_corners(out, keys);
}

enum vx_code vx_put_stale(struct vx_buf *out, const struct vx_doc *before,
                          const struct vx_doc *after, struct vx_work *work, uint32_t *count)
{
    uint32_t first = *count;
    for (uint32_t i = 0; i < after->layer_count; i++) {
        const struct vx_layer *layer = &after->layers[i];
        const struct vx_layer *was = vx_doc_layer_by_handle(before, layer->handle);
        struct cover cover;
        cover.count = 0;
        cover.limit = *count - first < MAX_BOXES ? MAX_BOXES - (*count - first) : 1;
        VX_TRY(vx_tree_diff(was ? was->chunks : NULL, layer->chunks, work, cover_key, &cover));
        for (size_t box = 0; box < cover.count; box++, ++*count)
            put_command(out, layer, cover.boxes[box]);
    }
    return VX_OK;
}

bool vx_read_stale(const struct vx_value *command, uint32_t *handle, struct vx_box *keys)
{
    const struct vx_value *metadata = vx_field(command, "metadata");
    struct vx_error ignored;
    int64_t number = 0;
    bool is_stale =
        vx_field_is(command, "action", "stale") &&
        vx_get_int(metadata, "handle", VX_REQUIRED, 1, UINT32_MAX, &number, &ignored) == VX_OK &&
        vx_get_box(metadata, VX_REQUIRED, keys, &ignored) == VX_OK;
    *handle = (uint32_t)number;
    return is_stale;
}
