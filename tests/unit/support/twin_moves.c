/* The twin's commands that carry cells from one place to another, and its templates. */
#include "support/check.h"
#include "support/twin_edit.h"

/* Takes the cell c to (to + T(2c + 1 - from) - 1) / 2: both points count in half cells. */
struct motion {
    unsigned transform;
    struct vx_point from, to;
};

static struct vx_point turned(unsigned transform, struct vx_point offset)
{
    for (unsigned i = 0; i < transform % 4; i++)
        offset = (struct vx_point){offset.z, offset.y, -offset.x};
    return (struct vx_point){transform & 4 ? -offset.x : offset.x,
                             transform & 16 ? -offset.y : offset.y,
                             transform & 8 ? -offset.z : offset.z};
}

static uint32_t turned_voxel(unsigned transform, uint32_t voxel)
{
    if (!transform || !voxel)
        return voxel;
    struct vx_point probe = {1, 2, 3}, wanted = turned(transform, turned(voxel % 256, probe));
    unsigned found = 0;
    while (!vx_point_equal(turned(found, probe), wanted))
        found++;
    return voxel / 256 * 256 + found;
}

static struct vx_point middle_of(struct vx_point cell)
{
    return vx_add(vx_add(cell, cell), vx_point_all(1));
}

static struct motion shift_by(struct vx_point delta)
{
    return (struct motion){.to = vx_add(delta, delta)};
}

/* The cells of a box where the motion takes them, in a layer for the caller to clear. */
static struct twin_layer lifted(const struct twin_layer *layer, struct vx_box box,
                                struct motion motion)
{
    struct twin_layer result = {0};
    for (const struct twin_cell *cell = layer->cells; cell; cell = cell->hh.next) {
        if (!cell->voxel || !vx_boxes_meet(box, vx_cube(cell->at, 1)))
            continue;
        struct vx_point twice =
            vx_add(motion.to, turned(motion.transform, vx_sub(middle_of(cell->at), motion.from)));
        struct vx_point at = {(twice.x - 1) / 2, (twice.y - 1) / 2, (twice.z - 1) / 2};
        uint32_t a = turned_voxel(motion.transform, cell->voxel);
        uint32_t b = turned_voxel(motion.transform, cell->partner);
        if (b && b < a)
            twin_put(&result, at, b, a);
        else
            twin_put(&result, at, a, a == b ? 0 : b);
        twin_give_data(&result, at, cell->data);
    }
    return result;
}

static struct twin_layer lifted_whole(const struct twin_layer *layer, struct motion motion)
{
    return lifted(layer, twin_bounds(layer), motion);
}

struct twin_cell *twin_copy_cells(const struct twin_layer *layer)
{
    return lifted_whole(layer, (struct motion){0}).cells;
}

/* Clears the cells if they do not fit the world. */
static enum vx_code check_fit(struct twin_layer *cells)
{
    if (vx_box_contains(vx_world_box(), twin_bounds(cells)))
        return VX_OK;
    twin_clear(cells);
    return VX_INVALID;
}

/* Clears `cells` afterwards. */
static void drop_on(struct twin_layer *target, struct twin_layer *cells, bool overwrites)
{
    for (const struct twin_cell *cell = cells->cells; cell; cell = cell->hh.next) {
        if (cell->voxel && (overwrites || !twin_cell_at(target, cell->at))) {
            twin_put(target, cell->at, cell->voxel, cell->partner);
            twin_give_data(target, cell->at, cell->data);
        }
    }
    twin_clear(cells);
}

static enum vx_code move_content(struct twin_layer *layer, struct motion motion)
{
    struct twin_layer moved = lifted_whole(layer, motion);
    VX_TRY(check_fit(&moved));
    twin_clear(layer);
    layer->cells = moved.cells;
    return VX_OK;
}

enum vx_code twin_move_layer(struct edit edit)
{
    struct twin_layer *layer = edit.layer;
    struct vx_point position = vx_field(edit.metadata, "delta")
                                   ? vx_add(layer->position, point_at(edit.metadata, "delta"))
                                   : point_at(edit.metadata, "position");
    if (!vx_box_contains(vx_world_box(), vx_cube(position, 1)))
        return VX_INVALID;
    VX_TRY(move_content(layer, shift_by(vx_sub(position, layer->position))));
    layer->position = position;
    return VX_OK;
}

enum vx_code twin_rebase(struct edit edit)
{
    edit.layer->position = point_at(edit.metadata, "position");
    return VX_OK;
}

enum vx_code twin_transform(struct edit edit)
{
    struct vx_box bounds = twin_bounds(edit.layer);
    struct vx_point sum = vx_add(bounds.min, bounds.max);
    if ((sum.x + sum.z) % 2)
        *(sum.x % 2 ? &sum.x : &sum.z) += (sum.x + sum.z + 1) % 4 ? -1 : 1;
    return move_content(edit.layer, (struct motion){twin_transform_at(edit.metadata), sum, sum});
}

static struct twin_layer *target_of(struct edit edit)
{
    return vx_field(edit.metadata, "targetLayerId")
               ? twin_find(edit.twin->layers, edit.twin->layer_count,
                           str_at(edit.metadata, "targetLayerId"))
               : edit.layer;
}

