#include "edit.h"

enum {
    PLOT_SIDE = 64,
    PLOTS_PER_ROW = 4,
    STOREY_HEIGHT = 16,
    STOREY_CELLS = PLOT_SIDE * PLOT_SIDE * STOREY_HEIGHT,
    /* Odd, so that its multiples reach each cell of a storey once. */
    SCATTER = 40503,
    BLOCK_KINDS = 7,
};

/* Each author fills a plot of its own, storey by storey. The order within a storey is scattered,
 * because a run of edits in one chunk would flatter a server that keeps chunks. */
static void place_distinct(struct edit *edit)
{
    uint32_t storey = (uint32_t)(edit->index / STOREY_CELLS);
    uint32_t cell = (uint32_t)(edit->index * SCATTER % STOREY_CELLS);
    edit->x = edit->author % PLOTS_PER_ROW * PLOT_SIDE + cell % PLOT_SIDE;
    edit->z = edit->author / PLOTS_PER_ROW * PLOT_SIDE + cell / PLOT_SIDE % PLOT_SIDE;
    edit->y = storey * STOREY_HEIGHT + cell / (PLOT_SIDE * PLOT_SIDE);
    edit->block = 1 + (uint32_t)(edit->index % BLOCK_KINDS);
}

/* Each author alternates between two blocks that nobody else uses, so the cell holds either
 * another author's block or this author's other one. */
static void place_contended(struct edit *edit)
{
    uint32_t cell = (uint32_t)(edit->index % CONTENDED_CELLS);
    edit->x = cell % 4;
    edit->z = cell / 4 % 4;
    edit->y = cell / 16;
    edit->block = 1 + 2 * edit->author + (uint32_t)(edit->index / CONTENDED_CELLS % 2);
}

struct edit edit_at(const struct plan *plan, uint32_t author, uint64_t index)
{
    struct edit edit = {.author = author, .index = index};
    if (plan->contended) {
        place_contended(&edit);
    } else {
        place_distinct(&edit);
    }
    return edit;
}

uint64_t edit_cells_written(const struct plan *plan, uint64_t edits)
{
    return plan->contended ? CONTENDED_CELLS : edits;
}
