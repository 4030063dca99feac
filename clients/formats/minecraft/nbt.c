#include "formats/minecraft/nbt.h"

#include "formats/minecraft/nbt_write.h"

enum {
    LIST_HEAD_BYTES = 5,
    BULK_BYTES = 12, /* Stand in for an array that stayed in the file: its offset and its size. */
};

/* The bytes of a number, and of an item of an array. */
static const uint8_t number_bytes[VX_NBT_LONGS + 1] = {0, 1, 2, 4, 8, 4, 8};
static const uint8_t item_bytes[VX_NBT_LONGS + 1] = {
    [VX_NBT_BYTES] = 1, [VX_NBT_INTS] = 4, [VX_NBT_LONGS] = 8};

/* Checks bytes in memory, or those of `file` as it copies them to `kept`. */
struct checker {
    struct vx_str rest;
    struct vx_inflow *file;
    struct vx_buf *kept;
    size_t limit;
    unsigned depth, lists;
    struct vx_error *error;
};

static struct vx_str window_of(const struct vx_inflow *file)
{
    return (struct vx_str){(const char *)file->at, (size_t)(file->end - file->at)};
}

/* Copies what has been checked of the file's window, and `more` bytes. */
static enum vx_code keep(struct checker *checker, uint64_t more)
{
    uint64_t size = (uint64_t)((const uint8_t *)checker->rest.bytes - checker->file->at) + more;
    if (checker->kept->size + size > checker->limit)
        return vx_fail(checker->error, VX_TOO_LARGE, "the tags inflate to more than %zu MiB",
                       checker->limit >> 20);
    VX_TRY(vx_inflow_take(checker->file, size, checker->kept, checker->error));
    checker->rest = window_of(checker->file);
    return VX_OK;
}

static inline enum vx_code take(struct checker *checker, uint64_t size, const char **bytes)
{
    if (size <= checker->rest.size) {
        *bytes = checker->rest.bytes;
        checker->rest = (struct vx_str){*bytes + size, checker->rest.size - size};
        return VX_OK;
    }
    if (!checker->file)
        return vx_fail(checker->error, VX_INVALID, "the NBT is truncated");
    VX_TRY(keep(checker, size));
    *bytes = checker->kept->bytes + checker->kept->size - size;
    return VX_OK;
}

static inline enum vx_code take_number(struct checker *checker, size_t size, uint64_t *number)
{
    const char *bytes = NULL;
    VX_TRY(take(checker, size, &bytes));
    *number = vx_read_be(bytes, size);
    return *number <= INT32_MAX
               ? VX_OK
               : vx_fail(checker->error, VX_INVALID, "an NBT tag has a negative length");
}

static enum vx_code pass(struct checker *checker, uint64_t size)
{
    const char *bytes = NULL;
    return take(checker, size, &bytes);
}

static inline enum vx_code take_type(struct checker *checker, enum vx_nbt_type *type)
{
    uint64_t number = 0;
    VX_TRY(take_number(checker, 1, &number));
    if (number > VX_NBT_LONGS)
        return vx_fail(checker->error, VX_INVALID, "%u is no type of NBT tag", (unsigned)number);
    *type = (enum vx_nbt_type)number;
    return VX_OK;
}

static enum vx_code check_string(struct checker *checker)
{
    uint64_t size = 0;
    VX_TRY(take_number(checker, 2, &size));
    return pass(checker, size);
}

static enum vx_code check_array(struct checker *checker, enum vx_nbt_type type)
{
    uint64_t count = 0;
    VX_TRY(take_number(checker, 4, &count));
    if (type != VX_NBT_BYTES || !checker->file || checker->lists)
        return pass(checker, count * item_bytes[type]);
    if (vx_inflow_offset(checker->file) + count > UINT32_MAX)
        return vx_fail(checker->error, VX_TOO_LARGE, "it inflates to more than 4 GiB");
    VX_TRY(keep(checker, 0));
    checker->kept->size -= 4;
    vx_put_be(checker->kept, BULK_BYTES, 4);
    vx_put_be(checker->kept, vx_inflow_offset(checker->file), 8);
    vx_put_be(checker->kept, count, 4);
    VX_TRY(vx_inflow_take(checker->file, count, NULL, checker->error));
    checker->rest = window_of(checker->file);
    return vx_buf_check(checker->kept, checker->error);
}

