/* The preset `classic`: one layer, and the blocks of Minecraft Classic under their ids. */
#include "doc/preset.h"

#include <stdio.h>
#include <stdlib.h>

#include "doc/announce.h"

enum {
    FIRST_SHAPED_ID = 64
};

enum nature {
    SOLID,
    BUILDING, /* Also comes as a slab, a stair and a ramp. */
    GLASS,    /* Likewise. */
    FOLIAGE,
    PLANT,
    WATER,
    LAVA,
};

static const struct block {
    const char *name, *color;
    enum nature nature;
    unsigned top, bottom; /* Tiles, where they differ from the sides. */
} blocks[] = {
    {"stone", "#7f7f82", BUILDING, 0, 0},
    {"grass", "#6aa843", BUILDING, VX_GRASS_TOP, 3},
    {"dirt", "#86603f", BUILDING, 0, 0},
    {"cobblestone", "#6f7072", BUILDING, 0, 0},
    {"planks", "#b28d55", BUILDING, 0, 0},
    {"sapling", "#4c8a2f", PLANT, 0, 0},
    {"bedrock", "#3a3a3d", SOLID, 0, 0},
    {"flowing water", "#3a6fd8a8", WATER, 0, 0},
    {"water", "#3468d0a8", WATER, 0, 0},
    {"flowing lava", "#ee7a1c", LAVA, 0, 0},
    {"lava", "#e4661a", LAVA, 0, 0},
    {"sand", "#ddd29c", BUILDING, 0, 0},
    {"gravel", "#8a827e", BUILDING, 0, 0},
    {"gold ore", "#a39a6a", SOLID, 0, 0},
    {"iron ore", "#96877c", SOLID, 0, 0},
    {"coal ore", "#5e5e60", SOLID, 0, 0},
    {"log", "#6a5130", BUILDING, VX_LOG_END, VX_LOG_END},
    {"leaves", "#3f8a2c", FOLIAGE, 0, 0},
    {"sponge", "#cbc94d", SOLID, 0, 0},
    {"glass", "#cfeef555", GLASS, 0, 0},
    {"red wool", "#d83a36", BUILDING, 0, 0},
    {"orange wool", "#e08a30", BUILDING, 0, 0},
    {"yellow wool", "#e2d838", BUILDING, 0, 0},
    {"lime wool", "#8fd93a", BUILDING, 0, 0},
    {"green wool", "#3cc446", BUILDING, 0, 0},
    {"teal wool", "#38cf92", BUILDING, 0, 0},
    {"aqua wool", "#3ad2d6", BUILDING, 0, 0},
    {"cyan wool", "#62a6de", BUILDING, 0, 0},
    {"blue wool", "#6f78dc", BUILDING, 0, 0},
    {"indigo wool", "#8040d8", BUILDING, 0, 0},
    {"violet wool", "#aa4cda", BUILDING, 0, 0},
    {"magenta wool", "#d840d2", BUILDING, 0, 0},
    {"pink wool", "#de4c8c", BUILDING, 0, 0},
    {"black wool", "#38383a", BUILDING, 0, 0},
    {"gray wool", "#919194", BUILDING, 0, 0},
    {"white wool", "#ececec", BUILDING, 0, 0},
};

static void put_tile(struct vx_buf *out, unsigned tile)
{
    vx_put_array(out, 2);
    vx_put_uint(out, tile % VX_ATLAS_COLUMNS);
    vx_put_uint(out, tile / VX_ATLAS_COLUMNS);
}

static void put_block(struct vx_buf *out, unsigned id, const struct block *block,
                      const char *suffix, const char *shape)
{
    static const char *const alpha_modes[] = {
        [SOLID] = "opaque", [BUILDING] = "opaque", [GLASS] = "blend", [FOLIAGE] = "mask",
        [PLANT] = "mask",   [WATER] = "blend",     [LAVA] = "opaque"};
    char name[64];
    snprintf(name, sizeof name, "%s%s", block->name, suffix);
    vx_put_action(out, "block-defined", 1);
    vx_put_map(vx_key(out, "block"), 8U + (block->top != 0) + (block->nature == WATER));
    vx_put_uint(vx_key(out, "id"), id);
    vx_put_text(vx_key(out, "name"), name);
    vx_put_text(vx_key(out, "shapeId"), shape);
    vx_put_text(vx_key(out, "color"), block->color);
    vx_put_text(vx_key(out, "alphaMode"), alpha_modes[block->nature]);
    vx_put_bool(vx_key(out, "collidable"), block->nature < PLANT);
    vx_put_bool(vx_key(out, "blocksLight"),
                block->nature != GLASS && block->nature != FOLIAGE && block->nature != PLANT);
    put_tile(vx_key(out, "defaultTexture"), (unsigned)(block - blocks) + 1);
    if (block->nature == WATER)
        vx_put_bool(vx_key(out, "cullCoveredFaces"), true);
    if (block->top) {
        vx_put_map(vx_key(out, "faceTextures"), 2);
        put_tile(vx_key(out, "top"), block->top);
        put_tile(vx_key(out, "bottom"), block->bottom);
    }
}

