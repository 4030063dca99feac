#include "sync/replica/mirror.h"

#include "doc/announce.h"
#include "doc/apply.h"
#include "doc/chunk_codec.h"
#include "doc/tree.h"

void vx_mirror_free(struct vx_mirror *mirror)
{
    vx_mirror_drop_incoming(mirror);
    vx_doc_release(mirror->doc);
    vx_change_free(&mirror->scratch);
    vx_buf_free(&mirror->plain);
}

/* The last chunk that was decoded. Terrain often repeats it. */
struct decoded {
    struct vx_str stream;
    struct vx_chunk *chunk;
};

static enum vx_code decode(struct vx_mirror *mirror, struct vx_str stream, struct decoded *last,
                           struct vx_error *error)
{
    size_t size = VX_MAX_CHUNK_BYTES;
    if (last->chunk && vx_str_equal(stream, last->stream))
        return VX_OK;
    vx_release(last->chunk);
    *last = (struct decoded){.stream = stream};
    if (!vx_buf_reserve(&mirror->plain, size))
        return vx_out_of_memory(error);
    if (!mirror->inflate(mirror->context, stream, mirror->plain.bytes, &size))
        return vx_fail(error, VX_INVALID, "the chunk does not inflate");
    return vx_chunk_decode((struct vx_str){mirror->plain.bytes, size}, &last->chunk, error);
}

static enum vx_code take_chunk(struct vx_mirror *mirror, const struct vx_value *item,
                               struct vx_layer *layer, struct decoded *last, struct vx_work *work)
{
    struct vx_point key;
    VX_TRY(vx_read_keyed_chunk(item, &key, work->error));
    VX_TRY(vx_expect(&item->items[3], VX_BIN, work->error));
    VX_TRY(decode(mirror, vx_value_str(&item->items[3]), last, work->error));
    return vx_tree_put(&layer->chunks, key, last->chunk, work);
}

enum vx_code vx_mirror_take_chunks(struct vx_mirror *mirror, const struct vx_value *message,
                                   struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    enum vx_layer_kind kind = vx_field(message, "templateId") ? VX_TEMPLATE : VX_LAYER;
    struct vx_layer *layer = NULL;
    struct vx_box keys = {0};
    const struct vx_value *chunks = NULL;
    if (mirror->awaits_state)
        return VX_OK;
    mirror->is_whole = false;
    VX_TRY(vx_doc_own(&mirror->doc, &work));
    VX_TRY(vx_get_layer(mirror->doc, kind, message, vx_layer_kinds[kind].id_field, VX_REQUIRED,
                        &layer, error));
    VX_TRY(vx_get_box(message, VX_REQUIRED, &keys, error));
    VX_TRY(vx_get(message, "chunks", VX_REQUIRED, VX_ARRAY, &chunks, error));
    enum vx_code code = vx_tree_clear(&layer->chunks, keys, &work);
    struct decoded last = {0};
    for (unsigned i = 0; code == VX_OK && i < chunks->size; i++)
        code = vx_within_item(take_chunk(mirror, &chunks->items[i], layer, &last, &work), error,
                              "chunks", i);
    vx_release(last.chunk);
    return code;
}

static enum vx_code take_command(struct vx_mirror *mirror, const struct vx_value *command,
                                 struct vx_work *work)
{
    const struct vx_value *effects = vx_field(command, "effects");
    struct vx_point from, to;
    uint32_t handle = 0;
    if (effects)
        return vx_mirror_take_commands(mirror, effects, work->error);
    mirror->awaits_state |= vx_field_is(command, "action", "reset");
    if (mirror->awaits_state || vx_field_is(command, "action", "stale")) {
        mirror->is_whole = false;
        return VX_OK;
    }
    if (command->type == VX_MAP && vx_read_move(command, &handle, &from, &to))
        mirror->is_whole &=
            vx_box_equal(vx_area_keys_at(&mirror->area, from), vx_area_keys_at(&mirror->area, to));
    return vx_follow(&mirror->doc, command, vx_mirror_limit(mirror), &mirror->scratch, work);
}

enum vx_code vx_mirror_take_commands(struct vx_mirror *mirror, const struct vx_value *commands,
                                     struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    VX_TRY(vx_expect(commands, VX_ARRAY, error));
    for (unsigned i = 0; i < commands->size; i++)
        VX_TRY(take_command(mirror, &commands->items[i], &work));
    return VX_OK;
}

struct copying {
    struct vx_layer *to;
    struct vx_work work;
};

static enum vx_code copy_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct copying *copying = context;
    return vx_tree_put(&copying->to->chunks, key, leaf, &copying->work);
}

static enum vx_code fill_in_box(struct vx_mirror *mirror, uint32_t handle, struct vx_box keys,
                                const struct vx_doc *guess, struct vx_error *error)
{
    struct copying copying = {.work = vx_blocking_work(NULL, error)};
    VX_TRY(vx_doc_own(&mirror->doc, &copying.work));
    struct vx_layer *to = copying.to = vx_doc_layer_by_handle(mirror->doc, handle);
    const struct vx_layer *from = to ? vx_doc_layer(guess, to->kind, to->fields.id) : NULL;
    if (!from || !vx_point_equal(from->fields.position, to->fields.position))
        return VX_OK;
    VX_TRY(vx_tree_clear(&to->chunks, keys, &copying.work));
    return vx_tree_walk(from->chunks, keys, &copying.work, copy_chunk, &copying);
}

enum vx_code vx_mirror_fill_in(struct vx_mirror *mirror, const struct vx_value *commands,
                               struct vx_doc *guess, struct vx_error *error)
{
    if (mirror->awaits_state) {
        vx_doc_release(mirror->doc);
        mirror->doc = vx_doc_retain(guess);
        return VX_OK;
    }
    for (const struct vx_value *at = commands->items; at < commands->items + commands->size; at++) {
        const struct vx_value *effects = vx_field(at, "effects");
        struct vx_box keys;
        uint32_t handle = 0;
        if (effects)
            VX_TRY(vx_mirror_fill_in(mirror, effects, guess, error));
        else if (vx_read_stale(at, &handle, &keys))
            VX_TRY(fill_in_box(mirror, handle, keys, guess, error));
    }
    return VX_OK;
}

enum vx_code vx_mirror_set_area(struct vx_mirror *mirror, const struct vx_area *area,
                                struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    mirror->area = *area;
    mirror->is_whole = false;
    VX_TRY(vx_doc_own(&mirror->doc, &work));
    return vx_area_crop_all(area, mirror->doc, &work);
}
