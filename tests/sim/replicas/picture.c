/* The application's own copy of the view: a hash of each layer's fields, chunk, object and list. It
 * reads again only what vx_replica_changes names, and must end up with the whole view. */
#include <xxhash.h>

#include "doc/summary.h"
#include "doc/tree.h"
#include "player.h"

struct piece {
    uint64_t name, content;
};

struct painting {
    struct vx_buf pieces;
    uint64_t layer; /* The name of the one at hand. */
    struct vx_work work;
};

static uint64_t hash_of(struct vx_str bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.bytes, bytes.size, seed);
}

static uint64_t name_of_chunk(struct vx_point key, uint64_t layer)
{
    return XXH3_64bits_withSeed(&key, sizeof key, layer);
}

static void add(struct vx_buf *pieces, uint64_t name, uint64_t content)
{
    vx_buf_append(pieces, &(struct piece){name, content}, sizeof(struct piece));
}

static enum vx_code add_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct painting *painting = context;
    struct vx_summary summary;
    VX_TRY(vx_summarize(leaf, &painting->work, &summary));
    add(&painting->pieces, name_of_chunk(key, painting->layer), summary.hash);
    return VX_OK;
}

static enum vx_code add_object(void *context, const struct vx_row *row)
{
    struct painting *painting = context;
    add(&painting->pieces, hash_of(row->id, painting->layer), hash_of(row->bytes, 0));
    return VX_OK;
}

static struct vx_buf paint(const struct vx_doc *view)
{
    struct vx_error error;
    struct painting painting = {.work = vx_blocking_work(NULL, &error)};
    for (const struct vx_layer *layer = view->layers; layer < view->layers + view->count; layer++) {
        painting.layer = hash_of(layer->fields.id, layer->kind);
        add(&painting.pieces, painting.layer, hash_of(vx_record_str(layer->record), 0));
        assert_ok(vx_tree_walk(layer->chunks, vx_all_keys(), &painting.work, add_chunk, &painting),
                  &error);
        assert_ok(vx_table_walk(&layer->objects, 0, &painting.work, add_object, &painting), &error);
    }
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        if (view->lists[kind].count)
            add(&painting.pieces, hash_of(vx_str(vx_lists[kind].name), VX_LAYER_KINDS),
                view->lists[kind].hash);
    return painting.pieces;
}

static struct piece *find(const struct vx_buf *pieces, uint64_t name)
{
    for (size_t i = 0; i < VX_COUNT(pieces, struct piece); i++)
        if (VX_ITEMS(pieces, struct piece)[i].name == name)
            return &VX_ITEMS(pieces, struct piece)[i];
    return NULL;
}

static void read_again(struct vx_buf *picture, const struct vx_buf *view, uint64_t name)
{
    struct piece *old = find(picture, name), *new = find(view, name);
    require(old || new, "a change names what never was");
    if (old)
        memmove(old, picture->bytes + (picture->size -= sizeof *old), sizeof *old);
    if (new)
        add(picture, name, new->content);
    met.change_listed++;
}

static void take_change(struct vx_buf *picture, const struct vx_buf *view,
                        const struct vx_value *change)
{
    if (vx_field(change, "list")) {
        read_again(picture, view, hash_of(str_at(change, "list"), VX_LAYER_KINDS));
        return;
    }
    unsigned kind = 0;
    while (!vx_field(change, vx_layer_kinds[kind].id_field))
        assert_true(++kind < VX_LAYER_KINDS);
    uint64_t layer = hash_of(str_at(change, vx_layer_kinds[kind].id_field), kind);
    assert_int_equal(vx_field_is(change, "change", "added"), !find(picture, layer));
    assert_int_equal(vx_field_is(change, "change", "removed"), !find(view, layer));
    if (optional_at(change, "fields"))
        read_again(picture, view, layer);
    const struct vx_value *items = field(change, kind == VX_OBJECT_LAYER ? "objects" : "chunks");
    for (const struct vx_value *item = items->items; item < items->items + items->size; item++)
        read_again(picture, view,
                   kind == VX_OBJECT_LAYER ? hash_of(vx_value_str(item), layer)
                                           : name_of_chunk(vx_point_in(item->items), layer));
}

static uint64_t sum_of(const struct vx_buf *pieces)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < pieces->size; at += sizeof(struct piece))
        sum += XXH3_64bits(pieces->bytes + at, sizeof(struct piece));
    return sum;
}

void check_changes(struct player *player, const struct vx_doc *view)
{
    struct vx_buf pieces = paint(view), bytes = {0};
    struct vx_arena arena = {0};
    struct vx_value changes = {.type = VX_ARRAY};
    struct vx_error error;
    assert_ok(vx_replica_changes(player->replica, &bytes, &error), &error);
    if (bytes.size)
        assert_ok(vx_value_parse(vx_buf_str(&bytes), &arena, &changes, &error), &error);
    for (size_t i = 0; i < changes.size; i++)
        take_change(&player->picture, &pieces, &changes.items[i]);
    require(sum_of(&player->picture) == sum_of(&pieces), "the changes leave something out");
    vx_arena_free(&arena);
    vx_buf_free(&bytes);
    vx_buf_free(&pieces);
}
