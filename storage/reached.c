#include "storage/reached.h"

#include "storage/parts.h"
#include "storage/visited.h"
#include "storage/walk.h"

enum {
    CACHE_BYTES = 4 << 20 /* For the layers' fields, which each root loads. */
};

struct reaching {
    struct vx_walk walk;
    struct vx_parts parts;
    struct vx_db *visited;
    vx_record_visitor *visit;
    void *context;
};

static enum vx_code enter(struct vx_walk *walk, struct vx_part *stub, struct vx_part **loaded)
{
    struct reaching *reaching = (struct reaching *)walk;
    struct vx_address address = vx_address_of(stub), known;
    VX_TRY(vx_spend(&walk->work, VX_COST_PART));
    VX_TRY(vx_visited_find(reaching->visited, address, &known, walk->work.error));
    if (known.file)
        return VX_OK;
    VX_TRY(vx_visited_add(reaching->visited, address, address, walk->work.error));
    VX_TRY(reaching->visit(reaching->context, address, stub->kind));
    return stub->kind == VX_NODE ? vx_load(stub, &walk->work, loaded) : VX_OK;
}

static enum vx_code reach_from(struct reaching *reaching, struct vx_address root)
{
    struct vx_error *error = reaching->walk.work.error;
    VX_TRY(reaching->visit(reaching->context, root, VX_ROOT_RECORD));
    struct vx_doc *doc = vx_doc_new();
    enum vx_code code =
        doc ? vx_load_root(&reaching->parts, root, doc, error) : vx_out_of_memory(error);
    if (code == VX_OK)
        code = vx_walk_version(&reaching->walk, doc);
    vx_doc_release(doc);
    return code;
}

enum vx_code vx_visit_reached(const struct vx_buf *roots, const struct vx_regions *regions,
                              vx_record_visitor *visit, void *context, struct vx_work *work)
{
    struct vx_cache cache;
    vx_cache_init(&cache, CACHE_BYTES);
    struct reaching reaching = {.walk = {enter, .work = *work},
                                .parts = {.stored.source.load = vx_load_part,
                                          .regions.folder = regions->folder,
                                          .cache = &cache,
                                          .unwritten_from = UINT64_MAX},
                                .visit = visit,
                                .context = context};
    reaching.walk.work.source = &reaching.parts.stored.source;
    enum vx_code code = vx_visited_open(&reaching.visited, work->error);
    const struct vx_root_row *all = VX_ITEMS(roots, struct vx_root_row);
    for (size_t i = 0; code == VX_OK && i < VX_COUNT(roots, *all); i++)
        code = reach_from(&reaching, all[i].address);
    vx_db_close(reaching.visited);
    vx_cache_clear(&cache, &reaching.parts.shelf);
    return code;
}
