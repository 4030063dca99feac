/* glTF 2.0, a cell to the metre: a node for each layer and tile, and in its mesh a primitive for
 * each material. */
#include <math.h>
#include <stdlib.h>

#include "formats/finish.h"
#include "formats/render/atlases.h"
#include "formats/render/glb.h"
#include "formats/render/meshes.h"
#include "formats/render/render.h"

enum {
    NODE_BYTES = 16 << 20, /* Of vertices, after which another node begins. */
    /* glTF's own numbers. */
    UNSIGNED_SHORT = 5123,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    NEAREST = 9728,
    ARRAY_BUFFER = 34962,
    ELEMENT_ARRAY_BUFFER = 34963,
};

struct vertex {
    float position[3], normal[3];
    union {
        float uv[2];
        uint16_t color[4]; /* Linear. */
    };
};

/* A material, and the faces that the node at hand has of it. */
struct primitive {
    struct vx_str key;
    const struct vx_atlas_image *atlas;
    struct vx_buf vertices, indices;
    float min[3], max[3];
};

struct writing {
    struct vx_export *export;
    struct vx_glb glb;
    struct vx_atlases atlases;
    int textures[VX_BLOCKSET_SLOTS]; /* Each atlas's index plus 1, once it is written. */
    uint16_t linear[256];
    struct vx_arena keys;
    struct vx_buf primitives; /* In the order of the materials. */
    struct vx_shown_mesh node;
    size_t node_bytes;
    struct vx_error *error;
};

static int texture_of(struct writing *writing, const struct vx_atlas_image *atlas)
{
    struct vx_glb *glb = &writing->glb;
    int *texture = &writing->textures[atlas - writing->atlases.slots];
    if (!*texture) {
        int view = vx_glb_add_view(glb, (struct vx_str){atlas->file, atlas->file_size}, 0, 0);
        int image = vx_glb_add(
            glb, "images", json_pack("{s:i, s:s}", "bufferView", view, "mimeType", atlas->type));
        int sampler = vx_glb_add(
            glb, "samplers", json_pack("{s:i, s:i}", "magFilter", NEAREST, "minFilter", NEAREST));
        *texture = 1 + vx_glb_add(glb, "textures",
                                  json_pack("{s:i, s:i}", "source", image, "sampler", sampler));
    }
    return *texture - 1;
}

static void add_material(struct writing *writing, const struct vx_material *material,
                         const struct vx_atlas_image *atlas)
{
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND"};
    struct vx_glb *glb = &writing->glb;
    struct vx_finish finish = vx_finish_of(&writing->export->info.value, material->material_group);
    struct vx_str name = material->material_group.size ? material->material_group
                                                       : vx_str(modes[material->alpha_mode]);
    json_t *surface =
        json_pack("{s:[f,f,f,f], s:f, s:f}", "baseColorFactor", 1.0, 1.0, 1.0, finish.opacity,
                  "metallicFactor", finish.metalness, "roughnessFactor", finish.roughness);
    if (atlas)
        vx_glb_set(glb, surface, "baseColorTexture",
                   json_pack("{s:i}", "index", texture_of(writing, atlas)));
    json_t *entry = json_pack("{s:s%, s:o, s:s, s:b}", "name", name.bytes, name.size,
                              "pbrMetallicRoughness", surface, "alphaMode",
                              modes[material->alpha_mode], "doubleSided", material->double_sided);
    if (material->alpha_mode == VX_ALPHA_MASK)
        vx_glb_set(glb, entry, "alphaCutoff", json_real(material->alpha_cutoff));
    double glow = finish.glow / UINT16_MAX;
    if (glow > 0)
        vx_glb_set(glb, entry, "emissiveFactor",
                   json_pack("[f,f,f]", fmin(glow * writing->linear[finish.emissive.r], 1),
                             fmin(glow * writing->linear[finish.emissive.g], 1),
                             fmin(glow * writing->linear[finish.emissive.b], 1)));
    vx_glb_add(glb, "materials", entry);
}

/* NULL if memory ran out. */
static struct primitive *primitive_for(struct writing *writing, const struct vx_material *material)
{
    size_t count = VX_COUNT(&writing->primitives, struct primitive);
    for (size_t i = 0; i < count; i++)
        if (vx_str_equal(VX_ITEMS(&writing->primitives, struct primitive)[i].key, material->key))
            return &VX_ITEMS(&writing->primitives, struct primitive)[i];
    struct primitive added = {vx_arena_copy(&writing->keys, material->key),
                              .atlas = vx_atlas_for(&writing->atlases, material)};
    vx_buf_append(&writing->primitives, &added, sizeof added);
    add_material(writing, material, added.atlas);
    return added.key.bytes && !writing->primitives.failed
               ? &VX_ITEMS(&writing->primitives, struct primitive)[count]
               : NULL;
}

