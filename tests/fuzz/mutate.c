#include "mutate.h"

#include "doc/chunk_codec.h"
#include "script.h"
#include "storage/compression.h"
#include "support/check.h"

/* A value, and the key that it stands under, or that its array does. */
struct place {
    struct vx_value *value;
    struct vx_str key;
};

struct tree {
    struct script script;
    struct vx_value root; /* The array of the script's values. */
    struct vx_buf places;
};

struct mutation {
    struct tree own, other;
    struct random *random;
};

static bool is_container(const struct vx_value *value)
{
    return value->type == VX_ARRAY || value->type == VX_MAP;
}

/* The values that an item takes in a container. */
static size_t width_of(const struct vx_value *container)
{
    return container->type == VX_MAP ? 2 : 1;
}

static void list_places(struct vx_buf *places, struct vx_value *value, struct vx_str key)
{
    vx_buf_append(places, &(struct place){value, key}, sizeof(struct place));
    for (size_t i = 0; is_container(value) && i < value->size; i++) {
        struct vx_value *item = &value->items[i * width_of(value)];
        if (value->type == VX_MAP)
            list_places(places, item + 1, vx_value_str(item));
        else
            list_places(places, item, key);
    }
}

static void *allot(struct tree *tree, size_t size)
{
    void *memory = vx_arena_alloc(&tree->script.arena, size + 1);
    require(memory, "out of memory");
    return memory;
}

static void grow_tree(struct tree *tree, struct vx_str input)
{
    *tree = (struct tree){script_of(input), .root = {.type = VX_ARRAY}};
    tree->root.items = allot(tree, input.size * sizeof(struct vx_value));
    for (struct cue cue; script_next(&tree->script, &cue);)
        if (!cue.is_malformed)
            tree->root.items[tree->root.size++] = cue.value;
    list_places(&tree->places, &tree->root, vx_str("(script)"));
}

static void free_tree(struct tree *tree)
{
    vx_arena_free(&tree->script.arena);
    vx_buf_free(&tree->places);
}

static struct place any_place(struct tree *tree, struct random *random)
{
    size_t count = VX_COUNT(&tree->places, struct place);
    return VX_ITEMS(&tree->places, struct place)[random_below(random, count)];
}

/* Mostly a value of the same type under the same key. It lies in the other tree. */
static struct vx_value borrow(struct mutation *mutation, struct place like)
{
    struct place found = any_place(&mutation->other, mutation->random);
    for (unsigned tries = one_in(mutation->random, 8) ? 0 : 500; tries > 0; tries--) {
        if (found.value->type == like.value->type && vx_str_equal(found.key, like.key))
            break;
        found = any_place(&mutation->other, mutation->random);
    }
    return *found.value;
}

/* Limits lie at powers of two. */
static void change_number(struct vx_value *value, struct random *random)
{
    static const double reals[] = {0.5, -0.5, 1e-300, -1e-9, 1e9 + 0.5, 1e19, -1e308, 1e308};
    static const unsigned powers[] = {0, 2, 4, 5, 8, 10, 12, 16, 22, 23, 26, 27, 31, 32, 53, 63};
    uint64_t nudge = (uint64_t)random_between(random, -2, 2);
    uint64_t power = UINT64_C(1) << powers[random_below(random, COUNT_OF(powers))];
    uint64_t number = value->type == VX_INT ? (uint64_t)value->integer : 0;
    switch (random_below(random, 8)) {
    case 0:
        *value = (struct vx_value){VX_REAL, .real = reals[random_below(random, COUNT_OF(reals))]};
        return;
    case 1:
    case 2:
        number = power + nudge;
        break;
    case 3:
        number = nudge - power;
        break;
    case 4:
        number = random_below(random, 12);
        break;
    case 5:
        number += nudge * 16;
        break;
    default:
        number += nudge;
    }
    *value = (struct vx_value){VX_INT, .integer = (int64_t)number};
}

static struct vx_str changed_bytes(struct mutation *mutation, struct vx_str bytes)
{
    size_t room = bytes.size + (one_in(mutation->random, 16) ? 1100 : 16);
    char *copy = allot(&mutation->own, room);
    memcpy(copy, bytes.bytes, bytes.size);
    return (struct vx_str){copy, LLVMFuzzerMutate((uint8_t *)copy, bytes.size, room)};
}

