#include "formats/minecraft/byte_blocks.h"

enum {
    LOWEST_SECTION = -4
};

/* clang-format off */
#define DYED(kind) \
    "white_" kind, "orange_" kind, "magenta_" kind, "light_blue_" kind, "yellow_" kind, \
    "lime_" kind, "pink_" kind, "gray_" kind, "light_gray_" kind, "cyan_" kind, \
    "purple_" kind, "blue_" kind, "brown_" kind, "green_" kind, "red_" kind, \
    "black_" kind
#define TREE(wood, trunk, bark) \
    wood "_planks", wood trunk, wood bark, "stripped_" wood trunk, "stripped_" wood bark
#define WOOD(wood) TREE(wood, "_log", "_wood")
#define FUNGUS(wood) TREE(wood, "_stem", "_hyphae")
#define ORE(metal) metal "_ore", "deepslate_" metal "_ore"
#define WAXED(age) "waxed_" age "_copper", "waxed_" age "_cut_copper", "waxed_" age "_chiseled_copper"
/* clang-format on */

/* Full blocks, none of which falls, grows, melts, flows, oxidises, decays or answers to another.
 * Files that have been packed depend on this order. */
const char *const vx_byte_blocks[] = {DYED("concrete"),
                                      DYED("wool"),
                                      DYED("terracotta"),
                                      DYED("glazed_terracotta"),
                                      DYED("stained_glass"),
                                      WOOD("oak"),
                                      WOOD("spruce"),
                                      WOOD("birch"),
                                      WOOD("jungle"),
                                      WOOD("acacia"),
                                      WOOD("dark_oak"),
                                      WOOD("mangrove"),
                                      WOOD("cherry"),
                                      WOOD("pale_oak"),
                                      FUNGUS("crimson"),
                                      FUNGUS("warped"),
                                      ORE("coal"),
                                      ORE("iron"),
                                      ORE("copper"),
                                      ORE("gold"),
                                      ORE("lapis"),
                                      ORE("diamond"),
                                      ORE("emerald"),
                                      WAXED("exposed"),
                                      WAXED("weathered"),
                                      WAXED("oxidized"),
                                      "terracotta",
                                      "glass",
                                      "tinted_glass",
                                      "bamboo_planks",
                                      "bamboo_mosaic",
                                      "bamboo_block",
                                      "stripped_bamboo_block",
                                      "coal_block",
                                      "iron_block",
                                      "gold_block",
                                      "diamond_block",
                                      "emerald_block",
                                      "lapis_block",
                                      "netherite_block",
                                      "raw_iron_block",
                                      "raw_copper_block",
                                      "raw_gold_block",
                                      "amethyst_block",
                                      "nether_gold_ore",
                                      "nether_quartz_ore",
                                      "ancient_debris",
                                      "dead_tube_coral_block",
                                      "dead_brain_coral_block",
                                      "dead_bubble_coral_block",
                                      "dead_fire_coral_block",
                                      "dead_horn_coral_block",
                                      "waxed_copper_block",
                                      "waxed_cut_copper",
                                      "waxed_chiseled_copper",
                                      "stone",
                                      "cobblestone",
                                      "mossy_cobblestone",
                                      "smooth_stone",
                                      "stone_bricks",
                                      "mossy_stone_bricks",
                                      "cracked_stone_bricks",
                                      "chiseled_stone_bricks",
                                      "granite",
                                      "polished_granite",
                                      "diorite",
                                      "polished_diorite",
                                      "andesite",
                                      "polished_andesite",
                                      "deepslate",
                                      "cobbled_deepslate",
                                      "polished_deepslate",
                                      "deepslate_bricks",
                                      "cracked_deepslate_bricks",
                                      "deepslate_tiles",
                                      "cracked_deepslate_tiles",
                                      "chiseled_deepslate",
                                      "tuff",
                                      "polished_tuff",
                                      "chiseled_tuff",
                                      "tuff_bricks",
                                      "chiseled_tuff_bricks",
                                      "calcite",
                                      "dripstone_block",
                                      "sandstone",
                                      "cut_sandstone",
                                      "smooth_sandstone",
                                      "chiseled_sandstone",
                                      "red_sandstone",
                                      "cut_red_sandstone",
                                      "smooth_red_sandstone",
                                      "chiseled_red_sandstone",
                                      "bricks",
                                      "mud_bricks",
                                      "packed_mud",
                                      "resin_bricks",
                                      "chiseled_resin_bricks",
                                      "prismarine",
                                      "prismarine_bricks",
                                      "dark_prismarine",
                                      "obsidian",
                                      "netherrack",
                                      "nether_bricks",
                                      "cracked_nether_bricks",
                                      "chiseled_nether_bricks",
                                      "red_nether_bricks",
                                      "basalt",
                                      "polished_basalt",
                                      "smooth_basalt",
                                      "blackstone",
                                      "gilded_blackstone",
                                      "polished_blackstone",
                                      "polished_blackstone_bricks",
                                      "cracked_polished_blackstone_bricks",
                                      "chiseled_polished_blackstone",
                                      "end_stone",
                                      "end_stone_bricks",
                                      "purpur_block",
                                      "purpur_pillar",
                                      "quartz_block",
                                      "quartz_bricks",
                                      "quartz_pillar",
                                      "chiseled_quartz_block",
                                      "smooth_quartz"};

struct vx_point vx_key_of_byte(uint64_t offset)
{
    uint64_t column = offset / VX_BYTES_IN_COLUMN;
    struct vx_place place = vx_column_in((struct vx_place){(int32_t)(column / VX_REGION_SLOTS), 0},
                                         column % VX_REGION_SLOTS);
    return (struct vx_point){
        place.x, LOWEST_SECTION + (int32_t)(offset / VX_CHUNK_CELLS % VX_BYTES_SECTIONS), place.z};
}
