/* Each pattern gives the texel at x, y of a tile, and repeats without a seam. */
#include "doc/atlas.h"

#include <stdbool.h>
#include <stdlib.h>

#include <xxhash.h>

enum {
    EDGE = VX_TILE_PIXELS,
    LAST = EDGE - 1,
};

typedef struct vx_texel pattern(struct vx_texel color, int x, int y);

static const struct vx_texel rock = {127, 127, 130, 255}, earth = {134, 96, 63, 255},
                             wood = {178, 141, 85, 255}, bark = {106, 81, 48, 255};

/* From 0 to `count` - 1. */
static int pick(int salt, int x, int y, int count)
{
    uint8_t bytes[] = {(uint8_t)salt, (uint8_t)(x & LAST), (uint8_t)(y & LAST)};
    return (int)(XXH3_64bits(bytes, sizeof bytes) % (unsigned)count);
}

static int grain(int salt, int x, int y, int reach)
{
    return pick(salt, x, y, 2 * reach + 1) - reach;
}

static uint8_t lighten(int channel, int percent)
{
    int value = channel * (100 + percent) / 100;
    return (uint8_t)(value > 255 ? 255 : value);
}

static struct vx_texel shade(struct vx_texel color, int percent)
{
    return (struct vx_texel){lighten(color.red, percent), lighten(color.green, percent),
                             lighten(color.blue, percent), color.alpha};
}

static struct vx_texel with_alpha(struct vx_texel color, int alpha)
{
    color.alpha = (uint8_t)alpha;
    return color;
}

/* The tile as pebbles: one around a point in each square of `spacing`. */
struct pebble {
    int x, y;     /* From its middle. */
    int distance; /* Squared, */
    int margin;   /* and how much further the next is. */
    int tone;     /* From -2 to 2. */
};

static struct pebble pebble_at(int salt, int x, int y, int spacing)
{
    struct pebble nearest = {.distance = 4 * EDGE * EDGE};
    int second = nearest.distance;
    for (int i = 0; i < 9; i++) {
        int left = (x / spacing + i % 3 - 1) * spacing, top = (y / spacing + i / 3 - 1) * spacing;
        struct pebble other = {x - left - pick(salt, left, top, spacing),
                               y - top - pick(salt + 1, left, top, spacing),
                               .tone = grain(salt + 2, left, top, 2)};
        other.distance = other.x * other.x + other.y * other.y;
        int further = other.distance > nearest.distance ? other.distance : nearest.distance;
        second = further < second ? further : second;
        nearest = other.distance < nearest.distance ? other : nearest;
    }
    nearest.margin = second - nearest.distance;
    return nearest;
}

static struct vx_texel stone(struct vx_texel color, int x, int y)
{
    return shade(color, 5 * grain(1, (x + 3 * y) & ~3, y, 2) + 2 * grain(2, x, y, 1));
}

static struct vx_texel dirt(struct vx_texel color, int x, int y)
{
    if (pick(3, x, y, 36) == 0)
        return shade(color, 32);
    return shade(color, 6 * grain(4, x, y, 1) + 5 * pebble_at(5, x, y, 2).tone);
}

static struct vx_texel lawn(struct vx_texel color, int x, int y)
{
    return shade(color, 4 * grain(8, x, (y + x) & ~1, 2) + 3 * grain(9, x, y, 1));
}

static struct vx_texel turf(struct vx_texel color, int x, int y)
{
    int depth = 3 + pick(10, x, 0, 3);
    if (y < depth)
        return shade(lawn(color, x, y), -3 * y);
    return shade(dirt(earth, x, y), y == depth ? -25 : 0);
}

static struct vx_texel cobbles(struct vx_texel color, int x, int y)
{
    struct pebble pebble = pebble_at(11, x, y, 4);
    if (pebble.margin < 3)
        return shade(color, -28 + 3 * grain(14, x, y, 1));
    return shade(color, 14 + 6 * pebble.tone - 4 * (pebble.x + pebble.y));
}

static struct vx_texel planks(struct vx_texel color, int x, int y)
{
    int board = y / 4;
    if (y % 4 == 3 || x == (3 + 9 * board) % EDGE)
        return shade(color, -26 + 3 * grain(15, x, y, 1));
    return shade(color, 4 * grain(16, board, 0, 1) + 4 * grain(17, (x + 5 * y) & ~3, y, 2));
}

static struct vx_texel foliage(struct vx_texel color, int x, int y)
{
    struct pebble leaf = pebble_at(18, x, y, 2);
    return with_alpha(shade(color, 10 * leaf.tone - 9 * leaf.y), pick(21, x, y, 6) ? 255 : 0);
}

static struct vx_texel sapling(struct vx_texel color, int x, int y)
{
    int across = 2 * x - LAST, down = 2 * y - 11;
    if (across * across + down * down < 90 + 14 * grain(22, x, y, 2))
        return with_alpha(foliage(color, x, y), 255);
    return with_alpha(shade(bark, -8 * across / (abs(across) + 1) + 5 * grain(23, x, y, 1)),
                      abs(across) <= 1 && y > 5 ? 255 : 0);
}

