/* Goes down the stack, so that each layer finds out from `hidden` which of its cells show. */
#include "doc/mesh_space.h"

/* A cell's flags lie a chunk's edge apart, so that shifting each by its x gives three rows. */
enum {
    PRESENT = 0,
    SOLID = VX_CHUNK_EDGE,
    SHAPED = 2 * VX_CHUNK_EDGE,
};

struct reading {
    struct vx_mesh_space *space;
    struct vx_mesh_cells *cells;
    struct vx_work *work;
    bool whole;
};

/* A chunk that reaches into the space. */
struct source {
    const struct vx_chunk *chunk;
    const struct vx_mesh_cell **palette;
    struct vx_point offset; /* Of its origin from that of the meshed chunk. */
    bool replaces;
};

static struct vx_box space_box(void)
{
    return vx_cube(vx_point_all(-1), VX_SPACE_EDGE);
}

static enum vx_code read_palette(const struct reading *reading, const struct source *source)
{
    const struct vx_chunk *chunk = source->chunk;
    VX_TRY(vx_spend(reading->work, (size_t)VX_COST_VALUE * chunk->palette_size));
    for (unsigned entry = 0; entry < chunk->palette_size; entry++) {
        const struct vx_mesh_cell *cell = NULL;
        if (chunk->uses[entry] && chunk->palette[entry] != VX_AIR)
            VX_TRY(vx_mesh_cell(reading->cells, chunk->palette[entry], reading->work, &cell));
        source->palette[entry] = cell;
        reading->space->flags[entry] = cell ? UINT64_C(1) << PRESENT |
                                                  (uint64_t)cell->is_solid << SOLID |
                                                  (uint64_t)cell->is_shaped << SHAPED
                                            : 0;
    }
    return VX_OK;
}

static uint64_t read_flags(const struct vx_mesh_space *space, const struct vx_chunk *chunk,
                           unsigned index, unsigned width)
{
    if (!chunk->bits)
        return space->flags[0] * ((1U << width) - 1);
    uint64_t flags = 0;
    for (unsigned x = width; x--;)
        flags = 2 * flags + space->flags[vx_chunk_entry(chunk, index + x)];
    return flags;
}

static void link_cell(struct vx_mesh_space *space, unsigned spot, const struct vx_mesh_cell *cell)
{
    bool has_others = vx_spot_bits(space->linked, (int)spot) & 1;
    struct vx_mesh_link link = {cell, has_others ? space->first_links[spot] : 0};
    vx_buf_append(&space->links, &link, sizeof link);
    space->first_links[spot] = (uint32_t)VX_COUNT(&space->links, struct vx_mesh_link);
}

static void read_row(struct vx_mesh_space *space, const struct source *source,
                     struct vx_point start, unsigned width)
{
    unsigned spot = (unsigned)vx_spot_of(start), index = vx_index_of(vx_sub(start, source->offset));
    unsigned row = spot / VX_SPACE_ROW_BITS, shift = spot % VX_SPACE_ROW_BITS;
    uint64_t flags = read_flags(space, source->chunk, index, width);
    uint32_t shown = (uint32_t)(uint16_t)(flags >> PRESENT) << shift & ~space->hidden[row];
    uint32_t solid = (uint32_t)(uint16_t)(flags >> SOLID) << shift & shown;
    if (source->palette == space->palette) {
        space->drawn[row] = shown;
        space->shaped[row] = (uint32_t)(flags >> SHAPED) << shift & shown;
    }
    for (uint32_t rest = (shown & ~solid) >> shift; rest; rest &= rest - 1) {
        unsigned x = (unsigned)__builtin_ctz(rest);
        link_cell(space, spot + x, source->palette[vx_chunk_entry(source->chunk, index + x)]);
    }
    space->linked[row] |= shown & ~solid;
    space->solid[row] |= solid;
    space->hidden[row] |= source->replaces ? shown : solid;
}

static enum vx_code read_chunk(const struct reading *reading, const struct source *source)
{
    struct vx_box rows = vx_box_intersection(space_box(), vx_cube(source->offset, VX_CHUNK_EDGE));
    VX_TRY(vx_spend(reading->work, (size_t)vx_box_volume(rows) * VX_COST_GRID / VX_CHUNK_CELLS));
    VX_TRY(read_palette(reading, source));
    unsigned width = (unsigned)(rows.max.x - rows.min.x);
    rows.max.x = rows.min.x + 1;
    VX_EACH_POINT(start, rows)
        read_row(reading->space, source, start, width);
    return VX_OK;
}

