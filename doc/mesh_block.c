/* The registry has checked the type of each field. */
#include "doc/mesh_block.h"

#include "doc/blocks.h"
#include "doc/pack.h"

#define DEFAULT_ALPHA_CUTOFF 0.1

enum {
    SLOT_SHIFT = 16, /* Of a block id, to its blockset slot. */
    COST_BLOCK = 4 * VX_COST_PART,
};

/* The keys of `faceTextures`, and the numbers that may stand for the first six. */
static const char *const slot_names[VX_MESH_SLOTS] = {
    "right",   "left",   "top",   "bottom",   "front",   "back",
    "right.1", "left.1", "top.1", "bottom.1", "front.1", "back.1",
};
static const char *const side_numbers[VX_SIDES] = {"0", "1", "2", "3", "4", "5"};

static struct vx_str str_or(const struct vx_value *value, const char *fallback)
{
    return value ? vx_value_str(value) : vx_str(fallback);
}

/* The registry also lets fractions through. */
static int64_t int_or_zero(const struct vx_value *value)
{
    return value && value->type == VX_INT ? value->integer : 0;
}

static float number_or(const struct vx_value *value, double fallback)
{
    return (float)(value ? vx_value_real(value) : fallback);
}

static unsigned hex_digit(char digit)
{
    return (unsigned)(digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10);
}

static void read_color(struct vx_str text, uint8_t color[4])
{
    memset(color, UINT8_MAX, 4);
    for (size_t i = 0; i < 4 && 2 * i + 2 < text.size; i++)
        color[i] =
            (uint8_t)(hex_digit(text.bytes[2 * i + 1]) << 4 | hex_digit(text.bytes[2 * i + 2]));
}

/* The part of a material that all faces of the block share. */
static struct vx_material read_surface(const struct vx_value *definition)
{
    struct vx_material surface = {
        .material_group = str_or(vx_field(definition, "materialGroup"), ""),
        .blend_group = str_or(vx_field(definition, "blendGroup"), ""),
        .blockset = vx_str(""),
    };
    if (vx_field_is(definition, "alphaMode", "blend")) {
        surface.alpha_mode = VX_ALPHA_BLEND;
    } else if (vx_field_is(definition, "alphaMode", "mask")) {
        surface.alpha_mode = VX_ALPHA_MASK;
        surface.alpha_cutoff = number_or(vx_field(definition, "alphaCutoff"), DEFAULT_ALPHA_CUTOFF);
    }
    surface.double_sided = surface.alpha_mode == VX_ALPHA_OPAQUE
                               ? vx_field_is(definition, "side", "double")
                               : !vx_field_is(definition, "side", "front");
    return surface;
}

static const struct vx_value *texture_of(const struct vx_value *definition, unsigned slot)
{
    const struct vx_value *faces = vx_field(definition, "faceTextures");
    const char *keys[] = {slot_names[slot], slot_names[slot % VX_SIDES],
                          side_numbers[slot % VX_SIDES]};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        const struct vx_value *texture = vx_field(faces, keys[i]);
        if (texture)
            return texture;
    }
    return vx_field(definition, "defaultTexture");
}

static void read_texture(const struct vx_value *texture, uint32_t block_id,
                         struct vx_mesh_paint *paint, struct vx_material *material)
{
    bool is_pair = texture->type == VX_ARRAY;
    paint->tile[0] = number_or(is_pair ? &texture->items[0] : vx_field(texture, "col"), 0);
    paint->tile[1] = number_or(is_pair ? &texture->items[1] : vx_field(texture, "row"), 0);
    paint->rotation = (unsigned)(int_or_zero(vx_field(texture, "rotation")) & 3);
    material->textured = true;
    material->blockset = str_or(vx_field(texture, "blocksetId"), "");
    material->blockset_slot = material->blockset.size ? 0 : block_id >> SLOT_SHIFT;
    int64_t size = int_or_zero(vx_field(texture, "size"));
    material->tile_texels = size > 0 && size <= UINT16_MAX ? (uint32_t)size : 0;
}

static void put_key(struct vx_buf *key, const struct vx_material *material)
{
    vx_put_uint(key, material->alpha_mode);
    vx_put_real(key, material->alpha_cutoff);
    vx_put_bool(key, material->double_sided);
    vx_put_str(key, material->material_group);
    vx_put_str(key, material->blend_group);
    vx_put_bool(key, material->textured);
    vx_put_str(key, material->blockset);
    vx_put_uint(key, material->blockset_slot);
    vx_put_uint(key, material->tile_texels);
}