static struct vx_texel gravel(struct vx_texel color, int x, int y)
{
    struct pebble pebble = pebble_at(24, x, y, 2);
    return shade(color, 9 * pebble.tone - 7 * (pebble.x + pebble.y));
}

static struct vx_texel bedrock(struct vx_texel color, int x, int y)
{
    return shade(color, 10 + 22 * grain(27, (x + 3 * y) & ~1, y, 2));
}

static struct vx_texel water(struct vx_texel color, int x, int y)
{
    int wave = (y + abs((x + 5 * (y / 4)) % 8 - 4) / 2) % 4;
    return shade(color, (wave == 0 ? 10 : -2 * wave) + 2 * grain(28, x & ~1, y, 1));
}

static struct vx_texel lava(struct vx_texel color, int x, int y)
{
    struct pebble crust = pebble_at(29, x, y, 8);
    int heat = crust.margin < 30 ? 30 - crust.margin : 0;
    color.green = lighten(color.green, 3 * heat - 15);
    return shade(color, heat / 2 - 8 + 3 * grain(32, x, y, 1));
}

static struct vx_texel sand(struct vx_texel color, int x, int y)
{
    return shade(color, pick(33, x, y, 14) ? 2 * grain(34, x, y, 2) : -10);
}

static struct vx_texel ore(struct vx_texel metal, int x, int y)
{
    static const int nuggets[][3] = {{3, 3, 3},  {11, 2, 2},  {8, 7, 4},
                                     {2, 11, 2}, {12, 12, 3}, {6, 13, 1}};
    for (size_t i = 0; i < sizeof nuggets / sizeof *nuggets; i++) {
        int across = x - nuggets[i][0], down = y - nuggets[i][1];
        if (across * across + 2 * down * down <= nuggets[i][2] + pick(35, x, y, 2))
            return shade(metal, -7 * across - 14 * down);
    }
    return stone(rock, x, y);
}

static struct vx_texel gold_ore(struct vx_texel color, int x, int y)
{
    return ore((struct vx_texel){244, 204, 62, color.alpha}, x, y);
}

static struct vx_texel iron_ore(struct vx_texel color, int x, int y)
{
    return ore((struct vx_texel){212, 164, 132, color.alpha}, x, y);
}

static struct vx_texel coal_ore(struct vx_texel color, int x, int y)
{
    return ore(shade(color, -55), x, y);
}

static struct vx_texel trunk(struct vx_texel color, int x, int y)
{
    int furrow = (x + pick(36, x / 4, (y + x / 4 * 3) & ~7, 2)) % 4;
    return shade(color, (furrow ? 14 - 4 * furrow : -24) + 5 * grain(37, x, (y + x) & ~3, 1));
}

static struct vx_texel rings(struct vx_texel color, int x, int y)
{
    int across = abs(2 * x - LAST), down = abs(2 * y - LAST);
    int outer = across > down ? across : down, ring = (outer + (across + down - outer) / 4) / 2;
    if (outer == LAST)
        return shade(color, 7 * grain(38, x, y, 1));
    return shade(wood, (ring % 2 ? 3 : -13) + 2 * grain(39, x, y, 1));
}

static struct vx_texel sponge(struct vx_texel color, int x, int y)
{
    struct pebble hole = pebble_at(40, x, y, 4);
    return shade(color, hole.distance <= (hole.tone > 0) ? -30 : 3 * grain(43, x, y, 2));
}

static struct vx_texel glass(struct vx_texel color, int x, int y)
{
    if (x == 0 || y == 0 || x == LAST || y == LAST)
        return with_alpha(shade(color, x == LAST || y == LAST ? -14 : 4), 230);
    bool glints = (x + y == 7 && abs(x - y) < 4) || (x + y == 10 && abs(x - y) < 5) ||
                  (x + y == 24 && abs(x - y) < 3);
    return glints ? with_alpha(shade(color, 20), 190) : with_alpha(color, 56);
}

static struct vx_texel wool(struct vx_texel color, int x, int y)
{
    int stitch = (y + (x % 4 == 1 || x % 4 == 2)) % 2;
    return shade(color, (stitch ? 3 : -5) - 4 * (x % 4 == 3) + 2 * grain(44, x, y, 1));
}

void vx_draw_tile(struct vx_atlas *atlas, unsigned tile, struct vx_texel color)
{
    static pattern *const patterns[VX_LOG_END + 1] = {NULL,
                                                      stone,
                                                      turf,
                                                      dirt,
                                                      cobbles,
                                                      planks,
                                                      sapling,
                                                      bedrock,
                                                      water,
                                                      water,
                                                      lava,
                                                      lava,
                                                      sand,
                                                      gravel,
                                                      gold_ore,
                                                      iron_ore,
                                                      coal_ore,
                                                      trunk,
                                                      foliage,
                                                      sponge,
                                                      glass,
                                                      [VX_GRASS_TOP] = lawn,
                                                      [VX_LOG_END] = rings};
    pattern *draw = patterns[tile] ? patterns[tile] : wool;
    for (unsigned y = 0; y < EDGE; y++)
        for (unsigned x = 0; x < EDGE; x++)
            atlas->texels[tile / VX_ATLAS_COLUMNS * EDGE + y][tile % VX_ATLAS_COLUMNS * EDGE + x] =
                draw(color, (int)x, (int)y);
}
