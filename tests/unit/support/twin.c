#include "support/twin.h"

#include <stdio.h>

#include "support/check.h"

struct edit {
    struct twin *twin;
    struct twin_layer *layer;
    const struct vx_value *metadata;
};

static unsigned hash_of(struct vx_point at)
{
    return (unsigned)at.x + 67U * (unsigned)at.y + 4489U * (unsigned)at.z;
}

static struct twin_cell *find_cell(const struct twin_layer *layer, struct vx_point at)
{
    struct twin_cell *cell = NULL;
    HASH_FIND_BYHASHVALUE(hh, layer->cells, &at, sizeof at, hash_of(at), cell);
    return cell;
}

struct twin_cell *twin_cell_at(const struct twin_layer *layer, struct vx_point at)
{
    struct twin_cell *cell = find_cell(layer, at);
    return cell && cell->voxel ? cell : NULL;
}

/* A cell that is removed stays in the table, as air. */
static void put(struct twin_layer *layer, struct vx_point at, uint32_t voxel, uint32_t partner)
{
    struct twin_cell *cell = find_cell(layer, at);
    if (!cell && voxel) {
        cell = calloc(1, sizeof *cell);
        require(cell, "out of memory");
        cell->at = at;
        HASH_ADD_BYHASHVALUE(hh, layer->cells, at, sizeof at, hash_of(at), cell);
    }
    if (cell) {
        cell->voxel = voxel;
        cell->partner = partner;
    }
}

static void put_merged(struct twin_layer *layer, struct vx_point at, uint32_t voxel)
{
    const struct twin_cell *there = twin_cell_at(layer, at);
    if (!there || there->partner || there->voxel == voxel)
        put(layer, at, voxel, 0);
    else if (there->voxel < voxel)
        put(layer, at, there->voxel, voxel);
    else
        put(layer, at, voxel, there->voxel);
}

static void clear(struct twin_layer *layer)
{
    struct twin_cell *cell = layer->cells;
    HASH_CLEAR(hh, layer->cells);
    for (struct twin_cell *next = NULL; cell; cell = next) {
        next = cell->hh.next;
        free(cell);
    }
}

struct vx_box twin_bounds(const struct twin_layer *layer)
{
    struct vx_box bounds = {0};
    for (const struct twin_cell *cell = layer->cells; cell; cell = cell->hh.next)
        if (cell->voxel)
            bounds = vx_box_union(bounds, vx_cube(cell->at, 1));
    return bounds;
}

static uint32_t voxel_of(int64_t block_id, int64_t transform)
{
    return block_id ? (uint32_t)(block_id * 256 + transform) : 0;
}

static enum vx_code set_voxel(struct edit edit)
{
    const struct vx_value *entry = edit.metadata;
    int64_t transform = (optional_at(entry, "rotation") % 4 + 4) % 4 +
                        4 * optional_at(entry, "flipX") + 8 * optional_at(entry, "flipZ") +
                        16 * optional_at(entry, "flipY");
    uint32_t voxel = voxel_of(optional_at(entry, "blockId"), transform);
    if (optional_at(entry, "merge"))
        put_merged(edit.layer, point_at(entry, "position"), voxel);
    else
        put(edit.layer, point_at(entry, "position"), voxel, 0);
    return VX_OK;
}

static enum vx_code set_voxels(struct edit edit)
{
    const struct vx_value *entries = field(edit.metadata, "entries");
    for (size_t i = 0; i < entries->size; i++)
        set_voxel((struct edit){edit.twin, edit.layer, &entries->items[i]});
    return VX_OK;
}

static void put_flat(struct twin_layer *layer, const struct vx_value *items, size_t count,
                     const struct vx_value *partners)
{
    for (size_t i = 0; i < count; i += 5) {
        struct vx_point at = vx_point_in(&items[i]);
        put(layer, at, voxel_of(items[i + 3].integer, items[i + 4].integer), 0);
        for (size_t j = 0; partners && j < partners->size; j += 3) {
            const struct vx_value *partner = &partners->items[j];
            if ((size_t)partner[0].integer == i / 5)
                put_merged(layer, at, voxel_of(partner[1].integer, partner[2].integer));
        }
    }
}

static enum vx_code patch(struct edit edit)
{
    const struct vx_value *cells = field(edit.metadata, "cells");
    put_flat(edit.layer, cells->items, cells->size, vx_field(edit.metadata, "partners"));
    return VX_OK;
}

static enum vx_code fill(struct edit edit)
{
    const struct vx_value *only = vx_field(edit.metadata, "only");
    struct vx_box box = box_at(edit.metadata);
    uint32_t voxel =
        voxel_of(optional_at(edit.metadata, "blockId"), optional_at(edit.metadata, "transform"));
    VX_EACH_POINT(at, box) {
        const struct twin_cell *there = twin_cell_at(edit.layer, at);
        bool allowed = !only;
        for (size_t i = 0; only && i < only->size; i++)
            allowed |= only->items[i].integer == (there ? there->voxel / 256 : 0);
        if (allowed)
            put(edit.layer, at, voxel, 0);
    }
    return VX_OK;
}

