/* A job is a run of MessagePack arrays: first the places, and then each visible layer, each chunk
 * near a place, and each block that those chunks use. */
#include "clients/js/wasm/job.h"

#include "doc/chunk_codec.h"
#include "doc/mesh_dirty.h"
#include "doc/pack.h"
#include "doc/tree.h"

static const enum vx_type places_shape[] = {VX_BIN};
static const enum vx_type layer_shape[] = {VX_INT, VX_BIN};
static const enum vx_type chunk_shape[] = {VX_INT, VX_INT, VX_INT, VX_INT, VX_BIN};
static const enum vx_type block_shape[] = {VX_STR, VX_BIN};

#define HAS_SHAPE(value, shape) vx_value_has_shape(value, shape, sizeof(shape) / sizeof *(shape))

struct packing {
    const struct vx_doc *doc;
    struct vx_buf *out;
    struct vx_work *work;
    struct vx_mesh_dirty near;
    struct vx_mesh_table blocks; /* The ids that have been seen. */
    struct vx_arena arena;
    struct vx_buf encoded;
};

static enum vx_code put_block(struct packing *packing, uint32_t block_id)
{
    if (!block_id || vx_mesh_table_find(&packing->blocks, VX_BYTES_OF(block_id)))
        return VX_OK;
    struct vx_str id = vx_block_row_id(block_id, &packing->arena);
    struct vx_row row;
    if (!id.bytes || !vx_mesh_table_add(&packing->blocks, VX_BYTES_OF(block_id), &block_id, 0))
        return vx_out_of_memory(packing->work->error);
    VX_TRY(vx_table_get(&packing->doc->lists[VX_BLOCKS], id,
                        (struct vx_rows){&packing->arena, packing->work}, &row));
    if (row.id.bytes) {
        vx_put_array(packing->out, 2);
        vx_put_str(packing->out, row.id);
        vx_put_bin(packing->out, row.bytes);
    }
    return VX_OK;
}

static enum vx_code put_chunk(struct packing *packing, struct vx_mesh_place place,
                              const struct vx_chunk *chunk)
{
    vx_buf_reset(&packing->encoded);
    vx_chunk_encode(chunk, &packing->encoded);
    vx_put_array(packing->out, 5);
    vx_put_uint(packing->out, place.handle);
    vx_put_coordinates(packing->out, place.key);
    vx_put_bin(packing->out, vx_buf_str(&packing->encoded));
    for (unsigned entry = 0; entry < chunk->palette_size; entry++) {
        VX_TRY(put_block(packing, vx_block_of(vx_first(chunk->palette[entry]))));
        VX_TRY(put_block(packing, vx_block_of(vx_partner(chunk->palette[entry]))));
    }
    return vx_buf_check(&packing->encoded, packing->work->error);
}

/* A mesh reads just the chunks that a change to all its cells would make dirty. */
static enum vx_code find_near(struct packing *packing, struct vx_mesh_place place)
{
    const struct vx_layer *layer = vx_mesh_layer(packing->doc, place.handle);
    if (!layer ||
        !vx_point_equal(place.key, vx_point_max(vx_point_min(place.key, vx_point_all(VX_KEY_LIMIT)),
                                                vx_point_all(-VX_KEY_LIMIT))))
        return VX_OK;
    struct vx_point origin = vx_add(layer->fields.position, vx_origin_of(place.key));
    return vx_mesh_dirty_box(&packing->near, packing->doc, layer, vx_cube(origin, VX_CHUNK_EDGE),
                             packing->work);
}