/* The one copy of a material, or NULL if memory ran out. */
static struct vx_mesh_material *share(struct vx_mesh_blocks *blocks, struct vx_material material)
{
    vx_buf_reset(&blocks->key);
    put_key(&blocks->key, &material);
    if (blocks->key.failed)
        return NULL;
    struct vx_mesh_material *known =
        vx_mesh_table_find(&blocks->materials, vx_buf_str(&blocks->key));
    if (known)
        return known;
    material.key = vx_arena_copy(&blocks->definitions, vx_buf_str(&blocks->key));
    if (!material.key.bytes)
        return NULL;
    struct vx_mesh_material shared = {.material = material};
    return vx_mesh_table_add(&blocks->materials, material.key, &shared, sizeof shared);
}

/* False if memory ran out. */
static bool read_block(struct vx_mesh_blocks *blocks, uint32_t block_id,
                       const struct vx_value *definition, struct vx_mesh_block *block)
{
    const struct vx_value *culls = vx_field(definition, "cullCoveredFaces");
    const struct vx_value *shades = vx_field(definition, "blocksLight");
    struct vx_material surface = read_surface(definition);
    *block = (struct vx_mesh_block){
        .shape = vx_mesh_shape_named(str_or(vx_field(definition, "shapeId"), "cube")),
        .shape_transform =
            (unsigned)(int_or_zero(vx_field(definition, "shapeTransform")) & VX_MAX_TRANSFORM),
        .is_opaque = surface.alpha_mode == VX_ALPHA_OPAQUE,
        .culls_itself = culls && culls->boolean,
        .blocks_light = shades ? shades->boolean : surface.alpha_mode == VX_ALPHA_OPAQUE,
    };
    const struct vx_value *previous = NULL;
    for (unsigned slot = 0; slot < VX_MESH_SLOTS; slot++) {
        const struct vx_value *texture = texture_of(definition, slot);
        struct vx_mesh_paint *paint = &block->paints[slot];
        if (slot && texture == previous) {
            *paint = paint[-1];
            continue;
        }
        struct vx_material material = surface;
        read_color(str_or(vx_field(definition, "color"), ""), paint->color);
        if (texture)
            read_texture(texture, block_id, paint, &material);
        if (!(paint->material = share(blocks, material)))
            return false;
        previous = texture;
    }
    return true;
}

enum vx_code vx_mesh_block(struct vx_mesh_blocks *blocks, uint32_t block_id, struct vx_work *work,
                           const struct vx_mesh_block **block)
{
    if ((*block = vx_mesh_table_find(&blocks->by_id, VX_BYTES_OF(block_id))))
        return VX_OK;
    struct vx_value definition;
    struct vx_mesh_block read;
    VX_TRY(vx_spend(work, COST_BLOCK));
    VX_TRY(vx_doc_block(blocks->doc, block_id, &blocks->definitions, work, &definition));
    if (read_block(blocks, block_id, &definition, &read))
        *block = vx_mesh_table_add(&blocks->by_id, VX_BYTES_OF(block_id), &read, sizeof read);
    return *block ? VX_OK : vx_out_of_memory(work->error);
}

static bool paints_alike(const struct vx_mesh_paint *a, const struct vx_mesh_paint *b)
{
    return vx_str_equal(a->material->material.key, b->material->material.key) &&
           a->tile[0] == b->tile[0] && a->tile[1] == b->tile[1] && a->rotation == b->rotation &&
           memcmp(a->color, b->color, sizeof a->color) == 0;
}

bool vx_mesh_blocks_alike(const struct vx_mesh_block *a, const struct vx_mesh_block *b)
{
    for (unsigned slot = 0; slot < VX_MESH_SLOTS; slot++)
        if (!paints_alike(&a->paints[slot], &b->paints[slot]))
            return false;
    return a->shape == b->shape && a->shape_transform == b->shape_transform &&
           a->culls_itself == b->culls_itself && a->blocks_light == b->blocks_light;
}

void vx_mesh_blocks_free(struct vx_mesh_blocks *blocks)
{
    vx_mesh_table_free(&blocks->by_id);
    vx_mesh_table_free(&blocks->materials);
    vx_arena_free(&blocks->definitions);
    vx_buf_free(&blocks->key);
}