static void put_classic(struct vx_buf *out, const struct vx_generator *terrain, const char *atlas)
{
    const struct block *end = blocks + sizeof blocks / sizeof *blocks;
    size_t mark = vx_open_array(out);
    vx_put_action(out, "added", 2);
    vx_put_text(vx_key(out, "layerId"), "ground");
    vx_put_map(vx_key(out, "metadata"), terrain ? 2 : 1);
    vx_put_text(vx_key(out, "name"), "Ground");
    if (terrain) {
        vx_put_map(vx_key(out, "options"), 1);
        vx_put_generator(vx_key(out, "generator"), *terrain);
    }
    vx_put_action(out, "blockset-added", 1);
    vx_put_map(vx_key(out, "blockset"), 5);
    vx_put_text(vx_key(out, "id"), "classic");
    vx_put_text(vx_key(out, "asset"), atlas);
    vx_put_uint(vx_key(out, "tileSize"), VX_TILE_PIXELS);
    vx_put_uint(vx_key(out, "cols"), VX_ATLAS_COLUMNS);
    vx_put_uint(vx_key(out, "rows"), VX_ATLAS_ROWS);
    for (const struct block *block = blocks; block < end; block++)
        put_block(out, (unsigned)(block - blocks) + 1, block, "",
                  block->nature == PLANT ? "poleY" : "cube");
    unsigned id = FIRST_SHAPED_ID;
    for (const struct block *block = blocks; block < end; block++) {
        if (block->nature != BUILDING && block->nature != GLASS)
            continue;
        put_block(out, id++, block, " slab", "slabBottom");
        put_block(out, id++, block, " stair", "stair");
        put_block(out, id++, block, " ramp", "ramp");
    }
    vx_close_array(out, mark, 2 + (size_t)(end - blocks) + id - FIRST_SHAPED_ID);
}

void vx_put_preset(struct vx_buf *out, const struct vx_preset *preset, const char *atlas)
{
    if (preset->is_classic)
        put_classic(out, preset->has_terrain ? &preset->terrain : NULL, atlas);
    else
        vx_put_array(out, 0);
}

static struct vx_texel color_of(const struct block *block)
{
    unsigned long bits = strtoul(block->color + 1, NULL, 16);
    if (strlen(block->color) == strlen("#rrggbb"))
        bits = bits << 8 | UINT8_MAX;
    return (struct vx_texel){(uint8_t)(bits >> 24), (uint8_t)(bits >> 16), (uint8_t)(bits >> 8),
                             (uint8_t)bits};
}

void vx_draw_classic(struct vx_atlas *atlas)
{
    for (unsigned i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        vx_draw_tile(atlas, i + 1, color_of(&blocks[i]));
        if (blocks[i].top)
            vx_draw_tile(atlas, blocks[i].top, color_of(&blocks[i]));
    }
}

enum vx_code vx_read_preset(const struct vx_value *params, struct vx_preset *preset,
                            struct vx_error *error)
{
    static const char *const names[] = {"classic", NULL};
    const struct vx_value *generator = vx_field(params, "generator");
    unsigned choice = 0;
    VX_TRY(vx_get_choice(params, "preset", names, &choice, error));
    *preset = (struct vx_preset){vx_field(params, "preset"), .has_terrain = generator};
    if (generator && !preset->is_classic)
        return vx_fail_at(error, "generator", VX_INVALID, "needs a preset, whose blocks it uses");
    return generator ? vx_within(vx_read_generator(generator, &preset->terrain, error), error,
                                 "generator")
                     : VX_OK;
}
