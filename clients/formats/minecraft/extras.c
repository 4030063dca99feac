#include "formats/minecraft/extras.h"

#include <stdlib.h>

#include "formats/deflation.h"
#include "formats/minecraft/nbt_write.h"

enum {
    DATUM_HEAD_BYTES = 6,
    MAX_INFLATED_BYTES = 16 << 20, /* Of one datum. */
    ZLIB_FIRST_BYTE = 0x78,
    SHRINKING_LEVEL = 9,
};

int32_t vx_version_in(struct vx_nbt tag, int32_t fallback)
{
    int64_t version = vx_nbt_integer(tag, -1);
    return version >= 0 && version < VX_NO_VERSION ? (int32_t)version : fallback;
}

static int order_of(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_keys(struct vx_point a, struct vx_point b)
{
    return a.y != b.y ? order_of(a.y, b.y) : a.z != b.z ? order_of(a.z, b.z) : order_of(a.x, b.x);
}

static int compare_entities(const void *first, const void *second)
{
    const struct vx_block_entity *a = first, *b = second;
    int order = compare_keys(vx_key_of(a->position), vx_key_of(b->position));
    if (!order)
        order = order_of(vx_index_of(a->position), vx_index_of(b->position));
    /* Two in one cell are from one list, in whose order they lie. */
    return order ? order : order_of((intptr_t)a->id.bytes, (intptr_t)b->id.bytes);
}

void vx_entities_sort(struct vx_buf *entities)
{
    struct vx_block_entity *all = VX_ITEMS(entities, struct vx_block_entity);
    size_t count = VX_COUNT(entities, struct vx_block_entity), kept = 0;
    if (count)
        qsort(all, count, sizeof *all, compare_entities);
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || !vx_point_equal(all[i].position, all[i + 1].position))
            all[kept++] = all[i];
    entities->size = kept * sizeof *all;
}

