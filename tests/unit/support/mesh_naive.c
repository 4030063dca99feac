#include "support/mesh_naive.h"

enum {
    HALF = RAY_UNITS / 2,
    LAYERS = 3,
    MISS = -1,
    ALL_RAYS = (1 << RAYS) - 1,
};

/* One in each of a side's eight wedges, near its centre and again near its border. */
int ray_mark(unsigned ray, unsigned which)
{
    int distance = (ray & 8 ? 12 : 2) * ((ray >> 2 & 1) == which ? 2 : 1);
    return HALF + (ray >> which & 1 ? distance : -distance);
}

static bool is_inside(unsigned block, int x, int y, int z)
{
    bool low = y < HALF, mid_x = abs(x - HALF) < 8;
    switch (block) {
    case SLAB:
    case GLASS_SLAB:
    case SHALLOWS:
        return low;
    case TOP_SLAB:
        return !low;
    case POLE:
        return mid_x && abs(y - HALF) < 8;
    case UPRIGHT_POLE:
        return mid_x && abs(z - HALF) < 8;
    case RAMP:
        return y < z;
    case INNER_RAMP:
        return y < x + z;
    case OUTER_RAMP:
        return y < z && y < RAY_UNITS - x;
    case STAIR:
        return low || z > HALF;
    case INNER_STAIR:
        return low || z > HALF || x > HALF;
    case OUTER_STAIR:
        return low || (z < HALF && x < HALF);
    default:
        return true;
    }
}

static void undo_transform(unsigned transform, int at[3])
{
    at[0] = transform & 4 ? RAY_UNITS - at[0] : at[0];
    at[2] = transform & 8 ? RAY_UNITS - at[2] : at[2];
    at[1] = transform & 16 ? RAY_UNITS - at[1] : at[1];
    for (unsigned turns = transform & 3; turns; turns--) {
        int x = at[0];
        at[0] = RAY_UNITS - at[2];
        at[2] = x;
    }
}

/* How a voxel looks from one side. */
struct view {
    bool known;
    int depths[RAYS];
    unsigned faces[4]; /* The rays that each face stops. The first two are on the border. */
};

static int border_of(unsigned side)
{
    return side & 1 ? 0 : RAY_UNITS;
}

/* Also says in which half the ray leaves, if it is a side that comes as two faces. */
static int trace(vx_voxel voxel, unsigned side, unsigned ray, bool *second_half)
{
    unsigned axis = side / 2, block = vx_block_of(voxel);
    int inwards = side & 1 ? 1 : -1;
    for (int depth = border_of(side); depth != border_of(side ^ 1); depth += 2 * inwards) {
        int at[3];
        at[axis] = depth + inwards;
        at[(axis + 1) % 3] = ray_mark(ray, 0);
        at[(axis + 2) % 3] = ray_mark(ray, 1);
        undo_transform(vx_transform_of(voxel), at);
        if (is_inside(block, at[0], at[1], at[2])) {
            *second_half =
                block == OUTER_RAMP ? at[0] + at[2] > RAY_UNITS : at[axis == 1 ? 2 : 1] > HALF;
            return depth;
        }
    }
    return MISS;
}

static const struct view *view_of(vx_voxel voxel, unsigned side)
{
    static struct view views[SHALLOWS + 1][VX_MAX_TRANSFORM + 1][6];
    unsigned block = vx_block_of(voxel) == UNDEFINED ? STONE : vx_block_of(voxel);
    struct view *view = &views[block][vx_transform_of(voxel)][side];
    if (view->known)
        return view;
    view->known = true;
    for (unsigned ray = 0; ray < RAYS; ray++) {
        bool second_half = false;
        int depth = view->depths[ray] = trace(voxel, side, ray, &second_half);
        if (depth != MISS)
            view->faces[2 * (depth != border_of(side)) + second_half] |= 1U << ray;
    }
    /* Only an L, and the two slopes of an outer ramp, stay in two. */
    for (unsigned *pair = view->faces; pair < view->faces + 4; pair += 2) {
        bool is_l = block >= STAIR && __builtin_popcount(pair[0] | pair[1]) == RAYS * 3 / 4;
        if (!is_l && !(block == OUTER_RAMP && pair > view->faces)) {
            pair[0] |= pair[1];
            pair[1] = 0;
        }
    }
    return view;
}

