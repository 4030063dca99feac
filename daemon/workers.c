/* libuv's own pool is one queue for the whole process, in which a commit could wait for a read. */
#include "daemon/workers.h"

#include <utlist.h>

static void work(void *context)
{
    struct vx_workers *workers = context;
    uv_mutex_lock(&workers->mutex);
    while (!workers->stopping) {
        struct vx_job *job = workers->queued;
        if (!job) {
            uv_cond_wait(&workers->has_work, &workers->mutex);
            continue;
        }
        DL_DELETE(workers->queued, job);
        uv_mutex_unlock(&workers->mutex);
        job->run(job);
        uv_mutex_lock(&workers->mutex);
        DL_APPEND(workers->done, job);
        uv_mutex_unlock(&workers->mutex);
        uv_async_send(&workers->finished);
        uv_mutex_lock(&workers->mutex);
    }
    uv_mutex_unlock(&workers->mutex);
}

static void finish(uv_async_t *finished)
{
    struct vx_workers *workers = finished->data;
    uv_mutex_lock(&workers->mutex);
    struct vx_job *done = workers->done, *job = NULL, *next = NULL;
    workers->done = NULL;
    uv_mutex_unlock(&workers->mutex);
    DL_FOREACH_SAFE(done, job, next)
        job->done(job);
}

enum vx_code vx_workers_start(struct vx_workers *workers, uv_loop_t *loop, unsigned count,
                              struct vx_error *error)
{
    int status = uv_mutex_init(&workers->mutex);
    if (status == 0)
        status = uv_cond_init(&workers->has_work);
    if (status == 0 && (status = uv_async_init(loop, &workers->finished, finish)) == 0)
        workers->finished.data = workers;
    while (status == 0 && workers->count < count)
        if ((status = uv_thread_create(&workers->threads[workers->count], work, workers)) == 0)
            workers->count++;
    return status ? vx_fail(error, VX_BUSY, "cannot start a thread: %s", uv_strerror(status))
                  : VX_OK;
}

void vx_workers_add(struct vx_workers *workers, struct vx_job *job)
{
    uv_mutex_lock(&workers->mutex);
    DL_APPEND(workers->queued, job);
    uv_mutex_unlock(&workers->mutex);
    uv_cond_signal(&workers->has_work);
}

void vx_workers_stop(struct vx_workers *workers)
{
    if (!workers->finished.data)
        return;
    uv_mutex_lock(&workers->mutex);
    workers->stopping = true;
    uv_cond_broadcast(&workers->has_work);
    uv_mutex_unlock(&workers->mutex);
    for (unsigned i = 0; i < workers->count; i++)
        uv_thread_join(&workers->threads[i]);
    uv_close((uv_handle_t *)&workers->finished, NULL);
}
