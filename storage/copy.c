#include "storage/copy.h"

#include <stdlib.h>

#include "doc/generator.h"
#include "doc/summary.h"
#include "storage/pointers.h"
#include "storage/root.h"
#include "storage/visited.h"

enum vx_code vx_copier_open(struct vx_copier *copier, struct vx_parts *from, const char *folder,
                            uint32_t first_file, struct vx_error *error)
{
    *copier =
        (struct vx_copier){.from = from, .target.folder = strdup(folder), .writer.descriptor = -1};
    if (!copier->target.folder)
        return vx_out_of_memory(error);
    copier->target.is_anchored = true; /* A draft counts only once it has been moved. */
    VX_TRY(vx_visited_open(&copier->copied, error));
    VX_TRY(vx_remove_folder(folder, error));
    return vx_region_writer_open(&copier->writer, &copier->target, first_file, error);
}

static enum vx_code forward(struct vx_copier *copier, struct vx_part **slot, struct vx_work *work);

static enum vx_code copy_node(struct vx_copier *copier, struct vx_part *part,
                              struct vx_address *address, struct vx_work *work)
{
    struct vx_node *node = NULL, *twin = vx_node_new(part->origin, part->height);
    enum vx_code code = twin ? vx_load_node(part, work, &node) : vx_out_of_memory(work->error);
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

static enum vx_code copy_record(struct vx_copier *copier, struct vx_part *part,
                                struct vx_address *address, struct vx_work *work)
{
    struct vx_str stream;
    VX_TRY(vx_spend(work, VX_COST_PART));
    if (part->kind == VX_NODE)
        return copy_node(copier, part, address, work);
    if (!part->is_stub)
        return vx_append_leaf(&copier->writer, part, address, work);
    VX_TRY(vx_region_read(&copier->from->regions, vx_address_of(part), part->kind, &copier->space,
                          &stream, work->error));
    return vx_region_append(&copier->writer, part->kind, stream, address, work->error);
}

/* A part that is not saved goes by its place in memory, as no file has the number 0. */
static struct vx_address identity_of(const struct vx_part *part)
{
    uint64_t place = (uintptr_t)part;
    return part->is_stub
               ? vx_address_of(part)
               : (struct vx_address){.offset = (uint32_t)(place >> 32), .size = (uint32_t)place};
}

/* Replaces a part, unless it is NULL, by the stub of its copy. */
static enum vx_code forward(struct vx_copier *copier, struct vx_part **slot, struct vx_work *work)
{
    if (!*slot)
        return VX_OK;
    struct vx_part *part = vx_part_saved(*slot) ? vx_part_saved(*slot) : *slot;
    struct vx_address address;
    struct vx_summary summary;
    if (vx_is_generated(part))
        address = vx_address_of(part);
    else
        VX_TRY(vx_visited_find(copier->copied, identity_of(part), &address, work->error));
    if (!address.file && !vx_is_generated(part)) {
        VX_TRY(copy_record(copier, part, &address, work));
        VX_TRY(vx_visited_add(copier->copied, identity_of(part), address, work->error));
    }
    VX_TRY(vx_summarize(part, work, &summary));
    struct vx_part *copy = vx_stub_new(part, &summary, address);
    if (!copy)
        return vx_out_of_memory(work->error);
    vx_release(*slot);
    *slot = copy;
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
    struct vx_part *stub = vx_retain(layer->record);
    enum vx_code code = forward(copier, &stub, work);
    if (code == VX_OK)
        code = vx_layer_write(layer, &layer->fields, work->error);
    if (code == VX_OK)
        atomic_store(&layer->record->part.saved, vx_retain(stub));
    vx_release(stub);
    return code;
}

enum vx_code vx_copy_version(struct vx_copier *copier, struct vx_doc *doc,
                             struct vx_address *address, struct vx_work *work)
{
    for (uint32_t i = 0; i < doc->count; i++) {
        VX_TRY(forward_fields(copier, &doc->layers[i], work));
        VX_TRY(forward(copier, &doc->layers[i].chunks, work));
        VX_TRY(forward(copier, &doc->layers[i].observed, work));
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
    enum vx_code code = doc ? vx_load_root(copier->from, *address, doc, work->error)
                            : vx_out_of_memory(work->error);
    if (code == VX_OK)
        code = vx_copy_version(copier, doc, address, work);
    vx_doc_release(doc);
    return code;
}

void vx_copier_free(struct vx_copier *copier)
{
    struct vx_error ignored;
    vx_db_close(copier->copied);
    vx_region_writer_free(&copier->writer);
    vx_buf_free(&copier->space);
    if (copier->target.folder)
        vx_remove_folder(copier->target.folder, &ignored);
    free(copier->target.folder);
}
