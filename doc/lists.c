#include "doc/lists.h"

#include <stdio.h>

#include "doc/cell.h"
#include "doc/maps.h"
#include "doc/pack.h"
#include "doc/protections.h"

typedef enum vx_code checker(const struct vx_value *value, struct vx_error *error);

/* A field that voxsync knows. Fields that it does not know are kept as they are. */
struct vx_rule {
    const char *name;
    checker *check;
    enum vx_presence presence;
    struct vx_value preset; /* For an absent field, unless it is nil. */
};

static enum vx_code follow(const struct vx_value *map, const struct vx_rule *rules,
                           struct vx_error *error)
{
    VX_TRY(vx_expect(map, VX_MAP, error));
    for (const struct vx_rule *rule = rules; rule->name; rule++) {
        const struct vx_value *field = vx_field(map, rule->name);
        if (field || rule->presence == VX_REQUIRED)
            VX_TRY(vx_within(rule->check(field, error), error, rule->name));
    }
    return VX_OK;
}

static enum vx_code each_field(const struct vx_value *map, checker *check, struct vx_error *error)
{
    VX_TRY(vx_expect(map, VX_MAP, error));
    for (size_t i = 0; i < 2 * (size_t)map->size; i += 2) {
        if (map->items[i + 1].type != VX_NIL && check(&map->items[i + 1], error) != VX_OK) {
            vx_error_place(error, "%.*s", VX_QUOTE(vx_value_str(&map->items[i])));
            return VX_INVALID;
        }
    }
    return VX_OK;
}

static enum vx_code text(const struct vx_value *value, struct vx_error *error)
{
    return vx_expect(value, VX_STR, error);
}

static enum vx_code flag(const struct vx_value *value, struct vx_error *error)
{
    return vx_expect(value, VX_BOOL, error);
}

static enum vx_code map(const struct vx_value *value, struct vx_error *error)
{
    return vx_expect(value, VX_MAP, error);
}

static enum vx_code number(const struct vx_value *value, struct vx_error *error)
{
    return vx_expect_number(value, -(double)VX_MAX_SAFE_INTEGER, (double)VX_MAX_SAFE_INTEGER,
                            error);
}

static enum vx_code coordinate(const struct vx_value *value, struct vx_error *error)
{
    return vx_expect_number(value, -VX_WORLD_LIMIT, VX_WORLD_LIMIT, error);
}

static enum vx_code fraction(const struct vx_value *value, struct vx_error *error)
{
    return vx_expect_number(value, 0, 1, error);
}

static enum vx_code transform(const struct vx_value *value, struct vx_error *error)
{
    return vx_expect_int(value, 0, VX_MAX_TRANSFORM, error);
}

static enum vx_code tile_index(const struct vx_value *value, struct vx_error *error)
{
    return vx_expect_number(value, 0, UINT16_MAX, error);
}

static enum vx_code positive(const struct vx_value *value, struct vx_error *error)
{
    return vx_expect_int(value, 1, UINT16_MAX, error);
}

static enum vx_code slot(const struct vx_value *value, struct vx_error *error)
{
    return vx_expect_int(value, 0, VX_BLOCKSET_SLOTS - 1, error);
}

static enum vx_code scalar(const struct vx_value *value, struct vx_error *error)
{
    return value->type < VX_BIN
               ? VX_OK
               : vx_fail(error, VX_INVALID, "expected a string, a number, true or false");
}

static enum vx_code scalars(const struct vx_value *value, struct vx_error *error)
{
    return each_field(value, scalar, error);
}

static enum vx_code texts(const struct vx_value *value, struct vx_error *error)
{
    return each_field(value, text, error);
}

static enum vx_code alpha_mode(const struct vx_value *value, struct vx_error *error)
{
    static const char *const modes[] = {"opaque", "mask", "blend", NULL};
    unsigned mode = 0;
    return vx_expect_choice(value, modes, &mode, error);
}

