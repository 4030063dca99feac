#include "sync/search.h"

#include <inttypes.h>

struct searching {
    struct vx_search search;
    uint64_t first, next; /* The revisions that are left. */
    vx_finder *visit;
    void *context;
    struct vx_work *work;
    struct vx_buf found;
};

static enum vx_code lacks(const struct searching *searching)
{
    return vx_fail(searching->work->error, VX_STORAGE, "the log lacks revision %" PRIu64,
                   searching->next);
}

static enum vx_code pass(struct searching *searching, uint64_t last, uint32_t count)
{
    searching->next = last - count;
    return searching->next < searching->first ? VX_STOP : vx_spend(searching->work, VX_COST_PART);
}

static enum vx_code consider(void *context, const struct vx_pack *pack, bool *wanted)
{
    struct searching *searching = context;
    if (pack->last < searching->next)
        return lacks(searching);
    VX_TRY(vx_search_pack(&searching->search, pack, wanted));
    return *wanted ? VX_OK : pass(searching, pack->last, pack->count);
}

static enum vx_code search_row(void *context, const struct vx_log_row *row)
{
    struct searching *searching = context;
    if (row->last < searching->next)
        return lacks(searching);
    VX_TRY(vx_search_row(row, searching->next, vx_search_entry, &searching->search,
                         &searching->found, searching->work->error));
    const struct vx_logged *found = VX_ITEMS(&searching->found, struct vx_logged);
    for (size_t i = VX_COUNT(&searching->found, *found);
         i-- > 0 && found[i].revision >= searching->first;)
        VX_TRY(searching->visit(searching->context, &found[i], row->time_ms));
    return pass(searching, row->last, row->count);
}

enum vx_code vx_search_log(struct vx_stored *stored, struct vx_search search, uint64_t first,
                           uint64_t last, vx_finder *visit, void *context, struct vx_work *work)
{
    if (last < first)
        return VX_OK;
    struct searching searching = {search, first, last, visit, context, .work = work};
    struct vx_backwards backwards = {last, consider, vx_search_filter(&search), search_row,
                                     .context = &searching};
    searching.search.error = work->error;
    enum vx_code code = stored->store->read_back(stored, &backwards, work->error);
    vx_arena_free(&searching.search.arena);
    vx_buf_free(&searching.found);
    if (code == VX_OK && searching.next > backwards.floor)
        return lacks(&searching);
    return code == VX_STOP ? VX_OK : code;
}
