#include "storage/copy.h"

#include <stdlib.h>

#include <uthash.h>

#include "storage/pointers.h"
#include "storage/root.h"

struct vx_copied {
    UT_hash_handle hh;
    struct vx_address old, new;
};

enum vx_code vx_copier_open(struct vx_copier *copier, struct vx_parts *from, const char *folder,
                            uint32_t first_file, struct vx_error *error)
{
    *copier =
        (struct vx_copier){.from = from, .target.folder = strdup(folder), .writer.descriptor = -1};
    if (!copier->target.folder)
        return vx_out_of_memory(error);
    copier->target.is_anchored = true; /* A draft counts only once it has been moved. */
    VX_TRY(vx_remove_folder(folder, error));
    return vx_region_writer_open(&copier->writer, &copier->target, first_file, error);
}

static enum vx_code forward(struct vx_copier *copier, struct vx_part **stub, struct vx_work *work);

static enum vx_code copy_node(struct vx_copier *copier, struct vx_part *stub,
                              struct vx_address *address, struct vx_work *work)
{
    struct vx_node *node = NULL, *twin = vx_node_new(stub->origin, stub->height);
    enum vx_code code = twin ? vx_load_node(stub, work, &node) : vx_out_of_memory(work->error);
    for (unsigned slot = 0; code == VX_OK && slot < VX_NODE_SLOTS; slot++) {
        twin->children[slot] = vx_retain(node->children[slot]);
        code = forward(copier, &twin->children[slot], work);
    }
    if (code == VX_OK) {
        struct vx_buf plain = {0};
        vx_put_node(&plain, twin);
        code = vx_region_append_plain(&copier->writer, VX_NODE, &plain, address, work->error);
    }
    vx_release(node);
    vx_release(twin);
    return code;
}

static enum vx_code copy_record(struct vx_copier *copier, struct vx_part *stub,
                                struct vx_address *address, struct vx_work *work)
{
    struct vx_str stream;
    VX_TRY(vx_spend(work, VX_COST_PART));
    if (stub->kind == VX_NODE)
        return copy_node(copier, stub, address, work);
    VX_TRY(vx_region_read(&copier->from->regions, vx_address_of(stub), stub->kind, &copier->space,
                          &stream, work->error));
    return vx_region_append(&copier->writer, stub->kind, stream, address, work->error);
}

/* Replaces a stub, or NULL, by that of its copy. */
static enum vx_code forward(struct vx_copier *copier, struct vx_part **stub, struct vx_work *work)
{
    if (!*stub)
        return VX_OK;
    struct vx_address old = vx_address_of(*stub), new;
    struct vx_copied *known = NULL;
    HASH_FIND(hh, copier->copied, &old, sizeof old, known);
    if (!known) {
        VX_TRY(copy_record(copier, *stub, &new, work));
        if (!(known = malloc(sizeof *known)))
            return vx_out_of_memory(work->error);
        *known = (struct vx_copied){.old = old, .new = new};
        HASH_ADD(hh, copier->copied, old, sizeof old, known);
        if (!known->hh.tbl) {
            free(known);
            return vx_out_of_memory(work->error);
        }
    }
    struct vx_part *copy = vx_stub_new(*stub, &(*stub)->summary, known->new);
    if (!copy)
        return vx_out_of_memory(work->error);
    vx_release(*stub);
    *stub = copy;
    return VX_OK;
}

static enum vx_code forward_table(struct vx_copier *copier, struct vx_table *table,
                                  struct vx_work *work)
{
    VX_TRY(forward(copier, &table->rows, work));
    return forward(copier, &table->places, work);
}

/* The loaded record is shared with the cache, so the new stub goes on a copy of it. */
static enum vx_code forward_fields(struct vx_copier *copier, struct vx_layer *layer,
                                   struct vx_work *work)
{
    struct vx_part *stub = vx_retain(vx_part_saved(&layer->record->part));
    enum vx_code code = forward(copier, &stub, work);
    if (code == VX_OK)
        code = vx_layer_write(layer, &layer->fields, work->error);
    if (code == VX_OK)
        atomic_store(&layer->record->part.saved, vx_retain(stub));
    vx_release(stub);
    return code;
}

static enum vx_code copy_doc(struct vx_copier *copier, struct vx_doc *doc,
                             struct vx_address *address, struct vx_work *work)
{
    VX_TRY(vx_load_root(copier->from, *address, doc, work->error));
    for (uint32_t i = 0; i < doc->count; i++) {
        VX_TRY(forward_fields(copier, &doc->layers[i], work));
        VX_TRY(forward(copier, &doc->layers[i].chunks, work));
        VX_TRY(forward_table(copier, &doc->layers[i].objects, work));
    }
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        VX_TRY(forward_table(copier, &doc->lists[kind], work));
    struct vx_buf root = {0};
    vx_put_root(&root, doc);
    return vx_region_append_plain(&copier->writer, VX_ROOT_RECORD, &root, address, work->error);
}

enum vx_code vx_copy_root(struct vx_copier *copier, struct vx_address *address,
                          struct vx_work *work)
{
    struct vx_doc *doc = vx_doc_new();
    enum vx_code code = doc ? copy_doc(copier, doc, address, work) : vx_out_of_memory(work->error);
    vx_doc_release(doc);
    return code;
}

void vx_copier_free(struct vx_copier *copier)
{
    struct vx_error ignored;
    struct vx_copied *known = copier->copied;
    HASH_CLEAR(hh, copier->copied);
    for (struct vx_copied *next = NULL; known; known = next) {
        next = known->hh.next;
        free(known);
    }
    vx_region_writer_free(&copier->writer);
    vx_buf_free(&copier->space);
    if (copier->target.folder)
        vx_remove_folder(copier->target.folder, &ignored);
    free(copier->target.folder);
}
