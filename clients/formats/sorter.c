#include "formats/sorter.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/files.h"
#include "formats/window.h"

enum {
    BATCH_BYTES = 2 << 20,
    FAN_IN = 256,
    CURSOR_STEP = 8 << 10,
};

/* What stands before a record's bytes. */
struct head {
    struct vx_point at;
    uint32_t rank, tag, size;
};

struct cursor {
    struct vx_window window;
    uint64_t offset; /* Of `head`. Earlier batches lie earlier in the file. */
    struct head head;
};

static bool has_higher_bit(uint32_t a, uint32_t b)
{
    return a > b && (a ^ b) > b;
}

static int compare_heads(const struct head *a, const struct head *b)
{
    /* The axis that differs in the highest bit decides. */
    uint32_t x = (uint32_t)(a->at.x ^ b->at.x), y = (uint32_t)(a->at.y ^ b->at.y),
             z = (uint32_t)(a->at.z ^ b->at.z);
    if (has_higher_bit(x, y | z))
        return a->at.x < b->at.x ? -1 : 1;
    if (has_higher_bit(z, y))
        return a->at.z < b->at.z ? -1 : 1;
    if (y)
        return a->at.y < b->at.y ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static struct head head_at(const char *bytes)
{
    struct head head;
    memcpy(&head, bytes, sizeof head);
    return head;
}

static struct vx_sorted record_at(const char *bytes)
{
    struct head head = head_at(bytes);
    return (struct vx_sorted){head.at, head.rank, head.tag, {bytes + sizeof head, head.size}};
}

static int compare_held(const void *first, const void *second, void *held)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    struct head heads[] = {head_at((char *)held + a), head_at((char *)held + b)};
    int order = compare_heads(&heads[0], &heads[1]);
    return order ? order : (a > b) - (a < b);
}

static void sort_held(struct vx_sorter *sorter)
{
    if (sorter->order.size)
        qsort_r(sorter->order.bytes, VX_COUNT(&sorter->order, uint32_t), sizeof(uint32_t),
                compare_held, sorter->held.bytes);
}

static enum vx_code put(struct vx_sorter *sorter, const char *record, struct vx_error *error)
{
    size_t size = sizeof(struct head) + head_at(record).size;
    if (!sorter->file)
        VX_TRY(vx_open_scratch(&sorter->file, error));
    sorter->file_size += size;
    return fwrite_unlocked(record, 1, size, sorter->file) == size ? VX_OK : vx_fail_scratch(error);
}

static enum vx_code end_batch(struct vx_sorter *sorter, struct vx_error *error)
{
    vx_buf_append(&sorter->batch_ends, &sorter->file_size, sizeof sorter->file_size);
    return fflush(sorter->file) == 0 ? vx_buf_check(&sorter->batch_ends, error)
                                     : vx_fail_scratch(error);
}

static enum vx_code spill(struct vx_sorter *sorter, struct vx_error *error)
{
    sort_held(sorter);
    for (size_t i = 0; i < VX_COUNT(&sorter->order, uint32_t); i++)
        VX_TRY(put(sorter, sorter->held.bytes + VX_ITEMS(&sorter->order, uint32_t)[i], error));
    sorter->held.size = sorter->order.size = 0;
    return end_batch(sorter, error);
}

enum vx_code vx_sorter_add(struct vx_sorter *sorter, const struct vx_sorted *record,
                           struct vx_error *error)
{
    assert(record->bytes.size <= VX_MAX_SORTED_BYTES && !sorter->given);
    struct head head = {record->at, record->rank, record->tag, (uint32_t)record->bytes.size};
    size_t room = sorter->batch_bytes ? sorter->batch_bytes : BATCH_BYTES;
    if (sorter->held.size && sorter->held.size + sizeof head + head.size > room)
        VX_TRY(spill(sorter, error));
    vx_buf_append(&sorter->order, &(uint32_t){(uint32_t)sorter->held.size}, sizeof(uint32_t));
    vx_buf_append(&sorter->held, &head, sizeof head);
    vx_buf_append_str(&sorter->held, record->bytes);
    sorter->added++;
    return sorter->held.failed || sorter->order.failed ? vx_out_of_memory(error) : VX_OK;
}

static bool comes_before(const struct cursor *a, const struct cursor *b)
{
    int order = compare_heads(&a->head, &b->head);
    return order ? order < 0 : a->offset < b->offset;
}

static void sink(struct vx_buf *cursors, size_t at)
{
    struct cursor *heap = VX_ITEMS(cursors, struct cursor), sinking = heap[at];
    size_t count = VX_COUNT(cursors, struct cursor);
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &sinking))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static enum vx_code look(struct cursor *cursor, size_t size, const char **bytes,
                         struct vx_error *error)
{
    struct vx_str view;
    enum vx_code code = vx_window_view(&cursor->window, cursor->offset, size, &view, error);
    if (code == VX_STORAGE)
        vx_error_prefix(error, "a temporary file");
    *bytes = view.bytes;
    return code;
}

