#include "sync/pages.h"

#include "doc/chunk_codec.h"
#include "doc/pack.h"
#include "doc/summary.h"
#include "doc/tree.h"
#include "sync/limits.h"

enum {
    STATE_BYTES = 48 << 10, /* With the largest item on top, still VX_SURELY_FITS_BYTES. */
    PAGE_CHUNKS = 256,      /* So that live revisions do not wait long behind a page. */
    MAX_BOXES_PER_LAYER = 256,
};

static void add_message(struct vx_page *page, const struct vx_buf *message)
{
    if (page->messages++ && page->spelling == VX_JSON)
        vx_buf_append(&page->bytes, ",", 1);
    vx_put_spelled(&page->bytes, page->spelling, message);
}

enum vx_code vx_page_of_state(struct vx_page *page, struct vx_describing *at, struct vx_work *work)
{
    struct vx_buf message = {0};
    size_t mark = vx_open_map(&message);
    vx_put_text(vx_key(&message, "type"), "state");
    vx_put_uint(vx_key(&message, "revision"), page->revision);
    enum vx_code code = vx_describe(page->doc, at, STATE_BYTES, vx_key(&message, "document"), work);
    if (!at->done)
        vx_put_bool(vx_key(&message, "more"), true);
    vx_close_map(&message, mark, at->done ? 3 : 4);
    if (code == VX_OK)
        add_message(page, &message);
    vx_buf_free(&message);
    return code == VX_OK ? vx_buf_check(&page->bytes, work->error) : code;
}

static void push(struct vx_buf *wanted, uint32_t handle, struct vx_box keys)
{
    vx_buf_append(wanted, &(struct vx_wanted){handle, keys}, sizeof(struct vx_wanted));
}

void vx_want(struct vx_buf *wanted, uint32_t handle, struct vx_box keys)
{
    struct vx_wanted *all = VX_ITEMS(wanted, struct vx_wanted);
    size_t count = VX_COUNT(wanted, struct vx_wanted), kept = 0, of_layer = 0;
    for (size_t i = 0; i < count; i++) {
        if (all[i].handle == handle && vx_box_contains(all[i].keys, keys))
            return;
        of_layer += all[i].handle == handle;
    }
    if (of_layer >= MAX_BOXES_PER_LAYER)
        keys = vx_all_keys();
    for (size_t i = 0; i < count; i++)
        if ((handle != VX_EVERY_LAYER && all[i].handle != handle) ||
            !vx_box_contains(keys, all[i].keys))
            all[kept++] = all[i];
    wanted->size = kept * sizeof *all;
    push(wanted, handle, keys);
}

struct filling {
    struct vx_page *page;
    struct vx_buf *wanted;
    struct vx_work *work;
    struct vx_buf message;
    size_t chunks;
};

static enum vx_code put_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct filling *filling = context;
    struct vx_chunk *chunk = NULL;
    struct vx_str packed = {0};
    VX_TRY(vx_load_chunk(leaf, filling->work, &chunk));
    enum vx_code code = vx_chunk_packed(chunk, filling->work, &packed);
    vx_put_keyed_chunk(&filling->message, key, packed);
    vx_release(chunk);
    VX_TRY(code);
    VX_TRY(vx_spend(filling->work, VX_COST_LOOKUP + packed.size));
    return filling->message.size > VX_MAX_CONTENT_BYTES ? VX_STOP : VX_OK;
}

/* Gives VX_STOP, and leaves the page as it was, if there is no room for the box. */
static enum vx_code put_box(struct filling *filling, const struct vx_layer *layer,
                            struct vx_box keys, size_t chunks)
{
    if (filling->chunks + chunks > PAGE_CHUNKS)
        return VX_STOP;
    struct vx_buf *out = &filling->message;
    vx_buf_reset(out);
    vx_put_map(out, 5);
    vx_put_text(vx_key(out, "type"), "chunks");
    vx_put_str(vx_key(out, vx_layer_kinds[layer->kind].id_field), layer->fields.id);
    vx_put_corners(out, keys);
    vx_put_array(vx_key(out, "chunks"), chunks);
    VX_TRY(vx_spend(filling->work, VX_COST_PART));
    VX_TRY(vx_tree_walk(layer->chunks, keys, filling->work, put_chunk, filling));

    struct vx_page *page = filling->page;
    size_t size = page->bytes.size;
    add_message(page, out);
    if (page->bytes.size > VX_MAX_CONTENT_BYTES) {
        page->bytes.size = size;
        page->messages--;
        return VX_STOP;
    }
    filling->chunks += chunks;
    return VX_OK;
}

/* Sends the box, or puts smaller ones in its place. */
static enum vx_code serve(struct filling *filling, struct vx_wanted box)
{
    const struct vx_doc *doc = filling->page->doc;
    if (box.handle == VX_EVERY_LAYER) {
        for (uint32_t i = doc->count; i-- > 0;)
            if (doc->layers[i].kind != VX_OBJECT_LAYER)
                push(filling->wanted, doc->layers[i].handle, box.keys);
        return VX_OK;
    }
    const struct vx_layer *layer = vx_doc_layer_by_handle(doc, box.handle);
    if (!layer)
        return VX_OK;
    struct vx_summary content;
    VX_TRY(vx_summarize_box(layer->chunks, box.keys, filling->work, &content));
    enum vx_code code = put_box(filling, layer, box.keys, (size_t)content.leaves);
    if (code != VX_STOP || filling->page->messages)
        return code;
    struct vx_box halves[2];
    vx_box_split(box.keys, content.keys, halves);
    push(filling->wanted, box.handle, halves[1]);
    push(filling->wanted, box.handle, halves[0]);
    return VX_OK;
}

enum vx_code vx_page_of_chunks(struct vx_page *page, struct vx_buf *wanted, struct vx_work *work)
{
    struct filling filling = {.page = page, .wanted = wanted, .work = work};
    enum vx_code code = VX_OK;
    while (code == VX_OK && wanted->size) {
        wanted->size -= sizeof(struct vx_wanted);
        struct vx_wanted box = VX_ITEMS(wanted, struct vx_wanted)[VX_COUNT(wanted, box)];
        code = serve(&filling, box);
        if (code != VX_OK)
            push(wanted, box.handle, box.keys);
    }
    vx_buf_free(&filling.message);
    if (code != VX_STOP && (code != VX_SLOW || !page->messages))
        VX_TRY(code);
    VX_TRY(vx_buf_check(wanted, work->error));
    return vx_buf_check(&page->bytes, work->error);
}
