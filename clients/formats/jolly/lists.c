/* Brings in blocksets, groups and blocks. They keep their slots and ids where those are free. */
#include <stdlib.h>

#include <openssl/evp.h>

#include "doc/maps.h"
#include "doc/pack.h"
#include "formats/jolly/reading.h"

struct renumbered {
    uint32_t from, to;
};

static int compare_ids(const void *a, const void *b)
{
    return (int)((const struct renumbered *)a)->from - (int)((const struct renumbered *)b)->from;
}

static uint32_t in_new_slot(const struct vx_jolly *jolly, int64_t id)
{
    const struct vx_jolly_blockset *blockset = &jolly->blocksets[id >> VX_SLOT_SHIFT];
    uint32_t moved = blockset->slot << VX_SLOT_SHIFT | (uint32_t)(id & ((1 << VX_SLOT_SHIFT) - 1));
    return blockset->id.size && moved ? moved : (uint32_t)id;
}

static enum vx_code upload(struct vx_jolly *jolly, const void *image, size_t size,
                           struct vx_value *hash)
{
    struct vx_job *job = jolly->import->job;
    struct voxsync_error fault;
    struct vx_value stored;
    char *result = NULL;
    pthread_mutex_lock(&job->line);
    enum voxsync_code sent =
        voxsync_put_asset(job->server, job->document, image, size, &result, &fault);
    pthread_mutex_unlock(&job->line);
    VX_TRY(vx_job_outcome(job, sent, &fault, jolly->error));
    enum vx_code code = vx_skim_decode(vx_str(result), &jolly->arena, &stored, jolly->error);
    free(result);
    VX_TRY(code);
    struct vx_str text = vx_field_str(&stored, "hash");
    *hash = (struct vx_value){VX_STR, (uint32_t)text.size, .bytes = text.bytes};
    return VX_OK;
}

/* An image in a data URL is too large for a definition, and becomes an asset. */
static enum vx_code store_image(struct vx_jolly *jolly, struct vx_value *blockset)
{
    static const char start[] = "data:", mark[] = ";base64,";
    struct vx_str url = vx_field_str(blockset, "src");
    const char *found = memmem(url.bytes, url.size, mark, strlen(mark));
    if (!found || memcmp(url.bytes, start, strlen(start)) != 0)
        return VX_OK;
    struct vx_str text = {found + strlen(mark),
                          url.size - (size_t)(found - url.bytes) - strlen(mark)};
    unsigned char *image = vx_arena_alloc(&jolly->arena, text.size + 1);
    if (!image)
        return vx_out_of_memory(jolly->error);
    int size = EVP_DecodeBlock(image, (const unsigned char *)text.bytes, (int)text.size);
    if (size < 3)
        return vx_fail_at(jolly->error, "src", VX_INVALID, "expected an image in base64");
    size -= (text.bytes[text.size - 1] == '=') + (text.bytes[text.size - 2] == '=');
    vx_jolly_remove_field(blockset, "asset");
    vx_jolly_rename_field(blockset, "src", "asset");
    VX_TRY(vx_within(upload(jolly, image, (size_t)size, vx_jolly_field(blockset, "asset")),
                     jolly->error, "src"));
    vx_jolly_rename_field(blockset, VX_JOLLY_FORMER_SRC, "src");
    return VX_OK;
}

static enum vx_code read_blockset(struct vx_jolly *jolly, struct vx_value *entry)
{
    struct vx_value blockset;
    int64_t slot = 0;
    while (slot < VX_BLOCKSET_SLOTS - 1 && jolly->blocksets[slot].id.size)
        slot++;
    VX_TRY(vx_get_int(entry, "slot", VX_OPTIONAL, 0, VX_BLOCKSET_SLOTS - 1, &slot, jolly->error));
    struct vx_jolly_blockset *taken = &jolly->blocksets[slot];
    if (taken->id.size)
        return vx_fail_at(jolly->error, "slot", VX_INVALID, "another blockset has it");
    VX_TRY(vx_get_name(entry, "id", VX_REQUIRED, &taken->old_id, jolly->error));
    if (!vx_field_str(entry, "asset").size)
        vx_jolly_rename_field(entry, "asset", VX_JOLLY_REFERENCE);
    VX_TRY(store_image(jolly, entry));
    /* A document wants one of `src` and `asset`. */
    struct vx_value pair[] = {vx_value_text("src"), *vx_field(entry, "id")};
    VX_TRY(vx_map_patched(&(struct vx_value){VX_MAP, !vx_field(entry, "asset"), .items = pair},
                          entry, false, &jolly->arena, &blockset, jolly->error));
    VX_TRY(vx_entry_row(VX_BLOCKSETS, &blockset, &jolly->arena, &(struct vx_row){0}, jolly->error));
    taken->slot = (unsigned)slot;
    return vx_import_blockset(jolly->import, &blockset, &taken->slot, &taken->id, jolly->error);
}

