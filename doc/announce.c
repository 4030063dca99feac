#include "doc/announce.h"

void vx_put_action(struct vx_buf *out, const char *action, size_t more_pairs)
{
    vx_put_map(out, 1 + more_pairs);
    vx_put_text(vx_key(out, "action"), action);
}

static void put_id(struct vx_buf *out, const struct vx_layer *layer)
{
    vx_put_str(vx_key(out, vx_layer_kinds[layer->kind].id_field), layer->fields.id);
}

void vx_put_command(struct vx_buf *out, const char *action, const struct vx_layer *layer,
                    size_t pairs, size_t more)
{
    vx_put_action(out, action, 2 + more);
    put_id(out, layer);
    vx_put_map(vx_key(out, "metadata"), pairs);
}

void vx_put_options(struct vx_buf *out, const struct vx_layer_fields *fields, bool with_name)
{
    vx_put_map(vx_key(out, "options"), 3U + with_name + (fields->generator.size > 0));
    if (with_name)
        vx_put_str(vx_key(out, "name"), fields->name);
    vx_put_bool(vx_key(out, "visible"), fields->visible);
    vx_put_text(vx_key(out, "compositing"), vx_compositing_names[fields->compositing]);
    if (fields->generator.size)
        vx_buf_append_str(vx_key(out, "generator"), fields->generator);
    vx_buf_append_str(vx_key(out, "properties"), fields->properties);
}

void vx_announce_added(struct vx_buf *out, const struct vx_layer *layer)
{
    if (layer->kind == VX_TEMPLATE) {
        vx_put_action(out, "template-defined", 1);
        vx_put_layer(vx_key(out, "template"), layer, 0);
        return;
    }
    if (layer->kind == VX_OBJECT_LAYER) {
        vx_put_command(out, "object-layer-added", layer, 2, 0);
        vx_put_bool(vx_key(out, "visible"), layer->fields.visible);
    } else {
        vx_put_command(out, "added", layer, 4, 0);
        vx_put_str(vx_key(out, "name"), layer->fields.name);
        vx_put_str(vx_key(out, "rank"), layer->fields.rank);
        vx_put_options(out, &layer->fields, false);
    }
    vx_put_uint(vx_key(out, "handle"), layer->handle);
}

void vx_announce_removed(struct vx_buf *out, const struct vx_layer *layer)
{
    if (layer->kind == VX_TEMPLATE) {
        vx_put_action(out, "template-removed", 1);
        put_id(out, layer);
    } else {
        vx_put_command(out, layer->kind == VX_LAYER ? "removed" : "object-layer-removed", layer, 0,
                       0);
    }
}

void vx_announce_updated(struct vx_buf *out, const struct vx_layer *layer)
{
    if (layer->kind == VX_LAYER) {
        vx_put_command(out, "updated", layer, 1, 0);
        vx_put_options(out, &layer->fields, true);
    } else if (layer->kind == VX_OBJECT_LAYER) {
        vx_put_command(out, "object-layer-updated", layer, 1, 0);
        vx_put_map(vx_key(out, "patch"), 1);
        vx_put_bool(vx_key(out, "visible"), layer->fields.visible);
    } else {
        vx_put_action(out, "template-updated", 2);
        put_id(out, layer);
        vx_put_map(vx_key(out, "patch"), 3);
        vx_put_str(vx_key(out, "name"), layer->fields.name);
        vx_put_point(vx_key(out, "pivot"), layer->fields.pivot);
        vx_buf_append_str(vx_key(out, "properties"), layer->fields.properties);
    }
}

void vx_announce_rank(struct vx_buf *out, const struct vx_layer *layer)
{
    vx_put_command(out, "layer-moved", layer, 1, 0);
    vx_put_str(vx_key(out, "rank"), layer->fields.rank);
}

void vx_announce_position(struct vx_buf *out, const struct vx_layer *layer, struct vx_point from)
{
    vx_put_command(out, "position-updated", layer, 3, 0);
    vx_put_uint(vx_key(out, "handle"), layer->handle);
    vx_put_point(vx_key(out, "from"), from);
    vx_put_point(vx_key(out, "position"), layer->fields.position);
}

void vx_announce_stale(struct vx_buf *out, const struct vx_layer *layer, struct vx_box keys)
{
    vx_put_command(out, "stale", layer, 3, 0);
    vx_put_uint(vx_key(out, "handle"), layer->handle);
    vx_put_corners(out, keys);
}

/* An object's fields go in `metadata`, and those of other entries at the top. */
static void start_entry_command(struct vx_buf *out, const char *action,
                                const struct vx_layer *layer, size_t pairs)
{
    if (layer)
        vx_put_command(out, action, layer, pairs, 0);
    else
        vx_put_action(out, action, pairs);
}

void vx_announce_entry(struct vx_buf *out, enum vx_list_kind kind, const struct vx_layer *layer,
                       struct vx_row row, const struct vx_row *after)
{
    start_entry_command(out, vx_lists[kind].set_action, layer, after ? 2 : 1);
    vx_buf_append_str(vx_key(out, vx_lists[kind].field), row.bytes);
    if (after && after->id.bytes)
        vx_put_row_id(vx_key(out, "after"), kind, after->id);
    else if (after)
        vx_put_bool(vx_key(out, "after"), false);
}

void vx_announce_entry_removed(struct vx_buf *out, enum vx_list_kind kind,
                               const struct vx_layer *layer, struct vx_str id)
{
    start_entry_command(out, vx_lists[kind].remove_action, layer, 1);
    vx_put_row_id(vx_key(out, vx_lists[kind].id_field), kind, id);
}

/* The metadata of a command with this action and a handle, else NULL. */
static const struct vx_value *read_handled(const struct vx_value *command, const char *action,
                                           uint32_t *handle)
{
    const struct vx_value *metadata = vx_field(command, "metadata");
    const struct vx_value *number = vx_field(metadata, "handle");
    if (!number || number->type != VX_INT || !vx_field_is(command, "action", action))
        return NULL;
    *handle = (uint32_t)number->integer;
    return metadata;
}

bool vx_read_stale(const struct vx_value *command, uint32_t *handle, struct vx_box *keys)
{
    const struct vx_value *metadata = read_handled(command, "stale", handle);
    struct vx_error ignored;
    return metadata && vx_get_box(metadata, VX_REQUIRED, keys, &ignored) == VX_OK;
}

bool vx_read_move(const struct vx_value *command, uint32_t *handle, struct vx_point *from,
                  struct vx_point *to)
{
    const struct vx_value *metadata = read_handled(command, "position-updated", handle);
    struct vx_error ignored;
    return metadata && vx_get_position(metadata, "from", VX_REQUIRED, from, &ignored) == VX_OK &&
           vx_get_position(metadata, "position", VX_REQUIRED, to, &ignored) == VX_OK;
}
