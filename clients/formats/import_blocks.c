/* Finds blocks by name and state or by colour, and defines those that are missing. */
#include <stdlib.h>

#include <uthash.h>

#include "doc/pack.h"
#include "formats/color.h"
#include "formats/import_parts.h"

enum {
    FIRST_NEW_ID = 256 /* Those below are left to presets and generators. */
};

struct known_block {
    UT_hash_handle hh;
    uint32_t id;
    const char *used_by; /* The last file of this import that has asked for it. */
    char key[];
};

struct vx_import_blocks {
    struct known_block *known;
    struct vx_arena entries, scratch;
    struct vx_buf key;
    bool has_counted;
    uint32_t next_ids[VX_BLOCKSET_SLOTS];
    uint8_t taken[(VX_MAX_BLOCK_ID + 1) / 8]; /* A bit for each id that is defined or stored. */
};

static void take(struct vx_import_blocks *blocks, int64_t id)
{
    blocks->taken[id / 8] |= (uint8_t)(1 << id % 8);
}

static bool is_taken(const struct vx_import_blocks *blocks, uint32_t id)
{
    return blocks->taken[id / 8] >> id % 8 & 1;
}

static void put_field(struct vx_buf *key, const struct vx_value *block, const char *name)
{
    const struct vx_value *field = vx_field(block, name);
    if (field && field->size)
        vx_put_value(key, field);
}

/* Leaves the key empty for a block that cannot be found in this way. */
static void make_key(struct vx_buf *key, const struct vx_value *block, bool by_color)
{
    struct vx_color color;
    vx_buf_reset(key);
    if (!by_color && vx_field(block, "name")) {
        vx_put_value(key, vx_field(block, "name"));
        put_field(key, block, "state");
    } else if (by_color && vx_block_color(block, &color) &&
               (!vx_field(block, "shapeId") || vx_field_is(block, "shapeId", "cube"))) {
        vx_put_bool(key, vx_field_is(block, "alphaMode", "blend"));
        vx_buf_append(key, &color, sizeof color);
        put_field(key, block, "materialGroup");
    }
}

static struct known_block *find(struct vx_import_blocks *blocks)
{
    struct known_block *known = NULL;
    if (blocks->key.size)
        HASH_FIND(hh, blocks->known, blocks->key.bytes, (unsigned)blocks->key.size, known);
    return known;
}

/* Of several blocks with one key, the first counts. */
static enum vx_code remember(struct vx_import_blocks *blocks, uint32_t id, const char *used_by,
                             struct vx_error *error)
{
    VX_TRY(vx_buf_check(&blocks->key, error));
    if (!blocks->key.size || find(blocks))
        return VX_OK;
    struct known_block *known = vx_arena_alloc(&blocks->entries, sizeof *known + blocks->key.size);
    if (!known)
        return vx_out_of_memory(error);
    *known = (struct known_block){.id = id, .used_by = used_by};
    memcpy(known->key, blocks->key.bytes, blocks->key.size);
    HASH_ADD(hh, blocks->known, key[0], (unsigned)blocks->key.size, known);
    return known->hh.tbl ? VX_OK : vx_out_of_memory(error);
}

static enum vx_code begin(struct vx_import *import, struct vx_error *error)
{
    const struct vx_value *list = NULL;
    if (import->blocks)
        return VX_OK;
    VX_TRY(vx_get(&import->info.value, "blocks", VX_REQUIRED, VX_ARRAY, &list, error));
    struct vx_import_blocks *blocks = import->blocks = calloc(1, sizeof *blocks);
    if (!blocks)
        return vx_out_of_memory(error);
    for (uint32_t i = 0; i < list->size; i++) {
        int64_t id = 0;
        VX_TRY(vx_get_int(&list->items[i], "id", VX_REQUIRED, 1, VX_MAX_BLOCK_ID, &id, error));
        take(blocks, id);
        for (int by_color = 0; by_color < 2; by_color++) {
            make_key(&blocks->key, &list->items[i], by_color);
            VX_TRY(remember(blocks, (uint32_t)id, NULL, error));
        }
    }
    return VX_OK;
}

