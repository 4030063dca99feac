/* Every block that is named here exists from 1.18 on. */
#include "formats/minecraft/nearest.h"

#include <stdio.h>

#include "formats/color.h"
#include "formats/minecraft/looks.h"

/* The blocks of the preset `classic`, but for its wool, and the stem of their slabs and stairs. */
static const struct classic {
    const char *name, *state, *stem;
} classics[] = {
    {"stone", "stone", "stone"},
    {"grass", "grass_block[snowy=false]", NULL},
    {"dirt", "dirt", NULL},
    {"cobblestone", "cobblestone", "cobblestone"},
    {"planks", "oak_planks", "oak"},
    {"sapling", "oak_sapling[stage=0]", NULL},
    {"bedrock", "bedrock", NULL},
    {"flowing water", "water[level=0]", NULL},
    {"water", "water[level=0]", NULL},
    {"flowing lava", "lava[level=0]", NULL},
    {"lava", "lava[level=0]", NULL},
    {"sand", "sand", "sandstone"},
    {"gravel", "gravel", NULL},
    {"gold ore", "gold_ore", NULL},
    {"iron ore", "iron_ore", NULL},
    {"coal ore", "coal_ore", NULL},
    {"log", "oak_log[axis=y]", "spruce"},
    {"leaves", "oak_leaves[distance=7,persistent=true]", NULL},
    {"sponge", "sponge", NULL},
    {"glass", "glass", NULL},
};

/* These stay where they are put, in the air too. */
#define PLAIN_CUBES                                                                                \
    "stone smooth_stone cobblestone andesite diorite granite tuff blackstone obsidian sandstone "  \
    "red_sandstone clay terracotta bricks netherrack oak_planks spruce_planks birch_planks "       \
    "jungle_planks acacia_planks dark_oak_planks snow_block quartz_block packed_ice prismarine "   \
    "dark_prismarine purpur_block amethyst_block moss_block gold_block iron_block diamond_block "  \
    "emerald_block lapis_block"

#define STEMS                                                                                      \
    "stone cobblestone mossy_cobblestone andesite diorite granite blackstone cobbled_deepslate "   \
    "sandstone red_sandstone brick nether_brick red_nether_brick quartz purpur prismarine "        \
    "dark_prismarine waxed_cut_copper oak spruce birch jungle acacia dark_oak crimson warped"

/* The state of each shape that the game has, before any transform. */
static const struct shaped {
    const char *shape, *ending;
} shapes[] = {
#define STAIRS(facing, shape)                                                                      \
    "_stairs[facing=" facing ",half=bottom,shape=" shape ",waterlogged=false]"
    {"slabBottom", "_slab[type=bottom,waterlogged=false]"},
    {"slabTop", "_slab[type=top,waterlogged=false]"},
    {"stair", STAIRS("south", "straight")},
    {"ramp", STAIRS("south", "straight")},
    {"stairCornerInner", STAIRS("south", "inner_left")},
    {"rampCornerInner", STAIRS("south", "inner_left")},
    {"stairCornerOuter", STAIRS("north", "outer_left")},
    {"rampCornerOuter", STAIRS("south", "outer_right")},
};

struct search {
    uint32_t rgb;
    long least;
    char name[64];
};

static void consider(struct search *search, struct vx_str stem, const char *ending)
{
    static const long weights[] = {2, 4, 3}; /* Blue, green and red, as the eye has them. */
    char name[sizeof search->name];
    snprintf(name, sizeof name, "%.*s%s", VX_QUOTE(stem), ending);
    uint32_t rgb = vx_color_of_name(vx_str(name));
    long distance = 0;
    for (unsigned i = 0; i < 3; i++) {
        long difference = (long)(rgb >> 8 * i & 0xff) - (long)(search->rgb >> 8 * i & 0xff);
        distance += weights[i] * difference * difference;
    }
    if (!*search->name || distance < search->least) {
        search->least = distance;
        memcpy(search->name, name, sizeof name);
    }
}

