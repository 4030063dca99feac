/* Holds a document's answers against what its twin contains. */
#include "support/twin.h"

#include "support/check.h"

struct view {
    const struct twin *twin;
    const struct twin_layer *layer; /* Or NULL for the world. */
    struct vx_buf params;           /* That say so, for more to follow. */
};

static struct view view_of(const struct twin *twin, const struct twin_layer *layer)
{
    struct view view = {.twin = twin, .layer = layer};
    if (layer)
        print(&view.params, "'layerId':'%s',", layer->id);
    else
        print(&view.params, "'layerId':null,");
    return view;
}

/* The layer whose voxel is seen there, or NULL. */
static const struct twin_layer *seen_at(const struct view *view, struct vx_point at)
{
    for (size_t i = view->twin->layer_count; i-- > 0;) {
        const struct twin_layer *layer = &view->twin->layers[i];
        if ((view->layer ? layer == view->layer : layer->visible) && twin_cell_at(layer, at))
            return layer;
    }
    return NULL;
}

/* Without padding, so that lists of them compare as bytes. */
struct listed {
    uint32_t voxel, partner;
    struct vx_point at;
};

static int compare_listed(const void *a, const void *b)
{
    const struct listed *first = a, *second = b;
    int order = (first->voxel > second->voxel) - (first->voxel < second->voxel);
    order = order ? order : first->at.x - second->at.x;
    order = order ? order : first->at.y - second->at.y;
    return order ? order : first->at.z - second->at.z;
}

static struct vx_buf sorted(struct vx_buf list)
{
    if (list.size)
        qsort(list.bytes, VX_COUNT(&list, struct listed), sizeof(struct listed), compare_listed);
    return list;
}

static struct vx_buf list_twin(const struct view *view, struct vx_box box)
{
    struct vx_buf list = {0};
    for (size_t i = 0; i < view->twin->layer_count; i++) {
        const struct twin_layer *layer = &view->twin->layers[i];
        for (const struct twin_cell *cell = layer->cells; cell; cell = cell->hh.next)
            if (vx_boxes_meet(box, vx_cube(cell->at, 1)) && seen_at(view, cell->at) == layer)
                vx_buf_append(&list, &(struct listed){cell->voxel, cell->partner, cell->at},
                              sizeof(struct listed));
    }
    return sorted(list);
}

static uint32_t voxel_in(const struct vx_value *items)
{
    return (uint32_t)(items[0].integer * 256 + items[1].integer);
}

static void add_page(struct vx_buf *list, const struct vx_value *page)
{
    const struct vx_value *cells = field(page, "cells"), *partners = vx_field(page, "partners");
    size_t first = VX_COUNT(list, struct listed);
    for (size_t i = 0; i < cells->size; i += 5) {
        struct listed cell = {voxel_in(&cells->items[i + 3]), 0, vx_point_in(&cells->items[i])};
        vx_buf_append(list, &cell, sizeof cell);
    }
    for (size_t i = 0; partners && i < partners->size; i += 3) {
        size_t place = first + (size_t)partners->items[i].integer;
        require(place < VX_COUNT(list, struct listed), "a partner belongs to no cell");
        VX_ITEMS(list, struct listed)[place].partner = voxel_in(&partners->items[i + 1]);
    }
}

static struct vx_buf list_document(const struct view *view, struct document *document,
                                   struct vx_box box)
{
    struct vx_buf list = {0};
    ask(document, vx_query_read, "%s" BOX, view->params.bytes, CORNERS(box));
    add_page(&list, &document->answer);
    while (vx_field(&document->answer, "cursor")) {
        ask(document, vx_query_read, "%s" BOX ",'cursor':'%.*s'", view->params.bytes, CORNERS(box),
            VX_QUOTE(str_at(&document->answer, "cursor")));
        add_page(&list, &document->answer);
    }
    return sorted(list);
}

static void assert_count(const struct vx_value *result, const struct vx_buf *list)
{
    const struct listed *cells = VX_ITEMS(list, struct listed);
    const struct vx_value *blocks = field(result, "blocks");
    size_t total = VX_COUNT(list, struct listed), at = 0;
    assert_int_equal(number_at(result, "total"), total);
    for (size_t i = 0; i < blocks->size; i++) {
        size_t first = at;
        while (at < total && cells[at].voxel / 256 == blocks->items[i].items[0].integer)
            at++;
        assert_true(at > first);
        assert_int_equal(blocks->items[i].items[1].integer, at - first);
    }
    assert_int_equal(at, total);
}