/* An id can be stored without a definition, and one made now would change how those voxels look. */
static enum vx_code take_stored(struct vx_import *import, enum vx_layer_kind kind,
                                struct vx_error *error)
{
    const struct vx_value *list = vx_field(&import->info.value, vx_layer_kinds[kind].list);
    struct vx_buf counts = {0};
    enum vx_code code = VX_OK;
    for (uint32_t i = 0; code == VX_OK && i < list->size; i++) {
        struct vx_buf params = {0};
        vx_put_map(&params, 1);
        vx_put_str(vx_key(&params, vx_layer_kinds[kind].id_field),
                   vx_field_str(&list->items[i], "id"));
        code = vx_job_count(import->job, &params, &counts, error);
        code = code == VX_NOT_FOUND ? VX_OK : code; /* It has just been removed. */
    }
    for (size_t i = 0; i < VX_COUNT(&counts, struct vx_block_count); i++)
        take(import->blocks, VX_ITEMS(&counts, struct vx_block_count)[i].block_id);
    vx_buf_free(&counts);
    return code;
}

/* Keeps `*id` if it is free, else stays in its blockset's slot if it can. 0 is any id. */
static enum vx_code free_id(struct vx_import *import, uint32_t *id, struct vx_error *error)
{
    struct vx_import_blocks *blocks = import->blocks;
    if (!blocks->has_counted) {
        VX_TRY(take_stored(import, VX_LAYER, error));
        VX_TRY(take_stored(import, VX_TEMPLATE, error));
        blocks->has_counted = true;
    }
    if (*id && !is_taken(blocks, *id))
        return VX_OK;
    uint32_t slot = *id >> VX_SLOT_SHIFT, *next = &blocks->next_ids[slot];
    *next = *next ? *next : slot << VX_SLOT_SHIFT | FIRST_NEW_ID;
    while (*next <= VX_MAX_BLOCK_ID && is_taken(blocks, *next))
        ++*next;
    *id = *next;
    return *id <= VX_MAX_BLOCK_ID
               ? VX_OK
               : vx_fail(error, VX_TOO_LARGE, "the document has no block id left");
}

static enum vx_code define(struct vx_import *import, const struct vx_value *block, uint32_t id,
                           bool by_color, struct vx_error *error)
{
    struct vx_color color;
    by_color &= vx_block_color(block, &color);
    struct vx_color_text name = vx_color_text(color);
    struct vx_value pairs[] = {vx_value_text("id"),
                               {VX_INT, .integer = id},
                               vx_value_text("name"),
                               vx_value_text(name.text)};
    take(import->blocks, id);
    import->job->new_blocks++;
    return vx_import_patched(import, "block-defined", "block", block,
                             (struct vx_value){VX_MAP, 1U + by_color, .items = pairs}, error);
}

static enum vx_code find_or_define(struct vx_import *import, const struct vx_buf *definition,
                                   uint32_t *id, struct vx_error *error)
{
    struct vx_value block;
    int64_t wanted = 0;
    VX_TRY(vx_buf_check(definition, error));
    VX_TRY(begin(import, error));
    struct vx_import_blocks *blocks = import->blocks;
    vx_arena_reset(&blocks->scratch);
    VX_TRY(vx_value_parse(vx_buf_str(definition), &blocks->scratch, &block, error));
    VX_TRY(vx_get_int(&block, "id", VX_OPTIONAL, 1, VX_MAX_BLOCK_ID, &wanted, error));
    bool by_color = !vx_field(&block, "name");
    make_key(&blocks->key, &block, by_color);
    struct known_block *known = find(blocks);
    if (known && !(wanted && known->used_by == import->job->path)) {
        import->job->reused_blocks += !known->used_by;
        known->used_by = import->job->path;
        *id = known->id;
        return VX_OK;
    }
    *id = (uint32_t)wanted;
    VX_TRY(free_id(import, id, error));
    VX_TRY(remember(blocks, *id, import->job->path, error));
    return define(import, &block, *id, by_color && !wanted, error);
}

enum vx_code vx_import_block(struct vx_import *import, const struct vx_buf *definition,
                             uint32_t *block_id, struct vx_error *error)
{
    pthread_mutex_lock(&import->lock);
    enum vx_code code = find_or_define(import, definition, block_id, error);
    pthread_mutex_unlock(&import->lock);
    return code;
}

void vx_blocks_free(struct vx_import_blocks *blocks)
{
    if (!blocks)
        return;
    HASH_CLEAR(hh, blocks->known);
    vx_arena_free(&blocks->entries);
    vx_arena_free(&blocks->scratch);
    vx_buf_free(&blocks->key);
    free(blocks);
}
