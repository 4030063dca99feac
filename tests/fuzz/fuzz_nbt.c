/* NBT, read from memory and sieved from a file, plain or gzipped. The two ways must agree. */
#include <sys/mman.h>
#include <unistd.h>

#include "formats/deflation.h"
#include "formats/minecraft/nbt_write.h"
#include "fuzz.h"

enum {
    SIEVE_LIMIT = 1 << 20,
};

/* Writes the tag's payload anew, from what the readers say of it. */
static void rewrite(struct vx_buf *out, struct vx_nbt tag)
{
    struct vx_nbt_cursor cursor = vx_nbt_inside(tag);
    struct vx_nbt item;
    if (tag.type == VX_NBT_COMPOUND) {
        while (vx_nbt_next(&cursor, &item)) {
            vx_nbt_put_head(out, item.type, item.name);
            rewrite(out, item);
        }
        vx_nbt_close(out);
    } else if (tag.type == VX_NBT_LIST) {
        vx_put_be(out, cursor.item_type, 1);
        vx_put_be(out, vx_nbt_count(tag), 4);
        for (size_t i = 0; vx_nbt_next(&cursor, &item); i++) {
            assert_int_equal(vx_nbt_integer_at(tag, i), vx_nbt_integer(item, 0));
            rewrite(out, item);
        }
    } else if (tag.type == VX_NBT_BYTES || tag.type >= VX_NBT_INTS) {
        size_t size = tag.type == VX_NBT_BYTES ? 1 : tag.type == VX_NBT_INTS ? 4 : 8;
        vx_nbt_put_array(out, tag.type, NULL, vx_nbt_count(tag));
        for (size_t i = 0; i < vx_nbt_count(tag); i++)
            vx_put_be(out, (uint64_t)vx_nbt_integer_at(tag, i), size);
    } else if (tag.type == VX_NBT_STRING) {
        vx_nbt_put_str(out, NULL, vx_nbt_string(tag));
    } else if (vx_nbt_is_integer(tag.type)) {
        vx_put_be(out, (uint64_t)vx_nbt_integer(tag, 0), tag.payload.size);
    } else {
        vx_buf_append_str(out, tag.payload);
    }
}

static void assert_sieved(struct vx_nbt sieved, struct vx_nbt whole, struct vx_str file)
{
    assert_int_equal(sieved.type, whole.type);
    assert_same_bytes(sieved.name, whole.name);
    if (whole.type == VX_NBT_BYTES) {
        struct vx_nbt_bulk bulk = vx_nbt_bulk(sieved);
        assert_ptr_equal(file.bytes + bulk.offset, vx_nbt_items(whole));
        assert_int_equal(bulk.size, vx_nbt_count(whole));
    } else if (whole.type == VX_NBT_COMPOUND) {
        struct vx_nbt_cursor one = vx_nbt_inside(sieved), other = vx_nbt_inside(whole);
        while (vx_nbt_next(&other, &whole)) {
            assert_true(vx_nbt_next(&one, &sieved));
            assert_sieved(sieved, whole, file);
        }
        assert_false(vx_nbt_next(&one, &sieved));
    } else {
        assert_same_bytes(sieved.payload, whole.payload);
    }
}

/* `whole` is what the plain bytes hold, or NULL if they are not NBT. */
static void sieve(struct vx_str file, struct vx_str plain, const struct vx_nbt *whole)
{
    struct vx_error error;
    struct vx_inflow inflow;
    struct vx_buf kept = {0};
    struct vx_nbt root;
    int fd = memfd_create("input", 0);
    assert_int_equal(write(fd, file.bytes, file.size), file.size);
    enum vx_code code = vx_inflow_open(&inflow, fd, &error);
    if (code == VX_OK)
        code = vx_nbt_sieve(&inflow, SIEVE_LIMIT, &kept, &root, &error);
    require(code == VX_OK || (vx_is_refusal(code) && !whole), "%s", error.message);
    if (whole)
        assert_sieved(root, *whole, plain);
    vx_inflow_close(&inflow);
    vx_buf_free(&kept);
    close(fd);
}

static void run(struct vx_str input)
{
    struct vx_error error;
    struct vx_nbt root;
    struct vx_buf made = {0};
    bool is_nbt = vx_nbt_parse(input, &root, &error) == VX_OK;
    if (is_nbt) {
        rewrite(&made, root);
        assert_same_bytes(vx_buf_str(&made), root.payload);
        made.size = 0;
    }
    if (is_nbt && input.size % 2)
        vx_compress(VX_GZIP, 0, input, &made);
    sieve(made.size ? vx_buf_str(&made) : input, input, is_nbt ? &root : NULL);
    vx_buf_free(&made);
}

static void put_all_types(struct vx_buf *out, unsigned depth)
{
    vx_nbt_put_byte(out, "byte", -1);
    vx_nbt_put_short(out, "short", 2);
    vx_nbt_put_long(out, "long", INT64_MIN);
    vx_nbt_put_text(out, "string", "text");
    vx_nbt_put_ints(out, "ints", (const int32_t[]){1, -2}, 2);
    vx_nbt_put_array(out, VX_NBT_BYTES, "bytes", 3);
    vx_put_be(out, 0x010203, 3);
    vx_nbt_put_array(out, VX_NBT_LONGS, "longs", 1);
    vx_put_be(out, 4, 8);
    vx_nbt_put_list(out, "doubles", VX_NBT_DOUBLE, 1);
    vx_put_be(out, 5, 8);
    vx_nbt_put_list(out, "compounds", VX_NBT_COMPOUND, depth ? 1 : 0);
    if (depth) {
        put_all_types(out, depth - 1);
        vx_nbt_open(out, "compound");
        put_all_types(out, depth - 1);
    }
    vx_nbt_close(out);
}

static void make_seeds(void)
{
    for (unsigned depth = 0; depth < 3; depth++) {
        struct vx_buf plain = {0}, gzipped = {0};
        vx_nbt_open(&plain, "");
        put_all_types(&plain, depth);
        vx_compress(VX_GZIP, 1, vx_buf_str(&plain), &gzipped);
        sow(&plain);
        sow(&gzipped);
    }
}

const struct target target = {run, make_seeds, .takes_scripts = false};
