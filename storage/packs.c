/* Packs: thousands of old rows of the log as one compressed row, with what finds things in them.
 *
 * Inflated, a pack has for each row the MessagePack array [count, by_reference, time, entries,
 * details, effects], where the time is the difference from the row before. Each of a pack's blobs
 * ends with its own XXH3 hash in 8 bytes, so that a search need not read the others.
 */
#include <inttypes.h>

#include <xxhash.h>

#include "doc/bytes.h"
#include "doc/pack.h"
#include "storage/compression.h"
#include "storage/index.h"

enum {
    COUNT,
    BY_REFERENCE,
    TIME,
    ENTRIES,
    DETAILS,
    EFFECTS,
    ROW_ITEMS,
    HASH_BYTES = 8,
};

static void hash_into(uint8_t hash[HASH_BYTES], struct vx_str bytes, uint64_t doc,
                      const struct vx_pack *pack)
{
    uint64_t seed = (uint64_t)vx_revision_key(doc, pack->last).integer ^ (uint64_t)pack->count
                                                                             << 44;
    vx_write_le(hash, XXH3_64bits_withSeed(bytes.bytes, bytes.size, seed), HASH_BYTES);
}

static struct vx_value sealed(struct vx_buf *space, struct vx_str bytes, uint64_t doc,
                              const struct vx_pack *pack)
{
    uint8_t hash[HASH_BYTES];
    hash_into(hash, bytes, doc, pack);
    vx_buf_append_str(space, bytes);
    vx_buf_append(space, hash, sizeof hash);
    return vx_blob(vx_buf_str(space));
}

struct unpacking {
    struct vx_db *db;
    uint64_t doc;
    struct vx_error *error;
    uint64_t after;                       /* Rows up to this revision are passed over, */
    const struct vx_backwards *backwards; /* or else those after its `from`. */
    vx_log_visitor *visit;
    void *context;
    struct vx_pack pack;
    struct vx_buf plain, rows;
    struct vx_arena arena;
};

static enum vx_code damaged(const struct unpacking *unpacking)
{
    return vx_fail(unpacking->error, VX_STORAGE,
                   "%s is damaged: the revisions up to %" PRIu64 " fail their checksum",
                   unpacking->db->path, unpacking->pack.last);
}

static enum vx_code unseal(const struct unpacking *unpacking, sqlite3_stmt *columns, int column,
                           struct vx_str *bytes)
{
    uint8_t hash[HASH_BYTES];
    *bytes = vx_column_str(columns, column);
    if (bytes->size < HASH_BYTES)
        return damaged(unpacking);
    bytes->size -= HASH_BYTES;
    hash_into(hash, *bytes, unpacking->doc, &unpacking->pack);
    return memcmp(hash, bytes->bytes + bytes->size, HASH_BYTES) == 0 ? VX_OK : damaged(unpacking);
}

static enum vx_code split_rows(struct unpacking *unpacking)
{
    static const enum vx_type shape[ROW_ITEMS] = {VX_INT, VX_BOOL, VX_INT, VX_BIN, VX_BIN, VX_BIN};
    struct vx_str rest = vx_buf_str(&unpacking->plain);
    struct vx_log_row row = {.last = unpacking->pack.last - unpacking->pack.count};
    vx_buf_reset(&unpacking->rows);
    while (rest.size) {
        struct vx_value value;
        vx_arena_reset(&unpacking->arena);
        enum vx_code code = vx_value_next(&rest, &unpacking->arena, &value, unpacking->error);
        if (code != VX_OK || !vx_value_has_shape(&value, shape, ROW_ITEMS))
            return code == VX_BUSY ? code : damaged(unpacking);
        const struct vx_value *items = value.items;
        row = (struct vx_log_row){
            .last = row.last + (uint32_t)items[COUNT].integer,
            .count = (uint32_t)items[COUNT].integer,
            .by_reference = items[BY_REFERENCE].boolean,
            .time_ms = (int64_t)((uint64_t)row.time_ms + (uint64_t)items[TIME].integer),
            .entries = vx_value_str(&items[ENTRIES]),
            .details = vx_value_str(&items[DETAILS]),
            .effects = vx_value_str(&items[EFFECTS])};
        vx_buf_append(&unpacking->rows, &row, sizeof row);
    }
    return row.last == unpacking->pack.last ? vx_buf_check(&unpacking->rows, unpacking->error)
                                            : damaged(unpacking);
}

