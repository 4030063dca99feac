/* Paints a file's placements into layers, so that the world shows what MagicaVoxel does. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "doc/doc.h"
#include "doc/pack.h"
#include "formats/files.h"
#include "formats/loose.h"
#include "formats/vox/file.h"

enum {
    PIECE_VOXELS = 16 << 10,
    FIRST_WINS_FROM_VERSION = 200,
};

/* A layer of the file becomes several: what is shown, what is hidden, and each later frame. */
struct target {
    int32_t layer_id;
    uint32_t frame;
    bool hidden;
    size_t last; /* The last of its placements. */
    struct vx_import_layer *layer;
};

struct reading {
    struct vx_import *import;
    struct vx_window window;
    struct vx_loose *loose;
    uint64_t painted; /* Voxels. */
    struct vx_vox_file file;
    struct vx_vox_placement *placements; /* Each wins over those before it. */
    size_t count;
    struct target targets[VX_MAX_LAYERS]; /* From the bottom up. */
    size_t target_count;
    vx_voxel voxels[VX_VOX_COLORS];
    struct vx_error *error;
};

static enum vx_code define_group(struct reading *reading, struct vx_swatch swatch, char id[64])
{
    struct vx_color opaque = {swatch.color.r, swatch.color.g, swatch.color.b, UINT8_MAX};
    struct vx_color_text light = vx_color_text(opaque);
    struct vx_value weight = vx_value_number(swatch.weight / 100.0);
    struct vx_value pairs[6] = {vx_value_text("id")}, group = {VX_MAP, 3, .items = pairs};
    if (swatch.matter == VX_VOX_METAL) {
        snprintf(id, 64, "metal %u%%, rough %u%%", swatch.weight, swatch.roughness);
        pairs[2] = vx_value_text("metalness");
        pairs[4] = vx_value_text("roughness");
        pairs[5] = vx_value_number(swatch.roughness / 100.0);
    } else if (swatch.matter == VX_VOX_EMIT) {
        snprintf(id, 64, "glow %s %u%%", light.text, swatch.weight);
        pairs[2] = vx_value_text("emissiveIntensity");
        pairs[4] = vx_value_text("emissive");
        pairs[5] = vx_value_text(light.text);
    } else {
        snprintf(id, 64, "glass %u%%", swatch.weight);
        pairs[2] = vx_value_text("opacity");
        weight = vx_value_number((100 - swatch.weight) / 100.0);
        group.size = 2;
    }
    pairs[1] = vx_value_text(id);
    pairs[3] = weight;
    return vx_import_group(reading->import, VX_MATERIAL_GROUPS, &group, reading->error);
}

static enum vx_code define_color(struct reading *reading, unsigned color)
{
    struct vx_swatch swatch = reading->file.swatches[color];
    bool is_glass = swatch.matter == VX_VOX_GLASS;
    char group[64];
    if (swatch.weight)
        VX_TRY(define_group(reading, swatch, group));
    struct vx_buf block = {0};
    vx_put_map(&block, 1U + (is_glass ? 3 : 0) + (swatch.weight != 0));
    vx_put_text(vx_key(&block, "color"), vx_color_text(swatch.color).text);
    if (is_glass) {
        vx_put_text(vx_key(&block, "alphaMode"), "blend");
        vx_put_bool(vx_key(&block, "blocksLight"), false);
        vx_put_bool(vx_key(&block, "cullCoveredFaces"), true);
    }
    if (swatch.weight)
        vx_put_text(vx_key(&block, "materialGroup"), group);
    uint32_t id = 0;
    enum vx_code code = vx_import_block(reading->import, &block, &id, reading->error);
    vx_buf_free(&block);
    reading->voxels[color] = vx_voxel_of(id, 0);
    return code;
}

static struct target *target_of(struct reading *reading, const struct vx_vox_placement *placement)
{
    struct target *target = reading->targets, *end = target + reading->target_count;
    while (target < end &&
           (target->layer_id != placement->layer_id || target->frame != placement->frame ||
            target->hidden != (placement->hidden || placement->frame)))
        target++;
    return target;
}

static int compare_targets(const void *a, const void *b)
{
    return ((const struct target *)a)->last < ((const struct target *)b)->last ? -1 : 1;
}

static enum vx_code add_layer(struct reading *reading, struct target *target, bool is_alone)
{
    const struct vx_vox_layer *described = vx_vox_layer(&reading->file, target->layer_id);
    bool is_named = described && described->name.size;
    char number[32] = "", suffix[32] = "", name[2 * VX_MAX_NAME_BYTES];
    if (!is_named && !is_alone)
        snprintf(number, sizeof number, " %d", target->layer_id);
    if (target->frame)
        snprintf(suffix, sizeof suffix, " frame %u", target->frame + 1);
    else if (target->hidden && !(described && described->hidden))
        snprintf(suffix, sizeof suffix, " (hidden)");
    struct vx_name stem =
        is_named ? vx_name_of(described->name) : vx_stem_of(reading->import->job->path);
    snprintf(name, sizeof name, "%s%s%s", stem.text, number, suffix);
    return vx_import_layer(reading->import,
                           &(struct vx_layer_wish){vx_str(name), .hidden = target->hidden},
                           &target->layer, reading->error);
}

