/* The commands that change the stack of layers and their fields, and rewrite no voxel. */
#include "doc/effects.h"
#include "doc/generator.h"
#include "doc/maps.h"
#include "doc/rank.h"
#include "doc/txn.h"

/* A command as applied has all options, so there an absent generator is none. */
static enum vx_code read_generator(struct vx_txn *txn, const struct vx_value *given,
                                   struct vx_str *bytes)
{
    struct vx_generator generator = {0};
    if (given ? given->type == VX_BOOL && !given->boolean : txn->is_mirror || txn->is_replay) {
        *bytes = (struct vx_str){0};
        return VX_OK;
    }
    if (!given)
        return VX_OK;
    VX_TRY(vx_expect(given, VX_MAP, txn->error));
    if (txn->is_mirror)
        return vx_map_bytes(given, &txn->arena, bytes, txn->error);
    if (bytes->size)
        VX_TRY(vx_parse_generator(*bytes, &generator, txn->error));
    VX_TRY(vx_read_generator(given, &generator, txn->error));
    struct vx_buf out = {0};
    vx_put_generator(&out, generator);
    *bytes = out.failed ? (struct vx_str){0} : vx_arena_copy(&txn->arena, vx_buf_str(&out));
    vx_buf_free(&out);
    return bytes->bytes ? VX_OK : vx_out_of_memory(txn->error);
}

static enum vx_code read_options(struct vx_txn *txn, const struct vx_value *options, bool with_name,
                                 struct vx_layer_fields *fields)
{
    if (with_name)
        VX_TRY(vx_get_name(options, "name", VX_OPTIONAL, &fields->name, txn->error));
    VX_TRY(vx_get_bool(options, "visible", &fields->visible, txn->error));
    VX_TRY(vx_get_choice(options, "compositing", vx_compositing_names, &fields->compositing,
                         txn->error));
    VX_TRY(vx_within(read_generator(txn, vx_field(options, "generator"), &fields->generator),
                     txn->error, "generator"));
    return vx_get_properties(options, &txn->arena, &fields->properties, txn->error);
}

static enum vx_code get_options(struct vx_txn *txn, const struct vx_value *metadata,
                                enum vx_presence presence, bool with_name,
                                struct vx_layer_fields *fields)
{
    const struct vx_value *options = NULL;
    VX_TRY(vx_get(metadata, "options", presence, VX_MAP, &options, txn->error));
    return vx_within(read_options(txn, options, with_name, fields), txn->error, "options");
}

/* The given rank, or else one just above the lowest `below` layers and those that tie with them. */
static enum vx_code choose_rank(struct vx_txn *txn, const struct vx_value *metadata, uint32_t below,
                                char space[VX_MAX_RANK_BYTES], struct vx_str *rank)
{
    if (vx_field(metadata, "rank"))
        return vx_get_rank(metadata, VX_REQUIRED, rank, txn->error);
    const struct vx_layer *layers = txn->doc->layers;
    struct vx_str low = below ? layers[below - 1].fields.rank : (struct vx_str){0}, high = {0};
    for (uint32_t i = below; !high.size && i < txn->doc->layer_count; i++)
        if (!vx_str_equal(layers[i].fields.rank, low))
            high = layers[i].fields.rank;
    return vx_rank_between(low, high, space, rank, txn->error);
}

enum vx_code vx_cmd_added(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer_fields fields = vx_txn_new_fields(txn);
    char rank[VX_MAX_RANK_BYTES];
    VX_TRY(vx_get_name(metadata, "name", VX_REQUIRED, &fields.name, txn->error));
    VX_TRY(choose_rank(txn, metadata, txn->doc->layer_count, rank, &fields.rank));
    VX_TRY(get_options(txn, metadata, VX_OPTIONAL, false, &fields));
    VX_TRY(vx_txn_add_layer(txn, (struct vx_layer){.kind = VX_LAYER}, &fields));
    vx_announce_added(vx_txn_emit(txn), txn->layer);
    return VX_OK;
}

