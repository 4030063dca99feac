/* Builds small worlds, and meshes them into plain lists of triangles. */
#pragma once

#include "doc/mesh_dirty.h"
#include "support/check.h"
#include "support/document.h"

/* The blocks of world_new. Each has its id as the blue of its colour. */
enum block {
    STONE = 1,
    SLAB,
    TOP_SLAB,
    POLE,
    UPRIGHT_POLE,
    RAMP,
    INNER_RAMP,
    OUTER_RAMP,
    STAIR,
    INNER_STAIR,
    OUTER_STAIR,
    STRANGE, /* Its shape is unknown. It is the last of the opaque blocks. */
    LEAVES,
    GLASS,
    GLASS_SLAB,
    WATER, /* This and the next set `cullCoveredFaces`. */
    SHALLOWS,
    UNDEFINED = 255, /* It is white, so it has its id as its blue too. */
};

/* With the layers a, b and c, from the bottom up. */
struct document world_new(void);

/* `fields` start with a comma. */
#define DEFINE(fields) "{'action':'block-defined','block':{'id':%d,'name':'block'" fields "}}"

/* A second voxel in the same cell of a layer joins the first. */
void put(struct document *world, char layer, struct vx_point at, unsigned block,
         unsigned transform);
void fill(struct document *world, char layer, struct vx_box box, unsigned block);
void move(struct document *world, char layer, struct vx_point position);
void set_options(struct document *world, char layer, const char *options);

struct triangle {
    struct vx_vertex corners[3]; /* Their positions are in the world. */
    const struct vx_material *material;
    char layer;
};

struct picture {
    struct vx_mesher *mesher;
    struct triangle *triangles, *end;
};

/* Meshes all chunks, and checks that each mesh is divided into its batches. */
struct picture picture_of(struct document *world, struct vx_mesh_options options);
void picture_free(struct picture *picture);

static inline unsigned block_in(const struct triangle *triangle)
{
    return triangle->corners[0].color[2];
}

/* The normal that the winding gives, as long as the triangle's area. */
void area_vector(const struct triangle *triangle, double area[3]);

/* Of all that a renderer gets, or 0 for an empty mesh. */
uint64_t hash_of(const struct vx_mesh *mesh);
