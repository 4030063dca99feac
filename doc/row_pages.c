#include "doc/row_pages.h"

#include "doc/buf.h"
#include "doc/bytes.h"
#include "doc/tree.h"

enum {
    ROW_HEAD_BYTES = 4 + 2 + 4,
    MAX_PAGE_BYTES = 1536 << 10,
    DIGITS = 6, /* Of a page's number, in base 64. Each is a slot, so that slots keep the order. */
};

static struct vx_point key_of(uint32_t number)
{
    struct vx_point key = {0};
    for (unsigned shift = 0; number; shift += 2, number /= VX_NODE_SLOTS) {
        int32_t slot = (int32_t)(number % VX_NODE_SLOTS);
        key = vx_add(key, (struct vx_point){(slot & 3) << shift, slot >> 4 << shift,
                                            (slot >> 2 & 3) << shift});
    }
    return key;
}

static uint64_t number_of(struct vx_point key)
{
    uint64_t number = 0;
    for (unsigned shift = 2 * DIGITS; shift;) {
        shift -= 2;
        number =
            number * VX_NODE_SLOTS + (uint64_t)((key.x >> shift & 3) | (key.z >> shift & 3) << 2 |
                                                (key.y >> shift & 3) << 4);
    }
    return number;
}

bool vx_page_next(struct vx_str *rest, struct vx_row *row)
{
    if (rest->size < ROW_HEAD_BYTES)
        return false;
    size_t id_size = vx_read_le(rest->bytes + 4, 2), size = vx_read_le(rest->bytes + 6, 4);
    if (size > rest->size || ROW_HEAD_BYTES + id_size + size > rest->size)
        return false;
    const char *id = rest->bytes + ROW_HEAD_BYTES;
    *row = (struct vx_row){vx_read_le(rest->bytes, 4), {id, id_size}, {id + id_size, size}};
    *rest = (struct vx_str){id + id_size + size, rest->size - ROW_HEAD_BYTES - id_size - size};
    return true;
}

enum vx_code vx_load_page(struct vx_part *leaf, struct vx_work *work, struct vx_record **page)
{
    struct vx_part *part = NULL;
    enum vx_code code = vx_load_as(leaf, VX_RECORD, work, &part);
    *page = (struct vx_record *)part;
    return code;
}

enum vx_code vx_page_get(struct vx_part *tree, uint32_t number, struct vx_work *work,
                         struct vx_record **page)
{
    struct vx_part *leaf = NULL;
    *page = NULL;
    VX_TRY(vx_spend(work, 3 * (size_t)VX_COST_LOOKUP));
    VX_TRY(vx_tree_get(tree, key_of(number), work, &leaf));
    enum vx_code code = vx_load_page(leaf, work, page);
    vx_release(leaf);
    return code;
}

enum vx_code vx_page_seek(struct vx_part *tree, uint32_t number, bool upwards, struct vx_work *work,
                          struct vx_record **page)
{
    *page = NULL;
    if (!tree)
        return VX_OK;
    struct vx_node *node = NULL;
    VX_TRY(vx_spend(work, VX_COST_LOOKUP));
    enum vx_code code = vx_load_node(tree, work, &node);
    uint64_t first = number_of(tree->origin), step = UINT64_C(1) << 6 * (tree->height - 1) % 64;
    for (unsigned i = 0; code == VX_OK && !*page && i < VX_NODE_SLOTS; i++) {
        unsigned slot = upwards ? i : VX_NODE_SLOTS - 1 - i;
        uint64_t low = first + slot * step;
        if (node->children[slot] && (upwards ? low + step > number : low <= number))
            code = tree->height == 1
                       ? vx_load_page(node->children[slot], work, page)
                       : vx_page_seek(node->children[slot], number, upwards, work, page);
    }
    vx_release(node);
    return code;
}

static void put_row(struct vx_buf *out, struct vx_row row)
{
    uint8_t head[ROW_HEAD_BYTES];
    vx_write_le(vx_write_le(vx_write_le(head, row.place, 4), row.id.size, 2), row.bytes.size, 4);
    vx_buf_append(out, head, sizeof head);
    vx_buf_append_str(out, row.id);
    vx_buf_append_str(out, row.bytes);
}

static enum vx_code store(struct vx_part **tree, uint32_t number, const struct vx_buf *rows,
                          struct vx_work *work)
{
    VX_TRY(vx_buf_check(rows, work->error));
    VX_TRY(vx_spend(work, VX_COST_PART + rows->size / 2));
    if (rows->size > MAX_PAGE_BYTES)
        return vx_fail(work->error, VX_TOO_LARGE, "too many ids in this list have the same hash");
    struct vx_record *page = rows->size ? vx_record_new(vx_buf_str(rows)) : NULL;
    enum vx_code code = page || !rows->size ? vx_tree_put(tree, key_of(number), page, work)
                                            : vx_out_of_memory(work->error);
    vx_release(page);
    return code;
}

enum vx_code vx_page_put(struct vx_part **tree, uint32_t number, struct vx_row row, bool by_id,
                         bool removes, struct vx_work *work)
{
    struct vx_record *page = NULL;
    VX_TRY(vx_page_get(*tree, number, work, &page));
    struct vx_str rest = page ? vx_record_str(page) : (struct vx_str){0};
    struct vx_buf rows = {0};
    vx_buf_reserve(&rows, rest.size + ROW_HEAD_BYTES + row.id.size + row.bytes.size);
    bool pending = !removes;
    for (struct vx_row old; vx_page_next(&rest, &old);) {
        if (pending && old.place > row.place) {
            put_row(&rows, row);
            pending = false;
        }
        if (by_id ? !vx_str_equal(old.id, row.id) : old.place != row.place)
            put_row(&rows, old);
    }
    if (pending)
        put_row(&rows, row);
    enum vx_code code = store(tree, number, &rows, work);
    vx_buf_free(&rows);
    vx_release(page);
    return code;
}
