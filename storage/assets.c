#include "storage/assets.h"

#include <assert.h>
#include <stdio.h>

#include <openssl/sha.h>

enum {
    PIECE_BYTES = 256 << 10
};

struct vx_asset vx_describe_asset(struct vx_str bytes)
{
    struct vx_asset asset = {.size = bytes.size};
    unsigned char digest[SHA256_DIGEST_LENGTH] = {0};
    SHA256((const unsigned char *)bytes.bytes, bytes.size, digest);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(&asset.hash[2 * i], 3, "%02x", digest[i]);
    return asset;
}

static enum vx_code lacks(const char *hash, struct vx_error *error)
{
    return vx_fail(error, VX_NOT_FOUND, "the document has no asset %s", hash);
}

static enum vx_code find_size(struct vx_db *db, uint64_t doc, const char *hash, uint64_t *size,
                              struct vx_error *error)
{
    *size = 0;
    VX_TRY(vx_db_numbers(db, "SELECT size FROM assets WHERE doc = ? AND hash = ?",
                         VX_ARGUMENTS(vx_number(doc), vx_text(vx_str(hash))), size, error));
    return *size ? VX_OK : lacks(hash, error);
}

static enum vx_code add_piece(void *bytes, sqlite3_stmt *row)
{
    vx_buf_append_str(bytes, vx_column_str(row, 0));
    return VX_OK;
}

static enum vx_code read_asset(struct vx_db *db, uint64_t doc, const char *hash,
                               struct vx_buf *bytes, struct vx_error *error)
{
    uint64_t size = 0;
    VX_TRY(find_size(db, doc, hash, &size, error));
    vx_buf_reserve(bytes, size < VX_MAX_ASSET_BYTES ? size : VX_MAX_ASSET_BYTES);
    VX_TRY(vx_db_query(db, "SELECT bytes FROM pieces WHERE hash = ? ORDER BY number",
                       VX_ARGUMENTS(vx_text(vx_str(hash))), add_piece, bytes, error));
    VX_TRY(vx_buf_check(bytes, error));
    struct vx_asset found = vx_describe_asset(vx_buf_str(bytes));
    return strcmp(found.hash, hash) == 0
               ? VX_OK
               : vx_fail(error, VX_STORAGE,
                         "%s is damaged: the asset %s fails its checksum; upload it again",
                         db->path, hash);
}

enum vx_code vx_store_get_asset(struct vx_stored *stored, const char *hash, struct vx_buf *bytes,
                                struct vx_error *error)
{
    struct vx_index *index = vx_store_index(stored->store);
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(index, &db, error));
    return vx_index_give_back(index, db, read_asset(db, stored->number, hash, bytes, error));
}

static enum vx_code add_asset(void *assets, sqlite3_stmt *row)
{
    struct vx_str hash = vx_column_str(row, 0);
    struct vx_asset asset = {.size = vx_column_number(row, 1)};
    snprintf(asset.hash, sizeof asset.hash, "%.*s", (int)hash.size, hash.bytes);
    vx_buf_append(assets, &asset, sizeof asset);
    return VX_OK;
}

static const char listing[] = "SELECT hash, size FROM assets WHERE doc = ? ORDER BY hash";

enum vx_code vx_store_list_assets(struct vx_stored *stored, struct vx_buf *assets,
                                  struct vx_error *error)
{
    VX_TRY(vx_store_query(stored->store, listing, VX_ARGUMENTS(vx_number(stored->number)),
                          add_asset, assets, error));
    return vx_buf_check(assets, error);
}

enum vx_code vx_check_assets(struct vx_db *db, uint64_t doc, struct vx_work *work)
{
    struct vx_buf all = {0}, bytes = {0};
    enum vx_code code =
        vx_db_query(db, listing, VX_ARGUMENTS(vx_number(doc)), add_asset, &all, work->error);
    if (code == VX_OK)
        code = vx_buf_check(&all, work->error);
    for (size_t i = 0; code == VX_OK && i < VX_COUNT(&all, struct vx_asset); i++) {
        bytes.size = 0;
        if ((code = vx_spend(work, VX_COST_PART)) == VX_OK)
            code =
                read_asset(db, doc, VX_ITEMS(&all, struct vx_asset)[i].hash, &bytes, work->error);
    }
    vx_buf_free(&all);
    vx_buf_free(&bytes);
    return code;
}

enum vx_code vx_share_assets(struct vx_db *db, uint64_t from, uint64_t to, struct vx_error *error)
{
    return vx_db_run(db, "INSERT INTO assets SELECT ?, hash, size FROM assets WHERE doc = ?",
                     VX_ARGUMENTS(vx_number(to), vx_number(from)), error);
}

