/* Gives on_update what vx_replica_changes says. */
#include "client.h"

_Static_assert((int)VOXSYNC_TEMPLATE == VX_TEMPLATE &&
                   (int)VOXSYNC_OBJECT_LAYER == VX_OBJECT_LAYER &&
                   (int)VOXSYNC_LIST == VX_LAYER_KINDS,
               "kinds are numbered alike");

static bool read_chunks(const struct vx_value *keys, struct vx_arena *arena,
                        struct voxsync_update *update)
{
    struct voxsync_point *chunks = vx_arena_alloc(arena, keys->size * sizeof *chunks);
    for (; chunks && update->chunk_count < keys->size; update->chunk_count++) {
        struct vx_point key = vx_point_in(keys->items[update->chunk_count].items);
        chunks[update->chunk_count] = (struct voxsync_point){key.x, key.y, key.z};
    }
    update->chunks = chunks;
    return chunks;
}

static bool read_objects(const struct vx_value *ids, struct vx_arena *arena,
                         struct voxsync_update *update)
{
    const char **objects = vx_arena_alloc(arena, ids->size * sizeof *objects);
    for (size_t i = 0; objects && i < ids->size; i++)
        if (!(objects[i] = vx_arena_copy(arena, vx_value_str(&ids->items[i])).bytes))
            return false;
    update->objects = objects;
    update->object_count = ids->size;
    return objects;
}

static enum vx_code tell(const struct voxsync_client *client, const struct vx_value *item,
                         struct vx_arena *arena, struct vx_error *fault)
{
    const struct vx_value *chunks = vx_field(item, "chunks"), *objects = vx_field(item, "objects");
    const struct vx_value *id = vx_field(item, "list");
    struct voxsync_update update = {.kind = VOXSYNC_LIST,
                                    .added = vx_field_is(item, "change", "added"),
                                    .removed = vx_field_is(item, "change", "removed"),
                                    .fields = !id && vx_field(item, "fields")->boolean};
    while (!id)
        id = vx_field(item, vx_layer_kinds[--update.kind].id_field);
    if (!(update.id = vx_arena_copy(arena, vx_value_str(id)).bytes) ||
        (chunks && chunks->size && !read_chunks(chunks, arena, &update)) ||
        (objects && objects->size && !read_objects(objects, arena, &update)))
        return vx_out_of_memory(fault);
    client->options.on_update(client->options.context, &update);
    return VX_OK;
}

void vxc_tell_updates(struct voxsync_client *client)
{
    struct vx_cause cause = {.blame = VX_BLAME_REFUSAL};
    struct vx_buf bytes = {0};
    struct vx_arena arena = {0};
    struct vx_value items = {.type = VX_ARRAY};
    if (!client->options.on_update)
        return;
    enum vx_code code = vx_replica_changes(client->replica, &bytes, &cause.error);
    if (code == VX_OK && bytes.size)
        code = vx_value_parse(vx_buf_str(&bytes), &arena, &items, &cause.error);
    for (uint32_t i = 0; code == VX_OK && i < items.size; i++)
        code = tell(client, &items.items[i], &arena, &cause.error);
    client->had_news |= bytes.size > 0;
    vx_arena_free(&arena);
    vx_buf_free(&bytes);
    /* The application would go on showing what is no longer there. */
    if (code != VX_OK)
        vx_replica_stop(client->replica, &cause);
}
