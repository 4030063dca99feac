/* libuv's own pool is one queue for the whole process, in which a commit could wait for a read. */
#include "daemon/workers.h"

#include <utlist.h>

/* Jobs that come one at a time stay with a few threads. Going round all of them, they would fill
 * the stack and the allocator's cache of each. */
struct vx_idler {
    struct vx_idler *next;
    uv_cond_t called;
    bool is_called;
};

static void idle(struct vx_workers *workers, struct vx_idler *idler)
{
    idler->is_called = false;
    LL_PREPEND(workers->idlers, idler);
    while (!idler->is_called)
        uv_cond_wait(&idler->called, &workers->mutex);
}

/* Under the mutex. The caller must signal what this gives, unless that is NULL. */
static uv_cond_t *call_idler(struct vx_workers *workers)
{
    struct vx_idler *idler = workers->idlers;
    if (!idler)
        return NULL;
    workers->idlers = idler->next;
    idler->is_called = true;
    return &idler->called;
}

static void work(void *context)
{
    struct vx_idler idler = {.called = PTHREAD_COND_INITIALIZER};
    struct vx_workers *workers = context;
    uv_mutex_lock(&workers->mutex);
    while (!workers->stopping) {
        struct vx_job *job = workers->queued;
        if (!job) {
            idle(workers, &idler);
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
    uv_cond_t *called = call_idler(workers);
    uv_mutex_unlock(&workers->mutex);
    if (called)
        uv_cond_signal(called);
}

void vx_workers_stop(struct vx_workers *workers)
{
    if (!workers->finished.data)
        return;
    uv_mutex_lock(&workers->mutex);
    workers->stopping = true;
    while (workers->idlers)
        uv_cond_signal(call_idler(workers));
    uv_mutex_unlock(&workers->mutex);
    for (unsigned i = 0; i < workers->count; i++)
        uv_thread_join(&workers->threads[i]);
    uv_close((uv_handle_t *)&workers->finished, NULL);
}
