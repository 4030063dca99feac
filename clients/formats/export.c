/* The course of an export, and the document's description. */
#include "formats/export.h"

#include <stdlib.h>

#include "doc/fields.h"
#include "doc/pack.h"
#include "formats/draft.h"
#include "formats/files.h"

struct listed_block {
    uint32_t id;
    const struct vx_value *definition;
};

static int compare_blocks(const void *a, const void *b)
{
    return (int)((const struct listed_block *)a)->id - (int)((const struct listed_block *)b)->id;
}

const struct vx_value *vx_export_block(const struct vx_export *export, uint32_t block_id)
{
    if (!export->blocks.size)
        return NULL;
    const struct listed_block *found =
        bsearch(&(struct listed_block){.id = block_id}, export->blocks.bytes,
                VX_COUNT(&export->blocks, struct listed_block), sizeof *found, compare_blocks);
    return found ? found->definition : NULL;
}

static enum vx_code list_blocks(struct vx_export *export, struct vx_error *error)
{
    const struct vx_value *list = NULL;
    VX_TRY(vx_get(&export->info.value, "blocks", VX_REQUIRED, VX_ARRAY, &list, error));
    for (uint32_t i = 0; i < list->size; i++) {
        int64_t id = 0;
        VX_TRY(vx_get_int(&list->items[i], "id", VX_REQUIRED, 1, VX_MAX_BLOCK_ID, &id, error));
        struct listed_block block = {(uint32_t)id, &list->items[i]};
        vx_buf_append(&export->blocks, &block, sizeof block);
    }
    VX_TRY(vx_buf_check(&export->blocks, error));
    if (list->size)
        qsort(export->blocks.bytes, list->size, sizeof(struct listed_block), compare_blocks);
    return VX_OK;
}

enum vx_code vx_export_progress(struct vx_export *export, const struct vx_export_layer *layer,
                                size_t tile, size_t tiles, struct vx_error *error)
{
    size_t before = layer->kind == VX_LAYER
                        ? (size_t)(layer - export->layers)
                        : export->layer_count + (size_t)(layer - export->templates);
    return vx_job_progress(export->job, before * tiles + tile,
                           (export->layer_count + export->template_count) * tiles, error);
}

static void note_omissions(struct vx_export *export, unsigned traits)
{
    for (size_t i = 0; i < export->layer_count; i++) {
        const struct vx_export_layer *layer = &export->layers[i];
        if (layer->visible || traits & VX_HOLDS_HIDDEN)
            vx_job_note(export->job, vx_field(layer->info, "generator") != NULL,
                        "generators left out, with the terrain that nobody has explored yet");
        else
            vx_job_note(export->job, !vx_box_is_empty(layer->bounds), "hidden layers left out");
    }
    if (traits & VX_HOLDS_OBJECTS)
        return;
    const struct vx_value *layers = vx_field(&export->info.value, "objectLayers");
    uint64_t objects = 0;
    for (uint32_t i = 0; !export->job->options.layer && layers && i < layers->size; i++) {
        const struct vx_value *list = vx_field(&layers->items[i], "objects");
        objects += list ? list->size : 0;
    }
    vx_job_note(export->job, objects, "objects left out");
    vx_job_note(export->job, export->template_count, "templates left out");
}

void vx_export_note_data(struct vx_export *export, const struct vx_chunk *chunk)
{
    bool is_attached = vx_chunk_datum(chunk, VX_ATTACHMENT);
    vx_job_note(export->job, chunk->data_count - (unsigned)is_attached,
                "voxels whose data, such as a chest's contents, was left out");
    vx_job_note(export->job, is_attached, "chunks whose attachment, such as biomes, was left out");
}

enum vx_code vx_export_asset(struct vx_export *export, struct vx_str hash, void **image,
                             size_t *size, struct vx_error *error)
{
    struct vx_job *job = export->job;
    struct vx_name name = vx_name_of(hash);
    struct voxsync_error fault;
    enum voxsync_code code =
        voxsync_get_asset(job->server, job->document, name.text, image, size, &fault);
    if (code != VOXSYNC_NOT_FOUND && code != VOXSYNC_INVALID && code != VOXSYNC_MISUSE)
        return vx_job_outcome(job, code, &fault, error);
    vx_job_note(job, 1, "atlases left out, as the document lacks their asset");
    return VX_OK;
}

static int compare_counts(const void *a, const void *b)
{
    return (int)((const struct vx_block_count *)a)->block_id -
           (int)((const struct vx_block_count *)b)->block_id;
}

