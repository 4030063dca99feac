/* doc/mesh.h and doc/mesh_dirty.h for JavaScript. */
#include <stdlib.h>

#include "clients/js/wasm/binding.h"
#include "doc/mesh_dirty.h"
#include "doc/pack.h"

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

static enum vx_code advance(struct follower *follower, struct vx_mesh_dirty *dirty,
                            struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    struct vx_doc *view = NULL;
    struct vx_buf *out = vx_js_out();
    VX_TRY(vx_replica_view(vx_js.replica, &view, error));
    if (view == follower->doc)
        return VX_OK;
    VX_TRY(vx_mesh_dirty_between(dirty, follower->doc, view, &work));
    vx_buf_append_str(out, vx_buf_str(&dirty->places));
    struct vx_mesher *mesher = out->failed ? NULL : vx_mesher_new(view, follower->options);
    if (!mesher)
        return vx_out_of_memory(error);
    forget(follower);
    follower->doc = vx_doc_retain(view);
    follower->mesher = mesher;
    return VX_OK;
}

/* Bytes that hold a struct vx_mesh_place for each. */
EXPORT("dirtyChunks") const struct vx_value *dirty_chunks(struct follower *follower)
{
    struct vx_mesh_dirty dirty = {0};
    enum vx_code code = advance(follower, &dirty, &vx_js.error);
    vx_mesh_dirty_free(&dirty);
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
    if (!vx_buf_reserve(out, mesh.indices.size + mesh.vertices.size))
        return vx_out_of_memory(error);
    vx_buf_append_str(out, vx_buf_str(&mesh.indices));
    arrays = (struct arrays){VX_COUNT(&mesh.vertices, struct vx_vertex),
                             VX_COUNT(&mesh.indices, uint32_t),
                             VX_COUNT(&mesh.batches, struct vx_batch),
                             out->bytes,
                             mesh.indices.size + mesh.vertices.size,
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
