#include "formats/minecraft/schem_content.h"

#include <stdlib.h>
#include <sys/param.h>

#include "formats/minecraft/nbt_write.h"
#include "formats/minecraft/section.h"
#include "formats/minecraft/world_folder.h"

enum {
    MORE = 0x80,
    MAX_RUN_BYTES = 5 * VX_CHUNK_EDGE,
};

/* A place in the slab at hand. */
struct stack {
    struct vx_chunk *chunk;
    struct vx_game_block **blocks; /* For each entry of its palette. */
    uint16_t *biomes;              /* The latest that it had, or NULL. */
};

struct gathering {
    struct vx_schem_content *content;
    struct vx_box keys;
    struct stack *stacks;
    size_t stack_count;
    int32_t blocks_version;
    struct vx_arena arena;
    struct vx_buf entities;
    uint64_t cells_before_biomes; /* Nothing is spooled for biomes until there are some. */
    bool has_biomes;
};

static void put_entity(struct vx_schem_content *content, const struct vx_block_entity *entity)
{
    struct vx_buf *out = &content->entities.recent;
    struct vx_point at = vx_sub(entity->position, content->box.min);
    vx_nbt_put_str(out, "Id", entity->id);
    vx_nbt_put_ints(out, "Pos", (int32_t[]){at.x, at.y, at.z}, 3);
    if (content->format_version >= 3) {
        vx_nbt_open(out, "Data");
        vx_nbt_put_str(out, "id", entity->id);
    }
    vx_entity_put_fields(out, entity);
    if (content->format_version >= 3)
        vx_nbt_close(out);
    vx_nbt_close(out);
    content->entity_count++;
}

static enum vx_code take_biomes(struct gathering *gathering, struct stack *stack,
                                const struct vx_attachment *attachment, struct vx_error *error)
{
    if (!vx_has_biomes(attachment))
        return VX_OK;
    if (!stack->biomes && !(stack->biomes = malloc(VX_CHUNK_CELLS * sizeof *stack->biomes)))
        return vx_out_of_memory(error);
    gathering->has_biomes = true;
    return vx_biomes_read(attachment, &gathering->content->biome_names, stack->biomes, error);
}

static enum vx_code take_biomes_at(struct gathering *gathering, struct stack *stack,
                                   struct vx_part *tree, struct vx_point key,
                                   struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    struct vx_chunk *chunk = NULL;
    struct vx_attachment attachment;
    VX_TRY(vx_chunk_at(tree, key, &work, &chunk));
    enum vx_code code = vx_attachment_of(chunk, &gathering->arena, &attachment, error);
    if (code == VX_OK)
        code = take_biomes(gathering, stack, &attachment, error);
    vx_release(chunk);
    return code;
}

/* A box may start in air, whose biomes are those of a chunk below it. */
static enum vx_code look_below(struct gathering *gathering, struct vx_error *error)
{
    struct vx_export unbounded = *gathering->content->export;
    struct vx_box keys = gathering->keys;
    unbounded.box = vx_world_box();
    size_t missing = gathering->stack_count;
    enum vx_code code = VX_OK;
    for (int depth = 0; code == VX_OK && missing && depth < VX_MAX_SECTIONS; depth++) {
        struct vx_part *tree = NULL;
        struct stack *stack = gathering->stacks;
        keys.max.y = keys.min.y--;
        VX_TRY(vx_export_world(&unbounded, vx_cells_of(keys), &tree, error));
        missing = 0;
        VX_EACH_POINT(key, keys) {
            if (code == VX_OK && !stack->biomes)
                code = take_biomes_at(gathering, stack, tree, key, error);
            missing += !(stack++)->biomes;
        }
        vx_release(tree);
    }
    return code;
}