void assert_same_box(const struct twin *twin, struct document *document,
                     const struct twin_layer *layer, struct vx_box box)
{
    struct view view = view_of(twin, layer);
    struct vx_buf expected = list_twin(&view, box), actual = list_document(&view, document, box);
    assert_same_bytes(vx_buf_str(&actual), vx_buf_str(&expected));
    ask(document, vx_query_count, "%s" BOX, view.params.bytes, CORNERS(box));
    assert_count(&document->answer, &expected);
    vx_buf_free(&expected);
    vx_buf_free(&actual);
    vx_buf_free(&view.params);
}

static int64_t voxel_at(const struct vx_value *map)
{
    return optional_at(map, "blockId") * 256 + optional_at(map, "transform");
}

void assert_same_cell(const struct twin *twin, struct document *document,
                      const struct twin_layer *layer, struct vx_point at)
{
    struct view view = view_of(twin, layer);
    const struct twin_layer *seen = seen_at(&view, at);
    const struct vx_value *result = &document->answer;
    ask(document, vx_query_get, "%s'position':" POINT, view.params.bytes, XYZ(at));
    assert_int_equal(result->type, seen ? VX_MAP : VX_NIL);
    if (seen) {
        assert_same_bytes(str_at(result, "layerId"), vx_str(seen->id));
        assert_int_equal(voxel_at(result), twin_cell_at(seen, at)->voxel);
        assert_int_equal(voxel_at(vx_field(result, "partner")), twin_cell_at(seen, at)->partner);
    }
    vx_buf_free(&view.params);
}

static void assert_bounds(const struct vx_value *actual, struct vx_box expected)
{
    assert_true(vx_box_is_empty(expected) ? !actual : vx_box_equal(box_at(actual), expected));
}

static void assert_same_layer(const struct twin_layer *layer, const struct vx_value *info)
{
    size_t voxels = 0;
    for (const struct twin_cell *cell = layer->cells; cell; cell = cell->hh.next)
        voxels += cell->voxel != 0;
    struct vx_box bounds = twin_bounds(layer);
    assert_same_bytes(str_at(info, "id"), vx_str(layer->id));
    assert_same_bytes(str_at(info, "name"), vx_str(layer->name));
    assert_same_bytes(str_at(info, "rank"), vx_str(layer->rank));
    assert_int_equal(optional_at(info, "visible"), layer->visible);
    assert_true(vx_point_equal(point_at(info, "position"), layer->position));
    assert_int_equal(number_at(info, "voxelCount"), voxels);
    assert_bounds(vx_field(info, "worldBounds"), bounds);
    assert_bounds(vx_field(info, "localBounds"), vx_box_moved(bounds, vx_negate(layer->position)));
}

void assert_same_info(const struct twin *twin, struct document *document)
{
    ask(document, vx_query_info, " ");
    const struct vx_value *layers = field(&document->answer, "layers");
    assert_int_equal(layers->size, twin->layer_count);
    for (size_t i = 0; i < twin->layer_count; i++) {
        assert_int_equal(number_at(&layers->items[i], "order"), i);
        assert_same_layer(&twin->layers[i], &layers->items[i]);
    }
}

/* Without JSON, which would take most of a test's time. */
static void copy_voxel(struct document *document, const char *layer_id, struct vx_point at,
                       uint32_t voxel)
{
    struct vx_value items[] = {
        {.type = VX_STR, .size = (uint32_t)strlen(layer_id), .bytes = layer_id},
        vx_value_number(at.x),
        vx_value_number(at.y),
        vx_value_number(at.z),
        vx_value_number(voxel >> 8),
        vx_value_number(voxel & 255),
    };
    struct vx_value command = {.type = VX_ARRAY, .size = COUNT_OF(items), .items = items};
    assert_ok(apply_values(document, &command, 1), &document->error);
}

static void copy_layer(struct document *document, const struct twin_layer *layer)
{
    submit(document, COMMAND("added", "%s", "'name':'%s','rank':'%s','options':{'visible':%s}"),
           layer->id, layer->name, layer->rank, layer->visible ? "true" : "false");
    submit(document, COMMAND("position-updated", "%s", "'position':" POINT), layer->id,
           XYZ(layer->position));
    for (const struct twin_cell *cell = layer->cells; cell; cell = cell->hh.next) {
        if (cell->partner)
            submit(document,
                   COMMAND("voxels-patched", "%s", "'cells':[%d,%d,%d,%u,%u],'partners':[0,%u,%u]"),
                   layer->id, XYZ(cell->at), cell->voxel / 256, cell->voxel % 256,
                   cell->partner / 256, cell->partner % 256);
        else if (cell->voxel)
            copy_voxel(document, layer->id, cell->at, cell->voxel);
    }
}

struct document document_of(const struct twin *twin)
{
    struct document document = document_new();
    for (size_t i = twin->layer_count; i-- > 0;)
        copy_layer(&document, &twin->layers[i]);
    return document;
}
