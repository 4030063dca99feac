#include "formats/minecraft/turn.h"

#include "doc/transform.h"

enum {
    FLIP_Y = 16,
    ROTATIONS = 16,
};

static const struct direction {
    const char *name;
    struct vx_point offset;
} directions[] = {{"north", {0, 0, -1}}, {"south", {0, 0, 1}}, {"east", {1, 0, 0}},
                  {"west", {-1, 0, 0}},  {"up", {0, 1, 0}},    {"down", {0, -1, 0}}};

#define END(array) ((array) + sizeof(array) / sizeof *(array))

/* A state may leave out its defaults, and those must turn too. The first row for a key holds. */
static const struct implied {
    const char *key, *value, *endings;
} implied[] = {
    {"facing", "up", "amethyst_cluster amethyst_bud shulker_box rod"},
    {"facing", "down", "hopper"},
    {"facing", "south", "observer"},
    {"facing", "north",
     "stairs door trapdoor button fence_gate shelf wall_sign wall_hanging_sign wall_banner "
     "wall_fan wall_torch wall_head wall_skull anvil attached_melon_stem attached_pumpkin_stem "
     "dripleaf dripleaf_stem bee_nest beehive bell bed glazed_terracotta furnace smoker "
     "calibrated_sculk_sensor campfire carved_pumpkin jack_o_lantern chest chiseled_bookshelf "
     "cocoa comparator repeater statue decorated_pot dried_ghast end_portal_frame grindstone "
     "ladder leaf_litter lectern lever loom pink_petals wildflowers stonecutter tripwire_hook "
     "vault barrel command_block dispenser dropper piston piston_head"},
    {"half", "bottom", "stairs trapdoor"},
    {"half", "lower",
     "door large_fern lilac peony pitcher_crop pitcher_plant rose_bush small_dripleaf sunflower "
     "tall_grass tall_seagrass"},
    {"type", "bottom", "slab"},
    {"hinge", "left", "door"},
    {"shape", "north_south", "rail"},
    {"axis", "x", "nether_portal"},
    {"orientation", "north_up", "crafter jigsaw"},
    {"attachment", "floor", "bell"},
    {"vertical_direction", "up", "pointed_dripstone"},
};

enum trigger {
    QUARTER_TURN,
    MIRROR, /* Left and right change places. */
    UPSIDE_DOWN,
};

static const struct swap {
    enum trigger trigger;
    const char *key, *one, *other;
} swaps[] = {
    {QUARTER_TURN, "axis", "x", "z"},
    {MIRROR, "hinge", "left", "right"},
    {MIRROR, "type", "left", "right"},
    {MIRROR, "side_chain", "left", "right"},
    {MIRROR, "shape", "inner_left", "inner_right"},
    {MIRROR, "shape", "outer_left", "outer_right"},
    {UPSIDE_DOWN, "half", "top", "bottom"},
    {UPSIDE_DOWN, "half", "upper", "lower"},
    {UPSIDE_DOWN, "type", "top", "bottom"},
    {UPSIDE_DOWN, "face", "floor", "ceiling"},
    {UPSIDE_DOWN, "attachment", "floor", "ceiling"},
    {UPSIDE_DOWN, "vertical_direction", "up", "down"},
};

/* The values of `shape` and `orientation` that are made of directions. */
static const char *const pairs[] = {
    "north_south", "east_west",      "north_east",      "north_west",     "south_east",
    "south_west",  "ascending_east", "ascending_north", "ascending_west", "ascending_south",
    "down_east",   "down_north",     "down_south",      "down_west",      "up_east",
    "up_north",    "up_south",       "up_west",         "west_up",        "east_up",
    "north_up",    "south_up"};

static const char *const rotations[ROTATIONS] = {"0", "1", "2",  "3",  "4",  "5",  "6",  "7",
                                                 "8", "9", "10", "11", "12", "13", "14", "15"};

static void imply(struct vx_state *state, const char *key, const char *value)
{
    if (!vx_state_get(state, key).size)
        vx_state_set(state, vx_str(key), vx_str(value));
}

