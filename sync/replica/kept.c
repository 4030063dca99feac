#include "sync/replica/kept.h"

#include <stdlib.h>

#include <xxhash.h>

#include "doc/bytes.h"
#include "doc/pack.h"

#define MAGIC "voxsync edits"

enum {
    VERSION = 1,
    HEAD_BYTES = 8,        /* A record's size and checksum. */
    SLACK_BYTES = 1 << 20, /* Settled submits may take this much more than the open ones. */
};

static size_t begin_record(struct vx_buf *out, size_t items)
{
    size_t mark = out->size;
    vx_buf_append(out, (char[HEAD_BYTES]){0}, HEAD_BYTES);
    vx_put_array(out, items);
    return mark;
}

static void end_record(struct vx_buf *out, size_t mark)
{
    if (out->failed)
        return;
    uint8_t *head = (uint8_t *)out->bytes + mark;
    size_t size = out->size - mark - HEAD_BYTES;
    vx_write_le(vx_write_le(head, size, 4), XXH3_64bits(head + HEAD_BYTES, size), 4);
}

static void put_owner(struct vx_buf *out, const struct vx_owner *owner)
{
    size_t mark = begin_record(out, 5);
    vx_put_text(out, MAGIC);
    vx_put_uint(out, VERSION);
    vx_put_str(out, vx_name_str(&owner->document));
    vx_put_str(out, vx_name_str(&owner->client_id));
    vx_put_str(out, vx_name_str(&owner->user));
    end_record(out, mark);
}

enum vx_saving vx_kept_save(struct vx_kept *kept, const struct vx_owner *owner,
                            const struct vx_queue *queue, struct vx_buf *out)
{
    if (kept->is_replacing)
        return VX_SAVE_NOTHING;
    size_t start = out->size;
    if (!kept->is_appendable || kept->bytes > 2 * queue->bytes + SLACK_BYTES) {
        *kept = (struct vx_kept){.is_appendable = true, .is_replacing = true};
        put_owner(out, owner);
    }
    /* This comes first, so that no cut leaves a gap in the numbers. */
    if (kept->settled_seq != queue->settled_seq) {
        size_t mark = begin_record(out, 1);
        vx_put_uint(out, kept->settled_seq = queue->settled_seq);
        end_record(out, mark);
    }
    for (const struct vx_operation *submit = vx_queue_after(queue, kept->ordinal); submit;
         submit = submit->next) {
        size_t mark = begin_record(out, 3);
        vx_put_uint(out, submit->seq);
        vx_put_str(out, submit->name);
        vx_put_bin(out, submit->body);
        end_record(out, mark);
    }
    kept->ordinal = queue->last_ordinal;
    kept->bytes += out->size - start;
    return kept->is_replacing                 ? VX_SAVE_REPLACE
           : out->size > start || out->failed ? VX_SAVE_APPEND
                                              : VX_SAVE_NOTHING;
}

/* Gives VX_STOP unless a whole record comes next. */
static enum vx_code next_record(struct vx_str *rest, struct vx_arena *arena,
                                struct vx_value *record, struct vx_error *error)
{
    if (rest->size < HEAD_BYTES || vx_read_le(rest->bytes, 4) > rest->size - HEAD_BYTES)
        return VX_STOP;
    struct vx_str bytes = {rest->bytes + HEAD_BYTES, vx_read_le(rest->bytes, 4)};
    if (vx_read_le(rest->bytes + 4, 4) != (uint32_t)XXH3_64bits(bytes.bytes, bytes.size))
        return VX_STOP;
    *rest = (struct vx_str){bytes.bytes + bytes.size, rest->size - HEAD_BYTES - bytes.size};
    vx_arena_reset(arena);
    return vx_value_parse(bytes, arena, record, error);
}

static enum vx_code take_owner(const struct vx_value *record, struct vx_owner *owner,
                               struct vx_error *error)
{
    static const enum vx_type types[] = {VX_STR, VX_INT, VX_STR, VX_STR, VX_STR};
    const struct vx_value *items = record->items;
    bool is_ours = record->type == VX_ARRAY && record->size >= 2 && items[0].type == VX_STR &&
                   items[1].type == VX_INT && vx_str_is(vx_value_str(items), MAGIC);
    if (is_ours && items[1].integer > VERSION)
        return vx_fail(error, VX_STORAGE, "the kept edits are from a later version of voxsync");
    if (!is_ours || !vx_value_has_shape(record, types, 5))
        return vx_fail(error, VX_STORAGE, "this is no file of kept edits, or a damaged one");
    vx_name_set(&owner->document, vx_value_str(&items[2]));
    vx_name_set(&owner->client_id, vx_value_str(&items[3]));
    vx_name_set(&owner->user, vx_value_str(&items[4]));
    return VX_OK;
}

static enum vx_code take_record(const struct vx_value *record, struct vx_arena *arena,
                                struct vx_queue *queue, struct vx_error *error)
{
    static const enum vx_type types[] = {VX_INT, VX_STR, VX_BIN};
    const struct vx_value *items = record->items;
    if (vx_value_has_shape(record, types, 1)) {
        uint64_t seq = (uint64_t)items->integer;
        while (queue->submits && queue->submits->seq && queue->submits->seq <= seq)
            free(vx_queue_pop_submit(queue));
        queue->settled_seq = seq;
        queue->last_seq = seq > queue->last_seq ? seq : queue->last_seq;
        return VX_OK;
    }
    bool is_submit = vx_value_has_shape(record, types, 3);
    queue->inherits_seq |= is_submit && !items->integer;
    if (!is_submit || (uint64_t)items->integer != (queue->inherits_seq ? 0 : queue->last_seq + 1))
        return vx_fail(error, VX_STORAGE, "the kept edits are out of order");
    /* They go into a frame as they are, and the server would hang up on it each time. */
    struct vx_value commands;
    enum vx_code code = vx_value_parse(vx_value_str(&items[2]), arena, &commands, error);
    if (code != VX_OK)
        return code == VX_BUSY ? code : vx_fail(error, VX_STORAGE, "a kept edit is malformed");
    return vx_queue_submit(queue, vx_value_str(&items[1]), vx_value_str(&items[2]), 0, error);
}

enum vx_code vx_kept_restore(struct vx_str bytes, struct vx_owner *owner, struct vx_queue *queue,
                             struct vx_error *error)
{
    struct vx_arena arena = {0};
    struct vx_value record = {0};
    enum vx_code code = next_record(&bytes, &arena, &record, error);
    if (code != VX_BUSY)
        code = take_owner(code == VX_OK ? &record : &(struct vx_value){0}, owner, error);
    queue->inherits_seq = false;
    while (code == VX_OK && (code = next_record(&bytes, &arena, &record, error)) == VX_OK)
        code = take_record(&record, &arena, queue, error);
    /* A submit that a crash took off the end may have reached the server. */
    queue->inherits_seq = true;
    vx_arena_free(&arena);
    return code == VX_STOP ? VX_OK : code;
}