static enum vx_code read_head(struct cursor *cursor, struct vx_error *error)
{
    const char *bytes = NULL;
    VX_TRY(look(cursor, sizeof cursor->head, &bytes, error));
    cursor->head = head_at(bytes);
    return VX_OK;
}

static enum vx_code begin_merge(struct vx_sorter *sorter, size_t first, size_t count,
                                struct vx_error *error)
{
    const uint64_t *ends = VX_ITEMS(&sorter->batch_ends, uint64_t);
    for (size_t i = first; i < first + count; i++) {
        struct cursor cursor = {.window = {fileno(sorter->file), .end = ends[i], CURSOR_STEP},
                                .offset = i ? ends[i - 1] : 0};
        vx_buf_append(&sorter->cursors, &cursor, sizeof cursor);
        VX_TRY(vx_buf_check(&sorter->cursors, error));
        VX_TRY(read_head(&VX_ITEMS(&sorter->cursors, struct cursor)[i - first], error));
    }
    for (size_t i = count / 2; i-- > 0;)
        sink(&sorter->cursors, i);
    return VX_OK;
}

static enum vx_code peek(struct vx_sorter *sorter, const char **record, struct vx_error *error)
{
    struct cursor *top = VX_ITEMS(&sorter->cursors, struct cursor);
    return look(top, sizeof top->head + top->head.size, record, error);
}

static enum vx_code pop(struct vx_sorter *sorter, struct vx_error *error)
{
    struct cursor *top = VX_ITEMS(&sorter->cursors, struct cursor);
    top->offset += sizeof top->head + top->head.size;
    if (top->offset < top->window.end) {
        VX_TRY(read_head(top, error));
    } else {
        vx_buf_free(&top->window.bytes);
        sorter->cursors.size -= sizeof *top;
        *top = top[VX_COUNT(&sorter->cursors, struct cursor)];
    }
    sink(&sorter->cursors, 0);
    return VX_OK;
}

/* Makes one batch in `fewer` of each `fan_in` batches. */
static enum vx_code merge_into(struct vx_sorter *sorter, size_t fan_in, struct vx_sorter *fewer,
                               struct vx_error *error)
{
    size_t count = VX_COUNT(&sorter->batch_ends, uint64_t);
    for (size_t first = 0; first < count; first += fan_in) {
        VX_TRY(begin_merge(sorter, first, MIN(fan_in, count - first), error));
        while (sorter->cursors.size) {
            const char *record = NULL;
            VX_TRY(peek(sorter, &record, error));
            VX_TRY(put(fewer, record, error));
            VX_TRY(pop(sorter, error));
        }
        VX_TRY(end_batch(fewer, error));
    }
    return VX_OK;
}

static enum vx_code begin_last_merge(struct vx_sorter *sorter, struct vx_error *error)
{
    size_t fan_in = sorter->fan_in ? sorter->fan_in : FAN_IN;
    VX_TRY(spill(sorter, error));
    vx_buf_free(&sorter->held);
    vx_buf_free(&sorter->order);
    while (VX_COUNT(&sorter->batch_ends, uint64_t) > fan_in) {
        struct vx_sorter fewer = {.added = sorter->added};
        enum vx_code code = merge_into(sorter, fan_in, &fewer, error);
        vx_sorter_free(sorter);
        *sorter = fewer;
        VX_TRY(code);
    }
    return begin_merge(sorter, 0, VX_COUNT(&sorter->batch_ends, uint64_t), error);
}

enum vx_code vx_sorter_next(struct vx_sorter *sorter, struct vx_sorted *record,
                            struct vx_error *error)
{
    const char *bytes = NULL;
    if (sorter->given == sorter->added)
        return VX_STOP;
    if (sorter->file) {
        VX_TRY(sorter->given ? pop(sorter, error) : begin_last_merge(sorter, error));
        VX_TRY(peek(sorter, &bytes, error));
    } else {
        if (!sorter->given)
            sort_held(sorter);
        bytes = sorter->held.bytes + VX_ITEMS(&sorter->order, uint32_t)[sorter->given];
    }
    sorter->given++;
    *record = record_at(bytes);
    return VX_OK;
}

void vx_sorter_free(struct vx_sorter *sorter)
{
    for (size_t i = 0; i < VX_COUNT(&sorter->cursors, struct cursor); i++)
        vx_buf_free(&VX_ITEMS(&sorter->cursors, struct cursor)[i].window.bytes);
    if (sorter->file)
        fclose(sorter->file);
    vx_buf_free(&sorter->cursors);
    vx_buf_free(&sorter->batch_ends);
    vx_buf_free(&sorter->held);
    vx_buf_free(&sorter->order);
    *sorter = (struct vx_sorter){0};
}
