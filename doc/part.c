#include "doc/part.h"

#include <stdlib.h>

#include "doc/chunk.h"
#include "doc/summary.h"
#include "doc/tree.h"

void *vx_part_new(enum vx_kind kind, size_t size)
{
    struct vx_part *part = calloc(1, size);
    if (part) {
        atomic_init(&part->refs, 1);
        part->kind = (uint8_t)kind;
    }
    return part;
}

struct vx_record *vx_record_new(struct vx_str bytes)
{
    struct vx_record *record = vx_part_new(VX_RECORD, sizeof *record + bytes.size);
    if (record && bytes.size) {
        record->size = bytes.size;
        memcpy(record->bytes, bytes.bytes, bytes.size);
    }
    return record;
}

struct vx_part *vx_stub_new(const struct vx_part *like, const struct vx_summary *summary,
                            struct vx_address address)
{
    struct vx_stub *stub = vx_part_new(like->kind, sizeof *stub);
    if (!stub)
        return NULL;
    stub->part.is_stub = true;
    stub->part.height = like->height;
    stub->part.origin = like->origin;
    stub->address = address;
    vx_remember_summary(&stub->part, summary);
    return &stub->part;
}

void vx_release(void *any)
{
    struct vx_part *part = any;
    if (!part || atomic_fetch_sub_explicit(&part->refs, 1, memory_order_acq_rel) != 1)
        return;
    if (!part->is_stub && part->kind == VX_CHUNK)
        vx_chunk_drop_contents(any);
    if (!part->is_stub && part->kind == VX_NODE)
        for (unsigned slot = 0; slot < VX_NODE_SLOTS; slot++)
            vx_release(((struct vx_node *)any)->children[slot]);
    vx_release(atomic_load_explicit(&part->saved, memory_order_relaxed));
    free(part);
}

size_t vx_part_bytes(const struct vx_part *part)
{
    if (part->is_stub)
        return sizeof(struct vx_stub);
    if (part->kind == VX_CHUNK)
        return vx_chunk_bytes((const struct vx_chunk *)part);
    if (part->kind == VX_NODE)
        return sizeof(struct vx_node);
    return sizeof(struct vx_record) + ((const struct vx_record *)part)->size;
}
