#include "doc/change.h"

#include "doc/announce.h"
#include "doc/effects.h"
#include "doc/summary.h"

const char *const vx_plain_actions[] = {"voxels-patched", "voxel-set",      "voxel-removed",
                                        "voxels-set",     "voxels-removed", NULL};

void vx_change_tread(struct vx_change *change, const struct vx_layer *layer, struct vx_box box)
{
    struct vx_footprint print = {layer->handle, vx_layer_shift(layer), box};
    struct vx_footprint *all = VX_ITEMS(&change->footprints, struct vx_footprint);
    if (layer->kind != VX_LAYER || vx_box_is_empty(box))
        return;
    for (size_t i = VX_COUNT(&change->footprints, print), tries = 0; i-- > 0 && tries < 16;
         tries++) {
        if (all[i].handle == print.handle && vx_point_equal(all[i].shift, print.shift)) {
            all[i].box = vx_box_union(all[i].box, box);
            return;
        }
    }
    vx_buf_append(&change->footprints, &print, sizeof print);
}

enum vx_code vx_change_tread_all(struct vx_change *change, const struct vx_layer *layer,
                                 struct vx_work *work)
{
    struct vx_summary content;
    VX_TRY(vx_summarize(layer->chunks, work, &content));
    vx_change_tread(change, layer, vx_box_moved(content.bounds, layer->fields.position));
    return VX_OK;
}

static enum vx_code tread_shown(struct vx_change *change, const struct vx_layer *layer,
                                struct vx_work *work)
{
    if (!layer || !layer->fields.visible)
        return VX_OK;
    struct vx_layer view = *layer;
    view.handle = VX_VIEW;
    view.anchor = view.fields.position;
    return vx_change_tread_all(change, &view, work);
}

enum vx_code vx_change_tread_view(struct vx_change *change, const struct vx_layer *before,
                                  const struct vx_layer *after, struct vx_work *work)
{
    if (after && after->fields.visible == before->fields.visible &&
        vx_point_equal(vx_layer_shift(before), vx_layer_shift(after)))
        return VX_OK;
    VX_TRY(tread_shown(change, before, work));
    return tread_shown(change, after, work);
}

enum vx_code vx_change_begin(struct vx_change *change, struct vx_doc **doc, struct vx_work *work)
{
    change->before = vx_doc_retain(*doc);
    return vx_doc_own(doc, work);
}

enum vx_code vx_change_end(struct vx_change *change, struct vx_doc **doc, const char *action,
                           enum vx_code code, struct vx_work *work)
{
    if (code == VX_OK) {
        vx_put_action(&change->commands, action, 1);
        code = vx_end_with_effects(change, 0, change->before, *doc, work);
    }
    return vx_change_conclude(change, doc, code, work->error);
}

enum vx_code vx_change_conclude(struct vx_change *change, struct vx_doc **doc, enum vx_code code,
                                struct vx_error *error)
{
    if (code == VX_OK && (change->commands.failed || change->effects.failed ||
                          change->old_cells.failed || change->footprints.failed))
        code = vx_out_of_memory(error);
    if (code == VX_OK && change->command_count)
        return VX_OK;
    if (change->before) {
        vx_doc_release(*doc);
        *doc = vx_doc_retain(change->before);
    }
    vx_change_reset(change);
    return code;
}

void vx_change_forget_commands(struct vx_change *change)
{
    vx_buf_reset(&change->commands);
    vx_buf_reset(&change->effects);
    change->command_count = 0;
    change->beyond_cells = change->by_reference = true;
}

void vx_change_reset(struct vx_change *change)
{
    vx_buf_free(&change->plots);
    vx_buf_reset(&change->commands);
    vx_buf_reset(&change->effects);
    vx_buf_reset(&change->old_cells);
    vx_buf_reset(&change->footprints);
    vx_doc_release(change->before);
    *change = (struct vx_change){.commands = change->commands,
                                 .effects = change->effects,
                                 .old_cells = change->old_cells,
                                 .footprints = change->footprints};
}

void vx_change_free(struct vx_change *change)
{
    vx_change_reset(change);
    vx_buf_free(&change->commands);
    vx_buf_free(&change->effects);
    vx_buf_free(&change->old_cells);
    vx_buf_free(&change->footprints);
}
