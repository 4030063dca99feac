#include "doc/digest.h"

#include <inttypes.h>
#include <stdio.h>

#include <xxhash.h>

#include "doc/bytes.h"
#include "doc/pack.h"
#include "doc/query.h"
#include "doc/summary.h"

static void mix(uint64_t *digest, uint64_t hash)
{
    uint8_t bytes[2 * sizeof hash];
    vx_write_le(vx_write_le(bytes, *digest, sizeof hash), hash, sizeof hash);
    *digest = XXH3_64bits(bytes, sizeof bytes);
}

enum vx_code vx_digest(const struct vx_doc *doc, const struct vx_area *area, struct vx_work *work,
                       uint64_t *digest)
{
    *digest = 0;
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        mix(digest, doc->lists[kind].hash);
    for (uint32_t i = 0; i < doc->count; i++) {
        const struct vx_layer *layer = &doc->layers[i];
        struct vx_summary summary;
        VX_TRY(vx_summarize(&layer->record->part, work, &summary));
        mix(digest, summary.hash + layer->kind);
        struct vx_box keys = area ? vx_area_keys(area, layer) : vx_all_keys();
        VX_TRY(vx_summarize_box(layer->chunks, keys, work, &summary));
        mix(digest, summary.hash + layer->objects.hash);
    }
    return VX_OK;
}

void vx_spell_digest(uint64_t digest, char text[VX_DIGEST_DIGITS + 1])
{
    snprintf(text, VX_DIGEST_DIGITS + 1, "%016" PRIx64, digest);
}

enum vx_code vx_query_digest(struct vx_query *query)
{
    struct vx_area area = {VX_AREA_BOX, vx_world_box()};
    uint64_t digest = 0;
    VX_TRY(vx_get_box(query->params, VX_OPTIONAL, &area.box, query->work->error));
    VX_TRY(vx_digest(query->doc, vx_box_equal(area.box, vx_world_box()) ? NULL : &area, query->work,
                     &digest));
    char text[VX_DIGEST_DIGITS + 1];
    vx_spell_digest(digest, text);
    vx_put_map(query->out, 2);
    vx_put_uint(vx_key(query->out, "revision"), query->revision);
    vx_put_text(vx_key(query->out, "digest"), text);
    return VX_OK;
}
