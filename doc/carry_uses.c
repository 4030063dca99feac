/* Keeps the definitions that later work has come to depend on: a block that has gained voxels, and
 * a blockset whose slot has gained blocks. */
#include <stdlib.h>

#include "doc/carry.h"
#include "doc/tree.h"

#define IDS_PER_SLOT ((VX_MAX_BLOCK_ID + 1) / VX_BLOCKSET_SLOTS)

/* A definition that the change removes. */
struct leaver {
    int64_t key; /* A block's id, or a blockset's slot. */
    int64_t gained;
    struct vx_str id;
};

struct holding {
    struct vx_carry *carry;
    enum vx_list_kind kind;
    struct vx_rows in;
    struct vx_buf changes, leavers; /* The leavers are sorted. */
};

static int by_key(const void *a, const void *b)
{
    int64_t first = ((const struct leaver *)a)->key, second = ((const struct leaver *)b)->key;
    return (first > second) - (first < second);
}

static void gain(struct holding *holding, int64_t key, int64_t uses)
{
    struct leaver *leaver =
        bsearch(&(struct leaver){.key = key}, holding->leavers.bytes,
                VX_COUNT(&holding->leavers, struct leaver), sizeof *leaver, by_key);
    if (leaver)
        leaver->gained += uses;
}

/* Gives the rows that only `a` has, as the `before` of the first `count` changes. */
static enum vx_code rows_only_in(struct holding *holding, const struct vx_table *a,
                                 const struct vx_table *b, const struct vx_row_change **changes,
                                 size_t *count)
{
    bool shifted = false;
    holding->changes.size = *count = 0;
    VX_TRY(vx_table_diff(a, b, holding->in, &holding->changes, &shifted));
    *changes = VX_ITEMS(&holding->changes, struct vx_row_change);
    while (*count < VX_COUNT(&holding->changes, **changes) && !(*changes)[*count].after.id.bytes)
        ++*count;
    return VX_OK;
}

static enum vx_code find_leavers(struct holding *holding, const struct vx_table *from,
                                 const struct vx_table *to)
{
    const struct vx_row_change *gone = NULL;
    size_t count = 0;
    VX_TRY(rows_only_in(holding, from, to, &gone, &count));
    for (size_t i = 0; i < count; i++) {
        struct leaver leaver = {.id = gone[i].before.id};
        struct vx_row now;
        VX_TRY(
            vx_table_get(&holding->carry->doc->lists[holding->kind], leaver.id, holding->in, &now));
        if (!now.id.bytes)
            continue;
        if (holding->kind == VX_BLOCKS)
            leaver.key = vx_block_of_row_id(leaver.id);
        else
            VX_TRY(vx_blockset_slot(now, holding->in, &leaver.key));
        vx_buf_append(&holding->leavers, &leaver, sizeof leaver);
    }
    VX_TRY(vx_buf_check(&holding->leavers, holding->in.work->error));
    if (holding->leavers.size)
        qsort(holding->leavers.bytes, VX_COUNT(&holding->leavers, struct leaver),
              sizeof(struct leaver), by_key);
    return VX_OK;
}

static enum vx_code count_chunk(struct holding *holding, struct vx_part *leaf, int64_t sign)
{
    struct vx_chunk *chunk = NULL;
    if (!leaf)
        return VX_OK;
    VX_TRY(vx_load_chunk(leaf, holding->in.work, &chunk));
    size_t entries = chunk->palette_size;
    for (size_t entry = 0; entry < entries; entry++) {
        gain(holding, vx_block_of(vx_first(chunk->palette[entry])), sign * chunk->uses[entry]);
        gain(holding, vx_block_of(vx_partner(chunk->palette[entry])), sign * chunk->uses[entry]);
    }
    vx_release(chunk);
    return vx_spend(holding->in.work, VX_COST_VALUE * entries);
}

static enum vx_code count_pair(void *context, struct vx_point key, struct vx_part *then,
                               struct vx_part *now)
{
    (void)key;
    VX_TRY(count_chunk(context, then, -1));
    return count_chunk(context, now, 1);
}

static enum vx_code count_voxels(struct holding *holding, const struct vx_doc *to)
{
    const struct vx_doc *doc = holding->carry->doc;
    for (uint32_t i = 0; i < doc->count; i++) {
        const struct vx_layer *then = vx_doc_twin(to, doc->layers[i].handle, i);
        VX_TRY(vx_tree_diff(then ? then->chunks : NULL, doc->layers[i].chunks, holding->in.work,
                            count_pair, holding));
    }
    return VX_OK;
}

static enum vx_code count_blocks(struct holding *holding, const struct vx_doc *to)
{
    const struct vx_row_change *added = NULL;
    size_t count = 0;
    VX_TRY(rows_only_in(holding, &holding->carry->doc->lists[VX_BLOCKS], &to->lists[VX_BLOCKS],
                        &added, &count));
    for (size_t i = 0; i < count; i++)
        gain(holding, vx_block_of_row_id(added[i].before.id) / IDS_PER_SLOT, 1);
    return VX_OK;
}

static enum vx_code hold(struct holding *holding, struct vx_table *from, const struct vx_doc *to)
{
    VX_TRY(find_leavers(holding, from, &to->lists[holding->kind]));
    if (!holding->leavers.size)
        return VX_OK;
    VX_TRY((holding->kind == VX_BLOCKS ? count_voxels : count_blocks)(holding, to));
    const struct leaver *leavers = VX_ITEMS(&holding->leavers, struct leaver);
    for (size_t i = 0; i < VX_COUNT(&holding->leavers, *leavers); i++) {
        struct vx_row row;
        if (leavers[i].gained <= 0)
            continue;
        VX_TRY(vx_table_get(from, leavers[i].id, holding->in, &row));
        VX_TRY(vx_table_remove(from, row, holding->in));
        holding->carry->left_alone++;
    }
    return VX_OK;
}

enum vx_code vx_hold_used(struct vx_carry *carry, enum vx_list_kind kind, struct vx_doc *from,
                          const struct vx_doc *to)
{
    if ((kind != VX_BLOCKS && kind != VX_BLOCKSETS) ||
        vx_table_same(&from->lists[kind], &to->lists[kind]))
        return VX_OK;
    struct vx_arena arena = {0};
    struct holding holding = {carry, kind, .in = {&arena, carry->work}};
    enum vx_code code = hold(&holding, &from->lists[kind], to);
    vx_buf_free(&holding.changes);
    vx_buf_free(&holding.leavers);
    vx_arena_free(&arena);
    return code;
}
