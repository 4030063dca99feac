#include "doc/mesh_table.h"

#include <stdint.h>
#include <uthash.h>

struct vx_mesh_entry {
    UT_hash_handle hh;
    uint64_t value[]; /* The key follows it. */
};

void *vx_mesh_table_find(const struct vx_mesh_table *table, struct vx_str key)
{
    struct vx_mesh_entry *entry = NULL;
    HASH_FIND(hh, table->entries, key.bytes, (unsigned)key.size, entry);
    return entry ? entry->value : NULL;
}

void *vx_mesh_table_add(struct vx_mesh_table *table, struct vx_str key, const void *value,
                        size_t size)
{
    struct vx_mesh_entry *entry = vx_arena_alloc(&table->arena, sizeof *entry + size + key.size);
    if (!entry)
        return NULL;
    char *bytes = memcpy(entry->value, value, size);
    memcpy(bytes + size, key.bytes, key.size);
    HASH_ADD_KEYPTR(hh, table->entries, bytes + size, (unsigned)key.size, entry);
    return entry->hh.tbl ? entry->value : NULL;
}

void vx_mesh_table_free(struct vx_mesh_table *table)
{
    HASH_CLEAR(hh, table->entries);
    vx_arena_free(&table->arena);
}
