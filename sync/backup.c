/* The admin method `backup`. */
#include "doc/pack.h"
#include "sync/requests.h"

enum {
    MAX_FOLDER_BYTES = 1024
};

struct backing_up {
    struct vx_task task;
    struct vx_request request;
    char folder[MAX_FOLDER_BYTES + 1];
    struct vx_buf reply;
};

static enum vx_code back_up(struct vx_task *task)
{
    struct backing_up *backing_up = (struct backing_up *)task;
    struct vx_backup backup = {.folder = backing_up->folder};
    VX_TRY(task->hub->store->back_up(task->hub->store, &backup, &task->work));
    struct vx_buf result = {0};
    vx_put_map(&result, 5);
    vx_put_text(vx_key(&result, "path"), backup.folder);
    vx_put_uint(vx_key(&result, "docs"), backup.docs);
    vx_put_uint(vx_key(&result, "copiedBytes"), backup.copied_bytes);
    vx_put_uint(vx_key(&result, "keptBytes"), backup.kept_bytes);
    vx_put_uint(vx_key(&result, "replacedFiles"), backup.replaced_files);
    enum vx_code code =
        vx_put_reply(&backing_up->reply, &backing_up->request, &result, &task->error);
    vx_buf_free(&result);
    return code;
}

static enum vx_code backed_up(struct vx_task *task)
{
    struct backing_up *backing_up = (struct backing_up *)task;
    return vx_conclude_task(task, &backing_up->request, &backing_up->reply);
}

enum vx_code vx_serve_backup(struct vx_session *session, const struct vx_request *request)
{
    struct backing_up *backing_up = NULL;
    struct vx_str path = {0};
    VX_TRY(vx_get_str(request->params, "path", VX_REQUIRED, &path, &session->error));
    if (!path.size || path.size > MAX_FOLDER_BYTES || path.bytes[0] != '/' ||
        memchr(path.bytes, '\0', path.size))
        return vx_fail_at(&session->error, "path", VX_INVALID,
                          "expected an absolute path on the server's machine, of up to %d bytes",
                          MAX_FOLDER_BYTES);
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *backing_up, back_up, backed_up, &backing_up));
    backing_up->request = *request;
    memcpy(backing_up->folder, path.bytes, path.size);
    return vx_task_start(&backing_up->task);
}
