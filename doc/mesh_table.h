/* A map from bytes to structs that stay where they are until it is freed. Zeroed, it is empty. */
#pragma once

#include "doc/arena.h"

struct vx_mesh_table {
    struct vx_mesh_entry *entries;
    struct vx_arena arena;
};

/* The bytes of a variable that has no padding, as a key. */
#define VX_BYTES_OF(variable) ((struct vx_str){(const char *)&(variable), sizeof(variable)})

/* NULL if the key is not there. */
void *vx_mesh_table_find(const struct vx_mesh_table *table, struct vx_str key);

/* Adds copies of a new key and of `size` bytes at `value`. Gives the copy of the value, or NULL if
 * memory ran out. */
void *vx_mesh_table_add(struct vx_mesh_table *table, struct vx_str key, const void *value,
                        size_t size);

void vx_mesh_table_free(struct vx_mesh_table *table);