enum vx_code vx_export_census(struct vx_export *export, bool with_hidden, struct vx_buf *counts,
                              struct vx_error *error)
{
    for (size_t i = 0; i < export->layer_count; i++) {
        const struct vx_export_layer *layer = &export->layers[i];
        if (!(layer->visible || with_hidden) || vx_box_is_empty(layer->bounds))
            continue;
        struct vx_buf params = {0};
        vx_put_map(&params, 4);
        vx_put_str(vx_key(&params, "layerId"), layer->id);
        vx_put_uint(vx_key(&params, "revision"), export->job->revision);
        vx_put_corners(&params, export->box);
        VX_TRY(vx_job_count(export->job, &params, counts, error));
    }
    struct vx_block_count *all = VX_ITEMS(counts, struct vx_block_count);
    size_t count = VX_COUNT(counts, struct vx_block_count), last = 0;
    if (!count)
        return VX_OK;
    qsort(all, count, sizeof *all, compare_counts);
    for (size_t i = 1; i < count; i++) {
        if (all[i].block_id == all[last].block_id)
            all[last].voxels += all[i].voxels;
        else
            all[++last] = all[i];
    }
    counts->size = (last + 1) * sizeof *all;
    return VX_OK;
}

static enum vx_code read_layer(const struct vx_export *export, struct vx_export_layer *layer,
                               struct vx_error *error)
{
    VX_TRY(vx_get_name(layer->info, "id", VX_REQUIRED, &layer->id, error));
    VX_TRY(vx_get_name(layer->info, "name", VX_REQUIRED, &layer->name, error));
    VX_TRY(vx_get_position(layer->info, "position", VX_OPTIONAL, &layer->position, error));
    VX_TRY(vx_get_bool(layer->info, "visible", &layer->visible, error));
    VX_TRY(vx_get_box(vx_field(layer->info, "worldBounds"), VX_OPTIONAL, &layer->bounds, error));
    layer->bounds = vx_box_intersection(layer->bounds, export->box);
    if (vx_box_is_empty(layer->bounds))
        layer->bounds = (struct vx_box){0};
    return VX_OK;
}

static enum vx_code list_layers(struct vx_export *export, enum vx_layer_kind kind,
                                struct vx_export_layer **layers, size_t *count,
                                struct vx_error *error)
{
    const char *only = export->job->options.layer;
    const struct vx_value *list = NULL;
    VX_TRY(vx_get(&export->info.value, vx_layer_kinds[kind].list, VX_REQUIRED, VX_ARRAY, &list,
                  error));
    if (!(*layers = calloc(list->size + 1, sizeof **layers)))
        return vx_out_of_memory(error);
    for (uint32_t i = 0; i < list->size; i++) {
        struct vx_export_layer layer = {.kind = kind, .info = &list->items[i]};
        VX_TRY(read_layer(export, &layer, error));
        if (only && (kind != VX_LAYER || !vx_str_is(layer.id, only)))
            continue;
        layer.visible |= only != NULL;
        if (layer.visible)
            export->bounds = vx_box_union(export->bounds, layer.bounds);
        (*layers)[(*count)++] = layer;
    }
    return VX_OK;
}

static enum vx_code describe(struct vx_export *export, struct vx_error *error)
{
    struct vx_job *job = export->job;
    struct vx_buf params = {0};
    vx_put_map(&params, job->options.has_revision);
    if (job->options.has_revision)
        vx_put_uint(vx_key(&params, "revision"), job->options.revision);
    enum vx_code code = vx_job_ask(job, "info", &params, &export->info, error);
    vx_buf_free(&params);
    VX_TRY(code);
    VX_TRY(vx_get_count(&export->info.value, "revision", VX_REQUIRED, &job->revision, error));
    export->box = job->options.has_box ? job->options.box : vx_world_box();
    VX_TRY(list_layers(export, VX_LAYER, &export->layers, &export->layer_count, error));
    VX_TRY(list_layers(export, VX_TEMPLATE, &export->templates, &export->template_count, error));
    if (job->options.layer && !export->layer_count)
        return vx_fail(error, VX_NOT_FOUND, "there is no layer with the id \"%s\"",
                       job->options.layer);
    return list_blocks(export, error);
}

static enum vx_code run(struct vx_export *export, const char *path, struct vx_draft *draft,
                        struct vx_error *error)
{
    struct vx_job *job = export->job;
    const struct vx_format *format = NULL;
    job->path = path;
    VX_TRY(vx_format_to_write(&job->options, path, &format, error));
    job->path = NULL;
    VX_TRY(describe(export, error));
    job->path = path;
    VX_TRY(vx_draft_open(draft, path, format->traits & VX_WRITES_FOLDER, error));
    export->stream = draft->stream;
    export->folder = draft->stream ? NULL : draft->path;
    VX_TRY(format->write(export, error));
    note_omissions(export, format->traits);
    VX_TRY(vx_job_check(job, error));
    return vx_draft_publish(draft, error);
}

enum voxsync_code vx_export_file(struct vx_job *job, const char *path, struct voxsync_error *error)
{
    struct vx_export export = {.job = job};
    struct vx_draft draft = {0};
    struct vx_error cause;
    vx_job_begin(job);
    enum vx_code code = run(&export, path, &draft, &cause);
    vx_draft_close(&draft);
    free(export.layers);
    free(export.templates);
    vx_buf_free(&export.blocks);
    vx_answer_free(&export.info);
    return vx_job_end(job, code, &cause, error);
}
