#include "history.h"

#include "doc/carry.h"
#include "must.h"
#include "submits.h"

struct step {
    struct vx_change change;
    struct vx_doc *after;
};

void history_apply(struct history *history, struct vx_doc **doc, struct vx_str submits)
{
    while (submits.size) {
        struct step step = {0};
        apply_next(doc, &submits, &step.change);
        step.after = vx_doc_retain(*doc);
        vx_buf_append(&history->steps, &step, sizeof step);
    }
    must(vx_buf_check(&history->steps, bench_work.error));
}

static struct vx_value *parse_each(struct vx_str bytes, size_t count, struct vx_arena *arena)
{
    struct vx_value *values = vx_arena_alloc(arena, count * sizeof *values);
    require(values, "out of memory");
    for (size_t i = 0; i < count; i++)
        must(vx_value_next(&bytes, arena, &values[i], bench_work.error));
    return values;
}

static void carry_back(struct vx_carry *carry, const struct step *step)
{
    const struct vx_change *change = &step->change;
    if (change->beyond_cells) {
        must(vx_carry_change(carry, step->after, change->before));
        return;
    }
    struct vx_arena arena = {0};
    must(vx_carry_back_cells(
        carry, parse_each(vx_buf_str(&change->commands), change->command_count, &arena),
        change->command_count,
        parse_each(vx_buf_str(&change->old_cells), change->old_cell_count, &arena),
        change->old_cell_count));
    vx_arena_free(&arena);
}

void history_undo(const struct history *history, struct vx_doc **doc)
{
    for (size_t i = VX_COUNT(&history->steps, struct step); i-- > 0;) {
        struct vx_change change = {0};
        must(vx_change_begin(&change, doc, &bench_work));
        struct vx_carry carry = {.doc = *doc, .work = &bench_work};
        carry_back(&carry, &VX_ITEMS(&history->steps, struct step)[i]);
        must(vx_change_end(&change, doc, "undo", VX_OK, &bench_work));
        vx_change_free(&change);
    }
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < VX_COUNT(&history->steps, struct step); i++) {
        struct step *step = &VX_ITEMS(&history->steps, struct step)[i];
        vx_change_free(&step->change);
        vx_doc_release(step->after);
    }
    vx_buf_free(&history->steps);
}
