/* Gives back the space of records that no checkpoint reaches any more.
 *
 * What is reached is copied to files with higher numbers, in a draft folder, while the document is
 * edited and saved as ever. The switch copies what has come since, moves the files in, and points
 * the index to them in one transaction. The old files go once nothing in memory can lead to them.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "storage/copy.h"
#include "storage/folder.h"

enum {
    SPARE_FILES = 256,       /* The numbers that saves may use up while the copy is made. */
    SLACK_BYTES = 256 << 10, /* Less than this is not worth a compaction. */
};

struct moved_root {
    uint64_t revision;
    struct vx_address old, new;
};

struct vx_compaction {
    struct vx_copier copier;
    uint32_t first_file;
    struct vx_buf roots; /* Of struct moved_root, by revision. */
};

enum vx_code vx_store_thin(struct vx_stored *stored, struct vx_thinning *thinning,
                           struct vx_error *error)
{
    struct vx_index *index = &vx_folder_of(stored)->index;
    struct vx_db *db = NULL;
    struct vx_region_survey files;
    uint64_t found[3] = {0};
    VX_TRY(vx_index_thin(index, stored->number, thinning, error));
    VX_TRY(vx_index_borrow(index, &db, error));
    VX_TRY(vx_index_give_back(
        index, db,
        vx_db_numbers(db, "SELECT first_file, live_bytes, has_garbage FROM docs WHERE number = ?",
                      VX_ARGUMENTS(vx_number(stored->number)), found, error)));
    VX_TRY(vx_regions_survey(&((struct vx_parts *)stored)->regions, (uint32_t)found[0], &files,
                             error));

    /* Waiting until the files have doubled keeps the copying in proportion to the saving. */
    thinning->wants_compaction = found[2] && files.bytes >= 2 * found[1] + SLACK_BYTES;
    return VX_OK;
}

static enum vx_code add_root(void *roots, sqlite3_stmt *row)
{
    struct moved_root root = {
        vx_column_number(row, 0) & VX_MAX_REVISION, vx_column_address(row, 1), {0}};
    vx_buf_append(roots, &root, sizeof root);
    return VX_OK;
}

static int compare_roots(const void *a, const void *b)
{
    uint64_t first = ((const struct moved_root *)a)->revision,
             second = ((const struct moved_root *)b)->revision;
    return (first > second) - (first < second);
}

/* Brings the copy up to date with the roots that the index has now. */
static enum vx_code copy_roots(struct vx_compaction *compaction, struct vx_work *work)
{
    const struct vx_stored *stored = &compaction->copier.from->stored;
    struct vx_index *index = &vx_folder_of(stored)->index;
    struct vx_buf earlier = compaction->roots, *all = &compaction->roots;
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(index, &db, work->error));
    *all = (struct vx_buf){0};
    enum vx_code code = vx_index_give_back(
        index, db,
        vx_db_query(db, "SELECT * FROM roots WHERE key BETWEEN ? AND ? ORDER BY key",
                    VX_ARGUMENTS(vx_revision_key(stored->number, 0),
                                 vx_revision_key(stored->number, VX_MAX_REVISION)),
                    add_root, all, work->error));
    struct moved_root *roots = VX_ITEMS(all, struct moved_root);
    /* The newest first, so that the records which are read most lie together. */
    for (size_t i = VX_COUNT(all, *roots); code == VX_OK && i-- > 0;) {
        const struct moved_root *done =
            earlier.size ? bsearch(&roots[i], earlier.bytes, VX_COUNT(&earlier, *roots),
                                   sizeof *roots, compare_roots)
                         : NULL;
        roots[i].new = done ? done->new : roots[i].old;
        if (!done)
            code = vx_copy_root(&compaction->copier, &roots[i].new, work);
    }
    vx_buf_free(&earlier);
    VX_TRY(code);
    VX_TRY(vx_buf_check(all, work->error));
    return vx_region_sync(&compaction->copier.writer, work->error);
}

enum vx_code vx_store_compact(struct vx_stored *stored, struct vx_compaction **started,
                              struct vx_work *work)
{
    struct vx_parts *parts = (struct vx_parts *)stored;
    struct vx_region_survey files;
    VX_TRY(vx_regions_survey(&parts->regions, 0, &files, work->error));
    struct vx_compaction *compaction = calloc(1, sizeof *compaction);
    if (!compaction)
        return vx_out_of_memory(work->error);
    compaction->first_file = files.last_file + SPARE_FILES;
    enum vx_code code =
        vx_copier_open(&compaction->copier, parts, vx_draft_folder(vx_folder_of(stored)).text,
                       compaction->first_file, work->error);
    if (code == VX_OK)
        code = copy_roots(compaction, work);
    if (code == VX_OK)
        *started = compaction;
    else
        vx_store_abandon(compaction);
    return code;
}