static enum vx_code load_stack(struct gathering *gathering, struct stack *stack,
                               struct vx_part *tree, struct vx_point key, struct vx_error *error)
{
    struct vx_schem_content *content = gathering->content;
    struct vx_work work = vx_blocking_work(NULL, error);
    vx_release(stack->chunk);
    stack->chunk = NULL;
    VX_TRY(vx_chunk_at(tree, key, &work, &stack->chunk));
    if (!stack->chunk)
        return VX_OK;
    stack->blocks =
        vx_arena_alloc(&gathering->arena, stack->chunk->palette_size * sizeof *stack->blocks);
    if (!stack->blocks)
        return vx_out_of_memory(error);
    VX_TRY(vx_blocks_of_chunk(&content->catalogue, content->export, stack->chunk, stack->blocks,
                              error));

    struct vx_attachment attachment;
    gathering->entities.size = 0;
    VX_TRY(vx_extras_take(content->export->job, stack->chunk, key, &gathering->arena, &attachment,
                          &gathering->entities, error));
    content->data_version = vx_older(content->data_version, attachment.version);
    if (content->data_version == VX_NO_VERSION)
        gathering->blocks_version = vx_older(gathering->blocks_version,
                                             vx_version_of_blocks(content->export, stack->chunk));
    for (size_t i = 0; i < VX_COUNT(&gathering->entities, struct vx_block_entity); i++)
        put_entity(content, &VX_ITEMS(&gathering->entities, struct vx_block_entity)[i]);
    VX_TRY(vx_spool_relieve(&content->entities, error));
    return take_biomes(gathering, stack, &attachment, error);
}

static inline char *put_varint(char *at, size_t number)
{
    for (; number >= MORE; number >>= 7)
        *at++ = (char)(number | MORE);
    *at++ = (char)number;
    return at;
}

static inline size_t index_of(struct vx_schem_content *content, struct vx_game_block *block)
{
    if (block && !block->number) {
        vx_buf_append(&content->palette, &block, sizeof block);
        block->number = (uint32_t)VX_COUNT(&content->palette, struct vx_game_block *);
    }
    return block ? block->number : 0;
}

/* Appends the blocks, or the biomes, of the cells from `first` to `end` of a chunk. */
static void put_run(struct vx_schem_content *content, const struct stack *stack, bool of_biomes,
                    unsigned first, unsigned end)
{
    struct vx_buf *out = of_biomes ? &content->biomes.recent : &content->blocks.recent;
    if (!vx_buf_reserve(out, MAX_RUN_BYTES))
        return;
    char *at = out->bytes + out->size;
    if (of_biomes ? !stack->biomes : !stack->chunk) {
        memset(at, 0, VX_CHUNK_EDGE);
        out->size += end - first;
        return;
    }
    for (unsigned i = first; i < end; i++)
        at = put_varint(
            at, of_biomes ? MAX(stack->biomes[i], 1U) - 1U
                          : index_of(content, stack->blocks[vx_chunk_entry(stack->chunk, i)]));
    out->size = (size_t)(at - out->bytes);
}

static enum vx_code put_layer(struct gathering *gathering, int32_t y, bool of_biomes,
                              struct vx_error *error)
{
    struct vx_schem_content *content = gathering->content;
    struct vx_box box = content->box, keys = gathering->keys;
    for (int32_t z = box.min.z; z < box.max.z; z++) {
        const struct stack *stack =
            gathering->stacks +
            (ptrdiff_t)((z >> VX_CHUNK_SHIFT) - keys.min.z) * (keys.max.x - keys.min.x);
        for (int32_t x = box.min.x, end; x < box.max.x; x = end) {
            end = MIN((x | (VX_CHUNK_EDGE - 1)) + 1, box.max.x);
            unsigned first = vx_index_of((struct vx_point){x, y, z});
            put_run(content, stack++, of_biomes, first, first + (unsigned)(end - x));
        }
        VX_TRY(vx_spool_relieve(of_biomes ? &content->biomes : &content->blocks, error));
    }
    return VX_OK;
}

