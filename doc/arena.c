#include "doc/arena.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    FIRST_BLOCK_BYTES = 1000,
    LARGEST_BLOCK_BYTES = 256 << 10,
};

struct vx_arena_block {
    struct vx_arena_block *older;
    size_t capacity;
    uint64_t bytes[];
};

static bool add_block(struct vx_arena *arena, size_t size)
{
    size_t capacity = arena->newest ? arena->newest->capacity * 2 : FIRST_BLOCK_BYTES;
    if (capacity > LARGEST_BLOCK_BYTES)
        capacity = LARGEST_BLOCK_BYTES;
    if (capacity < size)
        capacity = size;
    struct vx_arena_block *block = malloc(sizeof *block + capacity);
    if (!block)
        return false;
    block->older = arena->newest;
    block->capacity = capacity;
    arena->newest = block;
    arena->used = 0;
    return true;
}

void *vx_arena_alloc(struct vx_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if ((!arena->newest || arena->newest->capacity - arena->used < size) && !add_block(arena, size))
        return NULL;
    void *piece = (char *)arena->newest->bytes + arena->used;
    arena->used += size;
    return piece;
}

struct vx_str vx_arena_copy(struct vx_arena *arena, struct vx_str str)
{
    char *copy = vx_arena_alloc(arena, str.size + 1);
    if (copy) {
        if (str.size)
            memcpy(copy, str.bytes, str.size);
        copy[str.size] = '\0';
    }
    return (struct vx_str){copy, str.size};
}

static void free_blocks(struct vx_arena_block **blocks)
{
    while (*blocks) {
        struct vx_arena_block *block = *blocks;
        *blocks = block->older;
        free(block);
    }
}

void vx_arena_reset(struct vx_arena *arena)
{
    bool keep = arena->newest && arena->newest->capacity <= LARGEST_BLOCK_BYTES;
    free_blocks(keep ? &arena->newest->older : &arena->newest);
    arena->used = 0;
}

void vx_arena_free(struct vx_arena *arena)
{
    free_blocks(&arena->newest);
    arena->used = 0;
}
