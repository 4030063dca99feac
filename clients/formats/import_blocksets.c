/* Finds or adds blocksets. */
#include <stdlib.h>

#include "doc/announce.h"
#include "doc/maps.h"
#include "formats/import_parts.h"

/* One for each slot. */
struct vx_import_blocksets {
    struct vx_arena arena;
    struct {
        struct vx_str id, image; /* The slot is free if `id` is empty. */
        int64_t tile_size;
        const char *claimed_by; /* The last file that has asked for it. */
    } slots[VX_BLOCKSET_SLOTS];
};

static struct vx_str image_of(const struct vx_value *blockset)
{
    return vx_field_str(blockset, vx_field(blockset, "asset") ? "asset" : "src");
}

static int64_t tile_size_of(const struct vx_value *blockset)
{
    const struct vx_value *size = vx_field(blockset, "tileSize");
    return size ? size->integer : 0;
}

static enum vx_code begin(struct vx_import *import, struct vx_error *error)
{
    const struct vx_value *list = NULL;
    VX_TRY(vx_get(&import->info.value, "blocksets", VX_REQUIRED, VX_ARRAY, &list, error));
    if (!(import->blocksets = calloc(1, sizeof *import->blocksets)))
        return vx_out_of_memory(error);
    for (const struct vx_value *entry = list->items; entry < list->items + list->size; entry++) {
        int64_t slot = 0;
        VX_TRY(vx_get_int(entry, "slot", VX_REQUIRED, 0, VX_BLOCKSET_SLOTS - 1, &slot, error));
        import->blocksets->slots[slot].id = vx_field_str(entry, "id");
        import->blocksets->slots[slot].image = image_of(entry);
        import->blocksets->slots[slot].tile_size = tile_size_of(entry);
    }
    return VX_OK;
}

static enum vx_code add(struct vx_import *import, const struct vx_value *blockset, unsigned slot,
                        struct vx_error *error)
{
    struct vx_import_blocksets *sets = import->blocksets;
    struct vx_name wanted = vx_name_of(vx_field_str(blockset, "id"));
    const char *id = vx_take_id(import, VX_LAYER_KINDS + VX_BLOCKSETS, vx_str(wanted.text));
    sets->slots[slot].image = vx_arena_copy(&sets->arena, image_of(blockset));
    if (!id || !sets->slots[slot].image.bytes)
        return vx_out_of_memory(error);
    sets->slots[slot].id = vx_str(id);
    sets->slots[slot].tile_size = tile_size_of(blockset);
    struct vx_value pairs[] = {
        vx_value_text("id"), vx_value_text(id), vx_value_text("slot"), {VX_INT, .integer = slot}};
    return vx_import_patched(import, "blockset-added", "blockset", blockset,
                             (struct vx_value){VX_MAP, 2, .items = pairs}, error);
}

enum vx_code vx_import_blockset(struct vx_import *import, const struct vx_value *blockset,
                                unsigned *slot, struct vx_str *id, struct vx_error *error)
{
    struct vx_str wanted = {0};
    VX_TRY(vx_get_name(blockset, "id", VX_REQUIRED, &wanted, error));
    if (!import->blocksets)
        VX_TRY(begin(import, error));
    struct vx_import_blocksets *sets = import->blocksets;
    unsigned at = 0;
    while (at < VX_BLOCKSET_SLOTS &&
           !(sets->slots[at].id.size && sets->slots[at].claimed_by != import->job->path &&
             sets->slots[at].tile_size == tile_size_of(blockset) &&
             vx_str_equal(sets->slots[at].image, image_of(blockset))))
        at++;
    if (at == VX_BLOCKSET_SLOTS) {
        for (at = sets->slots[*slot].id.size ? 0 : *slot; sets->slots[at].id.size;)
            if (++at == VX_BLOCKSET_SLOTS)
                return vx_fail(error, VX_TOO_LARGE, "the document has no slot left for a blockset");
        VX_TRY(add(import, blockset, at, error));
    }
    sets->slots[at].claimed_by = import->job->path;
    *slot = at;
    *id = sets->slots[at].id;
    return VX_OK;
}

void vx_blocksets_free(struct vx_import_blocksets *blocksets)
{
    if (blocksets)
        vx_arena_free(&blocksets->arena);
    free(blocksets);
}
