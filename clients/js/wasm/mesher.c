/* doc/mesh.h and doc/mesh_dirty.h for JavaScript. */
#include <stdlib.h>

#include "clients/js/wasm/binding.h"
#include "clients/js/wasm/job.h"
#include "doc/blit.h"
#include "doc/mesh_dirty.h"
#include "doc/pack.h"
#include "doc/query.h"

/* It meshes the version whose dirty chunks it last listed, so that the two always agree. */
struct follower {
    struct vx_mesh_options options;
    struct vx_doc *doc;
    struct vx_mesher *mesher;
};

/* src/mesher.ts reads this, and struct vx_batch, as words. */
static struct arrays {
    uint32_t vertex_count, index_count, batch_count;
    const char *bytes;
    size_t size;
    const struct vx_batch *batches;
    struct vx_point origin;
} arrays;

_Static_assert(sizeof arrays == 36 && sizeof(struct vx_batch) == 20, "src/mesher.ts has these");

static struct vx_mesh mesh;

EXPORT("newMesher") struct follower *new_mesher(bool greedy, bool occlusion)
{
    struct follower *follower = calloc(1, sizeof *follower);
    if (follower)
        follower->options = (struct vx_mesh_options){greedy, occlusion};
    else
        (void)vx_out_of_memory(&vx_js.error);
    return follower;
}

static void forget(struct follower *follower)
{
    if (follower->doc) {
        vx_mesher_free(follower->mesher);
        vx_doc_release(follower->doc);
    }
}

EXPORT("freeMesher") void free_mesher(struct follower *follower)
{
    forget(follower);
    free(follower);
}

static enum vx_code adopt(struct follower *follower, struct vx_doc *doc)
{
    struct vx_mesher *mesher = vx_js.out.failed ? NULL : vx_mesher_new(doc, follower->options);
    if (!mesher)
        return vx_out_of_memory(&vx_js.error);
    forget(follower);
    follower->doc = vx_doc_retain(doc);
    follower->mesher = mesher;
    return VX_OK;
}

/* Fills an empty document with one layer, which has what the query would read. */
static enum vx_code cut_out(const struct vx_query *query, struct vx_doc *excerpt)
{
    const struct vx_doc *doc = query->doc;
    struct vx_layer *named = NULL;
    struct vx_box box;
    VX_TRY(vx_query_layer(query, &named));
    VX_TRY(vx_query_box(query, VX_OPTIONAL, &box));
    VX_TRY(vx_doc_insert(excerpt, &(struct vx_layer){.handle = 1}, query->work->error));
    VX_TRY(vx_layer_write(excerpt->layers, &(struct vx_layer_fields){.visible = true},
                          query->work->error));
    excerpt->lists[VX_BLOCKS] = vx_table_retain(&doc->lists[VX_BLOCKS]);
    for (uint32_t at = 0; at < doc->count; at++) {
        const struct vx_layer *layer = &doc->layers[at];
        struct vx_blit blit = {layer->chunks,
                               vx_layer_local(layer, box),
                               {.offset = layer->fields.position},
                               vx_all_cells()};
        if (vx_query_shows(named, layer))
            VX_TRY(vx_blit(&blit, &excerpt->layers->chunks, query->work));
    }
    return VX_OK;
}

static enum vx_code advance(struct follower *follower, const struct vx_value *only,
                            struct vx_doc *excerpt, struct vx_mesh_dirty *dirty)
{
    struct vx_work work = vx_blocking_work(NULL, &vx_js.error);
    struct vx_doc *view = NULL;
    struct vx_buf *out = vx_js_out();
    VX_TRY(vx_replica_view(vx_js.replica, &view, work.error));
    if (only) {
        if (!excerpt)
            return vx_out_of_memory(work.error);
        VX_TRY(cut_out(&(struct vx_query){view, .params = only, .work = &work}, excerpt));
        view = excerpt;
    }
    if (view == follower->doc)
        return VX_OK;
    VX_TRY(vx_mesh_dirty_between(dirty, follower->doc, view, &work));
    vx_buf_append_str(out, vx_buf_str(&dirty->places));
    return adopt(follower, view);
}

/* Bytes that hold a struct vx_mesh_place for each. */
EXPORT("dirtyChunks")
const struct vx_value *dirty_chunks(struct follower *follower, const struct vx_value *only)
{
    struct vx_mesh_dirty dirty = {0};
    only = vx_js_optional(only);
    struct vx_doc *excerpt = only ? vx_doc_new() : NULL;
    enum vx_code code = advance(follower, only, excerpt, &dirty);
    vx_doc_release(excerpt);
    vx_mesh_dirty_free(&dirty);
    return code == VX_OK ? vx_js_bytes() : NULL;
}

