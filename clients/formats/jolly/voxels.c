/* Reads a layer's voxels: a map of them before version 3, and runs from then on. */
#include <stdlib.h>
#include <sys/param.h>

#include <xxhash.h>

#include "doc/tree.h"
#include "formats/jolly/reading.h"
#include "formats/parallel.h"

enum {
    PIECE_CHUNKS = 64,
    REMEMBERED_ENTRIES = 256,
};

static enum vx_code show_progress(const struct vx_jolly *jolly, struct vx_str piece,
                                  struct vx_error *error)
{
    return vx_job_progress(jolly->import->job, (uint64_t)(piece.bytes - jolly->text.bytes),
                           jolly->text.size, error);
}

/* A key lies in the text, so a quote ends its last number. */
static enum vx_code read_key(struct vx_str key, struct vx_point *point, struct vx_error *error)
{
    int32_t at[3];
    const char *next = key.bytes;
    for (int axis = 0; axis < 3; axis++) {
        char *end = NULL;
        long number = strtol(next, &end, 10);
        if (end == next || *end != (axis < 2 ? ',' : '"') || labs(number) > 2L * VX_WORLD_LIMIT)
            return vx_fail(error, VX_INVALID, "expected a key \"x,y,z\" that lies in the world");
        at[axis] = (int32_t)number;
        next = end + 1;
    }
    *point = (struct vx_point){at[0], at[1], at[2]};
    return VX_OK;
}

/* A few entries make up most of a file, and decoding each anew would take most of the time. */
struct remembered {
    struct vx_str text;
    vx_voxel voxel;
};

static enum vx_code read_entry(struct vx_jolly *jolly, struct vx_str text, struct remembered *known)
{
    struct vx_arena arena = {0};
    struct vx_value entry;
    enum vx_code code = vx_skim_decode(text, &arena, &entry, jolly->error);
    if (code == VX_OK)
        code = vx_jolly_renumber(jolly, &entry, &known->voxel);
    known->text = text;
    vx_arena_free(&arena);
    return code;
}

enum vx_code vx_jolly_read_voxels(struct vx_jolly *jolly, struct vx_import_layer *layer,
                                  struct vx_str text, struct vx_point origin)
{
    struct remembered entries[REMEMBERED_ENTRIES] = {0};
    struct vx_skim skim;
    size_t count = 0;
    struct vx_str key = {0}, value = {0};
    enum vx_code code = vx_skim_open(&skim, text, '{', jolly->error);
    while (code == VX_OK && (code = vx_skim_next(&skim, &key, &value, jolly->error)) == VX_OK) {
        struct remembered *known =
            &entries[XXH3_64bits(value.bytes, value.size) % REMEMBERED_ENTRIES];
        struct vx_point at = {0};
        if (++count % VX_CHUNK_CELLS == 0)
            VX_TRY(show_progress(jolly, key, jolly->error));
        code = read_key(key, &at, jolly->error);
        if (code == VX_OK && !vx_str_equal(known->text, value))
            code = read_entry(jolly, value, known);
        if (code == VX_OK)
            code = vx_import_cell(jolly->import, layer, vx_sub(at, origin),
                                  vx_cell_of(known->voxel, 0), jolly->error);
        else
            vx_error_place(jolly->error, "[\"%.*s\"]", VX_QUOTE(key));
    }
    return vx_within(code == VX_STOP ? VX_OK : code, jolly->error, "voxels");
}

struct reading {
    const struct vx_jolly *jolly;
    struct vx_import_layer *layer;
    struct vx_runs runs;
    struct vx_buf texts;     /* struct vx_str, for each chunk. */
    struct vx_point *places; /* Their `at`. */
    size_t count, piece_chunks;
};

struct sending {
    struct reading *reading;
    struct vx_work work;
};

static enum vx_code send_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct sending *sending = context;
    return vx_import_chunk(sending->reading->jolly->import, sending->reading->layer, key,
                           (struct vx_chunk *)leaf, sending->work.error);
}

static enum vx_code read_chunk(struct reading *reading, size_t number, struct vx_arena *arena,
                               struct vx_layer *content, struct vx_work *work)
{
    struct vx_value chunk;
    vx_arena_reset(arena);
    struct vx_str text = VX_ITEMS(&reading->texts, struct vx_str)[number];
    VX_TRY(show_progress(reading->jolly, text, work->error));
    VX_TRY(vx_skim_decode(text, arena, &chunk, work->error));
    VX_TRY(vx_runs_write_chunk(&reading->runs, &chunk, content, work));
    reading->places[number] = vx_point_in(vx_field(&chunk, "at")->items);
    return VX_OK;
}

static enum vx_code read_piece(void *context, size_t piece, unsigned thread, struct vx_error *error)
{
    (void)thread;
    struct reading *reading = context;
    struct sending sending = {reading, vx_blocking_work(NULL, error)};
    struct vx_layer content = {0};
    struct vx_arena arena = {0};
    enum vx_code code = VX_OK;
    size_t first = piece * reading->piece_chunks;
    for (size_t i = first; code == VX_OK && i < MIN(first + reading->piece_chunks, reading->count);
         i++)
        code = vx_within_item(read_chunk(reading, i, &arena, &content, &sending.work), error,
                              "chunks", (unsigned)i);
    if (code == VX_OK)
        code = vx_tree_walk(content.chunks, vx_all_keys(), &sending.work, send_chunk, &sending);
    vx_layer_release(&content);
    vx_arena_free(&arena);
    return code;
}

static int compare_places(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct vx_point));
}

static enum vx_code read_pieces(struct reading *reading, struct vx_error *error)
{
    reading->count = VX_COUNT(&reading->texts, struct vx_str);
    if (!(reading->places = calloc(reading->count + 1, sizeof *reading->places)))
        return vx_out_of_memory(error);
    /* Smaller chunks than ours must meet before they are sent. */
    unsigned shift = reading->runs.shift;
    reading->piece_chunks = shift < VX_CHUNK_SHIFT    ? reading->count + 1
                            : shift == VX_CHUNK_SHIFT ? PIECE_CHUNKS
                                                      : 1;
    VX_TRY(
        vx_in_parallel(howmany(reading->count, reading->piece_chunks), read_piece, reading, error));
    qsort(reading->places, reading->count, sizeof *reading->places, compare_places);
    for (const struct vx_point *at = reading->places + 1; at < reading->places + reading->count;
         at++)
        if (vx_point_equal(at[-1], *at))
            return vx_fail_at(error, "chunks", VX_INVALID, "two are at [%d, %d, %d]", at->x, at->y,
                              at->z);
    return VX_OK;
}

enum vx_code vx_jolly_read_chunks(struct vx_jolly *jolly, struct vx_import_layer *layer,
                                  const struct vx_value *fields, struct vx_str text)
{
    struct reading reading = {jolly, layer, .count = 0};
    VX_TRY(vx_jolly_renumber_palette(jolly, fields));
    VX_TRY(vx_runs_begin(&reading.runs, &jolly->world, fields, jolly->error));
    enum vx_code code =
        vx_within(vx_skim_items(text, &reading.texts, jolly->error), jolly->error, "chunks");
    if (code == VX_OK)
        code = read_pieces(&reading, jolly->error);
    vx_buf_free(&reading.texts);
    free(reading.places);
    return code;
}