static enum vx_code pack(struct packing *packing, struct vx_str places)
{
    const struct vx_doc *doc = packing->doc;
    struct vx_mesh_place place;
    vx_put_array(packing->out, 1);
    vx_put_bin(packing->out, places);
    for (const struct vx_layer *layer = doc->layers; layer < doc->layers + doc->layer_count;
         layer++) {
        if (!layer->fields.visible)
            continue;
        vx_put_array(packing->out, 2);
        vx_put_uint(packing->out, layer->handle);
        vx_put_bin(packing->out, vx_record_str(layer->record));
    }
    for (size_t at = 0; at + sizeof place <= places.size; at += sizeof place) {
        memcpy(&place, places.bytes + at, sizeof place);
        VX_TRY(find_near(packing, place));
    }
    for (size_t i = 0; i < VX_COUNT(&packing->near.places, struct vx_mesh_place); i++) {
        struct vx_chunk *chunk = NULL;
        place = VX_ITEMS(&packing->near.places, struct vx_mesh_place)[i];
        VX_TRY(vx_layer_chunk(vx_mesh_layer(doc, place.handle), place.key, packing->work, &chunk));
        enum vx_code code = chunk ? put_chunk(packing, place, chunk) : VX_OK;
        vx_release(chunk);
        VX_TRY(code);
    }
    return VX_OK;
}

enum vx_code vx_js_pack_job(const struct vx_doc *doc, struct vx_str places, struct vx_buf *out,
                            struct vx_work *work)
{
    struct packing packing = {.doc = doc, .out = out, .work = work};
    enum vx_code code = pack(&packing, places);
    vx_mesh_dirty_free(&packing.near);
    vx_mesh_table_free(&packing.blocks);
    vx_arena_free(&packing.arena);
    vx_buf_free(&packing.encoded);
    return code;
}

static enum vx_code take_layer(struct vx_doc *doc, const struct vx_value *items,
                               struct vx_error *error)
{
    struct vx_layer layer = {.handle = (uint32_t)items[0].integer};
    struct vx_record *record = vx_record_new(vx_value_str(&items[1]));
    enum vx_code code = record ? vx_layer_read(&layer, record, error) : vx_out_of_memory(error);
    if (code == VX_OK)
        code = vx_doc_insert(doc, &layer, error);
    vx_layer_release(&layer);
    vx_release(record);
    return code;
}

static enum vx_code take_chunk(struct vx_layer *layer, const struct vx_value *items,
                               struct vx_work *work)
{
    struct vx_chunk *chunk = NULL;
    VX_TRY(vx_chunk_decode(vx_value_str(&items[4]), &chunk, work->error));
    enum vx_code code = vx_tree_put(&layer->chunks, vx_point_in(&items[1]), chunk, work);
    vx_release(chunk);
    return code;
}

static enum vx_code take_item(struct vx_str *job, struct vx_doc *doc, struct vx_buf *places,
                              struct vx_rows in)
{
    struct vx_value item;
    struct vx_layer *layer = NULL;
    VX_TRY(vx_value_next(job, in.arena, &item, in.work->error));
    if (HAS_SHAPE(&item, places_shape)) {
        vx_buf_append_str(places, vx_value_str(item.items));
        return vx_buf_check(places, in.work->error);
    }
    if (HAS_SHAPE(&item, layer_shape))
        return take_layer(doc, item.items, in.work->error);
    if (HAS_SHAPE(&item, chunk_shape) && (layer = vx_doc_layer_by_handle(doc, item.items->integer)))
        return take_chunk(layer, item.items, in.work);
    if (HAS_SHAPE(&item, block_shape))
        return vx_table_append(
            &doc->lists[VX_BLOCKS],
            (struct vx_row){.id = vx_value_str(item.items), vx_value_str(&item.items[1])}, in);
    return vx_fail(in.work->error, VX_INVALID, "expected what `pack` gives");
}

enum vx_code vx_js_unpack_job(struct vx_str job, struct vx_doc *doc, struct vx_buf *places,
                              struct vx_work *work)
{
    struct vx_arena arena = {0};
    enum vx_code code = VX_OK;
    while (code == VX_OK && job.size)
        code = take_item(&job, doc, places, (struct vx_rows){&arena, work});
    vx_arena_free(&arena);
    return vx_within(code, work->error, "job");
}