/* Before the first `dirtyChunks`, the job is empty. */
EXPORT("packJob")
const struct vx_value *pack_job(const struct follower *follower, const struct vx_value *places)
{
    struct vx_work work = vx_blocking_work(NULL, &vx_js.error);
    struct vx_buf *out = vx_js_out();
    return !follower->doc ||
                   vx_js_pack_job(follower->doc, vx_value_str(places), out, &work) == VX_OK
               ? vx_js_bytes()
               : NULL;
}

/* Gives its places, like `dirtyChunks`. */
EXPORT("unpackJob")
const struct vx_value *unpack_job(struct follower *follower, const struct vx_value *job)
{
    struct vx_work work = vx_blocking_work(NULL, &vx_js.error);
    struct vx_doc *doc = vx_doc_new();
    enum vx_code code = doc ? vx_js_unpack_job(vx_value_str(job), doc, vx_js_out(), &work)
                            : vx_out_of_memory(work.error);
    if (code == VX_OK)
        code = adopt(follower, doc);
    vx_doc_release(doc);
    return code == VX_OK ? vx_js_bytes() : NULL;
}

/* WebGL libraries want an array for each attribute. They follow the indices, widest first. */
static void put_attributes(char *at, const struct vx_vertex *vertices, size_t count)
{
#define GATHER(field)                                                                              \
    for (size_t i = 0; i < count; i++, at += sizeof vertices->field)                               \
    memcpy(at, &vertices[i].field, sizeof vertices->field)

    GATHER(position);
    GATHER(uv);
    GATHER(tile);
    GATHER(color);
    GATHER(normal);
    GATHER(occlusion);
}

static enum vx_code make_arrays(const struct follower *follower, struct vx_mesh_place place,
                                struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    const struct vx_layer *layer =
        follower->doc ? vx_mesh_layer(follower->doc, place.handle) : NULL;
    struct vx_buf *out = vx_js_out();
    arrays = (struct arrays){0};
    if (!layer)
        return VX_OK;
    VX_TRY(vx_mesh_chunk(follower->mesher, place, &work, &mesh));
    if (mesh.indices.size == 0)
        return VX_OK;
    size_t size = sizeof mesh.roofs + mesh.indices.size + mesh.vertices.size;
    if (!vx_buf_reserve(out, size))
        return vx_out_of_memory(error);
    vx_buf_append(out, mesh.roofs, sizeof mesh.roofs);
    vx_buf_append_str(out, vx_buf_str(&mesh.indices));
    arrays = (struct arrays){VX_COUNT(&mesh.vertices, struct vx_vertex),
                             VX_COUNT(&mesh.indices, uint32_t),
                             VX_COUNT(&mesh.batches, struct vx_batch),
                             out->bytes,
                             size,
                             VX_ITEMS(&mesh.batches, struct vx_batch),
                             vx_add(layer->fields.position, vx_origin_of(place.key))};
    put_attributes(out->bytes + out->size, VX_ITEMS(&mesh.vertices, struct vx_vertex),
                   arrays.vertex_count);
    return VX_OK;
}

EXPORT("meshChunk")
const struct arrays *mesh_chunk(const struct follower *follower, uint32_t handle, int32_t x,
                                int32_t y, int32_t z)
{
    struct vx_mesh_place place = {handle, {x, y, z}};
    return make_arrays(follower, place, &vx_js.error) == VX_OK ? &arrays : NULL;
}

static void put_name(struct vx_buf *out, const char *key, struct vx_str name)
{
    if (name.size)
        vx_put_str(vx_key(out, key), name);
    else
        vx_put_nil(vx_key(out, key));
}

EXPORT("material") const struct vx_value *describe_material(const struct vx_material *material)
{
    static const char *const alpha_modes[] = {"opaque", "mask", "blend"};
    struct vx_buf *out = vx_js_out();
    vx_put_map(out, 9);
    vx_put_text(vx_key(out, "alphaMode"), alpha_modes[material->alpha_mode]);
    vx_put_real(vx_key(out, "alphaCutoff"), material->alpha_cutoff);
    vx_put_bool(vx_key(out, "doubleSided"), material->double_sided);
    put_name(out, "materialGroup", material->material_group);
    put_name(out, "blendGroup", material->blend_group);
    vx_put_bool(vx_key(out, "textured"), material->textured);
    put_name(out, "blocksetId", material->blockset);
    vx_put_uint(vx_key(out, "blocksetSlot"), material->blockset_slot);
    vx_put_uint(vx_key(out, "tileTexels"), material->tile_texels);
    return vx_js_result(VX_OK);
}
