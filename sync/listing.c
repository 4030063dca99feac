/* Lists the documents that a token may see. */
#include "doc/pack.h"
#include "sync/requests.h"

struct listing {
    struct vx_task task;
    struct vx_request request;
    struct vx_grant grant;
    struct vx_buf result, reply;
    size_t count;
};

static enum vx_code add_doc(void *context, const char *name, uint64_t revision)
{
    struct listing *listing = context;
    if (vx_check_cover(&listing->grant, name, &listing->task.error) == VX_OK) {
        vx_put_map(&listing->result, 2);
        vx_put_text(vx_key(&listing->result, "name"), name);
        vx_put_uint(vx_key(&listing->result, "revision"), revision);
        listing->count++;
    }
    return VX_OK;
}

static enum vx_code list(struct vx_task *task)
{
    struct listing *listing = (struct listing *)task;
    vx_put_map(&listing->result, 1);
    size_t mark = vx_open_array(vx_key(&listing->result, "docs"));
    VX_TRY(task->hub->store->list(task->hub->store, add_doc, listing, &task->error));
    vx_close_array(&listing->result, mark, listing->count);
    return vx_put_reply(&listing->reply, &listing->request, &listing->result, &task->error);
}

static enum vx_code listed(struct vx_task *task)
{
    struct listing *listing = (struct listing *)task;
    vx_buf_free(&listing->result);
    return vx_conclude_task(task, &listing->request, &listing->reply);
}

enum vx_code vx_serve_list(struct vx_session *session, const struct vx_request *request)
{
    struct listing *listing = NULL;
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *listing, list, listed, &listing));
    listing->request = *request;
    listing->grant = session->grant;
    return vx_task_start(&listing->task);
}
