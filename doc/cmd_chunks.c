/* `chunks-replaced`. */
#include "doc/chunk_codec.h"
#include "doc/tree.h"
#include "doc/txn.h"

enum {
    MAX_INFLATED_BYTES = 512 << 20, /* In a submit. */
};

/* The last chunk that was decoded. Generated content often repeats it. */
struct decoded {
    const struct vx_value *from;
    struct vx_chunk *chunk;
    struct vx_buf plain;
};

static enum vx_code decode(struct vx_txn *txn, const struct vx_value *bytes, struct decoded *last)
{
    if (last->from && last->from->type == bytes->type &&
        vx_str_equal(vx_value_str(last->from), vx_value_str(bytes)))
        return VX_OK;
    vx_release(last->chunk);
    *last = (struct decoded){.plain = last->plain};
    if (bytes->type == VX_NIL)
        return VX_OK;
    if (bytes->type != VX_STR)
        VX_TRY(vx_expect(bytes, VX_BIN, txn->error));
    VX_TRY(vx_spend(txn->work, 4 * (size_t)VX_COST_GRID + 10 * (size_t)bytes->size));
    vx_buf_reset(&last->plain);
    VX_TRY(txn->work->source->inflate(vx_value_str(bytes), bytes->type == VX_STR,
                                      VX_MAX_CHUNK_BYTES, &last->plain, txn->error));
    VX_TRY(vx_spend(txn->work, last->plain.size));
    if ((txn->inflated_bytes += last->plain.size) > MAX_INFLATED_BYTES)
        return vx_fail(txn->error, VX_TOO_LARGE,
                       "the submit's chunks inflate to more than %d bytes", MAX_INFLATED_BYTES);
    last->from = bytes;
    VX_TRY(vx_chunk_decode(vx_buf_str(&last->plain), &last->chunk, txn->error));
    /* It is bound for the disk. Compressed now, an import's commit need not wait for that. */
    struct vx_str packed;
    return txn->work->spills ? vx_chunk_packed(last->chunk, txn->work, &packed) : VX_OK;
}

static enum vx_code replace(struct vx_txn *txn, const struct vx_value *item, struct decoded *last)
{
    struct vx_point key;
    VX_TRY(vx_read_keyed_chunk(item, &key, txn->error));
    VX_TRY(vx_within_item(decode(txn, &item->items[3], last), txn->error, "", 3));
    struct vx_chunk *chunk = last->chunk;

    struct vx_box room = vx_clip_to_chunk(vx_layer_local(txn->layer, vx_world_box()), key);
    if (chunk && !vx_box_equal(room, vx_whole_chunk()) &&
        (vx_box_is_empty(room) || !vx_box_contains(room, vx_chunk_bounds(chunk))))
        return vx_fail(txn->error, VX_INVALID, "a voxel would lie outside the world");
    VX_TRY(vx_txn_observe(txn, txn->layer,
                          vx_box_moved(vx_cells_of(vx_cube(key, 1)), txn->layer->fields.position)));
    return vx_tree_store(&txn->layer->chunks, key,
                         chunk && (chunk->voxels || chunk->data_count) ? chunk : NULL, txn->work);
}

enum vx_code vx_cmd_chunks_replaced(struct vx_txn *txn, const struct vx_value *metadata)
{
    const struct vx_value *chunks = NULL;
    VX_TRY(vx_get(metadata, "chunks", VX_REQUIRED, VX_ARRAY, &chunks, txn->error));
    VX_TRY(vx_txn_touch(txn, chunks->size));
    vx_txn_echo(txn, 0);
    struct decoded last = {0};
    enum vx_code code = VX_OK;
    for (unsigned i = 0; code == VX_OK && i < chunks->size; i++)
        code = vx_within_item(replace(txn, &chunks->items[i], &last), txn->error, "chunks", i);
    vx_release(last.chunk);
    vx_buf_free(&last.plain);
    return code;
}
