/* Forks documents, and purges them. */
#include <stdio.h>
#include <unistd.h>

#include "storage/assets.h"
#include "storage/copy.h"

/* Within a transaction. */
static enum vx_code adopt(struct vx_folder *folder, const struct vx_copier *copier,
                          const char *name, const struct vx_root_row *root, struct vx_error *error)
{
    uint64_t doc = 0;
    VX_TRY(vx_index_add_doc(folder->index.writer, name, &doc, error));
    VX_TRY(vx_index_add_root(folder->index.writer, doc, root, error));
    VX_TRY(vx_share_assets(folder->index.writer, copier->from->stored.number, doc, error));
    /* A fork that was cut short may have left a folder under a number that was never given out. */
    struct vx_path home = vx_doc_folder(folder, doc);
    VX_TRY(vx_make_folder(folder->regions.text, error));
    VX_TRY(vx_remove_folder(home.text, error));
    if (rename(copier->target.folder, home.text) != 0)
        return vx_file_error(error, "create", home.text);
    return vx_sync_folder(folder->regions.text, error);
}

enum vx_code vx_store_fork(struct vx_stored *stored, struct vx_doc *version, const char *name,
                           int64_t now_ms, struct vx_work *work)
{
    struct vx_folder *folder = vx_folder_of(stored);
    struct vx_root_row row = {.by_reference = true, .time_ms = now_ms};
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(&folder->index, &db, work->error));
    VX_TRY(vx_index_give_back(&folder->index, db, vx_index_check_name(db, name, work->error)));
    struct vx_copier copier;
    enum vx_code code = vx_copier_open(&copier, (struct vx_parts *)stored,
                                       vx_draft_folder(folder).text, 1, work->error);
    if (code == VX_OK)
        code = vx_copy_version(&copier, version, &row.address, work);
    if (code == VX_OK)
        code = vx_region_sync(&copier.writer, work->error);
    if (code == VX_OK) {
        code = vx_index_begin(&folder->index, work->error);
        if (code == VX_OK)
            code = adopt(folder, &copier, name, &row, work->error);
        code = vx_index_finish(&folder->index, code, work->error);
    }
    vx_copier_free(&copier);
    return code;
}

#define DELETE_SOME(table)                                                                         \
    "DELETE FROM " table " WHERE key IN (SELECT key FROM " table                                   \
    " WHERE key BETWEEN ?1 << 40 AND (?1 + 1 << 40) - 1 LIMIT 256)"

static enum vx_code remove_doc(struct vx_folder *folder, uint64_t doc, struct vx_error *error)
{
    static const char *const deletions[] = {
        DELETE_SOME("log"),
        DELETE_SOME("packs"),
        DELETE_SOME("roots"),
        "DELETE FROM snapshots WHERE doc = ?",
        "DELETE FROM rejections WHERE doc = ?",
        "DELETE FROM peers WHERE doc = ?",
        "DELETE FROM epochs WHERE doc = ?",
        "DELETE FROM assets WHERE doc = ?",
        "DELETE FROM docs WHERE number = ?",
    };
    pthread_rwlock_wrlock(&folder->removing);
    enum vx_code code = vx_remove_folder(vx_doc_folder(folder, doc).text, error);
    pthread_rwlock_unlock(&folder->removing);
    /* A folder that came back after a power cut would stay for good once the row has gone. */
    if (code == VX_OK && access(folder->regions.text, F_OK) == 0)
        code = vx_sync_folder(folder->regions.text, error);
    for (size_t i = 0; code == VX_OK && i < sizeof deletions / sizeof *deletions; i++)
        code = vx_index_delete(&folder->index, deletions[i], VX_ARGUMENTS(vx_number(doc)), error);
    return code;
}

/* Losing its name is the commit point. */
enum vx_code vx_store_purge(struct vx_stored *stored, struct vx_error *error)
{
    struct vx_folder *folder = vx_folder_of(stored);
    VX_TRY(vx_index_change(&folder->index, "UPDATE docs SET name = NULL WHERE number = ?",
                           VX_ARGUMENTS(vx_number(stored->number)), error));
    VX_TRY(remove_doc(folder, stored->number, error));
    return vx_sweep_assets(folder, error);
}

enum vx_code vx_finish_purges(struct vx_folder *folder, struct vx_error *error)
{
    struct vx_error trouble;
    /* Their stages have ended with the server. */
    if (vx_index_change(&folder->index, "UPDATE docs SET name = NULL WHERE unborn", VX_NO_ARGUMENTS,
                        &trouble) != VX_OK)
        folder->trouble = trouble;
    for (uint64_t doc = 0;;) {
        VX_TRY(vx_db_numbers(
            folder->index.writer,
            "SELECT min(number) FROM docs WHERE name IS NULL AND deleted AND number > ?",
            VX_ARGUMENTS(vx_number(doc)), &doc, error));
        if (!doc)
            return VX_OK;
        if (remove_doc(folder, doc, &trouble) != VX_OK)
            folder->trouble = trouble;
    }
}