static enum vx_code add_layers(struct reading *reading)
{
    bool is_alone = true;
    for (size_t i = 0; i < reading->count; i++) {
        const struct vx_vox_placement *placement = &reading->placements[i];
        struct target *target = target_of(reading, placement);
        if (target == reading->targets + VX_MAX_LAYERS)
            return vx_fail(reading->error, VX_TOO_LARGE, "it has more than %d layers and frames",
                           VX_MAX_LAYERS);
        reading->target_count += target == reading->targets + reading->target_count;
        *target = (struct target){placement->layer_id, placement->frame,
                                  placement->hidden || placement->frame, .last = i};
        is_alone &= placement->layer_id == reading->placements->layer_id;
    }
    qsort(reading->targets, reading->target_count, sizeof *reading->targets, compare_targets);
    for (size_t i = 0; i < reading->target_count; i++)
        VX_TRY(add_layer(reading, &reading->targets[i], is_alone));
    return VX_OK;
}

static inline struct vx_point locate(const struct vx_vox_motion *motion, const uint8_t *voxel)
{
    int32_t at[3];
    for (int row = 0; row < 3; row++)
        at[row] = (int32_t)motion->offset[row] + motion->rows[row][0] * voxel[0] +
                  motion->rows[row][1] * voxel[1] + motion->rows[row][2] * voxel[2];
    return (struct vx_point){at[0], at[2], -at[1] - 1};
}

static enum vx_code paint_piece(struct reading *reading, struct vx_vox_motion motion,
                                const uint8_t *voxel, size_t count)
{
    for (; count; count--, voxel += VX_VOX_VOXEL_BYTES) {
        if (!voxel[3])
            continue;
        if (!reading->voxels[voxel[3]])
            VX_TRY(define_color(reading, voxel[3]));
        VX_TRY(vx_loose_set(reading->loose, locate(&motion, voxel), reading->voxels[voxel[3]],
                            reading->error));
    }
    return VX_OK;
}

static enum vx_code paint(struct reading *reading, const struct vx_vox_placement *placement)
{
    const struct vx_vox_model *model = placement->model;
    vx_loose_coat(reading->loose, target_of(reading, placement)->layer);
    for (size_t done = 0, count = 0; done < model->voxels; done += count) {
        struct vx_str piece;
        count = MIN(model->voxels - done, PIECE_VOXELS);
        VX_TRY(vx_job_progress(reading->import->job, reading->painted, reading->file.placed_voxels,
                               reading->error));
        VX_TRY(vx_window_view(&reading->window, model->offset + done * VX_VOX_VOXEL_BYTES,
                              count * VX_VOX_VOXEL_BYTES, &piece, reading->error));
        VX_TRY(paint_piece(reading, placement->motion, (const uint8_t *)piece.bytes, count));
        reading->painted += count;
    }
    return VX_OK;
}

static enum vx_code note_unplaced(struct reading *reading)
{
    const struct vx_vox_model *models = VX_ITEMS(&reading->file.models, struct vx_vox_model);
    size_t count = VX_COUNT(&reading->file.models, struct vx_vox_model), unplaced = 0;
    bool *placed = calloc(count + 1, sizeof *placed);
    if (!placed)
        return vx_out_of_memory(reading->error);
    for (size_t i = 0; i < reading->count; i++)
        placed[reading->placements[i].model - models] = true;
    for (size_t i = 0; i < count; i++)
        unplaced += !placed[i] && models[i].voxels;
    free(placed);
    vx_job_note(reading->import->job, unplaced, "models left out, as the scene does not use them");
    return VX_OK;
}

static enum vx_code read_file(struct reading *reading, const char *path)
{
    VX_TRY(vx_window_open(&reading->window, path, reading->error));
    if (!(reading->loose = vx_loose_new(reading->import)))
        return vx_out_of_memory(reading->error);
    VX_TRY(vx_vox_parse(&reading->file, &reading->window, reading->error));
    struct vx_vox_placement *list = VX_ITEMS(&reading->file.placements, struct vx_vox_placement);
    size_t count = reading->count = VX_COUNT(&reading->file.placements, struct vx_vox_placement);
    reading->placements = list;
    for (size_t i = 0; reading->file.version >= FIRST_WINS_FROM_VERSION && i < count / 2; i++) {
        struct vx_vox_placement first = list[i];
        list[i] = list[count - 1 - i];
        list[count - 1 - i] = first;
    }
    VX_TRY(add_layers(reading));
    vx_job_step(reading->import->job, 0.5);
    for (size_t i = 0; i < count; i++)
        VX_TRY(paint(reading, &list[i]));
    vx_job_step(reading->import->job, 0.5);
    VX_TRY(vx_loose_send(reading->loose, reading->error));
    return note_unplaced(reading);
}

enum vx_code vx_vox_read(struct vx_import *import, const char *path, struct vx_error *error)
{
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return vx_out_of_memory(error);
    reading->import = import;
    reading->error = error;
    enum vx_code code = read_file(reading, path);
    vx_vox_free(&reading->file);
    vx_loose_free(reading->loose);
    vx_window_close(&reading->window);
    free(reading);
    return code;
}

static bool sniff(const struct vx_sample *sample)
{
    return sample->head.size >= 4 && memcmp(sample->head.bytes, VX_VOX_MAGIC, 4) == 0;
}

const struct vx_format vx_vox_format = {"vox", ".vox",      VX_HOLDS_HIDDEN,
                                        sniff, vx_vox_read, vx_vox_write};