enum vx_code twin_merge(struct edit edit)
{
    struct twin_layer *target = target_of(edit);
    if (!target || target == edit.layer)
        return target ? VX_INVALID : VX_NOT_FOUND;
    drop_on(target, edit.layer, edit.layer > target);
    return twin_remove_layer(edit);
}

enum vx_code twin_copy_box(struct edit edit)
{
    struct twin_layer *target = target_of(edit);
    if (!target)
        return VX_NOT_FOUND;
    unsigned transform = (unsigned)optional_at(edit.metadata, "transform");
    struct vx_box box = box_at(edit.metadata);
    struct vx_point to = point_at(edit.metadata, "to");
    struct vx_point size = turned(transform % 2, vx_sub(box.max, box.min));
    size.z = abs(size.z);
    struct twin_layer copy =
        lifted(edit.layer, box,
               (struct motion){transform, vx_add(box.min, box.max), vx_add(vx_add(to, to), size)});
    VX_TRY(check_fit(&copy));
    if (optional_at(edit.metadata, "move"))
        VX_EACH_POINT(at, box)
            twin_put(edit.layer, at, 0, 0);
    drop_on(target, &copy, true);
    return VX_OK;
}

static struct twin_layer *template_of(struct edit edit, const char *id_field)
{
    return twin_find(edit.twin->templates, edit.twin->template_count,
                     str_at(edit.metadata, id_field));
}

static struct twin_layer *empty_template(struct edit edit, const char *id_field)
{
    struct twin_layer *pattern = template_of(edit, id_field);
    if (pattern)
        twin_clear(pattern);
    else
        pattern = &edit.twin->templates[edit.twin->template_count++];
    *pattern = (struct twin_layer){.is_template = true};
    COPY_TEXT(pattern->id, str_at(edit.metadata, id_field));
    COPY_TEXT(pattern->name, str_at(edit.metadata, "name"));
    return pattern;
}

enum vx_code twin_capture(struct edit edit)
{
    struct vx_box box = vx_field(edit.metadata, "min") ? box_at(edit.metadata) : vx_world_box();
    struct twin_layer cells = lifted(edit.layer, box, (struct motion){0});
    if (!cells.cells)
        return VX_INVALID;
    struct vx_box bounds = twin_bounds(&cells);
    struct vx_point size = vx_sub(bounds.max, bounds.min);
    struct twin_layer *pattern = empty_template(edit, "templateId");
    pattern->cells = lifted(&cells, bounds, shift_by(vx_negate(bounds.min))).cells;
    pattern->pivot = vx_field(edit.metadata, "pivot")
                         ? vx_sub(point_at(edit.metadata, "pivot"), bounds.min)
                         : (struct vx_point){size.x / 2, 0, size.z / 2};
    twin_clear(&cells);
    return VX_OK;
}

enum vx_code twin_place(struct edit edit)
{
    const struct twin_layer *pattern = template_of(edit, "templateId");
    if (!pattern)
        return VX_NOT_FOUND;
    struct twin_layer copy =
        lifted_whole(pattern, (struct motion){(unsigned)optional_at(edit.metadata, "transform"),
                                              middle_of(pattern->pivot),
                                              middle_of(point_at(edit.metadata, "position"))});
    VX_TRY(check_fit(&copy));
    drop_on(edit.layer, &copy, optional_at(edit.metadata, "overwrite"));
    return VX_OK;
}

/* Takes one chunk, whose runs cover all its cells. */
enum vx_code twin_define_template(struct edit edit)
{
    const struct vx_value *form = edit.metadata = field(edit.metadata, "template");
    const struct vx_value *chunk = field(form, "chunks")->items, *runs = field(chunk, "runs");
    struct twin_layer *pattern = empty_template(edit, "id");
    struct vx_point key = vx_point_in(field(chunk, "at")->items);
    int32_t size = (int32_t)number_at(form, "chunkSize"), index = 0;
    pattern->pivot = point_at(form, "pivot");
    for (const struct vx_value *run = runs->items; run < runs->items + runs->size; run += 2) {
        const struct vx_value *entry =
            run[1].integer ? &field(form, "palette")->items[run[1].integer - 1] : NULL;
        int64_t voxel = optional_at(entry, "block") * 256 + optional_at(entry, "transform");
        for (int64_t i = 0; i < run[0].integer; i++, index++)
            twin_put(pattern,
                     (struct vx_point){key.x * size + index % size,
                                       key.y * size + index / size % size,
                                       key.z * size + index / size / size},
                     (uint32_t)voxel, 0);
    }
    return VX_OK;
}

enum vx_code twin_update_template(struct edit edit)
{
    struct twin_layer *pattern = template_of(edit, "templateId");
    if (!pattern)
        return VX_NOT_FOUND;
    COPY_TEXT(pattern->name, str_at(field(edit.metadata, "patch"), "name"));
    pattern->pivot = point_at(field(edit.metadata, "patch"), "pivot");
    return VX_OK;
}

enum vx_code twin_remove_template(struct edit edit)
{
    struct twin_layer *pattern = template_of(edit, "templateId");
    if (!pattern)
        return VX_NOT_FOUND;
    twin_clear(pattern);
    for (edit.twin->template_count--; pattern < edit.twin->templates + edit.twin->template_count;
         pattern++)
        pattern[0] = pattern[1];
    return VX_OK;
}