static enum vx_code color(const struct vx_value *value, struct vx_error *error)
{
    static const char digits[] = "0123456789abcdefABCDEF";
    bool valid =
        value->type == VX_STR && (value->size == 7 || value->size == 9) && *value->bytes == '#';
    for (size_t i = 1; valid && i < value->size; i++)
        valid = memchr(digits, value->bytes[i], sizeof digits - 1);
    return valid ? VX_OK : vx_fail(error, VX_INVALID, "expected #rrggbb or #rrggbbaa");
}

static enum vx_code texture(const struct vx_value *value, struct vx_error *error)
{
    static const struct vx_rule rules[] = {
        {"col", tile_index, VX_REQUIRED, {0}},
        {"row", tile_index, VX_REQUIRED, {0}},
        {.name = "blocksetId", text},
        {.name = "rotation", number},
        {.name = "size", number},
        {0},
    };
    if (value->type == VX_MAP)
        return follow(value, rules, error);
    if (value->type != VX_ARRAY || value->size != 2)
        return vx_fail(error, VX_INVALID, "expected a tile: [col, row] or {col, row}");
    VX_TRY(vx_within_item(tile_index(&value->items[0], error), error, "", 0));
    return vx_within_item(tile_index(&value->items[1], error), error, "", 1);
}

static enum vx_code textures(const struct vx_value *value, struct vx_error *error)
{
    return each_field(value, texture, error);
}

static enum vx_code names(const struct vx_value *value, struct vx_error *error)
{
    VX_TRY(vx_expect(value, VX_ARRAY, error));
    for (unsigned i = 0; i < value->size; i++)
        VX_TRY(vx_within_item(text(&value->items[i], error), error, "", i));
    return VX_OK;
}

#define TEXT(literal)                                                                              \
    {                                                                                              \
        VX_STR, sizeof(literal) - 1, .bytes = (literal)                                            \
    }

static const struct vx_rule block_rules[] = {
    {.name = "name", text},
    {"shapeId", text, .preset = TEXT("cube")},
    {.name = "shapeTransform", transform},
    {"collidable", flag, .preset = {VX_BOOL, .boolean = true}},
    {"alphaMode", alpha_mode, .preset = TEXT("opaque")},
    {.name = "alphaCutoff", fraction},
    {.name = "side", text},
    {.name = "cullCoveredFaces", flag},
    {.name = "defaultTexture", texture},
    {.name = "faceTextures", textures},
    {.name = "materialGroup", text},
    {.name = "blendGroup", text},
    {.name = "properties", scalars},
    {.name = "color", color},
    {.name = "blocksLight", flag},
    {.name = "state", texts},
    {0},
};

static const struct vx_rule blockset_rules[] = {
    {.name = "src", text},
    {.name = "asset", text},
    {.name = "slot", slot},
    {.name = "tileSize", positive},
    {.name = "cols", positive},
    {.name = "rows", positive},
    {0},
};

static const struct vx_rule group_rules[] = {{0}};

static const struct vx_rule protection_rules[] = {
    {.name = "layerId", text},
    {"users", names, .preset = {.type = VX_ARRAY}},
    {0},
};

static const struct vx_rule object_rules[] = {
    {.name = "name", text},
    {"x", coordinate, VX_REQUIRED, {0}},
    {"y", coordinate, VX_REQUIRED, {0}},
    {"z", coordinate, VX_REQUIRED, {0}},
    {"visible", flag, .preset = {VX_BOOL, .boolean = true}},
    {.name = "type", text},
    {.name = "width", number},
    {.name = "height", number},
    {.name = "rotation", number},
    {.name = "color", scalar},
    {.name = "locked", flag},
    {.name = "properties", map},
    {0},
};

const struct vx_list vx_lists[] = {
    [VX_BLOCKS] = {"blocks", "block", "block-defined", "block", "block-removed", "blockId",
                   block_rules},
    [VX_BLOCKSETS] = {"blocksets", "blockset", "blockset-added", "blockset", "blockset-removed",
                      "blocksetId", blockset_rules},
    [VX_MATERIAL_GROUPS] = {"materialGroups", "material group", "material-group-defined", "group",
                            "material-group-removed", "groupId", group_rules},
    [VX_BLEND_GROUPS] = {"blendGroups", "blend group", "blend-group-defined", "group",
                         "blend-group-removed", "groupId", group_rules},
    [VX_PROTECTIONS] = {"protections", "protection", "protection-defined", "protection",
                        "protection-removed", "protectionId", protection_rules},
    [VX_OBJECTS] = {"objects", "object", "object-added", "object", "object-removed", "objectId",
                    object_rules},
};

