/* The colours of blocks, by the words in their names. They are estimates of the textures' means. */
#include "formats/minecraft/looks.h"

const struct vx_tint vx_dyes[VX_DYES] = {
    {"white", 0xe4e8e8},      {"orange", 0xe86c0a}, {"magenta", 0xb43aaa}, {"light_blue", 0x2e9cd0},
    {"yellow", 0xf4ba1e},     {"lime", 0x66b218},   {"pink", 0xe078a0},    {"gray", 0x3a3e42},
    {"light_gray", 0x86867c}, {"cyan", 0x15808c},   {"purple", 0x6e24a4},  {"blue", 0x303496},
    {"brown", 0x684224},      {"green", 0x4e6420},  {"red", 0x982422},     {"black", 0x0e1014},
};

#define DYED "wool concrete concrete_powder stained_glass terracotta carpet bed banner candle box"
#define TERRACOTTA 0x985e44
#define UNKNOWN 0x8c8882

/* The first row holds of which one of the words is in the name. */
static const struct vx_tint tints[] = {
    {"potted flower_pot decorated_pot", 0x7c4434},
    {"dead", 0x827a72},
    {"coal_ore", 0x5c5c5e},
    {"iron_ore", 0x94847a},
    {"copper_ore", 0x7e8474},
    {"gold_ore", 0xa09468},
    {"redstone_ore", 0x905c5c},
    {"lapis_ore", 0x5c7094},
    {"diamond_ore", 0x74a0a0},
    {"emerald_ore", 0x649470},
    {"cherry_leaves pink_petals peony lilac spore_blossom pink_tulip cactus_flower", 0xe6aac4},
    {"spruce_leaves", 0x3a6040},
    {"birch_leaves", 0x648446},
    {"pale_oak_leaves pale_moss pale_hanging_moss", 0x74806e},
    {"leaves azalea vine cave_vines lily_pad", 0x3f8a2c},
    {"birch_log birch_wood", 0xd6d4cc},
    {"spruce_log spruce_wood dark_oak_log dark_oak_wood", 0x3c2a16},
    {"pale_oak", 0xe2d8d4},
    {"oak_log oak_wood jungle_log jungle_wood mangrove_roots", 0x6a5130},
    {"acacia_log acacia_wood", 0x68625a},
    {"sapling propagule fern bush sugar_cane cactus dripleaf melon carrots potatoes", 0x4c8a2f},
    {"dark_oak", 0x422c14},
    {"spruce barrel composter campfire", 0x725430},
    {"birch scaffolding", 0xc2b07a},
    {"jungle", 0xa07250},
    {"acacia", 0xa85a32},
    {"mangrove", 0x763630},
    {"cherry", 0xe2b2ac},
    {"bamboo hay wheat dry_grass", 0xbca63e},
    {"crimson weeping_vines nether_wart", 0x7c2030},
    {"warped twisting_vines sprouts", 0x2a6e68},
    {"oak planks chest table bookshelf ladder lectern loom beehive bee_nest sign", 0xa2824e},
    {"water bubble_column", 0x3468d0},
    {"lava magma fire", 0xe4661a},
    {"seagrass kelp sea_pickle", 0x3c7a2a},
    {"dirt_path grass_path", 0x947a42},
    {"grass", 0x6aa843},
    {"moss", 0x5a6e2e},
    {"mycelium", 0x70626a},
    {"podzol leaf_litter cocoa", 0x5c4018},
    {"mud_brick mud_bricks packed_mud", 0x8a6850},
    {"mud", 0x3c3a3e},
    {"dirt farmland hanging_roots", 0x86603f},
    {"soul_sand soul_soil ancient_debris", 0x503e32},
    {"red_sand red_sandstone", 0xba6420},
    {"sand sandstone end_stone bone", 0xdcd2a0},
    {"gravel", 0x847e7c},
    {"clay", 0xa0a6b4},
    {"snow", 0xf6fcfc},
    {"ice", 0x90b6fa},
    {"tinted_glass", 0x2c262e},
    {"glass beacon barrier structure_void", 0xcfeef5},
    {"red_nether", 0x46080a},
    {"nether_brick nether_bricks", 0x2c161a},
    {"netherrack nether_quartz_ore", 0x622828},
    {"portal amethyst chorus", 0x8660be},
    {"purpur shulker", 0xaa7eaa},
    {"obsidian coal dragon_egg", 0x14101c},
    {"blackstone netherite", 0x302a32},
    {"bedrock basalt anvil cauldron hopper spawner chain", 0x48484c},
    {"deepslate", 0x505054},
    {"sculk", 0x0e2028},
    {"tuff", 0x6c6e66},
    {"granite dripstone", 0x966a58},
    {"diorite", 0xbebebe},
    {"andesite", 0x88888a},
    {"quartz calcite end_rod cobweb", 0xeae6de},
    {"dark_prismarine", 0x345c4c},
    {"prismarine oxidized weathered", 0x5aa28c},
    {"sea_lantern", 0xb0cac0},
    {"copper lightning_rod", 0xc06c50},
    {"redstone tnt poppy rose red_tulip red_mushroom repeater comparator", 0xb41e12},
    {"glowstone shroomlight froglight torch lantern honey honeycomb", 0xf0c060},
    {"gold bell dandelion sunflower sponge horn wildflowers", 0xf0d040},
    {"iron", 0xdcdcdc},
    {"diamond", 0x62ece4},
    {"emerald slime", 0x3ccc5c},
    {"lapis cornflower orchid tube", 0x2446a0},
    {"pumpkin resin orange_tulip torchflower", 0xcc741a},
    {"coral allium", 0xc0509c},
    {"mushroom_stem daisy bluet lily white_tulip", 0xd8d6c8},
    {"mushroom", 0x967050},
    {"mossy lichen", 0x6e7860},
    {"smooth_stone", 0x9e9e9e},
    {"cobblestone furnace dispenser dropper observer piston", 0x747476},
    {"stone", 0x7e7e80},
    {"brick bricks", 0x966054},
    {"terracotta", TERRACOTTA},
};

/* Whether one of `words` is in the name, between underscores. */
static bool mentions(struct vx_str path, const char *words)
{
    for (struct vx_str rest = vx_str(words); rest.size;) {
        struct vx_str word = vx_str_cut(&rest, ' ');
        for (struct vx_str tail = path; tail.size >= word.size; vx_str_cut(&tail, '_'))
            if (memcmp(tail.bytes, word.bytes, word.size) == 0 &&
                (tail.size == word.size || tail.bytes[word.size] == '_'))
                return true;
    }
    return false;
}

/* Halfway between two colours. */
static uint32_t mix(uint32_t a, uint32_t b)
{
    return (a >> 1 & 0x7f7f7f) + (b >> 1 & 0x7f7f7f);
}

uint32_t vx_color_of_name(struct vx_str path)
{
    for (const struct vx_tint *dye = vx_dyes; dye < vx_dyes + VX_DYES; dye++)
        if (vx_str_starts(path, dye->words) && mentions(path, DYED))
            return mentions(path, "terracotta") ? mix(dye->rgb, TERRACOTTA) : dye->rgb;
    for (size_t i = 0; i < sizeof tints / sizeof *tints; i++)
        if (mentions(path, tints[i].words))
            return tints[i].rgb;
    return UNKNOWN;
}
