#include "doc/writer.h"

#include <inttypes.h>

#include "doc/apply.h"
#include "doc/fuzzing.h"
#include "doc/maps.h"

const struct vx_edit_limits vx_highest_edit_limits = {VX_MAX_CELLS,
                                                      VX_UNLESS_FUZZED(VX_MAX_CHUNKS, 256),
                                                      VX_MAX_LAYERS, VX_MAX_ROWS, VX_MAX_MAP_BYTES};

static uint32_t count_of_kind(const struct vx_doc *doc, enum vx_layer_kind kind)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < doc->count; i++)
        count += doc->layers[i].kind == kind;
    return count;
}

enum vx_code vx_check_growth(const struct vx_edit_limits *limits, const struct vx_doc *before,
                             const struct vx_doc *after, struct vx_error *error)
{
    for (unsigned kind = 0; after->count > limits->layers && kind < VX_LAYER_KINDS; kind++) {
        uint32_t count = count_of_kind(after, kind);
        if (count > limits->layers && count > count_of_kind(before, kind))
            return vx_fail(error, VX_TOO_LARGE, "a document has at most %" PRId64 " %ss",
                           limits->layers, vx_layer_kinds[kind].noun);
    }
    for (uint32_t i = after->layer_count; i < after->count; i++) {
        const struct vx_layer *layer = &after->layers[i];
        if (layer->objects.count <= limits->objects)
            continue;
        const struct vx_layer *was = vx_doc_twin(before, layer->handle, i);
        if (!was || was->objects.count < layer->objects.count)
            return vx_fail(error, VX_TOO_LARGE, "an object layer has at most %" PRId64 " objects",
                           limits->objects);
    }
    return VX_OK;
}

/* Terrain that anybody could have had generated is not the writer's doing. */
static enum vx_code check_protections(struct vx_writer *writer, struct vx_doc *before,
                                      const struct vx_doc *after, const struct vx_buf *plots,
                                      struct vx_work *work)
{
    VX_TRY(vx_bans_update(&writer->bans, &before->lists[VX_PROTECTIONS], work));
    if (!plots->size)
        return vx_bans_check(&writer->bans, before, after, work);
    struct vx_change generation = {0};
    vx_doc_retain(before);
    enum vx_code code = vx_generate(&before, VX_ITEMS(plots, struct vx_plot),
                                    VX_COUNT(plots, struct vx_plot), &generation, work);
    if (code == VX_OK)
        code = vx_bans_check(&writer->bans, before, after, work);
    vx_change_free(&generation);
    vx_doc_release(before);
    return code;
}

static enum vx_code check(struct vx_writer *writer, const struct vx_change *change,
                          const struct vx_doc *after, struct vx_work *work)
{
    struct vx_doc *before = change->before;
    if (!writer->is_admin &&
        !vx_table_same(&before->lists[VX_PROTECTIONS], &after->lists[VX_PROTECTIONS]))
        return vx_refuse_protecting(work->error);
    if (change->beyond_cells)
        VX_TRY(vx_check_growth(writer->limits, before, after, work->error));
    return vx_is_bound(writer, before)
               ? check_protections(writer, before, after, &change->plots, work)
               : VX_OK;
}

enum vx_code vx_hold_to(struct vx_writer *writer, struct vx_doc **doc, struct vx_change *change,
                        enum vx_code code, struct vx_work *work)
{
    if (code != VX_OK || !change->before)
        return code;
    return vx_change_conclude(change, doc, check(writer, change, *doc, work), work->error);
}