static void consider_each(struct search *search, const char *names)
{
    for (struct vx_str rest = vx_str(names); rest.size;)
        consider(search, vx_str_cut(&rest, ' '), "");
}

static void consider_dyed(struct search *search, const char *ending)
{
    for (size_t i = 0; i < VX_DYES; i++)
        consider(search, vx_str(vx_dyes[i].words), ending);
}

static struct vx_str text_of(const struct vx_value *definition, const char *name)
{
    const struct vx_value *field = vx_field(definition, name);
    return field && field->type == VX_STR ? vx_value_str(field) : vx_str("");
}

/* A block without a colour is drawn white. One with a texture instead is taken for stone. */
static uint32_t rgb_of(const struct vx_value *definition)
{
    struct vx_color color;
    if (!vx_block_color(definition, &color) && vx_field(definition, "defaultTexture"))
        return vx_color_of_name(vx_str("stone"));
    return (uint32_t)(color.r << 16 | color.g << 8 | color.b);
}

static const struct classic *classic_named(struct vx_str name, bool is_shaped)
{
    if (is_shaped)
        name = vx_str_cut(&name, ' ');
    for (size_t i = 0; i < sizeof classics / sizeof *classics; i++)
        if (vx_str_is(name, classics[i].name))
            return &classics[i];
    return NULL;
}

/* Classic has some colours of wool that the game has kept, and some that it has not. */
static void consider_wool(struct search *search, struct vx_str dye)
{
    for (size_t i = 0; i < VX_DYES; i++)
        if (vx_str_is(dye, vx_dyes[i].words))
            search->rgb = vx_dyes[i].rgb;
    consider_dyed(search, "_wool");
}

static void spell_nearest(const struct vx_value *definition, struct vx_buf *text)
{
    const char *ending = "";
    bool is_clear = vx_field_is(definition, "alphaMode", "blend");
    for (size_t i = 0; !is_clear && i < sizeof shapes / sizeof *shapes; i++)
        if (vx_field_is(definition, "shapeId", shapes[i].shape))
            ending = shapes[i].ending;
    struct vx_str name = text_of(definition, "name"), material = name;
    struct vx_str dye = vx_str_cut(&material, ' ');
    const struct classic *classic = classic_named(name, *ending || vx_str_is(dye, "glass"));
    const char *known = !classic ? NULL : *ending ? classic->stem : classic->state;
    struct search search = {.rgb = rgb_of(definition)};
    if (known) {
        snprintf(search.name, sizeof search.name, "%s", known);
    } else if (*ending) {
        consider_each(&search, STEMS);
    } else if (is_clear) {
        consider_dyed(&search, "_stained_glass");
    } else if (vx_str_is(material, "wool")) {
        consider_wool(&search, dye);
    } else {
        consider_dyed(&search, "_concrete");
        consider_dyed(&search, "_terracotta");
        consider_each(&search, PLAIN_CUBES);
    }
    vx_buf_append_str(text, vx_str("minecraft:"));
    vx_buf_append_str(text, vx_str(search.name));
    vx_buf_append_str(text, vx_str(ending));
}

static bool read_own(const struct vx_value *definition, struct vx_state *state)
{
    const struct vx_value *properties = vx_field(definition, "state");
    *state = (struct vx_state){.name = text_of(definition, "name")};
    for (size_t i = 0; properties && i < properties->size; i++)
        if (!vx_state_set(state, vx_value_str(&properties->items[2 * i]),
                          vx_value_str(&properties->items[2 * i + 1])))
            return false;
    return (properties || memchr(state->name.bytes, ':', state->name.size)) &&
           vx_state_is_spellable(state);
}

void vx_state_of_block(const struct vx_value *definition, struct vx_buf *text,
                       struct vx_state *state)
{
    if (read_own(definition, state))
        return;
    spell_nearest(definition, text);
    vx_state_parse(vx_buf_str(text), state);
}
