/* What the numbered blocks from before 1.13 look like. This serves their looks alone. */
#include "formats/minecraft/looks.h"

enum {
    IDS_IN_A_ROW = 16,
    FIRST_SHULKER_BOX = 219,
    FIRST_GLAZED_TERRACOTTA = 235,
};

/* `*` stands for the dye that the meta value names, and `+` for its wood. */
static const char *const rows[] = {
    "air stone grass_block dirt cobblestone +planks sapling bedrock water water lava lava sand "
    "gravel gold_ore iron_ore",
    "coal_ore +log +leaves sponge glass lapis_ore lapis_block dispenser sandstone note_block "
    "red_bed rail rail piston cobweb grass",
    "dead_bush piston piston_head *wool piston dandelion poppy brown_mushroom red_mushroom "
    "gold_block iron_block smooth_stone smooth_stone_slab bricks tnt bookshelf",
    "mossy_cobblestone obsidian torch fire spawner oak_stairs chest redstone_wire diamond_ore "
    "diamond_block crafting_table wheat farmland furnace furnace sign",
    "oak_door ladder rail cobblestone_stairs sign lever stone_plate iron_door oak_plate "
    "redstone_ore redstone_ore redstone_torch redstone_torch stone_button snow ice",
    "snow_block cactus clay sugar_cane jukebox oak_fence pumpkin netherrack soul_sand glowstone "
    "portal pumpkin cake repeater repeater *stained_glass",
    "oak_trapdoor stone stone_bricks mushroom_block red_mushroom_block iron_bars glass_pane melon "
    "melon_stem melon_stem vine oak_gate brick_stairs stone_stairs mycelium lily_pad",
    "nether_bricks nether_brick_fence nether_brick_stairs nether_wart enchanting_table stand "
    "cauldron portal end_stone end_stone dragon_egg glowstone glowstone +planks +slab cocoa",
    "sandstone_stairs emerald_ore obsidian hook tripwire emerald_block spruce_stairs birch_stairs "
    "jungle_stairs command_block beacon cobblestone_wall flower_pot carrots potatoes oak_button",
    "skull anvil chest gold_plate iron_plate comparator comparator oak_detector redstone_block "
    "nether_quartz_ore hopper quartz_block quartz_stairs rail dropper *terracotta",
    "*stained_glass_pane leaves acacia_log acacia_stairs dark_oak_stairs slime_block barrier "
    "iron_trapdoor prismarine sea_lantern hay_block *carpet terracotta coal_block packed_ice fern",
    "white_banner white_banner oak_detector red_sandstone red_sandstone_stairs red_sandstone "
    "red_sandstone_slab spruce_gate birch_gate jungle_gate dark_oak_gate acacia_gate spruce_fence "
    "birch_fence jungle_fence dark_oak_fence",
    "acacia_fence spruce_door birch_door jungle_door acacia_door dark_oak_door end_rod "
    "chorus_plant chorus_flower purpur purpur purpur_stairs purpur purpur_slab end_stone beetroots",
    "grass_path gateway command_block command_block ice magma nether_wart_block red_nether_bricks "
    "bone_block structure_void observer *box *box *box *box *box",
    "*box *box *box *box *box *box *box *box *box *box *box *terracotta *terracotta *terracotta "
    "*terracotta *terracotta",
    "*terracotta *terracotta *terracotta *terracotta *terracotta *terracotta *terracotta "
    "*terracotta *terracotta *terracotta *terracotta *concrete *concrete",
};

static const char *const woods[] = {"oak",    "spruce",   "birch", "jungle",
                                    "acacia", "dark_oak", "oak",   "oak"};
static const char *const facings[] = {"east", "west", "south", "north"};

static unsigned number_in(struct vx_str digits)
{
    unsigned number = 0;
    for (size_t i = 0; i < digits.size; i++)
        number = number * 10 + ((unsigned)digits.bytes[i] & 15);
    return number;
}

static const char *variant(char sign, unsigned id, unsigned meta, bool is_tree)
{
    if (sign == '+')
        return woods[meta & (is_tree ? 3 : 7)];
    bool dyed_by_id = id >= FIRST_SHULKER_BOX && id < FIRST_GLAZED_TERRACOTTA + VX_DYES;
    return vx_dyes[(dyed_by_id ? id - FIRST_SHULKER_BOX : meta) % VX_DYES].words;
}

void vx_legacy_likeness(const struct vx_state *legacy, struct vx_buf *out)
{
    unsigned id = number_in(vx_state_path(legacy)), meta = number_in(vx_state_get(legacy, "meta"));
    if (id / IDS_IN_A_ROW >= sizeof rows / sizeof *rows)
        return;
    struct vx_str rest = vx_str(rows[id / IDS_IN_A_ROW]);
    struct vx_state later = {0};
    for (unsigned i = 0; i <= id % IDS_IN_A_ROW; i++)
        later.name = vx_str_cut(&rest, ' ');
    if (vx_str_starts(later.name, "*") || vx_str_starts(later.name, "+")) {
        char sign = *later.name.bytes;
        later.name = (struct vx_str){later.name.bytes + 1, later.name.size - 1};
        vx_buf_append_str(out,
                          vx_str(variant(sign, id, meta, vx_state_ends_in(&later, "log leaves"))));
        vx_buf_append(out, "_", 1);
    }
    vx_buf_append_str(out, later.name);
    if (vx_state_ends_in(&later, "stairs")) {
        vx_buf_append_str(out, vx_str("[facing="));
        vx_buf_append_str(out, vx_str(facings[meta & 3]));
        vx_buf_append_str(out, vx_str(meta & 4 ? ",half=top]" : "]"));
    } else if (vx_state_ends_in(&later, "slab") && meta & 8) {
        vx_buf_append_str(out, vx_str("[type=top]"));
    }
}
