/* The bytes in which a replica's open submits outlive it. docs/replica.md has the format. */
#pragma once

#include "doc/fields.h"
#include "sync/replica/queue.h"
#include "sync/replica/replica.h"

struct vx_name {
    char text[VX_MAX_NAME_BYTES + 1];
    size_t size;
};

/* A longer one is cut. */
static inline void vx_name_set(struct vx_name *name, struct vx_str text)
{
    name->size = text.size < VX_MAX_NAME_BYTES ? text.size : VX_MAX_NAME_BYTES;
    memcpy(name->text, text.size ? text.bytes : "", name->size);
    name->text[name->size] = '\0';
}

static inline struct vx_str vx_name_str(const struct vx_name *name)
{
    return (struct vx_str){name->text, name->size};
}

/* Whose submits they are. The user is empty until a welcome has named one. */
struct vx_owner {
    struct vx_name document, client_id, user;
};

/* How far the host's copy has come. Zeroed, it has none. */
struct vx_kept {
    bool is_appendable;
    bool is_replacing;
    uint64_t ordinal, settled_seq;
    size_t bytes;
};

/* Fills an empty queue, and says whose it is. */
enum vx_code vx_kept_restore(struct vx_str bytes, struct vx_owner *owner, struct vx_queue *queue,
                             struct vx_error *error);

enum vx_saving vx_kept_save(struct vx_kept *kept, const struct vx_owner *owner,
                            const struct vx_queue *queue, struct vx_buf *out);
