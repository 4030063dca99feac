/* The commands that make, change and place templates. */
#include "doc/blit.h"
#include "doc/effects.h"
#include "doc/maps.h"
#include "doc/runs.h"
#include "doc/summary.h"
#include "doc/txn.h"

static enum vx_code read_fields(struct vx_txn *txn, const struct vx_value *map,
                                struct vx_layer_fields *fields)
{
    VX_TRY(vx_get_name(map, "name", VX_OPTIONAL, &fields->name, txn->error));
    VX_TRY(vx_get_point(map, "pivot", VX_OPTIONAL, -2 * VX_WORLD_LIMIT, 2 * VX_WORLD_LIMIT,
                        &fields->pivot, txn->error));
    return vx_get_properties(map, &txn->arena, &fields->properties, txn->error);
}

/* Adds or replaces, and makes the template the transaction's layer. `chunks` stays the caller's. */
static enum vx_code define(struct vx_txn *txn, const struct vx_layer_fields *fields,
                           struct vx_part *chunks)
{
    if (!(txn->layer = vx_doc_layer(txn->doc, VX_TEMPLATE, fields->id)))
        return vx_txn_add_layer(txn, (struct vx_layer){.kind = VX_TEMPLATE, .chunks = chunks},
                                fields);
    bool same = false, changed = false;
    VX_TRY(vx_same_content(txn->layer->chunks, chunks, txn->work, &same));
    if (!same) {
        vx_release(txn->layer->chunks);
        txn->layer->chunks = vx_retain(chunks);
        /* So that undo never blends two templates cell by cell. */
        txn->layer->era = ++txn->doc->last_era;
    }
    return vx_txn_rewrite(txn, fields, &changed);
}

static enum vx_code define_from(struct vx_txn *txn, const struct vx_value *form)
{
    struct vx_layer_fields fields = vx_txn_new_fields(txn);
    struct vx_layer content = {0};
    double chunks = 0;
    VX_TRY(vx_get_name(form, "id", VX_REQUIRED, &fields.id, txn->error));
    fields.name = fields.id;
    VX_TRY(read_fields(txn, form, &fields));
    VX_TRY(vx_runs_check(form, txn->work, &chunks));
    VX_TRY(vx_txn_touch(txn, chunks));
    enum vx_code code = vx_runs_write(form, &content, txn->work);
    if (code == VX_OK)
        code = define(txn, &fields, content.chunks);
    vx_layer_release(&content);
    return code;
}

enum vx_code vx_cmd_template_defined(struct vx_txn *txn, const struct vx_value *command)
{
    const struct vx_value *form = NULL;
    VX_TRY(vx_get(command, "template", VX_REQUIRED, VX_MAP, &form, txn->error));
    struct vx_doc *before = vx_doc_retain(txn->doc);
    enum vx_code code = vx_doc_own(&before, txn->work);
    if (code == VX_OK)
        code = vx_within(define_from(txn, form), txn->error, "template");
    if (code == VX_OK && txn->area)
        code = vx_area_crop_all(txn->area, txn->doc, txn->work);
    if (code == VX_OK)
        code = vx_add_bare_effects(txn->change, before, txn->doc, txn->work);
    vx_doc_release(before);
    return code;
}

enum vx_code vx_cmd_template_put(struct vx_txn *txn, const struct vx_value *command)
{
    const struct vx_value *form = vx_field(command, "template");
    struct vx_layer_fields fields = vx_txn_new_fields(txn);
    VX_TRY(vx_get_name(form, "id", VX_REQUIRED, &fields.id, txn->error));
    VX_TRY(read_fields(txn, form, &fields));
    const struct vx_layer *there = vx_doc_layer(txn->doc, VX_TEMPLATE, fields.id);
    return define(txn, &fields, there ? there->chunks : NULL);
}

enum vx_code vx_cmd_template_updated(struct vx_txn *txn, const struct vx_value *command)
{
    struct vx_layer_fields fields = txn->layer->fields;
    const struct vx_value *patch = NULL;
    VX_TRY(vx_get(command, "patch", VX_REQUIRED, VX_MAP, &patch, txn->error));
    VX_TRY(vx_within(read_fields(txn, patch, &fields), txn->error, "patch"));
    return vx_txn_update(txn, &fields, vx_announce_updated);
}

