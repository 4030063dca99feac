/* Holds a document's answers against what its twin contains. */
#include "support/twin.h"

#include "support/check.h"
#include "support/chunks.h"

struct view {
    const struct twin *twin;
    const struct twin_layer *layer; /* Or NULL for the world. */
    struct vx_buf params;           /* That say so, for more to follow. */
};

static struct view view_of(const struct twin *twin, const struct twin_layer *layer)
{
    struct view view = {.twin = twin, .layer = layer};
    if (layer)
        print(&view.params, "'%s':'%s',", layer->is_template ? "templateId" : "layerId", layer->id);
    else
        print(&view.params, "'layerId':null,");
    return view;
}

/* The layer whose voxel is seen there, or NULL. */
static const struct twin_layer *seen_at(const struct view *view, struct vx_point at)
{
    if (view->layer)
        return twin_cell_at(view->layer, at) ? view->layer : NULL;
    return twin_seen_at(view->twin, at);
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
    for (size_t i = 0; i < (view->layer ? 1 : view->twin->layer_count); i++) {
        const struct twin_layer *layer = view->layer ? view->layer : &view->twin->layers[i];
        for (const struct twin_cell *cell = layer->cells; cell; cell = cell->hh.next)
            if (vx_boxes_meet(box, vx_cube(cell->at, 1)) && seen_at(view, cell->at) == layer)
                vx_buf_append(&list, &(struct listed){cell->voxel, cell->partner, cell->at},
                              sizeof(struct listed));
    }
    return sorted(list);
}

static void add_page(struct vx_buf *list, const struct vx_value *page)
{
    const struct vx_value *cells = field(page, "cells"), *partners = vx_field(page, "partners");
    size_t first = VX_COUNT(list, struct listed);
    for (size_t i = 0; i < cells->size; i += 5) {
        struct listed cell = {twin_voxel_in(&cells->items[i + 3]), 0,
                              vx_point_in(&cells->items[i])};
        vx_buf_append(list, &cell, sizeof cell);
    }
    for (size_t i = 0; partners && i < partners->size; i += 3) {
        size_t place = first + (size_t)partners->items[i].integer;
        require(place < VX_COUNT(list, struct listed), "a partner belongs to no cell");
        VX_ITEMS(list, struct listed)[place].partner = twin_voxel_in(&partners->items[i + 1]);
    }
}

/* Asks for the first page, or for the one after the last answer. False if there is none. */
static bool turn_page(const struct view *view, struct document *document, vx_reader *reader,
                      struct vx_box box, bool is_first)
{
    if (is_first)
        ask(document, reader, "%s" BOX, view->params.bytes, CORNERS(box));
    else if (vx_field(&document->answer, "cursor"))
        ask(document, reader, "%s" BOX ",'cursor':'%.*s'", view->params.bytes, CORNERS(box),
            VX_QUOTE(str_at(&document->answer, "cursor")));
    else
        return false;
    return true;
}

static struct vx_buf list_document(const struct view *view, struct document *document,
                                   struct vx_box box)
{
    struct vx_buf list = {0};
    for (size_t page = 0; turn_page(view, document, vx_query_read, box, page == 0); page++)
        add_page(&list, &document->answer);
    return sorted(list);
}

/* Gives the number of its voxels that lie in the box. */
static size_t assert_same_chunk(const struct view *view, const struct vx_value *item,
                                struct vx_point position, struct vx_box box)
{
    struct vx_point origin = vx_add(vx_origin_of(vx_point_in(item->items)), position);
    struct vx_chunk *chunk = unpack_chunk(&item->items[3]);
    size_t count = 0;
    assert_true(vx_boxes_meet(box, vx_cube(origin, VX_CHUNK_EDGE)));
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++) {
        if (vx_chunk_get(chunk, index) == VX_AIR)
            continue;
        struct vx_point at = vx_add(origin, vx_point_at(index));
        const struct twin_layer *seen = seen_at(view, at);
        require(seen, "a chunk has a voxel at %d %d %d", XYZ(at));
        const struct twin_cell *cell = twin_cell_at(seen, at);
        assert_int_equal(vx_chunk_get(chunk, index), vx_cell_of(cell->voxel, cell->partner));
        assert_int_equal(byte_at(chunk, index), cell->data);
        count += vx_boxes_meet(box, vx_cube(at, 1));
    }
    vx_release(chunk);
    return count;
}

static void assert_same_chunks(const struct view *view, struct document *document,
                               struct vx_box box, size_t voxels)
{
    for (size_t page = 0; turn_page(view, document, vx_query_chunks, box, page == 0); page++) {
        const struct vx_value *chunks = field(&document->answer, "chunks");
        for (size_t i = 0; i < chunks->size; i++)
            voxels -= assert_same_chunk(view, &chunks->items[i],
                                        point_at(&document->answer, "position"), box);
    }
    assert_int_equal(voxels, 0);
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
    assert_same_chunks(&view, document, box, VX_COUNT(&expected, struct listed));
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
    assert_int_equal(number_at(info, "voxelCount"), voxels);
    assert_bounds(vx_field(info, "localBounds"), vx_box_moved(bounds, vx_negate(layer->position)));
    if (layer->is_template) {
        assert_true(vx_point_equal(point_at(info, "pivot"), layer->pivot));
        return;
    }
    assert_same_bytes(str_at(info, "rank"), vx_str(layer->rank));
    assert_int_equal(optional_at(info, "visible"), layer->visible);
    assert_true(vx_point_equal(point_at(info, "position"), layer->position));
    assert_bounds(vx_field(info, "worldBounds"), bounds);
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

void assert_same_rest(const struct twin *twin, struct document *document)
{
    ask(document, vx_query_info, " ");
    assert_same_lists(twin, &document->answer);
    const struct vx_value *templates = field(&document->answer, "templates");
    assert_int_equal(templates->size, twin->template_count);
    for (size_t i = 0; i < twin->template_count; i++)
        assert_same_layer(&twin->templates[i], &templates->items[i]);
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
