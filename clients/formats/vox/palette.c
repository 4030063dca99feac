/* With too many colours, it keeps halving the group whose colours differ most. */
#include "formats/vox/palette.h"

#include <math.h>
#include <stdlib.h>

#include "formats/finish.h"

enum {
    AXES = 5,
    GLASS_DISTANCE = 1000, /* Glass and stone of one colour are the last to be joined. */
};

struct entry {
    uint32_t block_id;
    struct vx_swatch swatch;
    uint8_t color;
    uint64_t voxels;
};

struct group {
    struct entry *entries;
    size_t count;
    double mean[AXES];
    double spread; /* Along `axis`, where it is greatest. */
    int axis;
};

static struct vx_swatch swatch_of(const struct vx_export *export, uint32_t block_id)
{
    const struct vx_value *block = vx_export_block(export, block_id);
    struct vx_finish finish =
        vx_finish_of(&export->info.value, vx_field_str(block, "materialGroup"));
    struct vx_swatch swatch = {.color = vx_shown_color(block, block_id)};
    double weight = 0;
    if (vx_field_is(block, "alphaMode", "blend")) {
        swatch.matter = VX_VOX_GLASS;
        weight = 1 - (finish.opacity < 1 ? finish.opacity : swatch.color.a / 255.0);
    } else if (finish.glow > 0) {
        swatch.matter = VX_VOX_EMIT;
        weight = finish.glow;
    } else if (finish.metalness > 0) {
        swatch.matter = VX_VOX_METAL;
        swatch.roughness = (uint8_t)lround(100 * finish.roughness);
        weight = finish.metalness;
    }
    swatch.weight = (uint8_t)lround(100 * weight);
    return swatch;
}

static double coordinate(const struct entry *entry, int axis)
{
    const struct vx_swatch *swatch = &entry->swatch;
    const int along[AXES] = {swatch->color.r, swatch->color.g, swatch->color.b, swatch->color.a,
                             swatch->matter == VX_VOX_GLASS ? GLASS_DISTANCE : 0};
    return along[axis];
}

/* The root keeps a sea of stone from taking all colours. */
static double weight_of(const struct entry *entry)
{
    return sqrt((double)entry->voxels);
}

static struct group measure(struct entry *entries, size_t count)
{
    struct group group = {entries, .count = count};
    for (int axis = 0; axis < AXES; axis++) {
        double total = 0, sum = 0, spread = 0;
        bool varies = false;
        for (size_t i = 0; i < count; i++) {
            total += weight_of(&entries[i]);
            sum += weight_of(&entries[i]) * coordinate(&entries[i], axis);
            varies |= coordinate(&entries[i], axis) != coordinate(entries, axis);
        }
        group.mean[axis] = sum / total;
        for (size_t i = 0; varies && i < count; i++)
            spread +=
                weight_of(&entries[i]) * pow(coordinate(&entries[i], axis) - group.mean[axis], 2);
        if (spread > group.spread) {
            group.spread = spread;
            group.axis = axis;
        }
    }
    return group;
}

static void halve(struct group *group, struct group *upper)
{
    struct entry *entries = group->entries;
    size_t lower = 0;
    for (size_t i = 0; i < group->count; i++) {
        struct entry entry = entries[i];
        if (coordinate(&entry, group->axis) < group->mean[group->axis]) {
            entries[i] = entries[lower];
            entries[lower++] = entry;
        }
    }
    *upper = measure(entries + lower, group->count - lower);
    *group = measure(entries, lower);
}

static void reduce(struct vx_vox_palette *palette, struct entry *entries, size_t count)
{
    struct group groups[VX_VOX_COLORS - 1] = {measure(entries, count)};
    size_t made = 1;
    for (; made < VX_VOX_COLORS - 1; made++) {
        struct group *widest = groups;
        for (struct group *group = groups; group < groups + made; group++)
            widest = group->spread > widest->spread ? group : widest;
        if (widest->spread == 0)
            break;
        halve(widest, &groups[made]);
    }
    for (size_t i = 0; i < made; i++) {
        uint64_t most = 0;
        for (size_t at = 0; at < groups[i].count; at++) {
            struct entry *entry = &groups[i].entries[at];
            entry->color = (uint8_t)(i + 1);
            if (entry->voxels > most) {
                most = entry->voxels;
                palette->swatches[i + 1] = entry->swatch;
            }
        }
        const double *mean = groups[i].mean;
        palette->swatches[i + 1].color =
            (struct vx_color){(uint8_t)lround(mean[0]), (uint8_t)lround(mean[1]),
                              (uint8_t)lround(mean[2]), (uint8_t)lround(mean[3])};
    }
}

static int compare_ids(const void *a, const void *b)
{
    return (int)((const struct entry *)a)->block_id - (int)((const struct entry *)b)->block_id;
}

static int compare_swatches(const void *a, const void *b)
{
    int order = memcmp(&((const struct entry *)a)->swatch, &((const struct entry *)b)->swatch,
                       sizeof(struct vx_swatch));
    return order ? order : compare_ids(a, b);
}

/* Gives how many swatches the sorted entries have, and takes those that there is room for. */
static size_t number(struct vx_vox_palette *palette, struct entry *entries, size_t count)
{
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        distinct +=
            !i || memcmp(&entries[i].swatch, &entries[i - 1].swatch, sizeof(struct vx_swatch)) != 0;
        if (distinct < VX_VOX_COLORS)
            palette->swatches[entries[i].color = (uint8_t)distinct] = entries[i].swatch;
    }
    return distinct;
}

enum vx_code vx_vox_palette_make(struct vx_vox_palette *palette, struct vx_export *export,
                                 struct vx_error *error)
{
    struct vx_buf census = {0};
    enum vx_code code = vx_export_census(export, true, &census, error);
    for (size_t i = 0; code == VX_OK && i < VX_COUNT(&census, struct vx_block_count); i++) {
        struct vx_block_count used = VX_ITEMS(&census, struct vx_block_count)[i];
        struct entry entry = {used.block_id, swatch_of(export, used.block_id), 0, used.voxels};
        vx_buf_append(&palette->blocks, &entry, sizeof entry);
    }
    vx_buf_free(&census);
    VX_TRY(code);
    VX_TRY(vx_buf_check(&palette->blocks, error));
    struct entry *entries = VX_ITEMS(&palette->blocks, struct entry);
    size_t count = VX_COUNT(&palette->blocks, struct entry);
    if (!count)
        return VX_OK;
    qsort(entries, count, sizeof *entries, compare_swatches);
    size_t distinct = number(palette, entries, count);
    if (distinct >= VX_VOX_COLORS) {
        vx_job_note(export->job, distinct, "colours reduced to 255");
        reduce(palette, entries, count);
    }
    qsort(entries, count, sizeof *entries, compare_ids);
    return VX_OK;
}

uint8_t vx_vox_color_of(const struct vx_vox_palette *palette, uint32_t block_id)
{
    size_t count = VX_COUNT(&palette->blocks, struct entry);
    const struct entry *found =
        count ? bsearch(&(struct entry){.block_id = block_id}, palette->blocks.bytes, count,
                        sizeof *found, compare_ids)
              : NULL;
    return found ? found->color : 0;
}
