#include "sync/unborn.h"

#include <utlist.h>

#include "sync/peers.h"
#include "sync/stages.h"
#include "sync/submit.h"

bool vx_unborn_serves(const struct vx_session *session, vx_server *server)
{
    if (server != vx_serve_upload)
        return server == vx_serve_stage_put || server == vx_serve_stage_commit ||
               server == vx_serve_stage_abort;
    const struct vx_stage *stage = NULL;
    DL_FOREACH(session->authority->stages, stage)
        if (strcmp(stage->grant.user, session->grant.user) == 0)
            return true;
    return false;
}

void vx_unborn_publish(struct vx_authority *authority)
{
    if (!authority->settings.unborn)
        return;
    authority->settings.unborn = authority->settings.deleted = false;
    vx_journal_add(authority,
                   (struct vx_write){.kind = VX_WRITE_SETTINGS, .settings = authority->settings});
}

void vx_unborn_unload(struct vx_authority *authority)
{
    vx_buf_free(&authority->epochs);
    vx_doc_release(authority->doc);
    authority->hub->store->close(authority->stored);
    authority->doc = NULL;
    authority->stored = NULL;
    authority->settings = (struct vx_doc_settings){0};
    authority->state = VX_MISSING;
}

static enum vx_code purge(struct vx_task *task)
{
    return task->hub->store->purge(task->authority->stored, &task->error);
}

static enum vx_code purged(struct vx_task *task)
{
    struct vx_authority *authority = task->authority;
    if (task->code != VX_OK) {
        vx_authority_fail(authority, &task->error);
    } else if (authority->state == VX_LOADING) {
        vx_peers_free(authority);
        vx_unborn_unload(authority);
        authority->last_peer = 0;
        if (authority->is_forked_to && vx_authority_load(authority, &task->error) != VX_OK)
            vx_authority_fail(authority, &task->error);
    }
    return VX_OK;
}

bool vx_unborn_discard(struct vx_authority *authority)
{
    if (!vx_is_unborn(authority) || authority->stages || authority->sessions ||
        !vx_authority_is_at_rest(authority))
        return false;
    struct vx_task *task = vx_task_new(sizeof *task, authority, purge, purged);
    if (task) {
        authority->state = VX_LOADING;
        vx_task_start(task);
    }
    return task;
}
