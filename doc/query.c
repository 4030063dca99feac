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
        long long limit = i == REVISION ? VX_MAX_SAFE_INTEGER : 2 * VX_WORLD_LIMIT;
        if (*at++ != '.' || numbers[i] > limit || numbers[i] < (i == REVISION ? 0 : -limit))
            return vx_fail_at(error, "cursor", VX_INVALID, "expected that of an earlier page");
    }
    return VX_OK;
}

enum vx_code vx_query_revision(const struct vx_value *params, uint64_t *revision,
                               struct vx_error *error)
{
    struct vx_str snapshot = {0};
    VX_TRY(vx_get_str(params, "snapshot", VX_OPTIONAL, &snapshot, error));
    if (snapshot.bytes)
        return vx_fail_at(error, "snapshot", VX_NOT_FOUND, "there is no snapshot \"%.*s\"",
                          VX_QUOTE(snapshot));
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

void vx_query_put_cursor(struct vx_query *query, struct vx_point from)
{
    char text[CURSOR_BYTES];
    snprintf(text, sizeof text, "%" PRIu64 ".%d.%d.%d.", query->revision, from.x, from.y, from.z);
    vx_put_text(vx_key(query->out, "cursor"), text);
    query->has_more = true;
}

enum vx_code vx_query_scan(const struct vx_query *query, struct vx_scan *scan, struct vx_box box)
{
    const struct vx_doc *doc = query->doc;
    struct vx_layer *named = NULL;
    VX_TRY(vx_get_layer(doc, query->params, "layerId", VX_OPTIONAL, &named, query->work->error));
    const struct vx_layer *layers[VX_MAX_LAYERS];
    size_t count = 0;
    for (uint32_t i = 0; i < doc->layer_count; i++)
        if (named ? named == &doc->layers[i] : doc->layers[i].fields.visible)
            layers[count++] = &doc->layers[i];
    return vx_scan(scan, layers, count, box);
}