static enum vx_code capture(struct vx_txn *txn, const struct vx_value *metadata,
                            struct vx_part **chunks)
{
    const struct vx_layer *source = txn->layer;
    struct vx_layer_fields fields = vx_txn_new_fields(txn);
    struct vx_box box = vx_world_box();
    struct vx_point pivot = {0};
    VX_TRY(vx_get_name(metadata, "templateId", VX_REQUIRED, &fields.id, txn->error));
    fields.name = fields.id;
    VX_TRY(vx_get_name(metadata, "name", VX_OPTIONAL, &fields.name, txn->error));
    VX_TRY(vx_get_box(metadata, VX_OPTIONAL, &box, txn->error));
    VX_TRY(vx_get_position(metadata, "pivot", VX_OPTIONAL, &pivot, txn->error));
    VX_TRY(vx_txn_touch_content(txn, source->chunks, vx_layer_local(source, box)));
    vx_put_str(vx_key(vx_txn_echo(txn, 1), "templateId"), fields.id);

    struct vx_summary content;
    VX_TRY(vx_blit(
        &(struct vx_blit){source->chunks, vx_layer_local(source, box), .room = vx_all_cells()},
        chunks, txn->work));
    VX_TRY(vx_summarize(*chunks, txn->work, &content));
    if (!content.voxels)
        return vx_fail(txn->error, VX_INVALID, "there are no voxels to capture");
    struct vx_point low = content.bounds.min, size = vx_sub(content.bounds.max, low);
    fields.pivot = vx_field(metadata, "pivot") ? vx_sub(pivot, vx_add(low, source->fields.position))
                                               : (struct vx_point){size.x / 2, 0, size.z / 2};
    VX_TRY(vx_move_tree(chunks, (struct vx_motion){.offset = vx_negate(low)}, vx_all_cells(),
                        txn->work));
    return define(txn, &fields, *chunks);
}

enum vx_code vx_cmd_template_captured(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_part *chunks = NULL;
    enum vx_code code = capture(txn, metadata, &chunks);
    vx_release(chunks);
    return code;
}

enum vx_code vx_cmd_template_placed(struct vx_txn *txn, const struct vx_value *metadata)
{
    struct vx_layer *template = NULL, *layer = txn->layer;
    struct vx_point position = {0};
    int64_t transform = 0;
    bool overwrites = true;
    VX_TRY(vx_get_layer(txn->doc, VX_TEMPLATE, metadata, "templateId", VX_REQUIRED, &template,
                        txn->error));
    VX_TRY(vx_get_position(metadata, "position", VX_REQUIRED, &position, txn->error));
    VX_TRY(vx_get_int(metadata, "transform", VX_OPTIONAL, 0, VX_MAX_TRANSFORM, &transform,
                      txn->error));
    VX_TRY(vx_get_bool(metadata, "overwrite", &overwrites, txn->error));
    VX_TRY(vx_txn_touch_content(txn, template->chunks, vx_all_cells()));
    struct vx_buf *out = vx_txn_echo(txn, 4);
    vx_put_str(vx_key(out, "templateId"), template->fields.id);
    vx_put_point(vx_key(out, "position"), position);
    vx_put_int(vx_key(out, "transform"), transform);
    vx_put_bool(vx_key(out, "overwrite"), overwrites);
    struct vx_motion motion = {(unsigned)transform,
                               vx_sub(vx_sub(position, layer->fields.position),
                                      vx_turn((unsigned)transform, template->fields.pivot))};
    struct vx_summary content;
    VX_TRY(vx_summarize(template->chunks, txn->work, &content));
    if (content.voxels)
        VX_TRY(vx_txn_observe(
            txn, layer, vx_box_moved(vx_move_box(motion, content.bounds), layer->fields.position)));
    return vx_blit(&(struct vx_blit){template->chunks, vx_all_cells(), motion,
                                     vx_layer_local(layer, vx_world_box()), .yields = !overwrites},
                   &layer->chunks, txn->work);
}
