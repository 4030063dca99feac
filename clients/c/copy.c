/* Reads of the client's copy. */
#include <libdeflate.h>

#include "client.h"
#include "doc/query.h"
#include "sync/json.h"

bool vxc_inflate(void *client, struct vx_str stream, char *plain, size_t *size)
{
    return libdeflate_zlib_decompress(((struct voxsync_client *)client)->inflater, stream.bytes,
                                      stream.size, plain, *size, size) == LIBDEFLATE_SUCCESS;
}

/* Brings a point far outside the world near enough to it that no sum overflows. */
static struct vx_point point_of(struct voxsync_point point, int32_t limit)
{
    struct vx_point given = {point.x, point.y, point.z};
    return vx_point_max(vx_point_all(-limit), vx_point_min(given, vx_point_all(limit)));
}

enum voxsync_code vxc_read_area(struct voxsync_area given, struct vx_area *area,
                                struct voxsync_error *error)
{
    _Static_assert((int)VOXSYNC_AREA_NONE == VX_AREA_NONE && (int)VOXSYNC_AREA_BOX == VX_AREA_BOX,
                   "areas are numbered alike");
    *area = (struct vx_area){
        given.kind, {point_of(given.min, VX_WORLD_LIMIT), point_of(given.max, VX_WORLD_LIMIT)}};
    if (area->kind > VX_AREA_BOX ||
        (area->kind == VX_AREA_BOX &&
         (given.min.x > given.max.x || given.min.y > given.max.y || given.min.z > given.max.z)))
        return vxc_fail(error, VOXSYNC_MISUSE, "bad area: an unknown kind, or min lies above max");
    return VOXSYNC_OK;
}

static enum voxsync_code check_copy(const struct voxsync_client *client,
                                    struct voxsync_error *error)
{
    return client->options.copy ? VOXSYNC_OK
                                : vxc_fail(error, VOXSYNC_MISUSE, "this needs the option copy");
}

enum voxsync_code voxsync_set_area(struct voxsync_client *client, struct voxsync_area area,
                                   struct voxsync_error *error)
{
    struct vx_area read;
    VXC_TRY(check_copy(client, error));
    VXC_TRY(vxc_read_area(area, &read, error));
    vx_replica_set_area(client->replica, &read);
    return VOXSYNC_OK;
}

enum voxsync_code voxsync_read(struct voxsync_client *client, const char *method,
                               const char *params, char **result, struct voxsync_error *error)
{
    struct vx_value value;
    struct vx_error fault;
    struct vx_buf packed = {0}, text = {0};
    *result = NULL;
    VXC_TRY(check_copy(client, error));
    VXC_TRY(vxc_check_name(method, "method", error));
    vx_arena_reset(&client->arena);
    VXC_TRY(vxc_parse_object(params, "params", &client->arena, &value, error));
    enum vx_code code = vx_replica_read(client->replica, vx_str(method), &value, &packed, &fault);
    if (code == VX_OK) {
        vx_put_json_of(&text, vx_buf_str(&packed));
        vx_buf_append(&text, "", 1);
        code = vx_buf_check(&text, &fault);
    }
    vx_buf_free(&packed);
    if (code == VX_OK)
        *result = text.bytes;
    else
        vx_buf_free(&text);
    return vxc_tell(code, &fault, error);
}

static struct voxsync_cell cell_of(vx_cell cell)
{
    return (struct voxsync_cell){vx_block_of(vx_first(cell)), vx_block_of(vx_partner(cell)),
                                 (uint8_t)vx_transform_of(vx_first(cell)),
                                 (uint8_t)vx_transform_of(vx_partner(cell))};
}

static enum vx_code find(struct voxsync_client *client, const char *id, struct vx_doc **view,
                         struct vx_layer **layer, struct vx_error *fault)
{
    VX_TRY(vx_replica_view(client->replica, view, fault));
    return id ? vx_find_layer(*view, VX_LAYER, vx_str(id), layer, fault) : VX_OK;
}

enum voxsync_code voxsync_get_cell(struct voxsync_client *client, const char *layer,
                                   struct voxsync_point position, struct voxsync_cell *cell,
                                   struct voxsync_error *error)
{
    struct vx_error fault;
    struct vx_work work = vx_blocking_work(NULL, &fault);
    struct vx_doc *view = NULL;
    struct vx_layer *named = NULL;
    const struct vx_layer *shown = NULL;
    vx_cell found = VX_AIR;
    VXC_TRY(check_copy(client, error));
    enum vx_code code = find(client, layer, &view, &named, &fault);
    if (code == VX_OK)
        code = vx_query_cell(&(struct vx_query){view, .work = &work}, named,
                             point_of(position, VX_WORLD_LIMIT + 1), &shown, &found);
    *cell = cell_of(found);
    return vxc_tell(code, &fault, error);
}

enum voxsync_code voxsync_get_chunk(struct voxsync_client *client, const char *layer,
                                    struct voxsync_point key,
                                    struct voxsync_cell cells[VOXSYNC_CHUNK_CELLS],
                                    struct voxsync_error *error)
{
    struct vx_error fault;
    struct vx_work work = vx_blocking_work(NULL, &fault);
    struct vx_doc *view = NULL;
    struct vx_layer *named = NULL;
    struct vx_chunk *chunk = NULL;
    VXC_TRY(check_copy(client, error));
    VXC_TRY(vxc_check_name(layer, "layer id", error));
    enum vx_code code = find(client, layer, &view, &named, &fault);
    if (code == VX_OK && named)
        code = vx_layer_chunk(named, point_of(key, VX_KEY_LIMIT + 1), &work, &chunk);
    for (unsigned index = 0; index < VX_CHUNK_CELLS; index++)
        cells[index] = cell_of(vx_chunk_get(chunk, index));
    vx_release(chunk);
    return vxc_tell(code, &fault, error);
}