static json_t *new_accessor(int view, size_t offset, int component, const char *type, size_t count)
{
    return json_pack("{s:i, s:I, s:i, s:s, s:I}", "bufferView", view, "byteOffset",
                     (json_int_t)offset, "componentType", component, "type", type, "count",
                     (json_int_t)count);
}

static json_t *new_vector(const float *at)
{
    return json_pack("[f,f,f]", at[0], at[1], at[2]);
}

static json_t *write_primitive(struct vx_glb *glb, const struct primitive *primitive, int material)
{
    size_t count = VX_COUNT(&primitive->vertices, struct vertex);
    int view =
        vx_glb_add_view(glb, vx_buf_str(&primitive->vertices), sizeof(struct vertex), ARRAY_BUFFER);
    json_t *positions = new_accessor(view, 0, FLOAT, "VEC3", count);
    vx_glb_set(glb, positions, "min", new_vector(primitive->min));
    vx_glb_set(glb, positions, "max", new_vector(primitive->max));
    json_t *looks =
        new_accessor(view, offsetof(struct vertex, uv), primitive->atlas ? FLOAT : UNSIGNED_SHORT,
                     primitive->atlas ? "VEC2" : "VEC4", count);
    vx_glb_set(glb, looks, "normalized", json_boolean(!primitive->atlas));
    int first = vx_glb_add(glb, "accessors", positions);
    vx_glb_add(glb, "accessors",
               new_accessor(view, offsetof(struct vertex, normal), FLOAT, "VEC3", count));
    vx_glb_add(glb, "accessors", looks);
    view = vx_glb_add_view(glb, vx_buf_str(&primitive->indices), 0, ELEMENT_ARRAY_BUFFER);
    vx_glb_add(
        glb, "accessors",
        new_accessor(view, 0, UNSIGNED_INT, "SCALAR", VX_COUNT(&primitive->indices, uint32_t)));
    return json_pack("{s:{s:i, s:i, s:i}, s:i, s:i}", "attributes", "POSITION", first, "NORMAL",
                     first + 1, primitive->atlas ? "TEXCOORD_0" : "COLOR_0", first + 2, "indices",
                     first + 3, "material", material);
}

static enum vx_code end_node(struct writing *writing)
{
    struct vx_glb *glb = &writing->glb;
    if (!writing->node_bytes)
        return VX_OK;
    json_t *written = json_array();
    for (size_t i = 0; i < VX_COUNT(&writing->primitives, struct primitive); i++) {
        struct primitive *primitive = &VX_ITEMS(&writing->primitives, struct primitive)[i];
        if (primitive->vertices.size)
            glb->failed |=
                json_array_append_new(written, write_primitive(glb, primitive, (int)i)) != 0;
        vx_buf_reset(&primitive->vertices);
        vx_buf_reset(&primitive->indices);
    }
    struct vx_str name = writing->node.layer->name;
    struct vx_point at = writing->node.tile;
    int mesh = vx_glb_add(glb, "meshes", json_pack("{s:o}", "primitives", written));
    vx_glb_add(glb, "nodes",
               json_pack("{s:s%, s:i, s:[i,i,i]}", "name", name.bytes, name.size, "mesh", mesh,
                         "translation", at.x, at.y, at.z));
    writing->node_bytes = 0;
    return vx_glb_check(glb, writing->error);
}

static void add_vertex(const struct writing *writing, struct primitive *primitive,
                       const struct vx_material *material, const struct vx_vertex *from,
                       const float offset[3])
{
    const struct vx_atlas_image *atlas = primitive->atlas;
    const int8_t *normal = from->normal;
    float scale =
        1 / sqrtf((float)(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]));
    struct vertex to;
    for (int axis = 0; axis < 3; axis++) {
        float at = to.position[axis] = from->position[axis] + offset[axis];
        to.normal[axis] = (float)normal[axis] * scale;
        if (!primitive->vertices.size || at < primitive->min[axis])
            primitive->min[axis] = at;
        if (!primitive->vertices.size || at > primitive->max[axis])
            primitive->max[axis] = at;
        to.color[axis] = writing->linear[from->color[axis]];
    }
    to.color[3] = (uint16_t)(from->color[3] * 257);
    /* A little inside the tile, or its edge would show its neighbours. */
    const float inset = 1.0F / 64;
    for (int axis = 0; atlas && axis < 2; axis++)
        to.uv[axis] = (from->tile[axis] * (float)atlas->tile_size + inset +
                       from->uv[axis] * (vx_tile_texels(atlas, material) - 2 * inset)) /
                      (float)(axis ? atlas->height : atlas->width);
    vx_buf_append(&primitive->vertices, &to, sizeof to);
}

