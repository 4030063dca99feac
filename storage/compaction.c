/* Gives back the space of records that no checkpoint reaches any more.
 *
 * What is reached is copied to files with higher numbers, in a draft folder, while the document is
 * edited and saved as ever. The switch copies what has come since, moves the files in, and points
 * the index to them in one transaction. The old files go once nothing in memory can lead to them.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "storage/copy.h"
#include "storage/folder.h"
#include "storage/reached.h"

enum {
    SPARE_FILES = 256,        /* The numbers that saves may use up while the copy is made. */
    SLACK_BYTES = 256 << 10,  /* Less than this is not worth a compaction. */
    RESERVED_BYTES = 4 << 20, /* Of the disk, for the commits that come during one. */
};

struct vx_compaction {
    struct vx_copier copier;
    uint32_t first_file;
    struct vx_buf roots; /* Of struct vx_root_row, by revision, with the addresses of the copies. */
};

static enum vx_code read_roots(const struct vx_stored *stored, struct vx_buf *roots,
                               struct vx_error *error)
{
    struct vx_index *index = vx_store_index(stored->store);
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(index, &db, error));
    return vx_index_give_back(index, db, vx_index_roots(db, stored->number, roots, error));
}

/* The size of the files that `urge` lets count. */
static enum vx_code measure_files(const struct vx_regions *regions, uint32_t first_file,
                                  const struct vx_buf *roots, enum vx_urge urge, uint64_t *bytes,
                                  struct vx_error *error)
{
    struct vx_region_survey all, last;
    size_t count = VX_COUNT(roots, struct vx_root_row);
    VX_TRY(vx_regions_survey(regions, first_file, &all, error));
    *bytes = urge == VX_IF_IT_PAYS ? all.bytes : 0;
    if (urge == VX_IF_IT_PAYS || !count)
        return VX_OK;
    struct vx_address latest = VX_ITEMS(roots, struct vx_root_row)[count - 1].address;
    VX_TRY(vx_regions_survey(regions, latest.file, &last, error));
    if (all.bytes + vx_record_end(latest) > last.bytes)
        *bytes = all.bytes + vx_record_end(latest) - last.bytes;
    return VX_OK;
}

static enum vx_code add_bytes(void *bytes, struct vx_address address, unsigned kind)
{
    (void)kind;
    *(uint64_t *)bytes += vx_record_bytes(address);
    return VX_OK;
}

static enum vx_code note_live_bytes(const struct vx_stored *stored, uint64_t bytes,
                                    struct vx_error *error)
{
    struct vx_index *index = vx_store_index(stored->store);
    enum vx_code code = vx_index_begin(index, error);
    if (code == VX_OK)
        code = vx_db_run(index->writer, "UPDATE docs SET live_bytes = ? WHERE number = ?",
                         VX_ARGUMENTS(vx_number(bytes), vx_number(stored->number)), error);
    return vx_index_finish(index, code, error);
}

/* Drafts that filled the disk would make every document's commits fail. */
static enum vx_code check_room(const char *folder, uint64_t live_bytes, struct vx_error *error)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0)
        return vx_file_error(error, "find the free space for", folder);
    uint64_t available = (uint64_t)disk.f_bavail * disk.f_frsize,
             needed = live_bytes + live_bytes / 8 + RESERVED_BYTES;
    return available >= needed ? VX_OK
                               : vx_fail(error, VX_STORAGE,
                                         "cannot compact %s: it needs %" PRIu64
                                         " free bytes, and the disk has %" PRIu64,
                                         folder, needed, available);
}

/* Gives VX_STOP if a compaction does not pay. */
static enum vx_code weigh(struct vx_parts *parts, enum vx_urge urge, struct vx_buf *roots,
                          struct vx_work *work)
{
    const struct vx_stored *stored = &parts->stored;
    uint64_t found[2] = {0}, bytes = 0, live_bytes = 0;
    VX_TRY(vx_store_numbers(stored->store,
                            "SELECT first_file, live_bytes FROM docs WHERE number = ?",
                            VX_ARGUMENTS(vx_number(stored->number)), found, work->error));
    VX_TRY(read_roots(stored, roots, work->error));
    VX_TRY(measure_files(&parts->regions, (uint32_t)found[0], roots, urge, &bytes, work->error));
    /* Waiting until the files have doubled keeps the work in proportion to the saving. */
    if (urge != VX_IN_ANY_CASE && bytes < 2 * found[1] + SLACK_BYTES)
        return VX_STOP;
    VX_TRY(vx_visit_reached(roots, &parts->regions, add_bytes, &live_bytes, work));
    if (urge != VX_IN_ANY_CASE && 2 * bytes < 3 * live_bytes + SLACK_BYTES) {
        VX_TRY(note_live_bytes(stored, live_bytes, work->error));
        return VX_STOP;
    }
    return bytes || live_bytes ? check_room(parts->regions.folder, live_bytes, work->error) : VX_OK;
}