const struct vx_block_entity *vx_entities_in(const struct vx_buf *entities, struct vx_point key,
                                             size_t *count)
{
    const struct vx_block_entity *all = VX_ITEMS(entities, struct vx_block_entity);
    size_t total = VX_COUNT(entities, struct vx_block_entity), first = 0;
    for (size_t end = total; first < end;) {
        size_t middle = (first + end) / 2;
        if (compare_keys(vx_key_of(all[middle].position), key) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    *count = 0;
    while (first + *count < total && vx_point_equal(vx_key_of(all[first + *count].position), key))
        ++*count;
    return *count ? all + first : NULL;
}

void vx_entity_put_fields(struct vx_buf *out, const struct vx_block_entity *entity)
{
    static const char *const own[] = {"id", "Id", "x", "y", "z", "Pos", "DataVersion", NULL};
    vx_nbt_copy_except(out, entity->fields, own);
}

static void put_entity(struct vx_buf *out, const struct vx_block_entity *entity, int32_t version)
{
    vx_nbt_open(out, "");
    vx_nbt_put_int(out, "DataVersion", version);
    vx_nbt_put_str(out, "id", entity->id);
    vx_entity_put_fields(out, entity);
    vx_nbt_close(out);
}

static void put_compound(struct vx_buf *out, const char *name, struct vx_nbt tag)
{
    tag.name = vx_str(name);
    if (tag.type == VX_NBT_COMPOUND)
        vx_nbt_copy(out, tag);
}

static void put_attachment(struct vx_buf *out, const struct vx_attachment *attachment)
{
    vx_nbt_open(out, "");
    vx_nbt_put_int(out, "DataVersion", attachment->version);
    if (attachment->is_of_world)
        vx_nbt_put_byte(out, "world", 1);
    put_compound(out, "biomes", attachment->biomes);
    put_compound(out, "block_biomes", attachment->block_biomes);
    if (attachment->column.type) {
        vx_nbt_put_int(out, "Y", attachment->y);
        vx_nbt_open(out, "column");
        vx_nbt_copy_except(out, attachment->column, (const char *const[]){VX_TAGS_MADE_ANEW, NULL});
        vx_nbt_close(out);
    }
    vx_nbt_close(out);
}

/* A chunk's data in the making. */
struct hold {
    struct vx_datum data[VX_ATTACHMENT + 1];
    size_t count, bytes;
    struct vx_buf scratch;
    bool failed;
};

/* Empties the scratch buffer into a record. */
static struct vx_record *take_scratch(struct hold *hold)
{
    struct vx_record *record =
        hold->scratch.failed ? NULL : vx_record_new(vx_buf_str(&hold->scratch));
    hold->scratch.size = 0;
    hold->failed |= !record;
    return record;
}

static void add(struct hold *hold, unsigned index)
{
    hold->bytes += DATUM_HEAD_BYTES + hold->scratch.size;
    hold->data[hold->count++] = (struct vx_datum){index, take_scratch(hold)};
}

/* Compresses the data, and leaves out what still has no room. The attachment has the first claim.
 */
static void shrink(struct vx_job *job, struct hold *hold)
{
    size_t room = VX_MAX_CHUNK_DATA_BYTES, first = hold->count;
    for (size_t i = hold->count; i--;) {
        struct vx_datum datum = hold->data[i];
        vx_compress(VX_ZLIB, SHRINKING_LEVEL, vx_record_str(datum.bytes), &hold->scratch);
        if (hold->scratch.size >= datum.bytes->size || datum.bytes->size > MAX_INFLATED_BYTES) {
            hold->scratch.size = 0;
        } else {
            vx_release(datum.bytes);
            datum.bytes = take_scratch(hold);
        }
        if (datum.bytes && DATUM_HEAD_BYTES + datum.bytes->size <= room) {
            room -= DATUM_HEAD_BYTES + datum.bytes->size;
            hold->data[--first] = datum;
            continue;
        }
        vx_release(datum.bytes);
        vx_job_note(job, 1, "%s left out, as a chunk holds %d KiB of data",
                    datum.index == VX_ATTACHMENT ? "columns' tags" : "block entities",
                    VX_MAX_CHUNK_DATA_BYTES >> 10);
    }
    hold->count -= first;
    memmove(hold->data, hold->data + first, hold->count * sizeof *hold->data);
}

enum vx_code vx_extras_give(struct vx_job *job, struct vx_chunk *chunk,
                            const struct vx_attachment *attachment,
                            const struct vx_block_entity *entities, size_t entity_count,
                            struct vx_error *error)
{
    /* Its large array needs no clearing. */
    struct hold hold;
    hold.count = hold.bytes = 0;
    hold.scratch = (struct vx_buf){0};
    hold.failed = false;
    for (size_t i = 0; i < entity_count; i++) {
        unsigned index = vx_index_of(entities[i].position);
        if (vx_chunk_get(chunk, index) == VX_AIR)
            continue;
        put_entity(&hold.scratch, &entities[i], attachment->version);
        add(&hold, index);
    }
    put_attachment(&hold.scratch, attachment);
    add(&hold, VX_ATTACHMENT);
    if (!hold.failed && hold.bytes > VX_MAX_CHUNK_DATA_BYTES)
        shrink(job, &hold);
    bool given = !hold.failed && vx_chunk_give_data(chunk, hold.data, hold.count);
    for (size_t i = 0; i < hold.count; i++)
        vx_release(hold.data[i].bytes);
    vx_buf_free(&hold.scratch);
    return given ? VX_OK : vx_out_of_memory(error);
}

/* What is no NBT gives an absent tag. */
static enum vx_code read_datum(struct vx_str bytes, struct vx_arena *arena, struct vx_nbt *root,
                               struct vx_error *error)
{
    struct vx_error foreign;
    struct vx_buf plain = {0};
    if (bytes.size && *bytes.bytes == ZLIB_FIRST_BYTE &&
        vx_decompress(VX_ZLIB, bytes, MAX_INFLATED_BYTES, &plain, &foreign) == VX_OK)
        bytes = vx_arena_copy(arena, vx_buf_str(&plain));
    bool failed = plain.failed || !bytes.bytes;
    vx_buf_free(&plain);
    if (failed)
        return vx_out_of_memory(error);
    if (vx_nbt_parse(bytes, root, &foreign) != VX_OK)
        *root = (struct vx_nbt){0};
    return VX_OK;
}

enum vx_code vx_attachment_of(const struct vx_chunk *chunk, struct vx_arena *arena,
                              struct vx_attachment *attachment, struct vx_error *error)
{
    enum {
        VERSION,
        WORLD,
        BIOMES,
        BLOCK_BIOMES,
        COLUMN,
        Y,
        TAGS
    };
    static const char *const names[] = {"DataVersion", "world", "biomes", "block_biomes",
                                        "column",      "Y",     NULL};
    const struct vx_record *datum = chunk ? vx_chunk_datum(chunk, VX_ATTACHMENT) : NULL;
    struct vx_nbt root = {0}, tags[TAGS];
    if (datum)
        VX_TRY(read_datum(vx_record_str(datum), arena, &root, error));
    vx_nbt_fields(root, names, tags);
    *attachment = (struct vx_attachment){.version = vx_version_in(tags[VERSION], VX_NO_VERSION),
                                         .is_of_world = tags[WORLD].type,
                                         .biomes = tags[BIOMES],
                                         .block_biomes = tags[BLOCK_BIOMES],
                                         .column = tags[COLUMN],
                                         .y = (int32_t)vx_nbt_integer(tags[Y], 0)};
    return VX_OK;
}

enum vx_code vx_extras_take(struct vx_job *job, const struct vx_chunk *chunk, struct vx_point key,
                            struct vx_arena *arena, struct vx_attachment *attachment,
                            struct vx_buf *entities, struct vx_error *error)
{
    VX_TRY(vx_attachment_of(chunk, arena, attachment, error));
    for (size_t i = 0; chunk && i < chunk->data_count && chunk->data[i].index < VX_ATTACHMENT;
         i++) {
        struct vx_block_entity entity = {
            .position = vx_add(vx_origin_of(key), vx_point_at(chunk->data[i].index))};
        VX_TRY(read_datum(vx_record_str(chunk->data[i].bytes), arena, &entity.fields, error));
        entity.id = vx_nbt_string(vx_nbt_field(entity.fields, "id"));
        if (entity.id.size == 0) {
            vx_job_note(job, 1, "voxels' data left out, as it is no block entity");
            continue;
        }
        int32_t version = vx_version_in(vx_nbt_field(entity.fields, "DataVersion"), VX_NO_VERSION);
        attachment->version = vx_older(attachment->version, version);
        vx_buf_append(entities, &entity, sizeof entity);
    }
    return vx_buf_check(entities, error);
}