static enum vx_code add_mesh(void *context, const struct vx_shown_mesh *shown)
{
    struct writing *writing = context;
    const struct vx_mesh *mesh = shown->mesh;
    if (shown->layer != writing->node.layer || !vx_point_equal(shown->tile, writing->node.tile) ||
        writing->node_bytes > NODE_BYTES)
        VX_TRY(end_node(writing));
    writing->node = *shown;
    struct vx_point from = vx_sub(shown->origin, shown->tile);
    const float offset[3] = {(float)from.x, (float)from.y, (float)from.z};
    for (size_t i = 0; i < VX_COUNT(&mesh->batches, struct vx_batch); i++) {
        const struct vx_batch *batch = &VX_ITEMS(&mesh->batches, struct vx_batch)[i];
        struct primitive *primitive = primitive_for(writing, batch->material);
        if (!primitive)
            return vx_out_of_memory(writing->error);
        uint32_t base =
            (uint32_t)VX_COUNT(&primitive->vertices, struct vertex) - batch->first_vertex;
        for (uint32_t at = 0; at < batch->vertex_count; at++)
            add_vertex(writing, primitive, batch->material,
                       &VX_ITEMS(&mesh->vertices, struct vx_vertex)[batch->first_vertex + at],
                       offset);
        for (uint32_t at = 0; at < batch->index_count; at++) {
            uint32_t index = base + VX_ITEMS(&mesh->indices, uint32_t)[batch->first_index + at];
            vx_buf_append(&primitive->indices, &index, sizeof index);
        }
        writing->glb.failed |= primitive->vertices.failed || primitive->indices.failed;
        writing->node_bytes += batch->vertex_count * sizeof(struct vertex);
    }
    return VX_OK;
}

static enum vx_code write_scene(struct writing *writing)
{
    struct vx_glb *glb = &writing->glb;
    VX_TRY(vx_atlases_load(&writing->atlases, writing->export, false, writing->error));
    /* A tile cannot repeat within an atlas. */
    VX_TRY(vx_export_meshes(writing->export,
                            (struct vx_mesh_options){.greedy = !writing->atlases.has_any}, add_mesh,
                            writing, writing->error));
    VX_TRY(end_node(writing));
    size_t count = json_array_size(json_object_get(glb->root, "nodes"));
    json_t *nodes = count ? json_array() : NULL;
    for (size_t i = 0; i < count; i++)
        glb->failed |= json_array_append_new(nodes, json_integer((json_int_t)i)) != 0;
    vx_glb_add(glb, "scenes", json_pack("{s:o*}", "nodes", nodes));
    return vx_glb_finish(glb, writing->error);
}

static enum vx_code write_file(struct vx_export *export, struct vx_error *error)
{
    struct writing writing = {export, {.stream = export->stream}, .error = error};
    writing.glb.root = json_pack("{s:{s:s, s:s}, s:i}", "asset", "version", "2.0", "generator",
                                 "voxsync", "scene", 0);
    for (int i = 0; i < 256; i++) {
        double level = i / 255.0;
        writing.linear[i] = (uint16_t)lround(
            UINT16_MAX * (level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4)));
    }
    enum vx_code code = write_scene(&writing);
    for (size_t i = 0; i < VX_COUNT(&writing.primitives, struct primitive); i++) {
        vx_buf_free(&VX_ITEMS(&writing.primitives, struct primitive)[i].vertices);
        vx_buf_free(&VX_ITEMS(&writing.primitives, struct primitive)[i].indices);
    }
    vx_buf_free(&writing.primitives);
    vx_arena_free(&writing.keys);
    vx_atlases_free(&writing.atlases);
    json_decref(writing.glb.root);
    return code;
}

static bool sniff(const struct vx_sample *sample)
{
    return sample->head.size >= 4 && memcmp(sample->head.bytes, "glTF", 4) == 0;
}

const struct vx_format vx_gltf_format = {"gltf", ".glb", 0, sniff, NULL, write_file};
