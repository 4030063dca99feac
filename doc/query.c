/* The parameters that readers share. */
#include "doc/query.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "doc/pack.h"

/* A cursor is these numbers, with a dot after each. */
enum {
    REVISION,
    X,
    Y,
    Z,
    CURSOR_NUMBERS,
    CURSOR_BYTES = 64,
};

static enum vx_code parse_cursor(const struct vx_value *params, long long numbers[CURSOR_NUMBERS],
                                 struct vx_error *error)
{
    struct vx_str cursor = {0};
    VX_TRY(vx_get_str(params, "cursor", VX_REQUIRED, &cursor, error));
    char text[CURSOR_BYTES] = "", *at = text;
    if (cursor.size < sizeof text)
        memcpy(text, cursor.bytes, cursor.size);
    for (unsigned i = 0; i < CURSOR_NUMBERS; i++) {
        numbers[i] = strtoll(at, &at, 10);
        long long limit =
            i == REVISION ? VX_MAX_SAFE_INTEGER : 2LL * VX_WORLD_LIMIT + VX_CHUNK_EDGE;
        if (*at++ != '.' || numbers[i] > limit || numbers[i] < (i == REVISION ? 0 : -limit))
            return vx_fail_at(error, "cursor", VX_INVALID, "expected that of an earlier page");
    }
    return VX_OK;
}

enum vx_code vx_query_revision(const struct vx_value *params, uint64_t *revision,
                               struct vx_error *error)
{
    if (!vx_field(params, "cursor"))
        return vx_get_count(params, "revision", VX_OPTIONAL, revision, error);
    long long numbers[CURSOR_NUMBERS];
    VX_TRY(parse_cursor(params, numbers, error));
    *revision = (uint64_t)numbers[REVISION];
    return VX_OK;
}

enum vx_code vx_query_cursor(const struct vx_query *query, bool *resumes, struct vx_point *from)
{
    *resumes = vx_field(query->params, "cursor");
    if (!*resumes)
        return VX_OK;
    long long numbers[CURSOR_NUMBERS];
    VX_TRY(parse_cursor(query->params, numbers, query->work->error));
    *from = (struct vx_point){(int32_t)numbers[X], (int32_t)numbers[Y], (int32_t)numbers[Z]};
    return VX_OK;
}

enum vx_code vx_query_end_page(struct vx_query *query, const struct vx_scan *scan,
                               enum vx_code code, struct vx_point next, size_t mark, size_t pairs)
{
    query->has_more = code == VX_STOP;
    if (query->has_more) {
        char text[CURSOR_BYTES];
        snprintf(text, sizeof text, "%" PRIu64 ".%d.%d.%d.", query->revision, next.x, next.y,
                 next.z);
        vx_put_text(vx_key(query->out, "cursor"), text);
    }
    vx_close_map(query->out, mark, pairs + query->has_more);
    if (code == VX_OK && scan->resumes)
        return vx_fail_at(query->work->error, "cursor", VX_INVALID, "belongs to another request");
    return query->has_more ? VX_OK : code;
}

enum vx_code vx_query_layer(const struct vx_query *query, struct vx_layer **named)
{
    enum vx_layer_kind kind = vx_field(query->params, "templateId") ? VX_TEMPLATE : VX_LAYER;
    if (kind == VX_TEMPLATE && vx_field(query->params, "layerId"))
        return vx_fail(query->work->error, VX_INVALID, "expected either layerId or templateId");
    return vx_get_layer(query->doc, kind, query->params, vx_layer_kinds[kind].id_field, VX_OPTIONAL,
                        named, query->work->error);
}

enum vx_code vx_query_box(const struct vx_query *query, enum vx_presence presence,
                          struct vx_box *box)
{
    bool is_template = vx_field(query->params, "templateId");
    *box = is_template ? vx_cells_of(vx_all_keys()) : vx_world_box();
    return vx_get_box(query->params, presence, box, query->work->error);
}

enum vx_code vx_query_scan(const struct vx_query *query, struct vx_scan *scan, struct vx_box box)
{
    const struct vx_doc *doc = query->doc;
    struct vx_layer *named = NULL;
    VX_TRY(vx_query_layer(query, &named));
    const struct vx_layer *layers[VX_MAX_LAYERS];
    size_t count = 0;
    for (uint32_t i = 0; i < doc->count; i++)
        if (vx_query_shows(named, &doc->layers[i]))
            layers[count++] = &doc->layers[i];
    return vx_scan(scan, layers, count, box);
}
