#include "mirror.h"

#include <openssl/evp.h>

#include "doc/chunk_codec.h"
#include "doc/pack.h"
#include "doc/tree.h"
#include "storage/compression.h"
#include "support/check.h"
#include "sync/entry.h"

static void add_layer(struct document *document, const struct vx_value *described)
{
    struct vx_buf properties = {0};
    vx_put_value(&properties, field(described, "properties"));
    struct vx_layer layer = {.handle = (uint32_t)number_at(described, "handle")};
    struct vx_layer_fields fields = {
        .id = str_at(described, "id"),
        .name = str_at(described, "name"),
        .rank = str_at(described, "rank"),
        .properties = vx_buf_str(&properties),
        .position = point_at(described, "position"),
        .compositing = vx_field_is(described, "compositing", "replace") ? VX_REPLACE : VX_COMPOSITE,
        .visible = field(described, "visible")->boolean,
    };
    assert_ok(vx_layer_write(&layer, &fields, &document->error), &document->error);
    assert_ok(vx_doc_insert(document->doc, &layer, &document->error), &document->error);
    vx_release(layer.record);
    vx_buf_free(&properties);
}

void mirror_state(struct mirror *mirror, const struct vx_value *message)
{
    const struct vx_value *described = field(message, "document");
    const struct vx_value *layers = field(described, "layers");
    assert_null(vx_field(message, "more")); /* The simulation's documents have few layers. */
    document_free(&mirror->document);
    *mirror =
        (struct mirror){.document = document_new(), .revision = number_at(message, "revision")};
    mirror->document.doc->next_handle = (uint32_t)number_at(described, "nextHandle");
    for (size_t i = 0; i < layers->size; i++)
        add_layer(&mirror->document, &layers->items[i]);
}

static struct vx_chunk *unpack_chunk(const struct vx_value *bytes)
{
    static char decoded[VX_MAX_CHUNK_BYTES], plain[VX_MAX_CHUNK_BYTES];
    struct vx_str packed = vx_value_str(bytes);
    if (bytes->type == VX_STR) {
        int size =
            EVP_DecodeBlock((uint8_t *)decoded, (const uint8_t *)bytes->bytes, (int)bytes->size);
        for (const char *end = bytes->bytes + bytes->size - 1; *end == '='; end--)
            size--;
        packed = (struct vx_str){decoded, (size_t)size};
    }
    size_t size = sizeof plain;
    assert_true(vx_inflate(packed, plain, &size));
    struct vx_chunk *chunk = NULL;
    struct vx_error error;
    assert_ok(vx_chunk_decode((struct vx_str){plain, size}, &chunk, &error), &error);
    return chunk;
}

struct clearing {
    struct vx_layer *layer;
    struct vx_work *work;
};

static enum vx_code remove_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    (void)leaf;
    const struct clearing *clearing = context;
    return vx_tree_put(&clearing->layer->chunks, key, NULL, clearing->work);
}

void mirror_chunks(struct mirror *mirror, const struct vx_value *message)
{
    struct vx_work work = work_on(&mirror->document);
    struct vx_layer *layer = NULL;
    struct vx_box keys = box_at(message);
    assert_ok(vx_find_layer(mirror->document.doc, VX_LAYER, str_at(message, "layerId"), &layer,
                            work.error),
              work.error);
    struct vx_part *before = vx_retain(layer->chunks);
    assert_ok(vx_tree_walk(before, keys, &work, remove_chunk, &(struct clearing){layer, &work}),
              work.error);
    vx_release(before);

    const struct vx_value *chunks = field(message, "chunks");
    for (size_t i = 0; i < chunks->size; i++) {
        struct vx_point key = vx_point_in(chunks->items[i].items);
        struct vx_chunk *chunk = unpack_chunk(&chunks->items[i].items[3]);
        assert_true(vx_box_contains(keys, vx_cube(key, 1)));
        assert_ok(vx_tree_put(&layer->chunks, key, chunk, &work), work.error);
        vx_release(chunk);
    }
}

void mirror_revisions(struct mirror *mirror, const struct vx_value *message)
{
    const struct vx_value *entries = field(message, "entries");
    for (const struct vx_value *entry = entries->items; entry < entries->items + entries->size;
         entry++) {
        for (size_t i = VX_ENTRY_HEAD_ITEMS; i < entry->size; i++) {
            if (vx_field_is(&entry->items[i], "action", "stale"))
                mirror->synced = false;
            else
                assert_ok(apply_values(&mirror->document, &entry->items[i], 1),
                          &mirror->document.error);
        }
    }
    mirror->revision = number_at(message, "last");
}
