#include "porter.h"

#include "doc/pack.h"
#include "formats/export.h"
#include "formats/import.h"
#include "support/check.h"
#include "support/folder.h"
#include "sync/spelling.h"

#define HASH "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

enum {
    WIDEST_EXPORT = 100
};

struct porter porter;

static enum vx_code serve(const char *method, struct vx_str sent, struct vx_buf *result)
{
    static const struct {
        const char *method;
        vx_reader *read;
    } reads[] = {{"info", vx_query_info}, {"count", vx_query_count}, {"chunks", vx_query_chunks}};
    struct document *document = &porter.document;
    struct vx_work work = work_on(document);
    struct vx_value params;
    vx_arena_reset(&document->arena);
    enum vx_code code = vx_decode(VX_MSGPACK, sent, &document->arena, &params, &document->error);
    require(code != VX_INVALID, "a malformed request was sent: %s", document->error.message);
    VX_TRY(code);
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        if (strcmp(method, reads[i].method) == 0)
            return reads[i].read(
                &(struct vx_query){document->doc, "doc", 1, &params, result, .work = &work});
    vx_put_map(result, 2);
    vx_put_text(vx_key(result, "stage"), "stage");
    vx_put_uint(vx_key(result, "revision"), 1);
    const struct vx_value *commands = vx_field(&params, "commands");
    return commands ? apply_values(document, commands->items, commands->size) : VX_OK;
}

static enum voxsync_code outcome(enum vx_code code, struct voxsync_error *error)
{
    snprintf(error->message, sizeof error->message, "%s", porter.document.error.message);
    return error->code = (enum voxsync_code)code;
}

/* The linker puts these in the place of libvoxsync's. */
enum voxsync_code __wrap_voxsync_post_msgpack(const struct voxsync_server *server, const char *name,
                                              const char *method, const void *params, size_t size,
                                              void **bytes, size_t *result_size,
                                              struct voxsync_error *error)
{
    (void)server, (void)name;
    struct vx_buf result = {0};
    enum vx_code code = serve(method, (struct vx_str){params, size}, &result);
    if (code != VX_OK)
        vx_buf_free(&result);
    *bytes = result.bytes;
    *result_size = result.size;
    return outcome(code, error);
}

enum voxsync_code __wrap_voxsync_put_asset(const struct voxsync_server *server, const char *name,
                                           const void *image, size_t size, char **result,
                                           struct voxsync_error *error)
{
    (void)server, (void)name, (void)image, (void)size;
    *result = strdup("{\"hash\":\"" HASH "\"}");
    return outcome(VX_OK, error);
}

enum voxsync_code __wrap_voxsync_get_asset(const struct voxsync_server *server, const char *name,
                                           const char *hash, void **image, size_t *size,
                                           struct voxsync_error *error)
{
    (void)server, (void)name, (void)hash;
    *image = NULL;
    *size = 0;
    return outcome(VX_NOT_FOUND, error);
}

void porter_start(void)
{
    porter = (struct porter){folder_new(), document_new()};
}

void porter_end(void)
{
    folder_remove(&porter.folder);
    document_free(&porter.document);
}

void porter_write(const char *name, struct vx_str bytes)
{
    struct vx_error error;
    assert_ok(vx_publish_file(porter.folder.text, name, bytes, true, &error), &error);
}

static enum vx_code import(struct vx_path path, struct vx_format_options options,
                           struct voxsync_error *error)
{
    struct vx_job job = {.document = "doc", .options = options};
    return (enum vx_code)vx_import_files(&job, (char *[]){path.text, NULL}, error);
}

void porter_import(const char *name, struct vx_str bytes)
{
    struct voxsync_error error;
    struct vx_format_options options = {.as_template = bytes.size % 5 == 0,
                                        .position.x = bytes.size % 3 == 0 ? 7 : 0};
    porter_write(name, bytes);
    enum vx_code code = import(vx_path(porter.folder.text, "%s", name), options, &error);
    require(code == VX_OK || vx_is_refusal(code), "%s", error.message);
}

static bool is_narrow(void)
{
    struct vx_box all = {0};
    ask(&porter.document, vx_query_info, " ");
    const struct vx_value *layers = field(&porter.document.answer, "layers");
    for (size_t i = 0; i < layers->size; i++)
        if (vx_field(&layers->items[i], "worldBounds"))
            all = vx_box_union(all, box_at(field(&layers->items[i], "worldBounds")));
    struct vx_point size = vx_sub(all.max, all.min);
    return size.x <= WIDEST_EXPORT && size.y <= WIDEST_EXPORT && size.z <= WIDEST_EXPORT;
}

void porter_export(const char *name)
{
    struct voxsync_error error;
    struct vx_job job = {.document = "doc"};
    struct vx_path path = vx_path(porter.folder.text, "%s", name);
    if (!is_narrow())
        return;
    enum vx_code code = (enum vx_code)vx_export_file(&job, path.text, &error);
    require(code == VX_OK || vx_is_refusal(code), "%s", error.message);
    const char *extension = strrchr(name, '.');
    if (code != VX_OK || (extension && !vx_format_named(extension + 1)->read))
        return;
    document_free(&porter.document);
    porter.document = document_new();
    code = import(path, (struct vx_format_options){0}, &error);
    /* The fuzzer's build has lower limits. */
    require(code == VX_OK || code == VX_TOO_LARGE, "its own export is refused: %s", error.message);
}