static int compare_roots(const void *a, const void *b)
{
    uint64_t first = ((const struct vx_root_row *)a)->revision,
             second = ((const struct vx_root_row *)b)->revision;
    return (first > second) - (first < second);
}

/* Brings the copy up to date with the roots that the index has now. */
static enum vx_code copy_roots(struct vx_compaction *compaction, struct vx_work *work)
{
    struct vx_buf earlier = compaction->roots, *all = &compaction->roots;
    *all = (struct vx_buf){0};
    enum vx_code code = read_roots(&compaction->copier.from->stored, all, work->error);
    struct vx_root_row *roots = VX_ITEMS(all, struct vx_root_row);
    /* The newest first, so that the records which are read most lie together. */
    for (size_t i = VX_COUNT(all, *roots); code == VX_OK && i-- > 0;) {
        const struct vx_root_row *done =
            earlier.size ? bsearch(&roots[i], earlier.bytes, VX_COUNT(&earlier, *roots),
                                   sizeof *roots, compare_roots)
                         : NULL;
        if (done)
            roots[i].address = done->address;
        else
            code = vx_copy_root(&compaction->copier, &roots[i].address, work);
    }
    vx_buf_free(&earlier);
    VX_TRY(code);
    return vx_region_sync(&compaction->copier.writer, work->error);
}

enum vx_code vx_store_compact(struct vx_stored *stored, enum vx_urge urge,
                              struct vx_compaction **started, struct vx_work *work)
{
    struct vx_parts *parts = (struct vx_parts *)stored;
    struct vx_region_survey files;
    struct vx_buf roots = {0};
    enum vx_code code = weigh(parts, urge, &roots, work);
    vx_buf_free(&roots);
    if (code != VX_OK)
        return code == VX_STOP ? VX_OK : code;
    VX_TRY(vx_regions_survey(&parts->regions, 0, &files, work->error));
    struct vx_compaction *compaction = calloc(1, sizeof *compaction);
    if (!compaction)
        return vx_out_of_memory(work->error);
    compaction->first_file = files.last_file + SPARE_FILES;
    code = vx_copier_open(&compaction->copier, parts, vx_draft_folder(vx_folder_of(stored)).text,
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
    const struct vx_root_row *roots = VX_ITEMS(&compaction->roots, struct vx_root_row);
    for (size_t i = 0; i < VX_COUNT(&compaction->roots, *roots); i++)
        VX_TRY(vx_db_run(
            db, "UPDATE roots SET file = ?, offset = ?, size = ?, checksum = ? WHERE key = ?",
            VX_ARGUMENTS(VX_ADDRESS_ARGUMENTS(roots[i].address),
                         vx_revision_key(doc, roots[i].revision)),
            error));
    return vx_db_run(
        db, "UPDATE docs SET first_file = ?, live_bytes = ? WHERE number = ?",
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
    uint64_t first_file = 0;
    /* Not by `first_file` alone: one wrong number must not cost a document its files. */
    VX_TRY(vx_store_numbers(
        stored->store,
        "SELECT min(first_file, (SELECT min(file) FROM roots WHERE key BETWEEN ?1 AND ?2))"
        " FROM docs WHERE number = ?1 >> 40 AND first_file > 1",
        VX_ARGUMENTS(vx_revision_key(stored->number, 0),
                     vx_revision_key(stored->number, VX_MAX_REVISION)),
        &first_file, error));
    if (!first_file)
        return VX_OK;
    if (pthread_rwlock_trywrlock(&folder->removing) != 0)
        return VX_WAIT;
    enum vx_code code = vx_regions_remove_before(&((struct vx_parts *)stored)->regions,
                                                 (uint32_t)first_file, error);
    pthread_rwlock_unlock(&folder->removing);
    return code;
}
