#include "support/mesh_world.h"

#include <xxhash.h>

static const char *const shapes[] = {
    [STONE] = "cube",
    [SLAB] = "slabBottom",
    [TOP_SLAB] = "slabTop",
    [POLE] = "pole",
    [UPRIGHT_POLE] = "poleY",
    [RAMP] = "ramp",
    [INNER_RAMP] = "rampCornerInner",
    [OUTER_RAMP] = "rampCornerOuter",
    [STAIR] = "stair",
    [INNER_STAIR] = "stairCornerInner",
    [OUTER_STAIR] = "stairCornerOuter",
    [STRANGE] = "teapot",
    [LEAVES] = "cube",
    [GLASS] = "cube",
    [GLASS_SLAB] = "slabBottom",
    [WATER] = "cube",
    [SHALLOWS] = "slabBottom",
};

struct document world_new(void)
{
    struct document world = document_new();
    submit(&world, ADD_LAYER("a") "," ADD_LAYER("b") "," ADD_LAYER("c"));
    for (int block = STONE; block <= SHALLOWS; block++) {
        const char *mode = block < LEAVES ? "opaque" : block == LEAVES ? "mask" : "blend";
        submit(&world,
               DEFINE(",'shapeId':'%s','alphaMode':'%s','color':'#0000%02x','defaultTexture':"
                      "{'col':%d,'row':0,'rotation':%d}%s"),
               block, shapes[block], mode, block, block, block % 4,
               block >= WATER ? ",'cullCoveredFaces':true" : "");
    }
    return world;
}

void put(struct document *world, char layer, struct vx_point at, unsigned block, unsigned transform)
{
    const char *flags[] = {"false", "true"};
    submit(world,
           COMMAND("voxel-set", "%c",
                   "'position':" POINT ",'blockId':%u,'rotation':%u,'flipX':%s,'flipZ':%s,"
                   "'flipY':%s,'merge':true"),
           layer, XYZ(at), block, transform & 3, flags[transform >> 2 & 1],
           flags[transform >> 3 & 1], flags[transform >> 4 & 1]);
}

void fill(struct document *world, char layer, struct vx_box box, unsigned block)
{
    submit(world, COMMAND("box-filled", "%c", BOX ",'blockId':%u"), layer, CORNERS(box), block);
}

void move(struct document *world, char layer, struct vx_point position)
{
    submit(world, COMMAND("position-updated", "%c", "'position':" POINT), layer, XYZ(position));
}

void set_options(struct document *world, char layer, const char *options)
{
    submit(world, COMMAND("updated", "%c", "'options':{%s}"), layer, options);
}

static void add_batch(struct vx_buf *triangles, const struct vx_mesh *mesh,
                      const struct vx_batch *batch, char layer, struct vx_point origin)
{
    const uint32_t *indices = &VX_ITEMS(&mesh->indices, uint32_t)[batch->first_index];
    struct triangle triangle = {.material = batch->material, .layer = layer};
    for (uint32_t i = 0; i < batch->index_count; i++) {
        assert_in_range(indices[i], batch->first_vertex,
                        batch->first_vertex + batch->vertex_count - 1);
        struct vx_vertex *corner = &triangle.corners[i % 3];
        *corner = VX_ITEMS(&mesh->vertices, struct vx_vertex)[indices[i]];
        corner->position[0] += (float)origin.x;
        corner->position[1] += (float)origin.y;
        corner->position[2] += (float)origin.z;
        if (i % 3 == 2)
            vx_buf_append(triangles, &triangle, sizeof triangle);
    }
}

static void add_mesh(struct vx_buf *triangles, const struct vx_mesh *mesh,
                     const struct vx_layer *layer, struct vx_point key)
{
    const struct vx_batch *batches = VX_ITEMS(&mesh->batches, struct vx_batch);
    uint32_t vertices = 0, indices = 0;
    for (size_t i = 0; i < VX_COUNT(&mesh->batches, struct vx_batch); i++) {
        assert_int_equal(batches[i].first_vertex, vertices);
        assert_int_equal(batches[i].first_index, indices);
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_false(vx_str_equal(batches[earlier].material->key, batches[i].material->key));
        vertices += batches[i].vertex_count;
        indices += batches[i].index_count;
        add_batch(triangles, mesh, &batches[i], layer->fields.id.bytes[0],
                  vx_add(layer->fields.position, vx_origin_of(key)));
    }
    assert_int_equal(VX_COUNT(&mesh->vertices, struct vx_vertex), vertices);
    assert_int_equal(VX_COUNT(&mesh->indices, uint32_t), indices);
}

struct picture picture_of(struct document *world, struct vx_mesh_options options)
{
    struct vx_work work = work_on(world);
    struct vx_mesher *mesher = vx_mesher_new(world->doc, options);
    struct vx_mesh_dirty all = {0};
    struct vx_mesh mesh = {0};
    struct vx_buf triangles = {0};
    assert_ok(vx_mesh_dirty_between(&all, NULL, world->doc, &work), &world->error);
    for (size_t i = 0; i < VX_COUNT(&all.places, struct vx_mesh_place); i++) {
        struct vx_mesh_place place = VX_ITEMS(&all.places, struct vx_mesh_place)[i];
        assert_ok(vx_mesh_chunk(mesher, place, &work, &mesh), &world->error);
        add_mesh(&triangles, &mesh, vx_mesh_layer(world->doc, place.handle), place.key);
    }
    vx_mesh_free(&mesh);
    vx_mesh_dirty_free(&all);
    struct triangle *first = VX_ITEMS(&triangles, struct triangle);
    return (struct picture){mesher, first,
                            first ? first + VX_COUNT(&triangles, struct triangle) : NULL};
}

void picture_free(struct picture *picture)
{
    vx_mesher_free(picture->mesher);
    free(picture->triangles);
}

void area_vector(const struct triangle *triangle, double area[3])
{
    double first[3], second[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        first[axis] = triangle->corners[1].position[axis] - triangle->corners[0].position[axis];
        second[axis] = triangle->corners[2].position[axis] - triangle->corners[0].position[axis];
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        unsigned next = (axis + 1) % 3, last = (axis + 2) % 3;
        area[axis] = (first[next] * second[last] - first[last] * second[next]) / 2;
    }
}

static uint64_t hash_bytes(uint64_t hash, struct vx_str bytes)
{
    return bytes.bytes && bytes.size ? XXH64(bytes.bytes, bytes.size, hash) : hash;
}

uint64_t hash_of(const struct vx_mesh *mesh)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < VX_COUNT(&mesh->batches, struct vx_batch); i++) {
        const struct vx_batch *batch = &VX_ITEMS(&mesh->batches, struct vx_batch)[i];
        hash = hash_bytes(hash + batch->index_count, batch->material->key);
    }
    return hash_bytes(hash_bytes(hash, vx_buf_str(&mesh->vertices)), vx_buf_str(&mesh->indices));
}
