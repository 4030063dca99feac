/* Memory that is handed out piece by piece and given back at once. Zeroed, an arena is empty. */
#pragma once

#include <stddef.h>

#include "doc/str.h"

struct vx_arena {
    struct vx_arena_block *newest;
    size_t used; /* Of the newest block. */
};

/* Gives `size` bytes, aligned for a pointer or a 64-bit number, or NULL. */
void *vx_arena_alloc(struct vx_arena *arena, size_t size);

/* Copies `str` and puts a NUL behind it. The copy's `bytes` is NULL if memory ran out. */
struct vx_str vx_arena_copy(struct vx_arena *arena, struct vx_str str);

/* Takes everything back, but keeps a modest block for the next use. */
void vx_arena_reset(struct vx_arena *arena);

void vx_arena_free(struct vx_arena *arena);