struct vx_str vx_block_row_id(uint32_t block_id, struct vx_arena *arena)
{
    char decimal[16];
    snprintf(decimal, sizeof decimal, "%u", block_id);
    return vx_arena_copy(arena, vx_str(decimal));
}

enum vx_code vx_get_row_id(enum vx_list_kind kind, const struct vx_value *map, const char *name,
                           struct vx_arena *arena, struct vx_str *id, struct vx_error *error)
{
    if (kind != VX_BLOCKS)
        return vx_get_name(map, name, VX_REQUIRED, id, error);
    int64_t block_id = 0;
    VX_TRY(vx_get_int(map, name, VX_REQUIRED, 1, VX_MAX_BLOCK_ID, &block_id, error));
    *id = vx_block_row_id((uint32_t)block_id, arena);
    return id->bytes ? VX_OK : vx_out_of_memory(error);
}

uint32_t vx_block_of_row_id(struct vx_str id)
{
    uint32_t block_id = 0;
    for (size_t i = 0; i < id.size; i++)
        block_id = 10 * block_id + (uint32_t)(id.bytes[i] - '0');
    return block_id;
}

void vx_put_row_id(struct vx_buf *out, enum vx_list_kind kind, struct vx_str id)
{
    if (kind == VX_BLOCKS)
        vx_put_uint(out, vx_block_of_row_id(id));
    else
        vx_put_str(out, id);
}

enum vx_code vx_entry_row(enum vx_list_kind kind, const struct vx_value *entry,
                          struct vx_arena *arena, struct vx_row *row, struct vx_error *error)
{
    VX_TRY(vx_expect(entry, VX_MAP, error));
    VX_TRY(vx_get_row_id(kind, entry, "id", arena, &row->id, error));
    VX_TRY(follow(entry, vx_lists[kind].rules, error));
    if (kind == VX_PROTECTIONS)
        VX_TRY(vx_protection_box(entry, &(struct vx_box){0}, error));
    struct vx_value pairs[2 * sizeof block_rules / sizeof *block_rules], filled;
    struct vx_value presets = {VX_MAP, .items = pairs};
    for (const struct vx_rule *rule = vx_lists[kind].rules; rule->name; rule++) {
        if (rule->preset.type != VX_NIL) {
            pairs[2 * (size_t)presets.size] = vx_value_text(rule->name);
            pairs[2 * (size_t)presets.size++ + 1] = rule->preset;
        }
    }
    VX_TRY(vx_map_patched(&presets, entry, false, arena, &filled, error));
    return vx_map_bytes(&filled, arena, &row->bytes, error);
}

enum vx_code vx_blockset_slot(struct vx_row row, struct vx_rows in, int64_t *slot)
{
    struct vx_value blockset;
    VX_TRY(vx_value_parse(row.bytes, in.arena, &blockset, in.work->error));
    return vx_get_int(&blockset, "slot", VX_REQUIRED, 0, VX_BLOCKSET_SLOTS - 1, slot,
                      in.work->error);
}

struct slots {
    struct vx_rows in;
    bool *taken;
};

static enum vx_code take_slot(void *context, const struct vx_row *row)
{
    struct slots *slots = context;
    int64_t taken = 0;
    VX_TRY(vx_blockset_slot(*row, slots->in, &taken));
    slots->taken[taken] = true;
    return VX_OK;
}

enum vx_code vx_blockset_slots(const struct vx_table *blocksets, struct vx_rows in,
                               bool taken[VX_BLOCKSET_SLOTS])
{
    memset(taken, 0, VX_BLOCKSET_SLOTS * sizeof *taken);
    return vx_table_walk(blocksets, 0, in.work, take_slot, &(struct slots){in, taken});
}