static enum vx_code move_files_in(struct vx_compaction *compaction, struct vx_region_survey *files,
                                  struct vx_error *error)
{
    struct vx_copier *copier = &compaction->copier;
    struct vx_regions *home = &copier->from->regions;
    VX_TRY(vx_make_folder(home->folder, error));
    VX_TRY(vx_regions_survey(home, 0, files, error));
    if (files->last_file >= compaction->first_file)
        return vx_fail(error, VX_BUSY, "the document grew too much during its compaction");
    home->is_anchored = false; /* The next save goes to the moved files, even if this fails. */
    for (uint32_t file = compaction->first_file; file <= copier->writer.file; file++)
        if (rename(vx_region_path(&copier->target, file).text, vx_region_path(home, file).text) !=
            0)
            return vx_file_error(error, "create", vx_region_path(home, file).text);
    VX_TRY(vx_sync_folder(home->folder, error));
    return vx_regions_survey(home, compaction->first_file, files, error);
}

static enum vx_code repoint(struct vx_db *db, const struct vx_compaction *compaction,
                            uint64_t bytes, struct vx_error *error)
{
    uint64_t doc = compaction->copier.from->stored.number;
    const struct moved_root *roots = VX_ITEMS(&compaction->roots, struct moved_root);
    for (size_t i = 0; i < VX_COUNT(&compaction->roots, *roots); i++)
        VX_TRY(vx_db_run(
            db, "UPDATE roots SET file = ?, offset = ?, size = ?, checksum = ? WHERE key = ?",
            VX_ARGUMENTS(VX_ADDRESS_ARGUMENTS(roots[i].new),
                         vx_revision_key(doc, roots[i].revision)),
            error));
    return vx_db_run(
        db, "UPDATE docs SET first_file = ?, live_bytes = ?, has_garbage = 0 WHERE number = ?",
        VX_ARGUMENTS(vx_number(compaction->first_file), vx_number(bytes), vx_number(doc)), error);
}

enum vx_code vx_store_switch(struct vx_compaction *compaction, struct vx_work *work)
{
    struct vx_parts *parts = compaction->copier.from;
    struct vx_index *index = &vx_folder_of(&parts->stored)->index;
    struct vx_region_survey files;
    VX_TRY(copy_roots(compaction, work));
    pthread_mutex_lock(&parts->saving);
    enum vx_code code = move_files_in(compaction, &files, work->error);
    pthread_mutex_unlock(&parts->saving);
    VX_TRY(code);
    code = vx_index_begin(index, work->error);
    if (code == VX_OK)
        code = repoint(index->writer, compaction, files.bytes, work->error);
    code = vx_index_finish(index, code, work->error);
    /* It may have been committed all the same, and then no save may point into the old files. */
    work->save_failed |= code != VX_OK;
    return code;
}

void vx_store_abandon(struct vx_compaction *compaction)
{
    vx_copier_free(&compaction->copier);
    vx_buf_free(&compaction->roots);
    free(compaction);
}

enum vx_code vx_store_sweep(struct vx_stored *stored, struct vx_error *error)
{
    struct vx_folder *folder = vx_folder_of(stored);
    struct vx_db *db = NULL;
    uint64_t first_file = 0;
    VX_TRY(vx_index_borrow(&folder->index, &db, error));
    /* Not by `first_file` alone: one wrong number must not cost a document its files. */
    VX_TRY(vx_index_give_back(
        &folder->index, db,
        vx_db_numbers(
            db,
            "SELECT min(first_file, (SELECT min(file) FROM roots WHERE key BETWEEN ?1 AND ?2))"
            " FROM docs WHERE number = ?1 >> 40 AND first_file > 1",
            VX_ARGUMENTS(vx_revision_key(stored->number, 0),
                         vx_revision_key(stored->number, VX_MAX_REVISION)),
            &first_file, error)));
    if (!first_file)
        return VX_OK;
    if (pthread_rwlock_trywrlock(&folder->removing) != 0)
        return VX_WAIT;
    enum vx_code code = vx_regions_remove_before(&((struct vx_parts *)stored)->regions,
                                                 (uint32_t)first_file, error);
    pthread_rwlock_unlock(&folder->removing);
    return code;
}
