#include "formats/minecraft/looks.h"

#include "doc/transform.h"

enum {
    HALF_TURN = 2,
    FLIP_X = 4,
    FLIP_Y = 16,
};

/* The first row holds that has an ending of the name. */
static const struct form {
    const char *endings, *shape;
    enum vx_nature nature;
    uint8_t alpha;
} forms[] = {
    {"water bubble_column seagrass kelp kelp_plant", "cube", VX_WATER, 0xa8},
    {"lava", "cube", VX_LAVA, 0xff},
    {"packed_ice blue_ice sea_lantern jack_o_lantern mushroom_stem crimson_stem warped_stem "
     "muddy_mangrove_roots powder_snow piston_head",
     "cube", VX_SOLID, 0xff},
    {"ice slime_block honey_block tinted_glass stained_glass", "cube", VX_CLEAR, 0xb0},
    {"glass beacon", "cube", VX_CLEAR, 0x55},
    {"barrier", "cube", VX_CLEAR, 0x20},
    {"light structure_void", "poleY", VX_SLIGHT, 0x20},
    {"portal gateway cobweb", "cube", VX_SLIGHT, 0xb0},
    {"pane", "poleY", VX_CLEAR, 0x90},
    {"leaves mangrove_roots azalea scaffolding grate", "cube", VX_FOLIAGE, 0xff},
    {"slab trapdoor bed cake stonecutter detector sensor shrieker campfire enchanting_table "
     "repeater comparator lily_pad head skull",
     "slabBottom", VX_SOLID, 0xff},
    {"snow carpet plate rail wire petals litter wildflowers tripwire frogspawn", "slabBottom",
     VX_SLIGHT, 0xff},
    {"fence wall bars chain rod bamboo lantern gate door dripstone pot candle stand bell", "poleY",
     VX_SOLID, 0xff},
    {"grass fern sapling propagule bush torch sign banner button lever hook ladder vine vines "
     "plant lichen vein clump roots sprouts fungus mushroom coral fan pickle cane stem crop wheat "
     "carrots potatoes beetroots wart cocoa fire bud cluster dripleaf blossom eyeblossom moss "
     "flower dandelion poppy orchid allium bluet tulip daisy cornflower valley rose sunflower "
     "lilac peony torchflower",
     "poleY", VX_SLIGHT, 0xff},
};

/* The shapes of stairs rise towards the south, and their corners are on the left. */
static void pose_stairs(const struct vx_state *state, struct vx_looks *looks)
{
    struct vx_str side = vx_state_get(state, "shape"), corner = vx_str_cut(&side, '_');
    bool outer = vx_str_is(corner, "outer");
    unsigned turns = vx_state_has(state, "facing", "south")  ? 0
                     : vx_state_has(state, "facing", "east") ? 1
                     : vx_state_has(state, "facing", "west") ? 3
                                                             : 2;
    looks->shape = outer                        ? "stairCornerOuter"
                   : vx_str_is(corner, "inner") ? "stairCornerInner"
                                                : "stair";
    looks->shape_transform =
        vx_compose((outer ? HALF_TURN : 0) | (vx_str_is(side, "right") ? FLIP_X : 0),
                   turns | (vx_state_has(state, "half", "top") ? FLIP_Y : 0));
}

static struct vx_looks looks_of_named(const struct vx_state *state)
{
    struct vx_str path = vx_state_path(state);
    struct form form = {NULL, vx_str_starts(path, "potted_") ? "poleY" : "cube", VX_SOLID, 0xff};
    for (size_t i = 0; !form.endings && i < sizeof forms / sizeof *forms; i++)
        if (vx_state_ends_in(state, forms[i].endings))
            form = forms[i];
    struct vx_looks looks = {vx_color_of_name(path) << 8 | form.alpha, form.nature, form.shape, 0};
    if (vx_state_ends_in(state, "stairs"))
        pose_stairs(state, &looks);
    else if (vx_state_has(state, "type", "double"))
        looks.shape = "cube";
    else if (vx_state_has(state, "type", "top") || vx_state_has(state, "half", "top"))
        looks.shape = "slabTop";
    return looks;
}

struct vx_looks vx_looks_of(const struct vx_state *state)
{
    struct vx_buf text = {0};
    struct vx_state later;
    if (vx_state_is_legacy(state))
        vx_legacy_likeness(state, &text);
    struct vx_looks looks =
        looks_of_named(text.size && vx_state_parse(vx_buf_str(&text), &later) ? &later : state);
    vx_buf_free(&text);
    return looks;
}