static bool name_is_taken(struct edit edit)
{
    for (size_t i = 0; i < edit.twin->layer_count; i++) {
        const struct twin_layer *other = &edit.twin->layers[i];
        if (other != edit.layer && strcmp(other->name, edit.layer->name) == 0)
            return true;
    }
    return false;
}

static void give_name(struct edit edit, struct vx_str name)
{
    snprintf(edit.layer->name, sizeof edit.layer->name, "%.*s", VX_QUOTE(name));
    for (unsigned suffix = 1; name_is_taken(edit); suffix++)
        snprintf(edit.layer->name, sizeof edit.layer->name, "%.*s (%u)", VX_QUOTE(name), suffix);
}

static enum vx_code give_rank(struct edit edit)
{
    snprintf(edit.layer->rank, sizeof edit.layer->rank, "%.*s",
             VX_QUOTE(str_at(edit.metadata, "rank")));
    return VX_OK;
}

static enum vx_code add_layer(struct edit edit)
{
    give_name(edit, str_at(edit.metadata, "name"));
    return give_rank(edit);
}

static enum vx_code remove_layer(struct edit edit)
{
    clear(edit.layer);
    *edit.layer = edit.twin->layers[--edit.twin->layer_count];
    return VX_OK;
}

static enum vx_code update_layer(struct edit edit)
{
    const struct vx_value *options = field(edit.metadata, "options");
    give_name(edit, str_at(options, "name"));
    edit.layer->visible = optional_at(options, "visible");
    return VX_OK;
}

static enum vx_code move_layer(struct edit edit)
{
    struct twin_layer *layer = edit.layer, moved = *layer;
    struct vx_point delta = vx_field(edit.metadata, "delta")
                                ? point_at(edit.metadata, "delta")
                                : vx_sub(point_at(edit.metadata, "position"), layer->position);
    moved.position = vx_add(layer->position, delta);
    if (!vx_box_contains(vx_world_box(), vx_cube(moved.position, 1)) ||
        !vx_box_contains(vx_world_box(), vx_box_moved(twin_bounds(layer), delta)))
        return VX_INVALID;
    moved.cells = NULL;
    for (const struct twin_cell *cell = layer->cells; cell; cell = cell->hh.next)
        put(&moved, vx_add(cell->at, delta), cell->voxel, cell->partner);
    clear(layer);
    *layer = moved;
    return VX_OK;
}

static const struct {
    const char *name;
    enum vx_code (*apply)(struct edit edit);
} actions[] = {
    {"added", add_layer},
    {"removed", remove_layer},
    {"updated", update_layer},
    {"layer-moved", give_rank},
    {"position-updated", move_layer},
    {"voxel-set", set_voxel},
    {"voxel-removed", set_voxel},
    {"voxels-set", set_voxels},
    {"voxels-removed", set_voxels},
    {"voxels-patched", patch},
    {"box-filled", fill},
};

static int compare_layers(const void *a, const void *b)
{
    const struct twin_layer *first = a, *second = b;
    int order = strcmp(first->rank, second->rank);
    return order ? order : strcmp(first->id, second->id);
}

enum vx_code twin_apply(struct twin *twin, const struct vx_value *command)
{
    struct vx_str id =
        command->type == VX_ARRAY ? vx_value_str(command->items) : str_at(command, "layerId");
    struct twin_layer *layer = NULL;
    for (size_t i = 0; i < twin->layer_count; i++)
        if (vx_str_is(id, twin->layers[i].id))
            layer = &twin->layers[i];
    if (vx_field_is(command, "action", "added")) {
        if (layer)
            return VX_EXISTS;
        layer = &twin->layers[twin->layer_count++];
        *layer = (struct twin_layer){.visible = true};
        snprintf(layer->id, sizeof layer->id, "%.*s", VX_QUOTE(id));
    }
    if (!layer)
        return VX_NOT_FOUND;
    if (command->type == VX_ARRAY) {
        put_flat(layer, command->items + 1, command->size - 1, NULL);
        return VX_OK;
    }
    size_t row = 0;
    while (row < COUNT_OF(actions) && !vx_field_is(command, "action", actions[row].name))
        row++;
    require(row < COUNT_OF(actions), "the twin lacks %.*s", VX_QUOTE(str_at(command, "action")));
    VX_TRY(actions[row].apply((struct edit){twin, layer, field(command, "metadata")}));
    qsort(twin->layers, twin->layer_count, sizeof *twin->layers, compare_layers);
    return VX_OK;
}

void twin_free(struct twin *twin)
{
    for (size_t i = 0; i < twin->layer_count; i++)
        clear(&twin->layers[i]);
}
