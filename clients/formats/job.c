#include "formats/job.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "doc/cell.h"
#include "doc/pack.h"
#include "formats/files.h"

enum {
    PROGRESS_EVERY_MS = 200
};

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void vx_job_begin(struct vx_job *job)
{
    pthread_mutex_init(&job->lock, NULL);
    pthread_mutex_init(&job->line, NULL);
    job->shown_ms = now_ms();
    job->step.size = 1;
}

void vx_job_next_file(struct vx_job *job, double share)
{
    job->step = job->file = (struct vx_stretch){job->file.start + job->file.size, share};
    job->stepped = 0;
}

void vx_job_step(struct vx_job *job, double share)
{
    job->step = (struct vx_stretch){job->file.start + job->stepped * job->file.size,
                                    share * job->file.size};
    job->stepped += share;
}

static int compare_notes(const void *a, const void *b)
{
    return strcmp(((const struct vx_note *)a)->text, ((const struct vx_note *)b)->text);
}

enum voxsync_code vx_job_end(struct vx_job *job, enum vx_code code, const struct vx_error *cause,
                             struct voxsync_error *error)
{
    pthread_mutex_destroy(&job->lock);
    pthread_mutex_destroy(&job->line);
    qsort(job->notes, job->note_count, sizeof *job->notes, compare_notes);
    if (code == VX_OK)
        return VOXSYNC_OK;
    snprintf(error->message, sizeof error->message, "%.640s%s%s", job->path ? job->path : "",
             job->path ? ": " : "", cause->message);
    return error->code = job->line_fault ? job->line_fault : (enum voxsync_code)code;
}

enum vx_code vx_job_check(const struct vx_job *job, struct vx_error *error)
{
    return job->interrupted && *job->interrupted ? vx_fail(error, VX_BUSY, "interrupted") : VX_OK;
}

enum vx_code vx_job_progress(struct vx_job *job, uint64_t done, uint64_t total,
                             struct vx_error *error)
{
    if (job->show_progress && total && pthread_mutex_trylock(&job->lock) == 0) {
        if (now_ms() - job->shown_ms >= PROGRESS_EVERY_MS) {
            job->shown_ms = now_ms();
            double reached =
                job->step.start + job->step.size * fmin((double)done / (double)total, 1);
            job->shown = fmin(fmax(job->shown, reached), 1);
            job->show_progress(job->path, job->shown);
        }
        pthread_mutex_unlock(&job->lock);
    }
    return vx_job_check(job, error);
}

void vx_job_note(struct vx_job *job, uint64_t count, const char *format, ...)
{
    if (!count)
        return;
    char text[VX_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct vx_name tidied = vx_name_of(vx_str(text));

    pthread_mutex_lock(&job->lock);
    size_t at = 0;
    while (at < job->note_count && strcmp(job->notes[at].text, tidied.text) != 0)
        at++;
    if (at == VX_MAX_NOTES) {
        job->other_notes += count;
    } else {
        job->note_count += at == job->note_count;
        memcpy(job->notes[at].text, tidied.text, sizeof tidied.text);
        job->notes[at].count += count;
    }
    pthread_mutex_unlock(&job->lock);
}

enum vx_code vx_job_ask(struct vx_job *job, const char *method, const struct vx_buf *params,
                        struct vx_answer *answer, struct vx_error *error)
{
    if (params)
        VX_TRY(vx_buf_check(params, error));
    struct vx_str sent = params ? vx_buf_str(params) : vx_str(VX_EMPTY_MAP);
    struct voxsync_error fault;
    void *bytes = NULL;
    size_t size = 0;
    /* libwebsockets has global state, which it sets up for each exchange. */
    pthread_mutex_lock(&job->line);
    enum voxsync_code code = voxsync_post_msgpack(job->server, job->document, method, sent.bytes,
                                                  sent.size, &bytes, &size, &fault);
    pthread_mutex_unlock(&job->line);
    VX_TRY(vx_job_outcome(job, code, &fault, error));
    if (!answer) {
        free(bytes);
        return VX_OK;
    }
    vx_answer_free(answer);
    answer->bytes = bytes;
    return vx_value_parse((struct vx_str){bytes, size}, &answer->arena, &answer->value, error);
}

void vx_answer_free(struct vx_answer *answer)
{
    vx_arena_free(&answer->arena);
    free(answer->bytes);
    *answer = (struct vx_answer){0};
}

enum vx_code vx_job_outcome(struct vx_job *job, enum voxsync_code code,
                            const struct voxsync_error *fault, struct vx_error *error)
{
    if (code == VOXSYNC_OK)
        return VX_OK;
    if (code <= VOXSYNC_STORAGE)
        return vx_fail(error, (enum vx_code)code, "%s", fault->message);
    job->line_fault = code;
    return vx_fail(error, VX_BUSY, "%s", fault->message);
}

static enum vx_code read_counts(const struct vx_value *result, struct vx_buf *counts,
                                struct vx_error *error)
{
    const struct vx_value *list = NULL;
    VX_TRY(vx_get(result, "blocks", VX_REQUIRED, VX_ARRAY, &list, error));
    for (const struct vx_value *pair = list->items; pair < list->items + list->size; pair++) {
        bool is_pair = vx_value_has_shape(pair, (const enum vx_type[]){VX_INT, VX_INT}, 2);
        VX_TRY(vx_expect_int(is_pair ? pair->items : NULL, 1, VX_MAX_BLOCK_ID, error));
        struct vx_block_count count = {(uint32_t)pair->items[0].integer,
                                       (uint64_t)pair->items[1].integer};
        vx_buf_append(counts, &count, sizeof count);
    }
    return vx_buf_check(counts, error);
}

enum vx_code vx_job_count(struct vx_job *job, struct vx_buf *params, struct vx_buf *counts,
                          struct vx_error *error)
{
    struct vx_answer answer = {0};
    enum vx_code code = vx_job_ask(job, "count", params, &answer, error);
    if (code == VX_OK)
        code = read_counts(&answer.value, counts, error);
    vx_answer_free(&answer);
    vx_buf_free(params);
    return code;
}