static enum vx_code check(struct checker *checker, enum vx_nbt_type type);

static enum vx_code check_list(struct checker *checker)
{
    enum vx_nbt_type type = VX_NBT_NONE;
    uint64_t count = 0;
    VX_TRY(take_type(checker, &type));
    VX_TRY(take_number(checker, 4, &count));
    if (type == VX_NBT_NONE && count)
        return vx_fail(checker->error, VX_INVALID, "an NBT list has items of no type");
    if (number_bytes[type])
        return pass(checker, count * number_bytes[type]);
    /* Each item takes a byte at least, so an absurd count need not be counted out. */
    if (checker->file && count > checker->limit)
        return pass(checker, count);
    checker->lists++;
    while (count--)
        VX_TRY(check(checker, type));
    checker->lists--;
    return VX_OK;
}

static enum vx_code check_compound(struct checker *checker)
{
    for (;;) {
        enum vx_nbt_type type = VX_NBT_NONE;
        VX_TRY(take_type(checker, &type));
        if (type == VX_NBT_NONE)
            return VX_OK;
        VX_TRY(check_string(checker));
        VX_TRY(check(checker, type));
    }
}

static enum vx_code check(struct checker *checker, enum vx_nbt_type type)
{
    if (number_bytes[type])
        return pass(checker, number_bytes[type]);
    if (item_bytes[type])
        return check_array(checker, type);
    if (type == VX_NBT_STRING)
        return check_string(checker);
    if (++checker->depth > VX_NBT_MAX_DEPTH)
        return vx_fail(checker->error, VX_TOO_LARGE, "the NBT nests deeper than %d",
                       VX_NBT_MAX_DEPTH);
    VX_TRY(type == VX_NBT_LIST ? check_list(checker) : check_compound(checker));
    checker->depth--;
    return VX_OK;
}

static enum vx_code check_root(struct checker *checker)
{
    uint64_t type = 0;
    VX_TRY(take_number(checker, 1, &type));
    if (type != VX_NBT_COMPOUND)
        return vx_fail(checker->error, VX_INVALID, "not NBT: it does not start with a compound");
    VX_TRY(check_string(checker));
    return check(checker, VX_NBT_COMPOUND);
}

static struct vx_str string_at(const char *at)
{
    return (struct vx_str){at + 2, vx_read_be(at, 2)};
}

static struct vx_nbt root_of(const char *start, const char *end)
{
    struct vx_str name = string_at(start + 1);
    const char *payload = name.bytes + name.size;
    return (struct vx_nbt){VX_NBT_COMPOUND, name, {payload, (size_t)(end - payload)}};
}

enum vx_code vx_nbt_parse(struct vx_str bytes, struct vx_nbt *root, struct vx_error *error)
{
    struct checker checker = {.rest = bytes, .error = error};
    VX_TRY(check_root(&checker));
    *root = root_of(bytes.bytes, checker.rest.bytes);
    return VX_OK;
}

enum vx_code vx_nbt_sieve(struct vx_inflow *file, size_t limit, struct vx_buf *kept,
                          struct vx_nbt *root, struct vx_error *error)
{
    struct checker checker = {window_of(file), .file = file, .kept = kept, .limit = limit,
                              .error = error};
    VX_TRY(check_root(&checker));
    VX_TRY(keep(&checker, 0));
    VX_TRY(vx_inflow_finish(file, error));
    *root = root_of(kept->bytes, kept->bytes + kept->size);
    return VX_OK;
}

struct vx_nbt_bulk vx_nbt_bulk(struct vx_nbt array)
{
    return (struct vx_nbt_bulk){vx_read_be(vx_nbt_items(array), 8),
                                vx_read_be(vx_nbt_items(array) + 8, 4)};
}

