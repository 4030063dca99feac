/* Reads a layer's chunks of runs, which versions from 3 on have, a batch at a time.
 *
 * Their places are sorted, to find two at one place. Chunks that are smaller than ours go along
 * with their places, since they must meet before they are sent. */
#include <sys/param.h>

#include "doc/pack.h"
#include "doc/tree.h"
#include "formats/jolly/reading.h"
#include "formats/parallel.h"
#include "formats/sorter.h"

enum {
    BATCH_BYTES = 512 << 10,
    PIECE_CHUNKS = 16,
};

struct reading {
    struct vx_jolly *jolly;
    struct vx_import_layer *layer;
    struct vx_runs runs;
    bool are_small;
    pthread_mutex_t lock;
    struct vx_sorter places; /* A record's rank is its chunk's number. */
    /* The batch at hand: */
    struct vx_buf texts, ends; /* A size_t for each chunk. */
    uint32_t first;
    size_t piece_chunks;
};

/* Chunks of ours in the making. */
struct draft {
    struct reading *reading;
    struct vx_work work;
    struct vx_layer content;
    struct vx_arena arena;
    struct vx_buf packed;
};

static enum vx_code send_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct draft *draft = context;
    return vx_import_chunk(draft->reading->jolly->import, draft->reading->layer, key,
                           (struct vx_chunk *)leaf, draft->work.error);
}

static enum vx_code send_content(struct draft *draft)
{
    VX_TRY(vx_tree_walk(draft->content.chunks, vx_all_keys(), &draft->work, send_chunk, draft));
    vx_layer_release(&draft->content);
    draft->content = (struct vx_layer){0};
    return VX_OK;
}

static enum vx_code end_draft(struct draft *draft, enum vx_code code)
{
    if (code == VX_OK)
        code = send_content(draft);
    vx_layer_release(&draft->content);
    vx_arena_free(&draft->arena);
    vx_buf_free(&draft->packed);
    return code;
}

static enum vx_code pack_small(struct draft *draft, const struct vx_value *chunk)
{
    VX_TRY(vx_runs_check_chunk(&draft->reading->runs, chunk, &draft->work));
    draft->packed.size = 0;
    vx_put_value(&draft->packed, chunk);
    if (draft->packed.size > VX_MAX_SORTED_BYTES)
        return vx_fail(draft->work.error, VX_TOO_LARGE, "it takes far more room than its cells");
    return vx_buf_check(&draft->packed, draft->work.error);
}

static enum vx_code read_chunk(struct draft *draft, size_t i)
{
    struct reading *reading = draft->reading;
    const size_t *ends = VX_ITEMS(&reading->ends, size_t), start = i ? ends[i - 1] : 0;
    struct vx_value chunk;
    vx_arena_reset(&draft->arena);
    VX_TRY(vx_skim_decode((struct vx_str){reading->texts.bytes + start, ends[i] - start},
                          &draft->arena, &chunk, draft->work.error));
    VX_TRY(reading->are_small
               ? pack_small(draft, &chunk)
               : vx_runs_write_chunk(&reading->runs, &chunk, &draft->content, &draft->work));
    struct vx_sorted place = {vx_point_in(vx_field(&chunk, "at")->items),
                              reading->first + (uint32_t)i, .bytes = vx_buf_str(&draft->packed)};
    pthread_mutex_lock(&reading->lock);
    enum vx_code code = vx_sorter_add(&reading->places, &place, draft->work.error);
    pthread_mutex_unlock(&reading->lock);
    return code;
}

static enum vx_code read_piece(void *context, size_t piece, unsigned thread, struct vx_error *error)
{
    (void)thread;
    struct reading *reading = context;
    struct draft draft = {reading, .work = vx_blocking_work(NULL, error)};
    const size_t *ends = VX_ITEMS(&reading->ends, size_t);
    size_t first = piece * reading->piece_chunks;
    size_t end = MIN(first + reading->piece_chunks, VX_COUNT(&reading->ends, size_t));
    const struct vx_skim *skim = &reading->jolly->skim;
    uint64_t done = skim->at - skim->span.from - (reading->texts.size - ends[first]);
    enum vx_code code =
        vx_job_progress(reading->jolly->import->job, done, vx_span_size(skim->span), error);
    for (size_t i = first; code == VX_OK && i < end; i++)
        code = vx_within_item(read_chunk(&draft, i), error, "chunks", reading->first + (unsigned)i);
    return end_draft(&draft, code);
}