/* Under `uploading`. */
static enum vx_code sweep(struct vx_folder *folder, struct vx_error *error)
{
    return vx_index_delete(&folder->index,
                           "DELETE FROM pieces WHERE rowid IN (SELECT rowid FROM pieces"
                           " WHERE hash NOT IN (SELECT hash FROM assets) LIMIT 8)",
                           VX_NO_ARGUMENTS, error);
}

enum vx_code vx_sweep_assets(struct vx_folder *folder, struct vx_error *error)
{
    pthread_mutex_lock(&folder->uploading);
    enum vx_code code = sweep(folder, error);
    pthread_mutex_unlock(&folder->uploading);
    return code;
}

static enum vx_code check_room(struct vx_stored *stored, const struct vx_asset *asset,
                               struct vx_error *error)
{
    uint64_t others[2] = {0};
    VX_TRY(vx_store_numbers(
        stored->store, "SELECT count(*), sum(size) FROM assets WHERE doc = ? AND hash != ?",
        VX_ARGUMENTS(vx_number(stored->number), vx_text(vx_str(asset->hash))), others, error));
    if (others[0] >= VX_MAX_ASSETS)
        return vx_fail(error, VX_TOO_LARGE, "a document may have %d assets: delete one first",
                       VX_MAX_ASSETS);
    if (others[1] + asset->size > VX_MAX_DOC_ASSET_BYTES)
        return vx_fail(error, VX_TOO_LARGE,
                       "a document's assets may take %d bytes in all: delete one first",
                       VX_MAX_DOC_ASSET_BYTES);
    return VX_OK;
}

static const char writing_piece[] = "REPLACE INTO pieces VALUES (?, ?, ?)",
                  writing_asset[] = "REPLACE INTO assets VALUES (?, ?, ?)";

enum vx_code vx_add_small_asset(struct vx_db *db, uint64_t doc, struct vx_str bytes,
                                struct vx_error *error)
{
    struct vx_asset asset = vx_describe_asset(bytes);
    struct vx_value hash = vx_text(vx_str(asset.hash));
    assert(bytes.size <= PIECE_BYTES);
    VX_TRY(vx_db_run(db, writing_piece, VX_ARGUMENTS(hash, vx_number(0), vx_blob(bytes)), error));
    return vx_db_run(db, writing_asset, VX_ARGUMENTS(vx_number(doc), hash, vx_number(asset.size)),
                     error);
}

/* Under `uploading`. Pieces that are there are written again, which mends them. */
static enum vx_code write_asset(struct vx_stored *stored, struct vx_str bytes,
                                const struct vx_asset *asset, struct vx_error *error)
{
    struct vx_index *index = vx_store_index(stored->store);
    struct vx_value hash = vx_text(vx_str(asset->hash));
    VX_TRY(check_room(stored, asset, error));
    for (size_t at = 0; at < bytes.size; at += PIECE_BYTES) {
        struct vx_str piece = {bytes.bytes + at,
                               bytes.size - at < PIECE_BYTES ? bytes.size - at : PIECE_BYTES};
        VX_TRY(vx_index_change(index, writing_piece,
                               VX_ARGUMENTS(hash, vx_number(at / PIECE_BYTES), vx_blob(piece)),
                               error));
    }
    return vx_index_change(index, writing_asset,
                           VX_ARGUMENTS(vx_number(stored->number), hash, vx_number(asset->size)),
                           error);
}

enum vx_code vx_store_put_asset(struct vx_stored *stored, struct vx_str bytes,
                                struct vx_asset *asset, struct vx_error *error)
{
    struct vx_folder *folder = vx_folder_of(stored);
    struct vx_buf present = {0};
    struct vx_error ignored;
    *asset = vx_describe_asset(bytes);
    enum vx_code code = vx_store_get_asset(stored, asset->hash, &present, &ignored);
    vx_buf_free(&present);
    if (code == VX_OK)
        return VX_OK;
    pthread_mutex_lock(&folder->uploading);
    if ((code = write_asset(stored, bytes, asset, error)) == VX_STORAGE)
        sweep(folder, &ignored); /* Or else the next start does. */
    pthread_mutex_unlock(&folder->uploading);
    return code;
}

enum vx_code vx_store_drop_asset(struct vx_stored *stored, struct vx_asset *asset,
                                 struct vx_error *error)
{
    struct vx_index *index = vx_store_index(stored->store);
    enum vx_code code = vx_index_begin(index, error);
    if (code == VX_OK)
        code = find_size(index->writer, stored->number, asset->hash, &asset->size, error);
    if (code == VX_OK)
        code =
            vx_db_run(index->writer, "DELETE FROM assets WHERE doc = ? AND hash = ?",
                      VX_ARGUMENTS(vx_number(stored->number), vx_text(vx_str(asset->hash))), error);
    VX_TRY(vx_index_finish(index, code, error));
    return vx_sweep_assets(vx_folder_of(stored), error);
}
