/* Copies a version the way a peer joins, and proves the copy by its digest. */
#include "version.h"

#include "doc/digest.h"
#include "doc/tree.h"
#include "support/check.h"
#include "support/chunks.h"
#include "support/document.h"
#include "sync/pages.h"
#include "sync/replica/mirror.h"

typedef enum vx_code message_taker(struct vx_mirror *mirror, const struct vx_value *message,
                                   struct vx_error *error);

static void take_page(struct vx_mirror *mirror, struct vx_page *page, message_taker *take)
{
    struct vx_arena arena = {0};
    struct vx_error error;
    struct vx_value message;
    for (struct vx_str rest = vx_buf_str(&page->bytes); rest.size;) {
        assert_ok(vx_value_next(&rest, &arena, &message, &error), &error);
        assert_ok(take(mirror, &message, &error), &error);
    }
    vx_arena_free(&arena);
    vx_buf_free(&page->bytes);
    page->messages = 0;
}

struct copying {
    struct vx_layer *layer;
    struct vx_work *work;
};

/* Peers are not told which columns are observed. */
static enum vx_code copy_column(void *context, struct vx_point column, struct vx_part *leaf)
{
    const struct copying *copying = context;
    struct vx_part *stamp = NULL;
    VX_TRY(vx_load(leaf, copying->work, &stamp));
    enum vx_code code = vx_tree_put(&copying->layer->observed, column, stamp, copying->work);
    vx_release(stamp);
    return code;
}

struct vx_doc *read_version(struct vx_stored *stored, uint64_t revision)
{
    static const struct vx_doc nothing;
    struct vx_error error;
    struct vx_work work = vx_blocking_work(&stored->source, &error);
    struct vx_page page = {.revision = revision, .spelling = VX_MSGPACK};
    struct vx_mirror mirror = {.inflate = inflate_chunk};
    struct vx_buf wanted = {0};
    assert_ok(stored->store->load_root(stored, revision, &page.revision, &page.doc, &error),
              &error);
    assert_non_null(page.doc);
    for (struct vx_describing at = {0}; !at.done; take_page(&mirror, &page, vx_mirror_take_state))
        assert_ok(vx_page_of_state(&page, &at, &work), &error);
    assert_ok(vx_mirror_begin(&mirror, &nothing, &page.area, &error), &error);
    for (vx_want(&wanted, VX_EVERY_LAYER, vx_all_keys()); wanted.size;
         take_page(&mirror, &page, vx_mirror_take_chunks))
        assert_ok(vx_page_of_chunks(&page, &wanted, &work), &error);

    for (uint32_t i = 0; i < page.doc->layer_count; i++)
        assert_ok(vx_tree_walk(page.doc->layers[i].observed, vx_all_keys(), &work, copy_column,
                               &(struct copying){&mirror.doc->layers[i], &work}),
                  &error);

    uint64_t digest = 0;
    assert_ok(vx_digest(page.doc, NULL, &work, &digest), &error);
    assert_int_equal(digest_in(mirror.doc, NULL), digest);
    struct vx_doc *copy = vx_doc_retain(mirror.doc);
    vx_buf_free(&wanted);
    vx_doc_release(page.doc);
    vx_mirror_free(&mirror);
    return copy;
}
