/* `raycast`. The ray goes from cube to cube: a cell where there are chunks, and else the largest
 * aligned cube that is empty, so that it costs by what it passes and not by its length. */
#include <math.h>

#include "doc/blocks.h"
#include "doc/pack.h"
#include "doc/query.h"
#include "doc/summary.h"

struct ray {
    struct vx_query *query;
    const struct vx_layer *named;
    double origin[3], direction[3]; /* The latter has length 1. */
    double distance;                /* At which it entered `cell`, */
    int32_t normal[3];              /* and through which side. */
    int32_t cell[3];
};

static struct vx_point point_of(const int32_t axes[3])
{
    return (struct vx_point){axes[0], axes[1], axes[2]};
}

static struct vx_box cube_around(struct vx_point cell, int32_t edge)
{
    return vx_cube((struct vx_point){cell.x & -edge, cell.y & -edge, cell.z & -edge}, edge);
}

static enum vx_code is_empty(const struct ray *ray, struct vx_box cube, bool *empty)
{
    const struct vx_doc *doc = ray->query->doc;
    *empty = true;
    for (uint32_t i = 0; *empty && i < doc->count; i++) {
        const struct vx_layer *layer = &doc->layers[i];
        struct vx_summary content = {0};
        if (vx_query_shows(ray->named, layer))
            VX_TRY(vx_summarize_box(layer->chunks, vx_keys_of(vx_layer_local(layer, cube)),
                                    ray->query->work, &content));
        *empty = !vx_boxes_meet(content.bounds, vx_layer_local(layer, cube));
    }
    return vx_spend(ray->query->work, VX_COST_LOOKUP + doc->count);
}

/* The edge of the largest empty cube around the ray's cell, or 0 if that is less than a chunk. */
static enum vx_code empty_edge(const struct ray *ray, int32_t *edge)
{
    bool empty = true;
    *edge = 0;
    for (int32_t next = VX_CHUNK_EDGE; empty && next <= VX_WORLD_LIMIT; next *= 4) {
        VX_TRY(is_empty(ray, cube_around(point_of(ray->cell), next), &empty));
        *edge = empty ? next : *edge;
    }
    return VX_OK;
}

/* Moves the ray to the first cell beyond the cube. Distances come from the origin each time, so
 * that errors do not add up. */
static void leave(struct ray *ray, struct vx_box cube)
{
    const int32_t min[] = {cube.min.x, cube.min.y, cube.min.z},
                  max[] = {cube.max.x, cube.max.y, cube.max.z};
    unsigned exit = 0;
    double nearest = INFINITY;
    for (unsigned axis = 0; axis < 3; axis++) {
        double step = ray->direction[axis];
        double distance =
            step == 0 ? INFINITY : ((step > 0 ? max : min)[axis] - ray->origin[axis]) / step;
        if (distance < nearest) {
            nearest = distance;
            exit = axis;
        }
    }
    ray->distance = fmax(ray->distance, nearest);
    for (unsigned axis = 0; axis < 3; axis++) {
        bool rises = ray->direction[axis] > 0;
        double reached = floor(ray->origin[axis] + ray->direction[axis] * ray->distance);
        /* Rounding must neither take it back nor out through another side. */
        reached = rises ? fmin(fmax(reached, ray->cell[axis]), max[axis] - 1)
                        : fmax(fmin(reached, ray->cell[axis]), min[axis]);
        ray->cell[axis] = axis != exit ? (int32_t)reached : rises ? max[axis] : min[axis] - 1;
        ray->normal[axis] = axis != exit ? 0 : rises ? -1 : 1;
    }
}

/* Whether the ray has left the world for good. */
static bool is_gone(const struct ray *ray)
{
    for (unsigned axis = 0; axis < 3; axis++)
        if (ray->direction[axis] > 0 ? ray->cell[axis] >= VX_WORLD_LIMIT
                                     : ray->cell[axis] < -VX_WORLD_LIMIT)
            return true;
    return false;
}

static enum vx_code read_ray(struct ray *ray, double *max_distance)
{
    const struct vx_value *params = ray->query->params, *limit = vx_field(params, "maxDistance");
    struct vx_error *error = ray->query->work->error;
    VX_TRY(vx_get_vector(params, "origin", VX_WORLD_LIMIT, ray->origin, error));
    VX_TRY(vx_get_vector(params, "direction", (double)VX_MAX_SAFE_INTEGER, ray->direction, error));
    VX_TRY(vx_within(vx_expect_number(limit, 0, (double)VX_MAX_SAFE_INTEGER, error), error,
                     "maxDistance"));
    *max_distance = vx_value_real(limit);
    double length = hypot(hypot(ray->direction[0], ray->direction[1]), ray->direction[2]);
    if (length == 0)
        return vx_fail_at(error, "direction", VX_INVALID, "has no length");
    for (unsigned axis = 0; axis < 3; axis++) {
        ray->direction[axis] /= length;
        ray->cell[axis] = (int32_t)floor(ray->origin[axis]);
    }
    return VX_OK;
}

static void put_hit(const struct ray *ray, const struct vx_layer *layer, vx_cell cell)
{
    struct vx_buf *out = ray->query->out;
    struct vx_value distance = vx_value_number(ray->distance);
    vx_put_cell(out, layer, cell, 3);
    vx_put_point(vx_key(out, "position"), point_of(ray->cell));
    vx_put_point(vx_key(out, "normal"), point_of(ray->normal));
    vx_put_value(vx_key(out, "distance"), &distance);
}

enum vx_code vx_query_raycast(struct vx_query *query)
{
    struct vx_layer *named = NULL;
    VX_TRY(vx_query_layer(query, &named));
    struct ray ray = {.query = query, .named = named};
    struct vx_collision collision = {.doc = query->doc, .work = query->work};
    struct vx_box occupied = {0};
    double max_distance = 0;
    bool takes_any = false;
    VX_TRY(read_ray(&ray, &max_distance));
    VX_TRY(vx_get_bool(query->params, "any", &takes_any, query->work->error));
    while (ray.distance <= max_distance && !is_gone(&ray)) {
        struct vx_point at = point_of(ray.cell);
        int32_t edge = 0;
        if (!vx_boxes_meet(occupied, vx_cube(at, 1)))
            VX_TRY(empty_edge(&ray, &edge));
        if (!edge) {
            const struct vx_layer *layer = NULL;
            vx_cell cell = VX_AIR;
            bool collides = false;
            occupied = cube_around(at, VX_CHUNK_EDGE);
            VX_TRY(vx_query_cell(query, named, at, &layer, &cell));
            VX_TRY(vx_collides(&collision, cell, &collides));
            if (collides || (takes_any && cell != VX_AIR)) {
                put_hit(&ray, layer, cell);
                return VX_OK;
            }
        }
        leave(&ray, cube_around(at, edge ? edge : 1));
    }
    vx_put_nil(query->out);
    return VX_OK;
}
