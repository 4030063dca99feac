/* Reads NBT, Minecraft's binary tags. The bytes are checked once, and then read where they lie. */
#pragma once

#include "formats/minecraft/inflow.h"

/* The game's own limit. */
#define VX_NBT_MAX_DEPTH 512

enum vx_nbt_type {
    VX_NBT_NONE, /* Ends a compound, and stands for a tag that is absent. */
    VX_NBT_BYTE,
    VX_NBT_SHORT,
    VX_NBT_INT,
    VX_NBT_LONG,
    VX_NBT_FLOAT,
    VX_NBT_DOUBLE,
    VX_NBT_BYTES,
    VX_NBT_STRING,
    VX_NBT_LIST,
    VX_NBT_COMPOUND,
    VX_NBT_INTS,
    VX_NBT_LONGS,
};

struct vx_nbt {
    enum vx_nbt_type type;
    struct vx_str name, payload;
};

/* Checks that `bytes` start with a compound, which then points into them. */
enum vx_code vx_nbt_parse(struct vx_str bytes, struct vx_nbt *root, struct vx_error *error);

/* The same for a whole file, of which `kept` takes up to `limit` bytes. Byte arrays outside lists
 * stay in the file, however long they are: vx_nbt_bulk tells where. */
enum vx_code vx_nbt_sieve(struct vx_inflow *file, size_t limit, struct vx_buf *kept,
                          struct vx_nbt *root, struct vx_error *error);

struct vx_nbt_bulk {
    uint64_t offset, size;
};

struct vx_nbt_bulk vx_nbt_bulk(struct vx_nbt array);

/* Goes through a compound or a list. Any other tag has nothing in it. */
struct vx_nbt_cursor {
    struct vx_str rest;
    enum vx_nbt_type item_type; /* VX_NBT_NONE in a compound. */
};

struct vx_nbt_cursor vx_nbt_inside(struct vx_nbt tag);
bool vx_nbt_next(struct vx_nbt_cursor *cursor, struct vx_nbt *tag);

/* Finding a tag costs a pass over those before it. */
struct vx_nbt vx_nbt_field(struct vx_nbt compound, const char *name);

/* Finds the tags of all `names`, which end in NULL, in one pass. */
void vx_nbt_fields(struct vx_nbt compound, const char *const *names, struct vx_nbt *tags);

/* Of a list or an array; 0 for any other tag. */
size_t vx_nbt_count(struct vx_nbt tag);

int64_t vx_nbt_integer(struct vx_nbt tag, int64_t fallback);

/* Of an array, or a list of integers, that has this item. */
int64_t vx_nbt_integer_at(struct vx_nbt tag, size_t index);

/* Empty for any other tag than a string. */
struct vx_str vx_nbt_string(struct vx_nbt tag);

static inline bool vx_nbt_is_integer(enum vx_nbt_type type)
{
    return type >= VX_NBT_BYTE && type <= VX_NBT_LONG;
}

/* The items of an array. */
static inline const uint8_t *vx_nbt_items(struct vx_nbt array)
{
    return (const uint8_t *)array.payload.bytes + 4;
}

static inline uint64_t vx_read_be(const void *at, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | ((const uint8_t *)at)[i];
    return number;
}