/* Version 2 has one layer of biomes, and gets the highest. */
static enum vx_code put_biomes(struct gathering *gathering, int32_t y, struct vx_error *error)
{
    static const char nothing[4096];
    struct vx_schem_content *content = gathering->content;
    struct vx_point size = vx_sub(content->box.max, content->box.min);
    if (content->format_version < 3 && y + 1 < content->box.max.y)
        return VX_OK;
    if (!gathering->has_biomes) {
        gathering->cells_before_biomes += (uint64_t)size.x * (uint64_t)size.z;
        return VX_OK;
    }
    for (uint64_t *left = &gathering->cells_before_biomes; *left;
         *left -= MIN(*left, sizeof nothing)) {
        vx_buf_append(&content->biomes.recent, nothing, MIN(*left, sizeof nothing));
        VX_TRY(vx_spool_relieve(&content->biomes, error));
    }
    return put_layer(gathering, y, true, error);
}

static enum vx_code gather_slab(struct gathering *gathering, int32_t key_y, struct vx_error *error)
{
    struct vx_schem_content *content = gathering->content;
    struct vx_box keys = gathering->keys;
    keys.min.y = key_y;
    keys.max.y = key_y + 1;
    struct vx_box cells = vx_box_intersection(vx_cells_of(keys), content->box);
    struct vx_part *tree = NULL;
    VX_TRY(vx_export_world(content->export, cells, &tree, error));
    vx_arena_reset(&gathering->arena);
    enum vx_code code = VX_OK;
    struct stack *stack = gathering->stacks;
    VX_EACH_POINT(key, keys)
        if (code == VX_OK)
            code = load_stack(gathering, stack++, tree, key, error);
    vx_release(tree);
    VX_TRY(code);
    for (int32_t y = cells.min.y; y < cells.max.y; y++) {
        VX_TRY(put_layer(gathering, y, false, error));
        VX_TRY(put_biomes(gathering, y, error));
    }
    return vx_buf_check(&content->palette, error);
}

enum vx_code vx_schem_gather(struct vx_schem_content *content, struct vx_error *error)
{
    struct vx_box keys = vx_keys_of(content->box);
    struct vx_point size = vx_sub(keys.max, keys.min);
    struct gathering gathering = {content, keys, .stack_count = (size_t)size.x * (size_t)size.z};
    content->data_version = gathering.blocks_version = VX_NO_VERSION;
    VX_TRY(vx_catalogue_open(&content->catalogue, content->export->job, error));
    VX_TRY(vx_biome_number(&content->biome_names, vx_str(VX_DEFAULT_BIOME), &(uint16_t){0}, error));
    if (!(gathering.stacks = calloc(gathering.stack_count + 1, sizeof *gathering.stacks)))
        return vx_out_of_memory(error);
    enum vx_code code =
        content->export->job->options.has_box ? look_below(&gathering, error) : VX_OK;
    for (int32_t y = 0; code == VX_OK && y < size.y; y++) {
        code = vx_job_progress(content->export->job, (uint64_t)y, (uint64_t)size.y, error);
        if (code == VX_OK)
            code = gather_slab(&gathering, keys.min.y + y, error);
    }
    for (size_t i = 0; i < gathering.stack_count; i++) {
        vx_release(gathering.stacks[i].chunk);
        free(gathering.stacks[i].biomes);
    }
    free(gathering.stacks);
    vx_arena_free(&gathering.arena);
    vx_buf_free(&gathering.entities);
    if (content->data_version == VX_NO_VERSION)
        content->data_version = gathering.blocks_version;
    if (content->data_version == VX_NO_VERSION)
        content->data_version = VX_NEW_VERSION;
    return code;
}

void vx_schem_content_free(struct vx_schem_content *content)
{
    vx_catalogue_close(&content->catalogue);
    vx_buf_free(&content->palette);
    vx_biome_names_free(&content->biome_names);
    vx_spool_free(&content->blocks);
    vx_spool_free(&content->biomes);
    vx_spool_free(&content->entities);
}
