#include "formats/render/glb.h"

#include <stdlib.h>
#include <sys/param.h>

#include "doc/bytes.h"
#include "formats/files.h"

enum {
    ALIGNMENT = 4,
    FILE_HEAD_BYTES = 12,
    CHUNK_HEAD_BYTES = 8,
    MOVED_BYTES = 256 << 10,
};

void vx_glb_set(struct vx_glb *glb, json_t *object, const char *key, json_t *value)
{
    glb->failed |= json_object_set_new(object, key, value) != 0;
}

int vx_glb_add(struct vx_glb *glb, const char *list, json_t *entry)
{
    /* An empty array is not allowed, so each is made when it is needed. */
    if (!json_object_get(glb->root, list))
        vx_glb_set(glb, glb->root, list, json_array());
    json_t *array = json_object_get(glb->root, list);
    glb->failed |= json_array_append_new(array, entry) != 0;
    return (int)json_array_size(array) - 1;
}

int vx_glb_add_view(struct vx_glb *glb, struct vx_str bytes, int stride, int target)
{
    json_t *view = json_pack("{s:i, s:I, s:I}", "buffer", 0, "byteOffset",
                             (json_int_t)glb->buffer_bytes, "byteLength", (json_int_t)bytes.size);
    if (stride)
        vx_glb_set(glb, view, "byteStride", json_integer(stride));
    if (target)
        vx_glb_set(glb, view, "target", json_integer(target));
    fwrite(bytes.bytes, 1, bytes.size, glb->stream);
    fwrite("\0\0\0", 1, -bytes.size % ALIGNMENT, glb->stream);
    glb->buffer_bytes += roundup(bytes.size, (size_t)ALIGNMENT);
    return vx_glb_add(glb, "bufferViews", view);
}

static enum vx_code check_size(uint64_t bytes, struct vx_error *error)
{
    return bytes <= UINT32_MAX
               ? VX_OK
               : vx_fail(error, VX_TOO_LARGE,
                         "a .glb file holds at most 4 GiB: export a part with --min and --max");
}

enum vx_code vx_glb_check(const struct vx_glb *glb, struct vx_error *error)
{
    return glb->failed ? vx_out_of_memory(error) : check_size(glb->buffer_bytes, error);
}

static bool move_buffer(const struct vx_glb *glb, uint64_t to)
{
    char piece[MOVED_BYTES];
    for (uint64_t end = glb->buffer_bytes, size; (size = MIN(end, sizeof piece)); end -= size)
        if (fseeko(glb->stream, (off_t)(end - size), SEEK_SET) != 0 ||
            fread(piece, size, 1, glb->stream) != 1 ||
            fseeko(glb->stream, (off_t)(end - size + to), SEEK_SET) != 0 ||
            fwrite(piece, size, 1, glb->stream) != 1)
            return false;
    return fseeko(glb->stream, 0, SEEK_SET) == 0;
}

static void write_number(FILE *stream, uint64_t number)
{
    uint8_t bytes[4];
    vx_write_le(bytes, number, sizeof bytes);
    fwrite(bytes, 1, sizeof bytes, stream);
}

static enum vx_code write_head(const struct vx_glb *glb, const char *json, struct vx_error *error)
{
    uint64_t json_bytes = roundup(strlen(json), (size_t)ALIGNMENT);
    uint64_t head_bytes = FILE_HEAD_BYTES + CHUNK_HEAD_BYTES + json_bytes +
                          (glb->buffer_bytes ? CHUNK_HEAD_BYTES : 0);
    VX_TRY(check_size(head_bytes + glb->buffer_bytes, error));
    if (!move_buffer(glb, head_bytes))
        return vx_fail_errno(error, "cannot write it");
    fputs("glTF", glb->stream);
    write_number(glb->stream, 2);
    write_number(glb->stream, head_bytes + glb->buffer_bytes);
    write_number(glb->stream, json_bytes);
    fprintf(glb->stream, "JSON%-*s", (int)json_bytes, json);
    if (glb->buffer_bytes) {
        write_number(glb->stream, glb->buffer_bytes);
        fwrite("BIN", 1, sizeof "BIN", glb->stream);
    }
    return VX_OK;
}

enum vx_code vx_glb_finish(struct vx_glb *glb, struct vx_error *error)
{
    if (glb->buffer_bytes)
        vx_glb_add(glb, "buffers", json_pack("{s:I}", "byteLength", (json_int_t)glb->buffer_bytes));
    VX_TRY(vx_glb_check(glb, error));
    char *json = json_dumps(glb->root, JSON_COMPACT);
    enum vx_code code = json ? write_head(glb, json, error) : vx_out_of_memory(error);
    free(json);
    return code;
}