static void retarget_tile(const struct vx_jolly *jolly, const struct vx_value *tile)
{
    vx_jolly_rename_field(tile, "tilesetId", "blocksetId");
    struct vx_str named = vx_field_str(tile, "blocksetId");
    for (size_t slot = 0; named.size && slot < VX_BLOCKSET_SLOTS; slot++) {
        struct vx_str id = jolly->blocksets[slot].id;
        if (vx_str_equal(jolly->blocksets[slot].old_id, named))
            *vx_jolly_field(tile, "blocksetId") =
                (struct vx_value){VX_STR, (uint32_t)id.size, .bytes = id.bytes};
    }
}

static enum vx_code read_block(struct vx_jolly *jolly, struct vx_value *block)
{
    const struct vx_value *faces = vx_field(block, "faceTextures");
    VX_TRY(vx_entry_row(VX_BLOCKS, block, &jolly->arena, &(struct vx_row){0}, jolly->error));
    retarget_tile(jolly, vx_field(block, "defaultTexture"));
    for (size_t i = 0; faces && i < faces->size; i++)
        retarget_tile(jolly, &faces->items[2 * i + 1]);
    struct vx_value *id = vx_jolly_field(block, "id");
    struct renumbered ids = {(uint32_t)id->integer, 0};
    id->integer = in_new_slot(jolly, id->integer);
    struct vx_buf definition = {0};
    vx_put_value(&definition, block);
    enum vx_code code = vx_import_block(jolly->import, &definition, &ids.to, jolly->error);
    vx_buf_free(&definition);
    vx_buf_append(&jolly->block_ids, &ids, sizeof ids);
    return code == VX_OK ? vx_buf_check(&jolly->block_ids, jolly->error) : code;
}

static enum vx_code read_list(struct vx_jolly *jolly, enum vx_list_kind kind, const char *name)
{
    const struct vx_value *list = NULL;
    VX_TRY(vx_get(&jolly->world, name, VX_OPTIONAL, VX_ARRAY, &list, jolly->error));
    for (unsigned i = 0; list && i < list->size; i++) {
        struct vx_value *entry = &list->items[i];
        enum vx_code code = vx_expect(entry, VX_MAP, jolly->error);
        if (code == VX_OK)
            code = kind == VX_BLOCKSETS ? read_blockset(jolly, entry)
                   : kind == VX_BLOCKS  ? read_block(jolly, entry)
                                        : vx_import_group(jolly->import, kind, entry, jolly->error);
        VX_TRY(vx_within_item(code, jolly->error, name, i));
    }
    return VX_OK;
}

enum vx_code vx_jolly_read_lists(struct vx_jolly *jolly)
{
    static const enum vx_list_kind kinds[] = {VX_BLOCKSETS, VX_MATERIAL_GROUPS, VX_BLEND_GROUPS,
                                              VX_BLOCKS};
    VX_TRY(read_list(jolly, VX_BLOCKSETS, "tilesets"));
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        VX_TRY(read_list(jolly, kinds[i], vx_lists[kinds[i]].name));
    if (jolly->block_ids.size)
        qsort(jolly->block_ids.bytes, VX_COUNT(&jolly->block_ids, struct renumbered),
              sizeof(struct renumbered), compare_ids);
    return VX_OK;
}

enum vx_code vx_jolly_renumber(const struct vx_jolly *jolly, const struct vx_value *entry,
                               vx_voxel *voxel)
{
    VX_TRY(vx_runs_voxel(entry, voxel, jolly->error));
    size_t count = VX_COUNT(&jolly->block_ids, struct renumbered);
    struct renumbered key = {vx_block_of(*voxel), 0};
    const struct renumbered *found =
        count ? bsearch(&key, jolly->block_ids.bytes, count, sizeof key, compare_ids) : NULL;
    uint32_t id = found ? found->to : in_new_slot(jolly, key.from);
    vx_jolly_field(entry, "block")->integer = id;
    *voxel = vx_voxel_of(id, vx_transform_of(*voxel));
    return VX_OK;
}

enum vx_code vx_jolly_renumber_palette(const struct vx_jolly *jolly, const struct vx_value *owner)
{
    const struct vx_value *palette = NULL;
    vx_voxel voxel = 0;
    VX_TRY(vx_get(owner, "palette", VX_REQUIRED, VX_ARRAY, &palette, jolly->error));
    for (unsigned i = 0; i < palette->size; i++)
        VX_TRY(vx_within_item(vx_jolly_renumber(jolly, &palette->items[i], &voxel), jolly->error,
                              "palette", i));
    return VX_OK;
}
