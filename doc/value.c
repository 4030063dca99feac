/* msgpack-c's own unpacker reserves memory for whatever count a container claims. This
 * instantiates its template with callbacks that hold the counts to what the input can supply. */
#include "doc/value.h"

#include <stdlib.h>

#define MSGPACK_EMBED_STACK_SIZE VX_MAX_NESTING
#include <msgpack/unpack.h>
#include <msgpack/unpack_define.h>

struct parser {
    struct vx_arena *arena;
    size_t items_left; /* Each item takes at least a byte of input. */
    struct vx_error *error;
};

enum {
    FAILED = -100
}; /* A callback has filled in the error. */

static int refuse(struct parser *parser, const char *cause)
{
    vx_error_set(parser->error, VX_INVALID, "bad MessagePack: %s", cause);
    return FAILED;
}

static int give(struct vx_value *out, struct vx_value value)
{
    *out = value;
    return 0;
}

static int give_int(struct vx_value *out, int64_t integer)
{
    return give(out, (struct vx_value){VX_INT, .integer = integer});
}

static int give_uint(struct vx_value *out, uint64_t integer)
{
    return integer > INT64_MAX ? give(out, vx_value_number((double)integer))
                               : give_int(out, (int64_t)integer);
}

static int give_real(struct parser *parser, struct vx_value *out, double real)
{
    return __builtin_isfinite(real) ? give(out, vx_value_number(real))
                                    : refuse(parser, "a number is not finite");
}

static int give_bytes(struct vx_value *out, enum vx_type type, const char *bytes, uint32_t size)
{
    return give(out, (struct vx_value){type, size, .bytes = size ? bytes : ""});
}

/* msgpackr spells JavaScript's `undefined` as extension 0. */
static int give_extension(struct parser *parser, struct vx_value *out, const char *bytes,
                          uint32_t size)
{
    return size == 2 && bytes[0] == 0 ? give(out, (struct vx_value){.type = VX_NIL})
                                      : refuse(parser, "extension types are not allowed");
}

static int open_container(struct parser *parser, struct vx_value *out, enum vx_type type,
                          uint64_t items)
{
    if (items > parser->items_left)
        return refuse(parser, "a container claims more items than follow");
    parser->items_left -= (size_t)items;
    *out = (struct vx_value){type,
                             .items = vx_arena_alloc(parser->arena, (size_t)items * sizeof *out)};
    if (out->items)
        return 0;
    (void)vx_out_of_memory(parser->error);
    return FAILED;
}

static int add_pair(struct parser *parser, struct vx_value *map, struct vx_value key,
                    struct vx_value value)
{
    if (key.type != VX_STR)
        return refuse(parser, "a map key is not a string");
    struct vx_value *pair = &map->items[2 * (size_t)map->size++];
    pair[0] = key;
    return give(&pair[1], value);
}

#define on_root(parser) ((struct vx_value){.type = VX_NIL})
#define on_nil(parser, out) give(out, on_root(parser))
#define on_true(parser, out) give(out, (struct vx_value){VX_BOOL, .boolean = true})
#define on_false(parser, out) give(out, (struct vx_value){VX_BOOL, .boolean = false})
#define on_uint8(parser, number, out) give_int(out, number)
#define on_uint16(parser, number, out) give_int(out, number)
#define on_uint32(parser, number, out) give_int(out, number)
#define on_uint64(parser, number, out) give_uint(out, number)
#define on_int8(parser, number, out) give_int(out, number)
#define on_int16(parser, number, out) give_int(out, number)
#define on_int32(parser, number, out) give_int(out, number)
#define on_int64(parser, number, out) give_int(out, number)
#define on_float(parser, number, out) give_real(parser, out, number)
#define on_double(parser, number, out) give_real(parser, out, number)
#define on_str(parser, base, bytes, size, out) give_bytes(out, VX_STR, bytes, size)
#define on_bin(parser, base, bytes, size, out) give_bytes(out, VX_BIN, bytes, size)
#define on_ext(parser, base, bytes, size, out) give_extension(parser, out, bytes, size)
#define on_array(parser, count, out) open_container(parser, out, VX_ARRAY, count)
#define on_map(parser, count, out) open_container(parser, out, VX_MAP, 2 * (uint64_t)(count))
#define on_array_item(parser, array, item) give(&(array)->items[(array)->size++], item)
#define on_map_item add_pair

#define msgpack_unpack_struct(name) struct unpack##name
#define msgpack_unpack_func(result, name) static inline result unpack##name
#define msgpack_unpack_callback(name) on##name
#define msgpack_unpack_object struct vx_value
#define msgpack_unpack_user struct parser
#include <msgpack/unpack_template.h>

enum vx_code vx_value_next(struct vx_str *input, struct vx_arena *arena, struct vx_value *value,
                           struct vx_error *error)
{
    if (input->size == 0)
        return vx_fail(error, VX_INVALID, "bad MessagePack: it is empty");
    struct unpack_context context;
    context.user = (struct parser){arena, input->size, error};
    unpack_init(&context);
    size_t used = 0;
    switch (unpack_execute(&context, input->bytes, input->size, &used)) {
    case 1:
        *value = unpack_data(&context);
        *input = (struct vx_str){input->bytes + used, input->size - used};
        return VX_OK;
    case 0:
        return vx_fail(error, VX_INVALID, "bad MessagePack: it ends inside a value");
    case FAILED:
        return error->code == VX_BUSY ? VX_BUSY : VX_INVALID;
    case MSGPACK_UNPACK_NOMEM_ERROR:
        return vx_fail(error, VX_TOO_LARGE, "nested more than %d deep", VX_MAX_NESTING);
    default:
        return vx_fail(error, VX_INVALID, "bad MessagePack: no such type at byte %zu", used);
    }
}

enum vx_code vx_value_parse(struct vx_str input, struct vx_arena *arena, struct vx_value *value,
                            struct vx_error *error)
{
    VX_TRY(vx_value_next(&input, arena, value, error));
    if (input.size)
        return vx_fail(error, VX_INVALID, "bad MessagePack: %zu bytes follow the value",
                       input.size);
    return VX_OK;
}

struct vx_value vx_value_number(double number)
{
    const double limit = (double)VX_MAX_SAFE_INTEGER;
    if (number >= -limit && number <= limit && number == (double)(int64_t)number)
        return (struct vx_value){VX_INT, .integer = (int64_t)number};
    return (struct vx_value){VX_REAL, .real = number};
}

unsigned vx_value_depth(const struct vx_value *value)
{
    if (value->type != VX_ARRAY && value->type != VX_MAP)
        return 0;
    size_t items = value->type == VX_MAP ? 2 * (size_t)value->size : value->size;
    unsigned deepest = 0;
    for (size_t i = 0; i < items; i++) {
        unsigned depth = vx_value_depth(&value->items[i]);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

bool vx_value_has_shape(const struct vx_value *value, const enum vx_type *types, size_t count)
{
    if (value->type != VX_ARRAY || value->size != count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (value->items[i].type != types[i])
            return false;
    return true;
}

static int compare_pairs(const void *a, const void *b)
{
    return vx_str_compare(vx_value_str(a), vx_value_str(b));
}

struct vx_value *vx_value_sorted_pairs(const struct vx_value *map)
{
    size_t pair_size = 2 * sizeof *map;
    struct vx_value *pairs = malloc(map->size * pair_size + 1);
    if (pairs && map->size) {
        memcpy(pairs, map->items, map->size * pair_size);
        qsort(pairs, map->size, pair_size, compare_pairs);
    }
    return pairs;
}