static void take_key(struct unpacking *unpacking, sqlite3_stmt *columns)
{
    unpacking->pack = (struct vx_pack){.last = vx_column_number(columns, 0) & VX_MAX_REVISION,
                                       .count = (uint32_t)vx_column_number(columns, 1)};
}

/* The columns are key, count, size and rows. */
static enum vx_code visit_rows(void *context, sqlite3_stmt *columns)
{
    struct unpacking *unpacking = context;
    struct vx_str stream;
    size_t size = (uint32_t)vx_column_number(columns, 2);
    take_key(unpacking, columns);
    VX_TRY(unseal(unpacking, columns, 3, &stream));
    vx_buf_reset(&unpacking->plain);
    if (!vx_buf_reserve(&unpacking->plain, size + 1))
        return vx_out_of_memory(unpacking->error);
    if (!vx_inflate(stream, unpacking->plain.bytes, &size))
        return damaged(unpacking);
    unpacking->plain.size = size;
    VX_TRY(split_rows(unpacking));
    const struct vx_log_row *rows = VX_ITEMS(&unpacking->rows, struct vx_log_row);
    size_t count = VX_COUNT(&unpacking->rows, *rows);
    for (size_t i = 0; i < count; i++) {
        const struct vx_log_row *row = &rows[unpacking->backwards ? count - 1 - i : i];
        if (unpacking->backwards ? row->last - row->count < unpacking->backwards->from
                                 : row->last > unpacking->after)
            VX_TRY(unpacking->visit(unpacking->context, row));
    }
    return VX_OK;
}

static enum vx_code finish(struct unpacking *unpacking, enum vx_code code)
{
    vx_buf_free(&unpacking->plain);
    vx_buf_free(&unpacking->rows);
    vx_arena_free(&unpacking->arena);
    return code;
}

enum vx_code vx_packs_read(struct vx_db *db, uint64_t doc, uint64_t after, vx_log_visitor *visit,
                           void *context, struct vx_error *error)
{
    struct unpacking unpacking = {db, doc, error, after, .visit = visit, .context = context};
    return finish(
        &unpacking,
        vx_db_query(
            db, "SELECT key, count, size, rows FROM packs WHERE key > ? AND key <= ? ORDER BY key",
            VX_ARGUMENTS(vx_revision_key(doc, after), vx_revision_key(doc, VX_MAX_REVISION)),
            visit_rows, &unpacking, error));
}

/* The columns are key, count, outline and the filter that was asked for. */
static enum vx_code consider(void *context, sqlite3_stmt *columns)
{
    struct unpacking *unpacking = context;
    const struct vx_backwards *backwards = unpacking->backwards;
    struct vx_pack *pack = &unpacking->pack;
    take_key(unpacking, columns);
    VX_TRY(unseal(unpacking, columns, 2, &pack->outline));
    if (backwards->filter != VX_NO_FILTER)
        VX_TRY(unseal(unpacking, columns, 3, &pack->filters[backwards->filter]));
    bool wanted = true;
    VX_TRY(backwards->consider(backwards->context, pack, &wanted));
    if (!wanted)
        return VX_OK;
    return vx_db_query(unpacking->db, "SELECT key, count, size, rows FROM packs WHERE key = ?",
                       VX_ARGUMENTS(vx_revision_key(unpacking->doc, pack->last)), visit_rows,
                       unpacking, unpacking->error);
}

