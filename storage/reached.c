#include "storage/reached.h"

#include <stdlib.h>

#include <uthash.h>

#include "doc/tree.h"
#include "storage/index.h"
#include "storage/parts.h"
#include "storage/root.h"

struct seen {
    UT_hash_handle hh;
    struct vx_address address;
};

struct walk {
    struct vx_parts parts;
    struct vx_work work;
    struct seen *seen;
    struct vx_buf *records;
};

static enum vx_code add(struct walk *walk, struct vx_address address, unsigned kind, bool *is_new)
{
    struct seen *seen = NULL;
    HASH_FIND(hh, walk->seen, &address, sizeof address, seen);
    *is_new = !seen;
    if (seen)
        return VX_OK;
    if (!(seen = malloc(sizeof *seen)))
        return vx_out_of_memory(walk->work.error);
    *seen = (struct seen){.address = address};
    HASH_ADD(hh, walk->seen, address, sizeof address, seen);
    if (!seen->hh.tbl) {
        free(seen);
        return vx_out_of_memory(walk->work.error);
    }
    vx_buf_append(walk->records, &(struct vx_reached){address, kind}, sizeof(struct vx_reached));
    return vx_spend(&walk->work, VX_COST_PART);
}

static enum vx_code add_tree(void *context, struct vx_part *stub)
{
    struct walk *walk = context;
    bool is_new = false;
    if (stub)
        VX_TRY(add(walk, vx_address_of(stub), stub->kind, &is_new));
    if (!is_new || stub->kind != VX_NODE)
        return VX_OK;
    struct vx_node *node = NULL;
    enum vx_code code = vx_load_node(stub, &walk->work, &node);
    for (unsigned slot = 0; code == VX_OK && slot < VX_NODE_SLOTS; slot++)
        code = add_tree(walk, node->children[slot]);
    vx_release(node);
    return code;
}

static enum vx_code add_version(struct walk *walk, struct vx_address root, struct vx_doc *doc)
{
    bool is_new = false;
    VX_TRY(add(walk, root, VX_ROOT_RECORD, &is_new));
    VX_TRY(vx_load_root(&walk->parts, root, doc, walk->work.error));
    return vx_visit_root(doc, add_tree, walk);
}

static enum vx_code add_root(void *context, sqlite3_stmt *row)
{
    struct walk *walk = context;
    struct vx_doc *doc = vx_doc_new();
    enum vx_code code = doc ? add_version(walk, vx_column_address(row, 1), doc)
                            : vx_out_of_memory(walk->work.error);
    vx_doc_release(doc);
    return code;
}

static int compare_places(const void *a, const void *b)
{
    const struct vx_reached *first = a, *second = b;
    uint64_t left = vx_place_of(first->address.file, first->address.offset),
             right = vx_place_of(second->address.file, second->address.offset);
    return (left > right) - (left < right);
}

enum vx_code vx_list_reached(struct vx_db *db, uint64_t doc, const struct vx_regions *regions,
                             struct vx_buf *records, struct vx_work *work)
{
    struct vx_cache cache;
    vx_cache_init(&cache, 0);
    struct walk walk = {.parts = {.stored.source.load = vx_load_part,
                                  .regions.folder = regions->folder,
                                  .cache = &cache,
                                  .unwritten_from = UINT64_MAX},
                        .work = *work,
                        .records = records};
    walk.work.source = &walk.parts.stored.source;
    enum vx_code code =
        vx_db_query(db, "SELECT * FROM roots WHERE key BETWEEN ? AND ?",
                    VX_ARGUMENTS(vx_revision_key(doc, 0), vx_revision_key(doc, VX_MAX_REVISION)),
                    add_root, &walk, work->error);
    vx_cache_clear(&cache, &walk.parts.shelf);
    struct seen *seen = walk.seen;
    HASH_CLEAR(hh, walk.seen);
    for (struct seen *next = NULL; seen; seen = next) {
        next = seen->hh.next;
        free(seen);
    }
    VX_TRY(code);
    if (records->size)
        qsort(records->bytes, VX_COUNT(records, struct vx_reached), sizeof(struct vx_reached),
              compare_places);
    return vx_buf_check(records, work->error);
}
