#include "doc/protections.h"

#include "doc/generator.h"
#include "doc/grid.h"
#include "doc/summary.h"
#include "doc/tree.h"

struct ban {
    struct vx_box box;
    struct vx_str id, layer_id; /* Without a layer, it is for all. */
    bool locks;                 /* It has no box, and covers the layer's fields too. */
};

static bool has_box(const struct vx_value *protection)
{
    return vx_field(protection, "min") || vx_field(protection, "max");
}

enum vx_code vx_protection_box(const struct vx_value *protection, struct vx_box *box,
                               struct vx_error *error)
{
    *box = vx_world_box();
    VX_TRY(vx_get_box(protection, has_box(protection) ? VX_REQUIRED : VX_OPTIONAL, box, error));
    return vx_box_is_empty(*box)
               ? vx_fail_at(error, "max", VX_INVALID, "the box is empty, as max lies outside it")
               : VX_OK;
}

struct reading {
    struct vx_bans *bans;
    struct vx_arena arena;
    struct vx_work *work;
};

static enum vx_code read_ban(void *context, const struct vx_row *row)
{
    struct reading *reading = context;
    struct vx_bans *bans = reading->bans;
    struct vx_error *error = reading->work->error;
    struct vx_value protection;
    const struct vx_value *users = NULL;
    VX_TRY(vx_spend(reading->work, VX_COST_LOOKUP + 4 * row->bytes.size));
    vx_arena_reset(&reading->arena);
    VX_TRY(vx_value_parse(row->bytes, &reading->arena, &protection, error));
    VX_TRY(vx_get(&protection, "users", VX_REQUIRED, VX_ARRAY, &users, error));
    for (const struct vx_value *user = users->items; user < users->items + users->size; user++)
        if (user->type == VX_STR && vx_str_is(vx_value_str(user), bans->user))
            return VX_OK;
    struct ban ban = {.id = vx_arena_copy(&bans->strings, row->id),
                      .layer_id =
                          vx_arena_copy(&bans->strings, vx_field_str(&protection, "layerId")),
                      .locks = !has_box(&protection)};
    VX_TRY(vx_protection_box(&protection, &ban.box, error));
    if (!ban.id.bytes || !ban.layer_id.bytes)
        return vx_out_of_memory(error);
    vx_buf_append(&bans->list, &ban, sizeof ban);
    return vx_buf_check(&bans->list, error);
}

enum vx_code vx_bans_update(struct vx_bans *bans, const struct vx_table *protections,
                            struct vx_work *work)
{
    if (vx_table_same(&bans->source, protections))
        return VX_OK;
    struct reading reading = {.bans = bans, .work = work};
    vx_bans_free(bans);
    enum vx_code code = vx_table_walk(protections, 0, work, read_ban, &reading);
    vx_arena_free(&reading.arena);
    if (code == VX_OK)
        bans->source = (struct vx_table){.hash = protections->hash, .count = protections->count};
    return code;
}

void vx_bans_free(struct vx_bans *bans)
{
    vx_buf_free(&bans->list);
    vx_arena_free(&bans->strings);
    *bans = (struct vx_bans){.user = bans->user};
}

/* Of some bans against one layer. */
struct checking {
    const struct ban *first, *end;
    const struct vx_layer *layer;
    struct vx_work *work;
};

static bool binds(const struct ban *ban, const struct vx_layer *layer)
{
    return !ban->layer_id.size || vx_str_equal(ban->layer_id, layer->fields.id);
}

static enum vx_code refuse(const struct checking *checking, const struct ban *ban, const char *deed)
{
    return ban->locks ? vx_fail(checking->work->error, VX_FORBIDDEN,
                                "the layer \"%.*s\" is locked by the protection \"%.*s\"",
                                VX_QUOTE(checking->layer->fields.id), VX_QUOTE(ban->id))
                      : vx_fail(checking->work->error, VX_FORBIDDEN,
                                "this would change %s of the layer \"%.*s\" in the box of the "
                                "protection \"%.*s\"",
                                deed, VX_QUOTE(checking->layer->fields.id), VX_QUOTE(ban->id));
}

/* Moves on to the first ban from `*ban` that binds the layer in a box of its own space. */
static bool next_ban(const struct checking *checking, struct vx_box local, const struct ban **ban)
{
    struct vx_box box = vx_box_moved(local, checking->layer->fields.position);
    while (*ban < checking->end &&
           !(vx_boxes_meet((*ban)->box, box) && binds(*ban, checking->layer)))
        ++*ban;
    return *ban < checking->end;
}

