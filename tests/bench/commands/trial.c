#include "trial.h"

#include <time.h>

#include "doc/digest.h"
#include "doc/summary.h"
#include "history.h"
#include "must.h"
#include "submits.h"

/* A shorter run is repeated for about this long. */
#define ENOUGH_NS 2e7

struct trial {
    const struct bench_case *of;
    struct vx_doc *start;
    struct vx_buf submits;
    struct history history;
};

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static uint64_t digest_of(const struct vx_doc *doc)
{
    uint64_t digest = 0;
    must(vx_digest(doc, NULL, &bench_work, &digest));
    return digest;
}

static uint64_t voxels_in(const struct vx_doc *doc)
{
    uint64_t voxels = 0;
    for (uint32_t i = 0; i < doc->count; i++) {
        struct vx_summary summary;
        must(vx_summarize(doc->layers[i].chunks, &bench_work, &summary));
        voxels += summary.voxels;
    }
    return voxels;
}

/* Taking the digest works out the summaries that a command leaves to the next checkpoint. */
static struct vx_doc *run(const struct trial *trial)
{
    struct vx_doc *doc = vx_doc_retain(trial->start);
    if (trial->of->undoes)
        history_undo(&trial->history, &doc);
    else
        apply_all(&doc, vx_buf_str(&trial->submits));
    digest_of(doc);
    return doc;
}

static bool is_outcome(enum outcome outcome, uint64_t before, uint64_t after, uint64_t voxels,
                       struct vx_box box)
{
    switch (outcome) {
    case ADDS_ALL:
        return after == before + voxels;
    case REMOVES_ALL:
        return after == before - voxels;
    case ADDS_SOME:
        return after > before && after <= before + voxels;
    case REMOVES_SOME:
        return after < before && after > before - voxels;
    case FILLS_BOX:
        return after == (uint64_t)vx_box_volume(box);
    default:
        return after == before;
    }
}

static void check(const struct trial *trial, const struct scene *scene, const struct vx_doc *result,
                  uint64_t voxels)
{
    require(digest_of(result) != digest_of(trial->start), "the digest has not changed");
    require(is_outcome(trial->of->outcome, voxels_in(trial->start), voxels_in(result), voxels,
                       scene->box),
            "the number of voxels is wrong");
    if (trial->of->undoes)
        require((digest_of(result) == digest_of(scene->doc)) == !trial->of->meanwhile,
                "undo must restore the digest, unless it spares later work");
}

/* Gives the number of voxels that the case works on. */
static uint64_t prepare(struct trial *trial, const struct scene *scene)
{
    const struct bench_case *of = trial->of;
    uint64_t voxels = scene->voxels;
    if (of->setup)
        apply_text(&trial->start, of->setup, scene->box);
    if (of->list)
        voxels = of->list(scene, &trial->submits);
    else
        put_text_submit(&trial->submits, of->text, scene->box);
    must(vx_buf_check(&trial->submits, bench_work.error));
    if (of->undoes)
        history_apply(&trial->history, &trial->start, vx_buf_str(&trial->submits));
    if (of->meanwhile)
        apply_text(&trial->start, of->meanwhile, scene->box);
    digest_of(trial->start);
    return voxels;
}

struct timing time_case(const struct bench_case *bench_case, const struct scene *scene)
{
    struct trial trial = {bench_case, .start = vx_doc_retain(scene->doc)};
    struct timing timing = {.voxels = prepare(&trial, scene)};
    double start = cpu_ns();
    struct vx_doc *result = run(&trial);
    timing.ns = cpu_ns() - start;
    check(&trial, scene, result, timing.voxels);
    vx_doc_release(result);

    unsigned repeats = (unsigned)(ENOUGH_NS / timing.ns);
    start = cpu_ns();
    for (unsigned i = 0; i < repeats; i++)
        vx_doc_release(run(&trial));
    if (repeats)
        timing.ns = (cpu_ns() - start) / repeats;

    history_free(&trial.history);
    vx_buf_free(&trial.submits);
    vx_doc_release(trial.start);
    return timing;
}
