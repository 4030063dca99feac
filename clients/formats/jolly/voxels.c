/* Reads a layer's map of voxels, which versions 1 and 2 have. */
#include <stdlib.h>

#include <xxhash.h>

#include "formats/jolly/reading.h"

enum {
    REMEMBERED_ENTRIES = 1024,
    REMEMBERED_BYTES = 248,
};

/* A few entries make up most of a file, and decoding each anew would take most of the time. */
struct remembered {
    vx_voxel voxel;
    uint32_t size;
    char text[REMEMBERED_BYTES];
};

/* A quote follows a key, and ends its last number. */
static enum vx_code read_key(struct vx_str key, struct vx_point *point, struct vx_error *error)
{
    int32_t at[3];
    const char *next = key.bytes;
    for (int axis = 0; axis < 3; axis++) {
        char *end = NULL;
        long number = strtol(next, &end, 10);
        if (end == next || *end != (axis < 2 ? ',' : '"') || number > 2L * VX_WORLD_LIMIT ||
            number < -2L * VX_WORLD_LIMIT)
            return vx_fail(error, VX_INVALID, "expected a key \"x,y,z\" that lies in the world");
        at[axis] = (int32_t)number;
        next = end + 1;
    }
    *point = (struct vx_point){at[0], at[1], at[2]};
    return VX_OK;
}

static enum vx_code read_entry(struct vx_jolly *jolly, struct vx_str text, struct remembered *known)
{
    struct vx_arena arena = {0};
    struct vx_value entry;
    enum vx_code code = vx_skim_decode(text, &arena, &entry, jolly->error);
    if (code == VX_OK)
        code = vx_jolly_renumber(jolly, &entry, &known->voxel);
    known->size = text.size <= REMEMBERED_BYTES ? (uint32_t)text.size : 0;
    memcpy(known->text, text.bytes, known->size);
    vx_arena_free(&arena);
    return code;
}

static enum vx_code read_voxel(struct vx_jolly *jolly, struct remembered *entries,
                               struct vx_point origin)
{
    struct vx_str text = {0};
    struct vx_point at = {0};
    VX_TRY(read_key(vx_skim_key(&jolly->skim), &at, jolly->error));
    VX_TRY(vx_skim_take(&jolly->skim, &text));
    struct remembered *known = &entries[XXH3_64bits(text.bytes, text.size) % REMEMBERED_ENTRIES];
    if (!vx_str_equal((struct vx_str){known->text, known->size}, text))
        VX_TRY(read_entry(jolly, text, known));
    return vx_loose_set(jolly->loose, vx_sub(at, origin), known->voxel, jolly->error);
}

enum vx_code vx_jolly_read_voxels(struct vx_jolly *jolly, struct vx_import_layer *layer,
                                  struct vx_span span, struct vx_point origin)
{
    struct vx_skim *skim = &jolly->skim;
    struct vx_nest nest;
    struct remembered *entries = NULL;
    if ((!jolly->loose && !(jolly->loose = vx_loose_new(jolly->import))) ||
        !(entries = calloc(REMEMBERED_ENTRIES, sizeof *entries)))
        return vx_out_of_memory(jolly->error);
    vx_loose_coat(jolly->loose, layer);
    vx_jolly_step(jolly, span, 0.875);
    vx_skim_seek(skim, span);
    enum vx_code code = vx_skim_enter(skim, '{', &nest);
    while (code == VX_OK && (code = vx_skim_next(skim, &nest)) == VX_OK)
        if (vx_is_refusal(code = read_voxel(jolly, entries, origin)))
            vx_error_place(jolly->error, "[\"%.*s\"]", VX_QUOTE(vx_skim_key(skim)));
    free(entries);
    if (code != VX_STOP)
        return vx_within(code, jolly->error, "voxels");
    vx_jolly_step(jolly, span, 0.125);
    return vx_loose_send(jolly->loose, jolly->error);
}