enum vx_code vx_packs_read_back(struct vx_db *db, uint64_t doc,
                                const struct vx_backwards *backwards, struct vx_error *error)
{
    struct unpacking unpacking = {db,
                                  doc,
                                  error,
                                  .backwards = backwards,
                                  .visit = backwards->visit,
                                  .context = backwards->context};
    return finish(
        &unpacking,
        vx_db_query(db,
                    "SELECT key, count, outline, CASE ?4 WHEN 0 THEN chunks WHEN 1 THEN cells END"
                    " FROM packs WHERE " VX_KEY_DOWN_FROM("packs"),
                    VX_ARGUMENTS(vx_revision_key(doc, 0), vx_revision_key(doc, backwards->from),
                                 vx_revision_key(doc, VX_MAX_REVISION),
                                 vx_number(backwards->filter)),
                    consider, &unpacking, error));
}

struct packing {
    const struct vx_pack *pack;
    struct vx_buf plain;
    uint64_t reached;
    int64_t time_ms;
};

static enum vx_code add_row(void *context, const struct vx_log_row *row)
{
    struct packing *packing = context;
    struct vx_buf *out = &packing->plain;
    if (row->last > packing->pack->last || row->last - row->count != packing->reached)
        return VX_STOP;
    vx_put_array(out, ROW_ITEMS);
    vx_put_uint(out, row->count);
    vx_put_bool(out, row->by_reference);
    vx_put_int(out, row->time_ms - packing->time_ms);
    vx_put_bin(out, row->entries);
    vx_put_bin(out, row->details);
    vx_put_bin(out, row->effects);
    packing->reached = row->last;
    packing->time_ms = row->time_ms;
    return row->last == packing->pack->last ? VX_STOP : VX_OK;
}

/* Within a transaction. */
static enum vx_code replace_rows(struct vx_db *db, uint64_t doc, const struct vx_pack *pack,
                                 size_t size, struct vx_str stream, struct vx_error *error)
{
    struct vx_buf blobs[4] = {0};
    struct vx_arguments row =
        VX_ARGUMENTS(vx_revision_key(doc, pack->last), vx_number(pack->count), vx_number(size),
                     sealed(&blobs[0], pack->outline, doc, pack),
                     sealed(&blobs[1], pack->filters[VX_CHUNK_FILTER], doc, pack),
                     sealed(&blobs[2], pack->filters[VX_CELL_FILTER], doc, pack),
                     sealed(&blobs[3], stream, doc, pack));
    enum vx_code code =
        blobs[0].failed || blobs[1].failed || blobs[2].failed || blobs[3].failed
            ? vx_out_of_memory(error)
            : vx_db_run(db, "INSERT INTO packs VALUES (?, ?, ?, ?, ?, ?, ?)", row, error);
    for (size_t i = 0; i < 4; i++)
        vx_buf_free(&blobs[i]);
    VX_TRY(code);
    return vx_db_run(db, "DELETE FROM log WHERE key > ? AND key <= ?",
                     VX_ARGUMENTS(vx_revision_key(doc, pack->last - pack->count),
                                  vx_revision_key(doc, pack->last)),
                     error);
}

static enum vx_code gather(struct vx_index *index, uint64_t doc, struct packing *packing,
                           struct vx_error *error)
{
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(index, &db, error));
    enum vx_code code = vx_index_give_back(
        index, db, vx_index_read_log(db, doc, packing->reached, add_row, packing, error));
    VX_TRY(code == VX_STOP ? VX_OK : code);
    if (packing->reached != packing->pack->last)
        return vx_fail(error, VX_STORAGE, "the log lacks revision %" PRIu64, packing->reached + 1);
    return vx_buf_check(&packing->plain, error);
}

enum vx_code vx_index_pack(struct vx_index *index, uint64_t doc, const struct vx_pack *pack,
                           struct vx_error *error)
{
    struct packing packing = {.pack = pack, .reached = pack->last - pack->count};
    struct vx_record *stream = NULL;
    enum vx_code code = gather(index, doc, &packing, error);
    if (code == VX_OK && !(stream = vx_deflate(vx_buf_str(&packing.plain))))
        code = vx_out_of_memory(error);
    if (code == VX_OK) {
        code = vx_index_begin(index, error);
        if (code == VX_OK)
            code = replace_rows(index->writer, doc, pack, packing.plain.size, vx_record_str(stream),
                                error);
        code = vx_index_finish(index, code, error);
    }
    vx_release(stream);
    vx_buf_free(&packing.plain);
    return code;
}