/* Gives VX_STOP with the last. */
static enum vx_code take_batch(struct reading *reading, struct vx_nest *nest)
{
    struct vx_skim *skim = &reading->jolly->skim;
    reading->first += (uint32_t)VX_COUNT(&reading->ends, size_t);
    reading->texts.size = reading->ends.size = 0;
    while (reading->texts.size + reading->ends.size < BATCH_BYTES) {
        struct vx_str text = {0};
        VX_TRY(vx_skim_next(skim, nest));
        VX_TRY(vx_skim_take(skim, &text));
        vx_buf_append_str(&reading->texts, text);
        vx_buf_append(&reading->ends, &reading->texts.size, sizeof(size_t));
        if (reading->texts.failed || reading->ends.failed)
            return vx_out_of_memory(skim->error);
    }
    return VX_OK;
}

static enum vx_code read_batches(struct reading *reading, struct vx_error *error)
{
    struct vx_nest nest;
    enum vx_code code = vx_skim_enter(&reading->jolly->skim, '[', &nest);
    while (code == VX_OK && ((code = take_batch(reading, &nest)) == VX_OK || code == VX_STOP))
        VX_TRY(vx_in_parallel(howmany(VX_COUNT(&reading->ends, size_t), reading->piece_chunks),
                              read_piece, reading, error));
    return code == VX_STOP ? VX_OK : vx_within(code, error, "chunks");
}

/* The key of our chunk in which a small one lies. */
static struct vx_point key_of(const struct reading *reading, struct vx_point at)
{
    unsigned shift = VX_CHUNK_SHIFT - reading->runs.shift;
    return (struct vx_point){at.x >> shift, at.y >> shift, at.z >> shift};
}

static enum vx_code write_small(struct draft *draft, const struct vx_sorted *record)
{
    struct vx_value chunk;
    vx_arena_reset(&draft->arena);
    VX_TRY(vx_value_parse(record->bytes, &draft->arena, &chunk, draft->work.error));
    return vx_runs_write_chunk(&draft->reading->runs, &chunk, &draft->content, &draft->work);
}

static enum vx_code go_through_places(struct draft *draft, struct vx_error *error)
{
    struct reading *reading = draft->reading;
    struct vx_sorter *places = &reading->places;
    for (struct vx_sorted record = {0}; places->given < places->added;) {
        struct vx_point last = record.at;
        VX_TRY(vx_sorter_next(places, &record, error));
        if (places->given > 1 && vx_point_equal(last, record.at))
            return vx_fail_at(error, "chunks", VX_INVALID, "two are at [%d, %d, %d]", last.x,
                              last.y, last.z);
        if (!reading->are_small)
            continue;
        if (!vx_point_equal(key_of(reading, last), key_of(reading, record.at))) {
            VX_TRY(send_content(draft));
            VX_TRY(
                vx_job_progress(reading->jolly->import->job, places->given, places->added, error));
        }
        VX_TRY(vx_within_item(write_small(draft, &record), error, "chunks", record.rank));
    }
    return VX_OK;
}

static enum vx_code read_all(struct reading *reading, struct vx_span span, struct vx_error *error)
{
    struct draft draft = {reading, .work = vx_blocking_work(NULL, error)};
    reading->are_small = reading->runs.shift < VX_CHUNK_SHIFT;
    reading->piece_chunks = reading->runs.shift <= VX_CHUNK_SHIFT ? PIECE_CHUNKS : 1;
    vx_jolly_step(reading->jolly, span, reading->are_small ? 0.5 : 1);
    vx_skim_seek(&reading->jolly->skim, span);
    VX_TRY(read_batches(reading, error));
    vx_jolly_step(reading->jolly, span, reading->are_small ? 0.5 : 0);
    return end_draft(&draft, go_through_places(&draft, error));
}

static enum vx_code read_palette(struct reading *reading, struct vx_span span,
                                 struct vx_arena *arena, struct vx_value pair[2])
{
    struct vx_jolly *jolly = reading->jolly;
    struct vx_value owner = {VX_MAP, vx_span_size(span) > 0, .items = pair};
    if (owner.size) {
        vx_skim_seek(&jolly->skim, span);
        VX_TRY(vx_within(vx_jolly_decode(jolly, arena, &pair[1]), jolly->error, "palette"));
    }
    VX_TRY(vx_jolly_renumber_palette(jolly, &owner));
    return vx_runs_begin(&reading->runs, &jolly->world, &owner, jolly->error);
}

enum vx_code vx_jolly_read_chunks(struct vx_jolly *jolly, struct vx_import_layer *layer,
                                  struct vx_span palette, struct vx_span chunks)
{
    struct reading reading = {jolly, layer, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct vx_arena arena = {0};
    struct vx_value pair[2] = {vx_value_text("palette")};
    enum vx_code code = read_palette(&reading, palette, &arena, pair);
    if (code == VX_OK)
        code = read_all(&reading, chunks, jolly->error);
    vx_sorter_free(&reading.places);
    vx_buf_free(&reading.texts);
    vx_buf_free(&reading.ends);
    vx_arena_free(&arena);
    return code;
}
