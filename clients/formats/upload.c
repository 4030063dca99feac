#include "formats/upload.h"

#include <stdlib.h>

#include "doc/announce.h"
#include "doc/chunk_codec.h"
#include "formats/deflation.h"

/* A batch's weight is its bytes, and some for the work that its chunks are to the server. */
enum {
    WORTH_SENDING = 256 << 10,
    FULL = 512 << 10,
    CHUNK_WEIGHT = 256,
    INFLATED_BYTES_A_WEIGHT = 16,
    LEVEL = 1, /* The server compresses again, and better. */
};

struct batch {
    struct vx_buf params;
    size_t weight;
    size_t commands_mark, commands;
    const char *layer_id; /* Of the last command, while that takes more chunks. */
    size_t chunks_mark, chunks;
};

struct vx_upload {
    struct vx_job *job;
    struct vx_str stage;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t work_due, room_made;
    struct batch open;
    bool is_sending, is_draining, is_ending;
    enum vx_code code;
    struct vx_error error;
};

static void close_chunks(struct batch *batch)
{
    if (batch->layer_id)
        vx_close_array(&batch->params, batch->chunks_mark, batch->chunks);
    batch->layer_id = NULL;
}

static struct vx_buf *start_command(struct vx_upload *upload)
{
    struct batch *batch = &upload->open;
    close_chunks(batch);
    if (batch->commands++ == 0) {
        vx_put_map(&batch->params, 2);
        vx_put_str(vx_key(&batch->params, "stage"), upload->stage);
        batch->commands_mark = vx_open_array(vx_key(&batch->params, "commands"));
    }
    return &batch->params;
}

static void *send_batches(void *any)
{
    struct vx_upload *upload = any;
    pthread_mutex_lock(&upload->lock);
    while (!upload->is_ending && upload->code == VX_OK) {
        if (upload->open.weight < (upload->is_draining ? 1 : WORTH_SENDING)) {
            pthread_cond_wait(&upload->work_due, &upload->lock);
            continue;
        }
        struct batch batch = upload->open;
        upload->open = (struct batch){0};
        upload->is_sending = true;
        pthread_cond_broadcast(&upload->room_made);
        pthread_mutex_unlock(&upload->lock);

        close_chunks(&batch);
        vx_close_array(&batch.params, batch.commands_mark, batch.commands);
        enum vx_code code =
            vx_job_ask(upload->job, "stage.put", &batch.params, NULL, &upload->error);
        vx_buf_free(&batch.params);

        pthread_mutex_lock(&upload->lock);
        upload->code = code;
        upload->is_sending = false;
        pthread_cond_broadcast(&upload->room_made);
    }
    pthread_mutex_unlock(&upload->lock);
    return NULL;
}

struct vx_upload *vx_upload_new(struct vx_job *job, struct vx_str stage)
{
    struct vx_upload *upload = malloc(sizeof *upload);
    if (!upload)
        return NULL;
    *upload = (struct vx_upload){job, stage, .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .work_due = PTHREAD_COND_INITIALIZER,
                                 .room_made = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&upload->thread, NULL, send_batches, upload) == 0)
        return upload;
    free(upload);
    return NULL;
}

void vx_upload_free(struct vx_upload *upload)
{
    if (!upload)
        return;
    pthread_mutex_lock(&upload->lock);
    upload->is_ending = true;
    pthread_cond_signal(&upload->work_due);
    pthread_mutex_unlock(&upload->lock);
    pthread_join(upload->thread, NULL);
    vx_buf_free(&upload->open.params);
    free(upload);
}

/* Takes the lock, and says whether the open batch may be added to. */
static bool enter(struct vx_upload *upload)
{
    pthread_mutex_lock(&upload->lock);
    while (upload->code == VX_OK && upload->open.weight >= FULL)
        pthread_cond_wait(&upload->room_made, &upload->lock);
    return upload->code == VX_OK;
}

static enum vx_code leave(struct vx_upload *upload, size_t weight, struct vx_error *error)
{
    enum vx_code code = upload->code;
    if (code != VX_OK)
        *error = upload->error;
    if ((upload->open.weight += weight) >= WORTH_SENDING)
        pthread_cond_signal(&upload->work_due);
    pthread_mutex_unlock(&upload->lock);
    return code == VX_OK ? vx_job_check(upload->job, error) : code;
}

enum vx_code vx_upload_command(struct vx_upload *upload, const struct vx_buf *command,
                               struct vx_error *error)
{
    VX_TRY(vx_buf_check(command, error));
    if (enter(upload))
        vx_buf_append_str(start_command(upload), vx_buf_str(command));
    return leave(upload, command->size, error);
}

static void add_chunk(struct vx_upload *upload, const char *layer_id, struct vx_point key,
                      struct vx_str packed)
{
    struct batch *batch = &upload->open;
    if (batch->layer_id != layer_id) {
        struct vx_buf *out = start_command(upload);
        vx_put_command(out, "chunks-replaced", &(struct vx_layer){.fields.id = vx_str(layer_id)}, 1,
                       0);
        batch->chunks_mark = vx_open_array(vx_key(out, "chunks"));
        batch->chunks = 0;
        batch->layer_id = layer_id;
    }
    vx_put_keyed_chunk(&batch->params, key, packed);
    batch->chunks++;
}

enum vx_code vx_upload_chunk(struct vx_upload *upload, const char *layer_id, struct vx_point key,
                             const struct vx_chunk *chunk, struct vx_error *error)
{
    struct vx_buf plain = {0}, packed = {0};
    vx_chunk_encode(chunk, &plain);
    enum vx_code code = vx_buf_check(&plain, error);
    if (code == VX_OK) {
        vx_compress(VX_ZLIB, LEVEL, vx_buf_str(&plain), &packed);
        code = vx_buf_check(&packed, error);
    }
    if (code == VX_OK) {
        if (enter(upload))
            add_chunk(upload, layer_id, key, vx_buf_str(&packed));
        code =
            leave(upload, packed.size + CHUNK_WEIGHT + plain.size / INFLATED_BYTES_A_WEIGHT, error);
    }
    vx_buf_free(&plain);
    vx_buf_free(&packed);
    return code;
}

enum vx_code vx_upload_drain(struct vx_upload *upload, struct vx_error *error)
{
    pthread_mutex_lock(&upload->lock);
    upload->is_draining = true;
    pthread_cond_signal(&upload->work_due);
    while (upload->code == VX_OK && (upload->open.weight || upload->is_sending))
        pthread_cond_wait(&upload->room_made, &upload->lock);
    upload->is_draining = false;
    return leave(upload, 0, error);
}
