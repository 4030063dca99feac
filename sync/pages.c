#include "sync/pages.h"

#include "doc/chunk_codec.h"
#include "doc/digest.h"
#include "doc/pack.h"
#include "doc/summary.h"
#include "doc/tree.h"
#include "sync/limits.h"
#include "sync/message.h"

enum {
    STATE_BYTES = 48 << 10, /* With the largest item on top, still VX_SURELY_FITS_BYTES. */
    PAGE_CHUNKS = 256,      /* So that live revisions do not wait long behind a page. */
    MESSAGE_CHUNKS = 64,    /* A node of the tree. Only messages are in order of distance. */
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

enum vx_code vx_page_of_digest(struct vx_page *page, struct vx_work *work)
{
    struct vx_buf message = {0};
    uint64_t digest = 0;
    char text[VX_DIGEST_DIGITS + 1];
    VX_TRY(vx_digest(page->doc, &page->area, work, &digest));
    vx_spell_digest(digest, text);
    vx_put_message(&message, "checked", 2);
    vx_put_uint(vx_key(&message, "revision"), page->revision);
    vx_put_text(vx_key(&message, "digest"), text);
    add_message(page, &message);
    vx_buf_free(&message);
    return vx_buf_check(&page->bytes, work->error);
}

struct found {
    double distance;
    struct vx_point key;
    struct vx_part *leaf;
};

struct filling {
    struct vx_page *page;
    struct vx_buf *wanted;
    struct vx_work *work;
    size_t chunks;

    /* Of the message at hand: */
    struct vx_buf message;
    const struct vx_layer *layer;
    struct found found[MESSAGE_CHUNKS];
    size_t found_count;
};

static enum vx_code find_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct filling *filling = context;
    struct found found = {vx_distance(&filling->page->area, filling->layer, vx_cube(key, 1)), key,
                          vx_retain(leaf)};
    size_t at = filling->found_count++;
    for (; at > 0 && filling->found[at - 1].distance > found.distance; at--)
        filling->found[at] = filling->found[at - 1];
    filling->found[at] = found;
    return filling->found_count < MESSAGE_CHUNKS ? VX_OK : VX_STOP;
}

static enum vx_code put_chunk(struct filling *filling, struct vx_point key, struct vx_part *leaf)
{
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

static enum vx_code put_chunks(struct filling *filling, struct vx_box keys)
{
    filling->found_count = 0;
    enum vx_code code =
        vx_tree_walk(filling->layer->chunks, keys, filling->work, find_chunk, filling);
    code = code == VX_STOP ? VX_OK : code;
    vx_put_array(&filling->message, filling->found_count);
    for (struct found *found = filling->found; found < filling->found + filling->found_count;
         found++) {
        if (code == VX_OK)
            code = put_chunk(filling, found->key, found->leaf);
        vx_release(found->leaf);
    }
    return code;
}

/* Gives VX_STOP, and leaves the page as it was, if there is no room for the box. */
static enum vx_code put_box(struct filling *filling, const struct vx_layer *layer,
                            struct vx_box keys, size_t chunks)
{
    if (filling->chunks + chunks > PAGE_CHUNKS)
        return VX_STOP;
    struct vx_buf *out = &filling->message;
    vx_buf_reset(out);
    vx_put_message(out, "chunks", 4);
    vx_put_str(vx_key(out, vx_layer_kinds[layer->kind].id_field), layer->fields.id);
    vx_put_corners(out, keys);
    vx_key(out, "chunks");
    filling->layer = layer;
    VX_TRY(vx_spend(filling->work, VX_COST_PART));
    VX_TRY(put_chunks(filling, keys));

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

static void put_back(struct filling *filling, const struct vx_layer *layer, struct vx_box keys,
                     struct vx_box content)
{
    double distance = vx_distance(&filling->page->area, layer, vx_box_intersection(keys, content));
    vx_wanted_insert(filling->wanted, (struct vx_wanted){layer->handle, keys, distance});
}

/* Sends the box, or puts it back: where its content lies, or in halves. */
static enum vx_code serve(struct filling *filling, struct vx_wanted box)
{
    const struct vx_layer *layer = vx_doc_layer_by_handle(filling->page->doc, box.handle);
    struct vx_summary content;
    VX_TRY(vx_summarize_box(layer->chunks, box.keys, filling->work, &content));
    if (content.leaves && vx_distance(&filling->page->area, layer, content.keys) > box.distance) {
        put_back(filling, layer, box.keys, content.keys);
        return VX_OK;
    }
    if (content.leaves <= MESSAGE_CHUNKS) {
        enum vx_code code = put_box(filling, layer, box.keys, (size_t)content.leaves);
        if (code != VX_STOP || filling->page->messages)
            return code;
    }
    struct vx_box halves[2];
    vx_box_split(box.keys, content.keys, halves);
    put_back(filling, layer, halves[1], content.keys);
    put_back(filling, layer, halves[0], content.keys);
    return VX_OK;
}

enum vx_code vx_page_of_chunks(struct vx_page *page, struct vx_buf *wanted, struct vx_work *work)
{
    struct filling filling = {.page = page, .wanted = wanted, .work = work};
    enum vx_code code = vx_wanted_sort(wanted, page->doc, &page->area, work);
    while (code == VX_OK && wanted->size) {
        wanted->size -= sizeof(struct vx_wanted);
        struct vx_wanted box = VX_ITEMS(wanted, struct vx_wanted)[VX_COUNT(wanted, box)];
        code = serve(&filling, box);
        if (code != VX_OK)
            vx_wanted_insert(wanted, box);
    }
    vx_buf_free(&filling.message);
    if (code != VX_STOP && (code != VX_SLOW || !page->messages))
        VX_TRY(code);
    VX_TRY(vx_buf_check(wanted, work->error));
    return vx_buf_check(&page->bytes, work->error);
}
