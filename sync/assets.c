/* A document's assets: images by the hash of their content. They are no part of its revisions, so
 * each request goes straight to the store, on a worker. */
#include <stdio.h>

#include "doc/pack.h"
#include "sync/image.h"
#include "sync/requests.h"

struct errand {
    struct vx_task task;
    struct vx_request request;
    struct vx_asset asset;
    struct vx_str image; /* Of an upload. */
    struct vx_buf result, reply;
};

enum vx_code vx_read_asset_hash(struct vx_str text, struct vx_asset *asset, struct vx_error *error)
{
    snprintf(asset->hash, sizeof asset->hash, "%.*s", (int)text.size, text.bytes);
    return text.size == VX_ASSET_HASH_BYTES && strspn(asset->hash, "0123456789abcdef") == text.size
               ? VX_OK
               : vx_fail(error, VX_INVALID, "an asset's hash is %d of 0-9a-f, not \"%.*s\"",
                         VX_ASSET_HASH_BYTES, VX_QUOTE(text));
}

static void put_asset(struct vx_buf *out, const struct vx_asset *asset, const char *type)
{
    vx_put_map(out, type ? 3 : 2);
    vx_put_text(vx_key(out, "hash"), asset->hash);
    if (type)
        vx_put_text(vx_key(out, "type"), type);
    vx_put_uint(vx_key(out, "bytes"), asset->size);
}

static enum vx_code spell_result(struct errand *errand)
{
    return vx_put_reply(&errand->reply, &errand->request, &errand->result, &errand->task.error);
}

static enum vx_code answer(struct vx_task *task)
{
    struct errand *errand = (struct errand *)task;
    vx_buf_free(&errand->result);
    return vx_conclude_task(task, &errand->request, &errand->reply);
}

static enum vx_code start(struct vx_session *session, const struct vx_request *request,
                          vx_task_step *run, struct vx_asset asset, struct vx_str image)
{
    struct errand *errand = NULL;
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *errand, run, answer, &errand));
    errand->request = *request;
    errand->asset = asset;
    errand->image = image;
    return vx_task_start(&errand->task);
}

static enum vx_code upload(struct vx_task *task)
{
    struct errand *errand = (struct errand *)task;
    VX_TRY(task->hub->store->put_asset(task->authority->stored, errand->image, &errand->asset,
                                       &task->error));
    put_asset(&errand->result, &errand->asset, vx_image_type(errand->image));
    return spell_result(errand);
}

enum vx_code vx_serve_upload(struct vx_session *session, const struct vx_request *request)
{
    struct vx_str image = vx_buf_str(&session->inbox.frames->bytes);
    if (session->authority->settings.frozen)
        VX_TRY(vx_session_require(session, VX_ADMIN, "the document is frozen, so an upload"));
    if (!vx_image_type(image))
        return vx_fail(&session->error, VX_INVALID, "an asset must be " VX_IMAGE_KINDS);
    return start(session, request, upload, (struct vx_asset){0}, image);
}

static enum vx_code download(struct vx_task *task)
{
    struct errand *errand = (struct errand *)task;
    return task->hub->store->get_asset(task->authority->stored, errand->asset.hash, &errand->reply,
                                       &task->error);
}

enum vx_code vx_serve_download(struct vx_session *session, const struct vx_request *request)
{
    return start(session, request, download, session->asset, (struct vx_str){0});
}

static enum vx_code list(struct vx_task *task)
{
    struct errand *errand = (struct errand *)task;
    struct vx_buf assets = {0};
    enum vx_code code =
        task->hub->store->list_assets(task->authority->stored, &assets, &task->error);
    vx_put_map(&errand->result, 1);
    vx_put_array(vx_key(&errand->result, "assets"), VX_COUNT(&assets, struct vx_asset));
    for (size_t i = 0; i < VX_COUNT(&assets, struct vx_asset); i++)
        put_asset(&errand->result, &VX_ITEMS(&assets, struct vx_asset)[i], NULL);
    vx_buf_free(&assets);
    return code == VX_OK ? spell_result(errand) : code;
}

enum vx_code vx_serve_asset_list(struct vx_session *session, const struct vx_request *request)
{
    return start(session, request, list, (struct vx_asset){0}, (struct vx_str){0});
}

static enum vx_code drop(struct vx_task *task)
{
    struct errand *errand = (struct errand *)task;
    VX_TRY(task->hub->store->drop_asset(task->authority->stored, &errand->asset, &task->error));
    put_asset(&errand->result, &errand->asset, NULL);
    return spell_result(errand);
}

enum vx_code vx_serve_asset_delete(struct vx_session *session, const struct vx_request *request)
{
    struct vx_error *error = &session->error;
    struct vx_str hash = {0};
    struct vx_asset asset = {0};
    VX_TRY(vx_get_str(request->params, "hash", VX_REQUIRED, &hash, error));
    VX_TRY(vx_within(vx_read_asset_hash(hash, &asset, error), error, "hash"));
    return start(session, request, drop, asset, (struct vx_str){0});
}