/* The end of a payload that has been checked. */
static const char *skip(const char *at, enum vx_nbt_type type)
{
    if (number_bytes[type])
        return at + number_bytes[type];
    if (item_bytes[type])
        return at + 4 + vx_read_be(at, 4) * item_bytes[type];
    if (type == VX_NBT_STRING)
        return at + 2 + vx_read_be(at, 2);
    if (type == VX_NBT_COMPOUND) {
        while (*at)
            at = skip(at + 3 + vx_read_be(at + 1, 2), (enum vx_nbt_type)at[0]);
        return at + 1;
    }
    enum vx_nbt_type item_type = (enum vx_nbt_type)at[0];
    uint64_t count = vx_read_be(at + 1, 4);
    at += LIST_HEAD_BYTES;
    if (number_bytes[item_type])
        return at + count * number_bytes[item_type];
    while (count--)
        at = skip(at, item_type);
    return at;
}

struct vx_nbt_cursor vx_nbt_inside(struct vx_nbt tag)
{
    struct vx_str all = tag.payload;
    if (tag.type == VX_NBT_COMPOUND)
        return (struct vx_nbt_cursor){{all.bytes, all.size - 1}, VX_NBT_NONE};
    if (tag.type == VX_NBT_LIST)
        return (struct vx_nbt_cursor){{all.bytes + LIST_HEAD_BYTES, all.size - LIST_HEAD_BYTES},
                                      (enum vx_nbt_type)all.bytes[0]};
    return (struct vx_nbt_cursor){0};
}

bool vx_nbt_next(struct vx_nbt_cursor *cursor, struct vx_nbt *tag)
{
    if (cursor->rest.size == 0)
        return false;
    const char *at = cursor->rest.bytes;
    *tag = (struct vx_nbt){.type = cursor->item_type};
    if (tag->type == VX_NBT_NONE) {
        tag->type = (enum vx_nbt_type)at[0];
        tag->name = string_at(at + 1);
        at = tag->name.bytes + tag->name.size;
    }
    const char *end = skip(at, tag->type);
    tag->payload = (struct vx_str){at, (size_t)(end - at)};
    cursor->rest = (struct vx_str){end, cursor->rest.size - (size_t)(end - cursor->rest.bytes)};
    return true;
}

struct vx_nbt vx_nbt_field(struct vx_nbt compound, const char *name)
{
    struct vx_nbt_cursor cursor = vx_nbt_inside(compound);
    for (struct vx_nbt tag; compound.type == VX_NBT_COMPOUND && vx_nbt_next(&cursor, &tag);)
        if (vx_str_is(tag.name, name))
            return tag;
    return (struct vx_nbt){0};
}

void vx_nbt_fields(struct vx_nbt compound, const char *const *names, struct vx_nbt *tags)
{
    for (size_t i = 0; names[i]; i++)
        tags[i] = (struct vx_nbt){0};
    struct vx_nbt_cursor cursor = vx_nbt_inside(compound);
    for (struct vx_nbt tag; compound.type == VX_NBT_COMPOUND && vx_nbt_next(&cursor, &tag);)
        for (size_t i = 0; names[i]; i++)
            if (vx_str_is(tag.name, names[i]))
                tags[i] = tag;
}

size_t vx_nbt_count(struct vx_nbt tag)
{
    if (tag.type == VX_NBT_LIST)
        return vx_read_be(tag.payload.bytes + 1, 4);
    return item_bytes[tag.type] ? vx_read_be(tag.payload.bytes, 4) : 0;
}

static int64_t read_signed(const void *at, size_t size)
{
    unsigned unused = 64 - 8 * (unsigned)size;
    return size ? (int64_t)(vx_read_be(at, size) << unused) >> unused : 0;
}

int64_t vx_nbt_integer(struct vx_nbt tag, int64_t fallback)
{
    return vx_nbt_is_integer(tag.type) ? read_signed(tag.payload.bytes, tag.payload.size)
                                       : fallback;
}

int64_t vx_nbt_integer_at(struct vx_nbt tag, size_t index)
{
    if (tag.type != VX_NBT_LIST)
        return read_signed(vx_nbt_items(tag) + index * item_bytes[tag.type], item_bytes[tag.type]);
    struct vx_nbt_cursor items = vx_nbt_inside(tag);
    size_t size = vx_nbt_is_integer(items.item_type) ? number_bytes[items.item_type] : 0;
    return read_signed(items.rest.bytes + index * size, size);
}

struct vx_str vx_nbt_string(struct vx_nbt tag)
{
    return tag.type == VX_NBT_STRING ? string_at(tag.payload.bytes) : vx_str("");
}