/* Whether a chunk with this origin overlaps the meshed one or touches a side of it. */
static bool is_beside(struct vx_point offset)
{
    int apart = (offset.x / VX_CHUNK_EDGE != 0) + (offset.y / VX_CHUNK_EDGE != 0) +
                (offset.z / VX_CHUNK_EDGE != 0);
    return apart <= 1;
}

/* `origin` is that of the meshed chunk, in the layer's own space. */
static enum vx_code read_layer(const struct reading *reading, const struct vx_layer *layer,
                               struct vx_point origin, bool is_meshed)
{
    struct vx_mesh_space *space = reading->space;
    struct vx_box keys = vx_keys_of(vx_box_moved(space_box(), origin));
    VX_EACH_POINT(key, keys) {
        struct vx_point offset = vx_sub(vx_origin_of(key), origin);
        if (!reading->whole && !is_beside(offset))
            continue;
        struct vx_chunk *chunk = NULL;
        VX_TRY(vx_layer_chunk(layer, key, reading->work, &chunk));
        bool is_centre = is_meshed && vx_point_equal(offset, vx_point_all(0));
        struct source source = {chunk, is_centre ? space->palette : space->other_palette, offset,
                                layer->fields.compositing == VX_REPLACE};
        enum vx_code code = chunk ? read_chunk(reading, &source) : VX_OK;
        vx_release(chunk);
        VX_TRY(code);
    }
    return VX_OK;
}

enum vx_code vx_mesh_space_read(struct vx_mesh_space *space, struct vx_mesh_cells *cells,
                                const struct vx_layer *layer, struct vx_point key,
                                const struct vx_chunk *chunk, bool whole, struct vx_work *work)
{
    const struct vx_doc *doc = cells->blocks.doc;
    struct reading reading = {space, cells, work, whole};
    struct vx_point origin = vx_add(layer->fields.position, vx_origin_of(key));
    space->chunk = chunk;
    memset(space->solid, 0, sizeof space->solid);
    memset(space->linked, 0, sizeof space->linked);
    memset(space->hidden, 0, sizeof space->hidden);
    vx_buf_reset(&space->links);
    for (uint32_t i = doc->layer_count; i--;) {
        const struct vx_layer *other = &doc->layers[i];
        if (other->fields.visible)
            VX_TRY(read_layer(&reading, other, vx_sub(origin, other->fields.position),
                              other == layer));
    }
    return vx_buf_check(&space->links, work->error);
}

bool vx_mesh_space_covers(const struct vx_mesh_space *space, int spot, struct vx_mesh_face face)
{
    if (!face.polygon->on_border)
        return false;
    spot += vx_spot_step(face.polygon->side);
    if (vx_spot_bits(space->solid, spot) & 1)
        return true;
    vx_area open = face.polygon->area;
    uint32_t next = vx_spot_bits(space->linked, spot) & 1 ? space->first_links[spot] : 0;
    while (next) {
        const struct vx_mesh_link *link = &VX_ITEMS(&space->links, struct vx_mesh_link)[next - 1];
        for (unsigned i = 0; i < link->cell->voxel_count; i++)
            if (vx_mesh_hides(link->cell->voxels[i].block, face.block))
                open &= ~link->cell->voxels[i].form->cover[face.polygon->side ^ 1];
        next = link->next;
    }
    return !open;
}

unsigned vx_mesh_space_shade(const struct vx_mesh_space *space, int spot,
                             const struct vx_mesh_polygon *polygon)
{
    int across = vx_spot_step(2 * vx_across(polygon->side));
    int along = vx_spot_step(2 * vx_along(polygon->side));
    spot += polygon->on_border ? vx_spot_step(polygon->side) : 0;
    unsigned shade = 0;
    for (unsigned corner = 0; corner < 4; corner++) {
        int a = corner & 1 ? across : -across, b = corner & 2 ? along : -along;
        unsigned first = vx_spot_bits(space->solid, spot + a) & 1;
        unsigned second = vx_spot_bits(space->solid, spot + b) & 1;
        /* Two walls shut the light out, whatever lies behind their joint. */
        unsigned between = (vx_spot_bits(space->solid, spot + a + b) & 1) | (first & second);
        shade |= (first + second + between) << 2 * corner;
    }
    return shade;
}

void vx_mesh_space_free(struct vx_mesh_space *space)
{
    vx_buf_free(&space->links);
}
