/* Tells the application what to draw again. */
#include "doc/pack.h"
#include "doc/summary.h"
#include "doc/tree.h"
#include "sync/replica/view.h"

struct listing {
    struct vx_buf *out;
    struct vx_work work;
    size_t layers; /* And lists. */
    size_t items;  /* Of the layer at hand. */
};

/* A rebase makes the chunks of open submits anew, mostly with the content that they had. */
static enum vx_code put_key(void *context, struct vx_point key, struct vx_part *before,
                            struct vx_part *after)
{
    struct listing *listing = context;
    bool same = false;
    if (before && after)
        VX_TRY(vx_same_content(before, after, &listing->work, &same));
    if (!same) {
        vx_put_array(listing->out, 3);
        vx_put_coordinates(listing->out, key);
        listing->items++;
    }
    return VX_OK;
}

static enum vx_code put_ids(struct listing *listing, const struct vx_table *before,
                            const struct vx_table *after)
{
    struct vx_arena arena = {0};
    struct vx_buf changes = {0};
    bool shifted = false;
    enum vx_code code =
        vx_table_diff(before, after, (struct vx_rows){&arena, &listing->work}, &changes, &shifted);
    for (; code == VX_OK && listing->items < VX_COUNT(&changes, struct vx_row_change);
         listing->items++) {
        const struct vx_row_change *row = &VX_ITEMS(&changes, struct vx_row_change)[listing->items];
        vx_put_row_id(listing->out, VX_OBJECTS,
                      row->after.id.bytes ? row->after.id : row->before.id);
    }
    vx_buf_free(&changes);
    vx_arena_free(&arena);
    return code;
}

static enum vx_code put_layer(struct listing *listing, const struct vx_layer *before,
                              const struct vx_layer *after)
{
    static const struct vx_layer none;
    const struct vx_layer *from = before ? before : &none, *to = after ? after : &none;
    const struct vx_layer *layer = after ? to : from;
    bool has_new_fields =
        !before || !after || !vx_str_equal(vx_record_str(from->record), vx_record_str(to->record));
    bool differs = has_new_fields || !vx_table_same(&from->objects, &to->objects);
    if (!differs && from->chunks == to->chunks)
        return VX_OK;

    struct vx_buf *out = listing->out;
    size_t start = out->size;
    vx_put_map(out, 4);
    vx_put_str(vx_key(out, vx_layer_kinds[layer->kind].id_field), layer->fields.id);
    vx_put_text(vx_key(out, "change"), !before ? "added" : !after ? "removed" : "changed");
    vx_put_bool(vx_key(out, "fields"), has_new_fields);
    size_t mark = vx_open_array(vx_key(out, layer->kind == VX_OBJECT_LAYER ? "objects" : "chunks"));
    listing->items = 0;
    VX_TRY(layer->kind == VX_OBJECT_LAYER
               ? put_ids(listing, &from->objects, &to->objects)
               : vx_tree_diff(from->chunks, to->chunks, &listing->work, put_key, listing));
    vx_close_array(out, mark, listing->items);
    if (differs || listing->items)
        listing->layers++;
    else
        out->size = start;
    return VX_OK;
}

static enum vx_code put_all(struct listing *listing, const struct vx_doc *before,
                            const struct vx_doc *after)
{
    for (uint32_t i = 0; i < before->count; i++)
        if (!vx_namesake(after, &before->layers[i], i))
            VX_TRY(put_layer(listing, &before->layers[i], NULL));
    for (uint32_t i = 0; i < after->count; i++)
        VX_TRY(put_layer(listing, vx_namesake(before, &after->layers[i], i), &after->layers[i]));
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++) {
        if (vx_table_same(&before->lists[kind], &after->lists[kind]))
            continue;
        vx_put_map(listing->out, 2);
        vx_put_text(vx_key(listing->out, "list"), vx_lists[kind].name);
        vx_put_text(vx_key(listing->out, "change"), "changed");
        listing->layers++;
    }
    return VX_OK;
}

enum vx_code vx_put_view_changes(struct vx_buf *out, const struct vx_doc *before,
                                 const struct vx_doc *after, struct vx_error *error)
{
    static const struct vx_doc empty;
    struct listing listing = {.out = out, .work = vx_blocking_work(NULL, error)};
    size_t start = out->size, mark = vx_open_array(out);
    enum vx_code code = put_all(&listing, before ? before : &empty, after);
    vx_close_array(out, mark, listing.layers);
    if (code != VX_OK || !listing.layers)
        out->size = start;
    return code == VX_OK ? vx_buf_check(out, error) : code;
}
