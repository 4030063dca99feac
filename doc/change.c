#include "doc/change.h"

#include "doc/announce.h"
#include "doc/effects.h"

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
    if (code == VX_OK &&
        (change->commands.failed || change->effects.failed || change->old_cells.failed))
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

void vx_change_reset(struct vx_change *change)
{
    vx_buf_reset(&change->commands);
    vx_buf_reset(&change->effects);
    vx_buf_reset(&change->old_cells);
    vx_doc_release(change->before);
    *change = (struct vx_change){
        .commands = change->commands, .effects = change->effects, .old_cells = change->old_cells};
}

void vx_change_free(struct vx_change *change)
{
    vx_change_reset(change);
    vx_buf_free(&change->commands);
    vx_buf_free(&change->effects);
    vx_buf_free(&change->old_cells);
}
