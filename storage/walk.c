#include "storage/walk.h"

#include "doc/generator.h"
#include "doc/tree.h"

static enum vx_code walk_tree(struct vx_walk *walk, struct vx_part *stub)
{
    if (!stub || vx_is_generated(stub))
        return VX_OK;
    struct vx_part *loaded = NULL;
    enum vx_code code = walk->enter(walk, stub, &loaded);
    bool is_node = loaded && loaded->kind == VX_NODE;
    for (unsigned slot = 0; code == VX_OK && is_node && slot < VX_NODE_SLOTS; slot++)
        code = walk_tree(walk, ((struct vx_node *)loaded)->children[slot]);
    if (code == VX_OK && loaded && walk->leave)
        walk->leave(walk, stub);
    vx_release(loaded);
    return code;
}

static enum vx_code walk_table(struct vx_walk *walk, const struct vx_table *table)
{
    VX_TRY(walk_tree(walk, table->rows));
    return walk_tree(walk, table->places);
}

enum vx_code vx_walk_version(struct vx_walk *walk, const struct vx_doc *doc)
{
    for (uint32_t i = 0; i < doc->count; i++) {
        VX_TRY(walk_tree(walk, vx_part_saved(&doc->layers[i].record->part)));
        VX_TRY(walk_tree(walk, doc->layers[i].chunks));
        VX_TRY(walk_tree(walk, doc->layers[i].observed));
        VX_TRY(walk_table(walk, &doc->layers[i].objects));
    }
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        VX_TRY(walk_table(walk, &doc->lists[kind]));
    return VX_OK;
}