static bool agree_in(const struct vx_grid grids[2], struct vx_box clip)
{
    struct vx_point at;
    for (at.y = clip.min.y; at.y < clip.max.y; at.y++)
        for (at.z = clip.min.z; at.z < clip.max.z; at.z++)
            for (at.x = clip.min.x; at.x < clip.max.x; at.x++)
                if (!vx_grids_agree(&grids[0], &grids[1], vx_index_of(at)))
                    return false;
    return vx_grids_agree(&grids[0], &grids[1], VX_ATTACHMENT);
}

static enum vx_code check_chunks(void *context, struct vx_point key, struct vx_part *before,
                                 struct vx_part *after)
{
    const struct checking *checking = context;
    const struct ban *ban = checking->first;
    struct vx_box cells = vx_cells_of(vx_cube(key, 1));
    VX_TRY(vx_spend(checking->work, 2 * (size_t)(checking->end - checking->first)));
    if (!next_ban(checking, cells, &ban))
        return VX_OK;
    struct vx_grid grids[2];
    VX_TRY(vx_grids_load(grids, (struct vx_part *[]){before, after}, 2, checking->work));
    while (next_ban(checking, cells, &ban) &&
           agree_in(grids, vx_clip_to_chunk(vx_layer_local(checking->layer, ban->box), key)))
        ban++;
    vx_grids_drop(grids, 2);
    return ban < checking->end ? refuse(checking, ban, "voxels") : VX_OK;
}

static enum vx_code check_lone_chunk(void *context, struct vx_point key, struct vx_part *chunk)
{
    return check_chunks(context, key, chunk, NULL);
}

/* A column that another generator has observed never gets the layer's own terrain. */
static enum vx_code check_columns(void *context, struct vx_point key, struct vx_part *before,
                                  struct vx_part *after)
{
    const struct checking *checking = context;
    const struct ban *ban = checking->first;
    struct vx_box keys = vx_cube(key, 1);
    bool is_same = false;
    keys.max.y = VX_TERRAIN_CHUNKS;
    VX_TRY(vx_same_content(before, after, checking->work, &is_same));
    return !is_same && next_ban(checking, vx_cells_of(keys), &ban)
               ? refuse(checking, ban, "terrain")
               : VX_OK;
}

/* For a layer that comes, goes, or shows otherwise. A generator may put voxels anywhere. */
static enum vx_code check_whole(const struct checking *all, const struct vx_layer *layer)
{
    for (const struct ban *ban = all->first; layer && ban < all->end; ban++) {
        struct checking one = {ban, ban + 1, layer, all->work};
        if (!binds(ban, layer))
            continue;
        if (ban->locks || layer->fields.generator.size)
            return refuse(&one, ban, "terrain");
        VX_TRY(vx_tree_walk(layer->chunks, vx_keys_of(vx_layer_local(layer, ban->box)), all->work,
                            check_lone_chunk, &one));
    }
    return VX_OK;
}

static bool shows_alike(const struct vx_layer_fields *a, const struct vx_layer_fields *b)
{
    return vx_point_equal(a->position, b->position) && a->visible == b->visible &&
           a->compositing == b->compositing && vx_str_equal(a->rank, b->rank) &&
           vx_str_equal(a->generator, b->generator);
}

static enum vx_code check_layer(const struct vx_bans *bans, const struct vx_layer *before,
                                const struct vx_layer *after, struct vx_work *work)
{
    const struct ban *first = VX_ITEMS(&bans->list, struct ban);
    struct checking checking = {first, first + VX_COUNT(&bans->list, struct ban), before, work};
    if (!before || !after || !shows_alike(&before->fields, &after->fields)) {
        VX_TRY(check_whole(&checking, before));
        return check_whole(&checking, after);
    }
    if (before->record != after->record &&
        !vx_str_equal(vx_record_str(before->record), vx_record_str(after->record)))
        for (const struct ban *ban = first; ban < checking.end; ban++)
            if (ban->locks && binds(ban, before))
                return refuse(&checking, ban, "fields");
    VX_TRY(vx_tree_diff(before->chunks, after->chunks, work, check_chunks, &checking));
    return vx_tree_diff(before->observed, after->observed, work, check_columns, &checking);
}

enum vx_code vx_bans_check(const struct vx_bans *bans, const struct vx_doc *before,
                           const struct vx_doc *after, struct vx_work *work)
{
    if (!bans->list.size)
        return VX_OK;
    for (uint32_t i = 0; i < before->layer_count; i++)
        VX_TRY(check_layer(bans, &before->layers[i],
                           vx_doc_twin(after, before->layers[i].handle, i), work));
    for (uint32_t i = 0; i < after->layer_count; i++)
        if (!vx_doc_twin(before, after->layers[i].handle, i))
            VX_TRY(check_layer(bans, NULL, &after->layers[i], work));
    return VX_OK;
}