static bool is_opaque(vx_voxel voxel)
{
    return vx_block_of(voxel) <= STRANGE || vx_block_of(voxel) == UNDEFINED;
}

static bool hides(vx_voxel other, unsigned block)
{
    return other && (is_opaque(other) || (vx_block_of(other) == block && block >= WATER));
}

/* The rays at which a cell covers one of its sides, as far as faces of `block` go. */
static unsigned cover_of(vx_cell cell, unsigned side, unsigned block)
{
    const vx_voxel voxels[] = {vx_first(cell), vx_partner(cell)};
    unsigned rays = 0;
    for (unsigned i = 0; i < 2; i++)
        if (hides(voxels[i], block) && vx_block_of(voxels[i]) != STRANGE)
            rays |= view_of(voxels[i], side)->faces[0] | view_of(voxels[i], side)->faces[1];
    return rays;
}

struct stack {
    vx_cell cells[LAYERS]; /* Air where nothing shows. */
};

static struct stack stack_at(struct document *world, struct vx_point at)
{
    struct vx_work work = work_on(world);
    struct stack stack = {{0}};
    for (unsigned i = LAYERS; i--;) {
        const struct vx_layer *layer = &world->doc->layers[i];
        if (layer->fields.visible)
            assert_ok(vx_layer_get(layer, at, &work, &stack.cells[i]), &world->error);
        unsigned covered = ALL_RAYS;
        for (unsigned side = 0; side < 6; side++)
            covered &= cover_of(stack.cells[i], side, 0);
        if (covered == ALL_RAYS || (stack.cells[i] && layer->fields.compositing == VX_REPLACE))
            break;
    }
    return stack;
}

/* The rays that leave the voxel through a face that is drawn. */
static unsigned drawn_rays(vx_voxel voxel, vx_voxel partner, unsigned side, struct stack next)
{
    const struct view *view = view_of(voxel, side);
    unsigned block = vx_block_of(voxel), by_next = 0, by_partner = 0, drawn = 0;
    for (unsigned i = 0; i < LAYERS; i++)
        by_next |= cover_of(next.cells[i], side ^ 1, block);
    for (unsigned ray = 0; hides(partner, block) && ray < RAYS; ray++)
        by_partner |= (unsigned)(view_of(partner, side ^ 1)->depths[ray] == view->depths[ray])
                      << ray;
    for (unsigned i = 0; i < 4; i++)
        drawn |= view->faces[i] & ~(i < 2 ? by_next : by_partner) ? view->faces[i] : 0;
    return drawn;
}

static void visit_side(struct document *world, struct stack stack, struct hit hit,
                       void (*visit)(void *context, struct hit hit), void *context)
{
    int32_t way[3] = {0};
    way[hit.side / 2] = hit.side & 1 ? -1 : 1;
    struct stack next =
        stack_at(world, vx_add(hit.cell, (struct vx_point){way[0], way[1], way[2]}));
    for (unsigned i = 0; i < 2 * LAYERS; i++) {
        const vx_voxel voxels[] = {vx_first(stack.cells[i / 2]), vx_partner(stack.cells[i / 2])};
        vx_voxel voxel = voxels[i % 2];
        unsigned rays = voxel ? drawn_rays(voxel, voxels[1 - i % 2], hit.side, next) : 0;
        hit.layer = world->doc->layers[i / 2].fields.id.bytes[0];
        hit.block = vx_block_of(voxel);
        for (hit.ray = 0; rays >> hit.ray; hit.ray++)
            if (rays >> hit.ray & 1) {
                hit.depth = view_of(voxel, hit.side)->depths[hit.ray];
                visit(context, hit);
            }
    }
}

void naive_mesh(struct document *world, struct vx_box box,
                void (*visit)(void *context, struct hit hit), void *context)
{
    VX_EACH_POINT(at, box) {
        struct stack stack = stack_at(world, at);
        bool is_empty = !(stack.cells[0] | stack.cells[1] | stack.cells[2]);
        for (unsigned side = 0; !is_empty && side < 6; side++)
            visit_side(world, stack, (struct hit){.cell = at, .side = side}, visit, context);
    }
}