static void imply_defaults(struct vx_state *state)
{
    for (const struct implied *row = implied; row < END(implied); row++)
        if (vx_state_ends_in(state, row->endings))
            imply(state, row->key, row->value);
    if (!vx_state_get(state, "facing").size && vx_state_ends_in(state, "sign banner head skull"))
        imply(state, "rotation", vx_state_ends_in(state, "sign banner") ? "8" : "0");
}

/* Any other word than a direction stays. */
static struct vx_str turn_word(struct vx_str word, unsigned transform)
{
    for (const struct direction *from = directions; from < END(directions); from++)
        if (vx_str_is(word, from->name))
            for (const struct direction *to = directions; to < END(directions); to++)
                if (vx_point_equal(to->offset, vx_turn(transform, from->offset)))
                    return vx_str(to->name);
    return word;
}

static struct vx_str find_pair(struct vx_str first, struct vx_str second, struct vx_str fallback)
{
    for (const char *const *pair = pairs; pair < END(pairs); pair++) {
        struct vx_str rest = vx_str(*pair);
        if (vx_str_equal(vx_str_cut(&rest, '_'), first) && vx_str_equal(rest, second))
            return vx_str(*pair);
    }
    return fallback;
}

static struct vx_str turn_pair(struct vx_str value, unsigned transform)
{
    struct vx_str second = value, first = vx_str_cut(&second, '_');
    /* Upside down, a slope rises the other way. */
    unsigned half_turn = vx_str_is(first, "ascending") && transform & FLIP_Y ? 2 : 0;
    first = turn_word(first, transform);
    second = turn_word(second, (transform & ~(unsigned)FLIP_Y) ^ half_turn);
    return find_pair(first, second, find_pair(second, first, value));
}

/* Sixteenths of a turn from south, by west. */
static struct vx_str turn_rotation(struct vx_str value, unsigned transform)
{
    for (unsigned rotation = 0; rotation < ROTATIONS; rotation++) {
        if (!vx_str_is(value, rotations[rotation]))
            continue;
        unsigned turned = rotation - 4 * (transform & 3);
        turned = transform & 4 ? -turned : turned;
        turned = transform & 8 ? ROTATIONS / 2 - turned : turned;
        return vx_str(rotations[turned % ROTATIONS]);
    }
    return value;
}

static struct vx_str turn_value(const struct vx_state *state, struct vx_property property,
                                unsigned transform)
{
    const bool triggered[] = {[QUARTER_TURN] = transform & 1,
                              [MIRROR] = !(transform & 4) != !(transform & 8),
                              [UPSIDE_DOWN] = transform & FLIP_Y};
    for (const struct swap *swap = swaps; swap < END(swaps); swap++) {
        if (!triggered[swap->trigger] || !vx_str_is(property.key, swap->key))
            continue;
        if (vx_str_is(property.value, swap->one))
            return vx_str(swap->other);
        if (vx_str_is(property.value, swap->other))
            return vx_str(swap->one);
    }
    if (vx_str_is(property.key, "facing"))
        return turn_word(property.value, vx_state_ends_in(state, "hopper")
                                             ? transform & ~(unsigned)FLIP_Y
                                             : transform);
    if (vx_str_is(property.key, "shape") || vx_str_is(property.key, "orientation"))
        return turn_pair(property.value, transform);
    if (vx_str_is(property.key, "rotation"))
        return turn_rotation(property.value, transform);
    return property.value;
}

void vx_state_turn(struct vx_state *state, unsigned transform)
{
    if (transform == 0)
        return;
    imply_defaults(state);
    /* Walls, vines and fire have an `up` and no `down`. */
    unsigned of_keys =
        vx_state_ends_in(state, "wall vine fire") ? transform & ~(unsigned)FLIP_Y : transform;
    struct vx_state turned = {.name = state->name};
    for (size_t i = 0; i < state->count; i++)
        vx_state_set(&turned, turn_word(state->properties[i].key, of_keys),
                     turn_value(state, state->properties[i], transform));
    *state = turned;
}