static enum vx_code explain_clone(struct vx_txn *txn)
{
    struct vx_buf out = {0};
    struct vx_effects effects = {.out = &out, .work = txn->work};
    enum vx_code code = vx_put_layer_effects(&effects, NULL, txn->layer);
    if (code == VX_OK && (code = vx_buf_check(&out, txn->error)) == VX_OK)
        vx_buf_append_str(vx_txn_explain(txn, effects.count), vx_buf_str(&out));
    vx_buf_free(&out);
    return code;
}

enum vx_code vx_cmd_cloned(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer_fields fields = txn->layer->fields;
    char rank[VX_MAX_RANK_BYTES];
    VX_TRY(vx_get_name(metadata, "cloneId", VX_REQUIRED, &fields.id, txn->error));
    if (vx_doc_layer(txn->doc, VX_LAYER, fields.id))
        return vx_fail_at(txn->error, "cloneId", VX_EXISTS, "there already is a layer \"%.*s\"",
                          VX_QUOTE(fields.id));
    VX_TRY(choose_rank(txn, metadata, (uint32_t)(txn->layer - txn->doc->layers) + 1, rank,
                       &fields.rank));
    VX_TRY(get_options(txn, metadata, VX_OPTIONAL, true, &fields));
    VX_TRY(vx_txn_add_layer(txn,
                            (struct vx_layer){.kind = VX_LAYER,
                                              .chunks = txn->layer->chunks,
                                              .observed = txn->layer->observed},
                            &fields));
    struct vx_buf *out = vx_txn_echo(txn, 4);
    vx_put_str(vx_key(out, "cloneId"), fields.id);
    vx_put_str(vx_key(out, "rank"), fields.rank);
    vx_put_uint(vx_key(out, "handle"), txn->layer->handle);
    vx_put_options(out, &txn->layer->fields, true);
    VX_TRY(vx_change_tread_all(txn->change, txn->layer, txn->work));
    return explain_clone(txn);
}

enum vx_code vx_cmd_removed(struct vx_txn *txn, const struct vx_value *fields)
{
    (void)fields;
    VX_TRY(vx_change_tread_all(txn->change, txn->layer, txn->work));
    VX_TRY(vx_change_tread_view(txn->change, txn->layer, NULL, txn->work));
    vx_announce_removed(vx_txn_emit(txn), txn->layer);
    vx_doc_remove(txn->doc, txn->layer);
    return VX_OK;
}

enum vx_code vx_cmd_updated(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer_fields fields = txn->layer->fields;
    VX_TRY(get_options(txn, metadata, VX_REQUIRED, true, &fields));
    return vx_within(vx_txn_update(txn, &fields, vx_announce_updated), txn->error, "options");
}

enum vx_code vx_cmd_layer_moved(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer_fields fields = txn->layer->fields;
    VX_TRY(vx_get_rank(metadata, VX_REQUIRED, &fields.rank, txn->error));
    return vx_txn_update(txn, &fields, vx_announce_rank);
}

enum vx_code vx_cmd_position_updated(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer_fields fields = txn->layer->fields;
    struct vx_point from = fields.position, delta = {0};
    bool fits = true, changed = false;
    if (!vx_field(metadata, "position") == !vx_field(metadata, "delta"))
        return vx_fail(txn->error, VX_INVALID, "expected either position or delta");
    VX_TRY(vx_get_position(metadata, "position", VX_OPTIONAL, &fields.position, txn->error));
    VX_TRY(vx_get_point(metadata, "delta", VX_OPTIONAL, -2 * VX_WORLD_LIMIT, 2 * VX_WORLD_LIMIT,
                        &delta, txn->error));
    fields.position = vx_add(fields.position, delta);
    if (!txn->is_mirror)
        VX_TRY(vx_layer_fits_at(txn->layer, fields.position, txn->work, &fits));
    if (!fits)
        return vx_fail(txn->error, VX_INVALID, "the layer would leave the world");
    VX_TRY(vx_txn_rewrite(txn, &fields, &changed));
    if (changed)
        vx_announce_position(vx_txn_emit(txn), txn->layer, from);
    return txn->area && changed ? vx_area_crop(txn->area, txn->layer, txn->work) : VX_OK;
}