/* Bytes may be a zlib stream, or MessagePack. Then it is mostly their content that changes. */
static void change_string(struct mutation *mutation, struct vx_value *value)
{
    static char plain[VX_MAX_CHUNK_HEAD_BYTES];
    size_t size = sizeof plain;
    struct vx_str bytes = vx_value_str(value);
    struct vx_buf inner = {0};
    struct vx_record *packed = NULL;
    bool opens = value->type == VX_BIN && bytes.size && !one_in(mutation->random, 4);
    if (opens && vx_inflate(bytes, plain, &size))
        packed = vx_deflate(changed_bytes(mutation, (struct vx_str){plain, size}));
    else if (opens && (uint8_t)bytes.bytes[0] >= 0x80)
        mutate_script(bytes, bytes, mutation->random, &inner);
    bytes = packed       ? vx_record_str(packed)
            : inner.size ? vx_buf_str(&inner)
                         : changed_bytes(mutation, bytes);
    value->bytes = vx_arena_copy(&mutation->own.script.arena, bytes).bytes;
    value->size = (uint32_t)bytes.size;
    vx_release(packed);
    vx_buf_free(&inner);
}

static void change_container(struct mutation *mutation, struct place place)
{
    struct random *random = mutation->random;
    struct vx_value *container = place.value, source = borrow(mutation, place);
    size_t width = width_of(container), item_bytes = width * sizeof source;
    size_t at = random_below(random, container->size + 1), behind = container->size - at;
    if (behind && one_in(random, 3)) {
        size_t count = one_in(random, 4) ? 1 + random_below(random, behind) : 1;
        memmove(container->items + at * width, container->items + (at + count) * width,
                (behind - count) * item_bytes);
        container->size -= (uint32_t)count;
    } else if (source.type == container->type && source.size) {
        size_t first = random_below(random, source.size);
        size_t count = one_in(random, 4) ? 1 + random_below(random, source.size - first) : 1;
        struct vx_value *items = allot(&mutation->own, (container->size + count) * item_bytes);
        for (size_t i = 0; i < container->size * width; i++)
            items[i < at * width ? i : i + count * width] = container->items[i];
        memcpy(items + at * width, source.items + first * width, count * item_bytes);
        container->items = items;
        container->size += (uint32_t)count;
    }
}

static void change(struct mutation *mutation, struct place place)
{
    static const struct vx_value blanks[] = {
        {.type = VX_NIL},      {.type = VX_INT},   {VX_BOOL, .boolean = true},
        {VX_STR, .bytes = ""}, {.type = VX_ARRAY}, {VX_BIN, .bytes = ""},
        {.type = VX_MAP},
    };
    struct vx_value *value = place.value;
    unsigned draw = value == &mutation->own.root ? 15 : random_below(mutation->random, 16);
    if (draw == 0)
        *value = blanks[random_below(mutation->random, COUNT_OF(blanks))];
    else if (draw < (value->type == VX_STR ? 10 : 4) || value->type == VX_NIL)
        *value = borrow(mutation, place);
    else if (is_container(value))
        change_container(mutation, place);
    else if (value->type == VX_STR || value->type == VX_BIN)
        change_string(mutation, value);
    else if (value->type == VX_BOOL)
        value->boolean = !value->boolean;
    else
        change_number(value, mutation->random);
}

void mutate_script(struct vx_str input, struct vx_str other, struct random *random,
                   struct vx_buf *out)
{
    struct mutation mutation = {.random = random};
    grow_tree(&mutation.own, input);
    grow_tree(&mutation.other, other);
    struct vx_value *root = &mutation.own.root;
    change(&mutation, one_in(random, 5) ? *VX_ITEMS(&mutation.own.places, struct place)
                                        : any_place(&mutation.own, random));
    for (size_t i = 0; i < root->size; i++)
        script_put(out, mutation.own.script.spelling, &root->items[i]);
    free_tree(&mutation.own);
    free_tree(&mutation.other);
}
