/* `count`. */
#include <stdlib.h>

#include "doc/pack.h"
#include "doc/query.h"

/* Counts by block id, in pages that exist only for the ids that occur. */
enum {
    PAGE_IDS = 2048,
    PAGES = (VX_MAX_BLOCK_ID + 1) / PAGE_IDS,
};

struct tally {
    struct vx_work *work;
    uint64_t *pages[PAGES];
};

static enum vx_code add(struct tally *tally, vx_cell cell, unsigned count)
{
    if (cell == VX_AIR || count == 0)
        return VX_OK;
    uint32_t id = vx_block_of(vx_first(cell));
    uint64_t **page = &tally->pages[id / PAGE_IDS];
    if (!*page) {
        VX_TRY(vx_spend(tally->work, VX_COST_GRID));
        if (!(*page = calloc(PAGE_IDS, sizeof **page)))
            return vx_out_of_memory(tally->work->error);
    }
    (*page)[id % PAGE_IDS] += count;
    return VX_OK;
}

static enum vx_code count_tile(void *context, const struct vx_tile *tile)
{
    struct tally *tally = context;
    if (tile->chunk && vx_box_equal(tile->clip, vx_whole_chunk())) {
        for (unsigned entry = 0; entry < tile->chunk->palette_size; entry++)
            VX_TRY(add(tally, tile->chunk->palette[entry], tile->chunk->uses[entry]));
        return vx_spend(tally->work, (size_t)VX_COST_VALUE * tile->chunk->palette_size);
    }
    vx_cell last = VX_AIR;
    unsigned run = 0;
    VX_EACH_POINT(at, tile->clip) {
        vx_cell cell = vx_tile_get(tile, vx_index_of(at));
        if (cell != last) {
            VX_TRY(add(tally, last, run));
            last = cell;
            run = 0;
        }
        run++;
    }
    VX_TRY(add(tally, last, run));
    return vx_spend(tally->work, VX_COST_GRID);
}

static void put_tally(struct vx_buf *out, const struct tally *tally)
{
    uint64_t total = 0;
    size_t kinds = 0;
    vx_put_map(out, 2);
    size_t mark = vx_open_array(vx_key(out, "blocks"));
    for (size_t page = 0; page < PAGES; page++) {
        for (size_t i = 0; tally->pages[page] && i < PAGE_IDS; i++) {
            if (!tally->pages[page][i])
                continue;
            vx_put_array(out, 2);
            vx_put_uint(out, page * PAGE_IDS + i);
            vx_put_uint(out, tally->pages[page][i]);
            total += tally->pages[page][i];
            kinds++;
        }
    }
    vx_close_array(out, mark, kinds);
    vx_put_uint(vx_key(out, "total"), total);
}

enum vx_code vx_query_count(struct vx_query *query)
{
    struct vx_box box;
    VX_TRY(vx_query_box(query, VX_OPTIONAL, &box));
    VX_TRY(vx_spend(query->work, VX_COST_GRID));
    struct tally tally = {.work = query->work};
    struct vx_scan scan = {.work = query->work, .visit = count_tile, .context = &tally};
    enum vx_code code = vx_query_scan(query, &scan, box);
    if (code == VX_OK)
        put_tally(query->out, &tally);
    for (size_t page = 0; page < PAGES; page++)
        if (tally.pages[page])
            free(tally.pages[page]);
    return code;
}
