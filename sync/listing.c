/* Lists the documents that a token may see. */
#include "doc/pack.h"
#include "sync/requests.h"

struct listing {
    struct vx_task task;
    struct vx_request request;
    struct vx_grant grant;
    struct vx_buf rows, result, reply;
    size_t count; /* Of `rows`. */
};

static enum vx_code add_doc(void *context, const char *name, uint64_t revision)
{
    struct listing *listing = context;
    if (vx_check_cover(&listing->grant, name, &listing->task.error) == VX_OK) {
        vx_put_map(&listing->rows, 2);
        vx_put_text(vx_key(&listing->rows, "name"), name);
        vx_put_uint(vx_key(&listing->rows, "revision"), revision);
        listing->count++;
    }
    return VX_OK;
}

static void put_rows(struct listing *listing, const char *key)
{
    vx_put_array(vx_key(&listing->result, key), listing->count);
    vx_buf_append_str(&listing->result, vx_buf_str(&listing->rows));
    listing->rows.size = listing->count = 0;
}

static enum vx_code list(struct vx_task *task)
{
    struct listing *listing = (struct listing *)task;
    struct vx_store *store = task->hub->store;
    if (listing->grant.role == VX_ADMIN)
        VX_TRY(store->list(store, true, add_doc, listing, &task->error));
    vx_put_map(&listing->result, listing->count ? 2 : 1);
    if (listing->count)
        put_rows(listing, "deleted");
    VX_TRY(store->list(store, false, add_doc, listing, &task->error));
    put_rows(listing, "docs");
    VX_TRY(vx_buf_check(&listing->rows, &task->error));
    return vx_put_reply(&listing->reply, &listing->request, &listing->result, &task->error);
}

static enum vx_code listed(struct vx_task *task)
{
    struct listing *listing = (struct listing *)task;
    vx_buf_free(&listing->rows);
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
