/* Brings a backup's region files up to date.
 *
 * A file is copied up to the end of its last record that is reached. If the backup has the start of
 * that already, the rest is appended, which the earlier index does not notice. If it has other
 * bytes, the whole goes to a draft that replaces the file once all has been checked.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "storage/backup.h"
#include "storage/reached.h"

enum {
    BLOCK_BYTES = 1 << 20
};

struct reached {
    struct vx_address address;
    unsigned kind;
};

struct transfer {
    struct vx_backup_run *run;
    struct vx_regions source, home, drafts;
    struct vx_buf space;
    /* Of the file at hand. */
    uint32_t number;
    uint64_t size;
    int from;
};

static struct vx_path folder_of(const struct vx_path *parent, uint64_t doc)
{
    return vx_path(parent->text, "%" PRIu64, doc);
}

static enum vx_code read_block(struct transfer *transfer, uint64_t offset, uint64_t end,
                               struct vx_str *block)
{
    struct vx_work *work = transfer->run->work;
    VX_TRY(vx_spend(work, VX_COST_PART));
    *block = (struct vx_str){transfer->space.bytes,
                             end - offset < BLOCK_BYTES ? (size_t)(end - offset) : BLOCK_BYTES};
    return vx_read_at(transfer->from, vx_region_path(&transfer->source, transfer->number).text,
                      transfer->space.bytes, block->size, offset, work->error);
}

/* A backup's file that cannot be read counts as one that differs. */
static enum vx_code compare(struct transfer *transfer, int file, uint64_t size, bool *differs)
{
    struct vx_error ignored;
    struct vx_str block;
    char *earlier = transfer->space.bytes + BLOCK_BYTES;
    for (uint64_t offset = 0; !*differs && offset < size; offset += block.size) {
        VX_TRY(read_block(transfer, offset, size, &block));
        *differs = vx_read_at(file, "", earlier, block.size, offset, &ignored) != VX_OK ||
                   memcmp(block.bytes, earlier, block.size) != 0;
    }
    return VX_OK;
}

static enum vx_code append(struct transfer *transfer, int file, const char *path, uint64_t offset)
{
    struct vx_backup_run *run = transfer->run;
    struct vx_str block;
    run->backup->kept_bytes += offset;
    for (; offset < transfer->size; offset += block.size) {
        VX_TRY(read_block(transfer, offset, transfer->size, &block));
        VX_TRY(vx_write_at(file, path, block, offset, run->work->error));
        run->backup->copied_bytes += block.size;
    }
    return vx_backup_sync(file, path, run->work->error);
}

/* Makes the file in `target` start with the source's bytes, unless it has others. */
static enum vx_code extend(struct transfer *transfer, const struct vx_regions *target,
                           bool *differs)
{
    struct vx_error *error = transfer->run->work->error;
    struct vx_path path = vx_region_path(target, transfer->number);
    VX_TRY(vx_make_folder(target->folder, error));
    int file = open(path.text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (file < 0)
        return vx_file_error(error, "create", path.text);
    uint64_t present = (uint64_t)lseek(file, 0, SEEK_END);
    present = present < transfer->size ? present : transfer->size;
    enum vx_code code = compare(transfer, file, present, differs);
    if (code == VX_OK && !*differs)
        code = append(transfer, file, path.text, present);
    close(file);
    return code == VX_OK ? vx_sync_folder(target->folder, error) : code;
}

static enum vx_code copy_file(struct transfer *transfer, bool *is_draft)
{
    struct vx_error *error = transfer->run->work->error;
    struct vx_path path = vx_region_path(&transfer->source, transfer->number);
    if (!vx_buf_reserve(&transfer->space, 2 * (size_t)BLOCK_BYTES))
        return vx_out_of_memory(error);
    if ((transfer->from = open(path.text, O_RDONLY | O_CLOEXEC)) < 0)
        return vx_file_error(error, "open", path.text);
    enum vx_code code = extend(transfer, &transfer->home, is_draft);
    if (code == VX_OK && *is_draft)
        code = extend(transfer, &transfer->drafts, &(bool){false});
    close(transfer->from);
    return code;
}

static enum vx_code check_records(struct transfer *transfer, struct vx_regions *regions,
                                  const struct reached *records, size_t count)
{
    struct vx_work *work = transfer->run->work;
    struct vx_str stream;
    for (size_t i = 0; i < count; i++) {
        VX_TRY(vx_spend(work, VX_COST_PART));
        VX_TRY(vx_region_read(regions, records[i].address, records[i].kind, &transfer->space,
                              &stream, work->error));
    }
    return VX_OK;
}

/* The source is checked first, so that its damage is named as its own and never copied. */
static enum vx_code transfer_file(struct transfer *transfer, uint64_t doc,
                                  const struct reached *records, size_t count)
{
    struct vx_backup_run *run = transfer->run;
    struct vx_backup_file file = {doc, records->address.file, false};
    transfer->number = file.number;
    transfer->size = vx_record_end(records[count - 1].address);
    VX_TRY(check_records(transfer, &transfer->source, records, count));
    VX_TRY(copy_file(transfer, &file.is_draft));
    VX_TRY(check_records(transfer, file.is_draft ? &transfer->drafts : &transfer->home, records,
                         count));
    run->backup->replaced_files += file.is_draft;
    vx_buf_append(&run->files, &file, sizeof file);
    return vx_buf_check(&run->files, run->work->error);
}

static enum vx_code add_record(void *records, struct vx_address address, unsigned kind)
{
    vx_buf_append(records, &(struct reached){address, kind}, sizeof(struct reached));
    return VX_OK;
}

static int compare_places(const void *a, const void *b)
{
    const struct reached *first = a, *second = b;
    uint64_t left = vx_place_of(first->address.file, first->address.offset),
             right = vx_place_of(second->address.file, second->address.offset);
    return (left > right) - (left < right);
}

/* In the order of the files. */
static enum vx_code list_records(struct transfer *transfer, struct vx_db *db, uint64_t doc,
                                 struct vx_buf *records)
{
    struct vx_work *work = transfer->run->work;
    struct vx_buf roots = {0};
    enum vx_code code = vx_index_roots(db, doc, &roots, work->error);
    if (code == VX_OK)
        code = vx_visit_reached(&roots, &transfer->source, add_record, records, work);
    vx_buf_free(&roots);
    VX_TRY(code);
    if (records->size)
        qsort(records->bytes, VX_COUNT(records, struct reached), sizeof(struct reached),
              compare_places);
    return vx_buf_check(records, work->error);
}

enum vx_code vx_backup_copy_regions(struct vx_backup_run *run, struct vx_db *db, uint64_t doc)
{
    struct vx_path source = vx_doc_folder(run->source, doc), home = folder_of(&run->regions, doc),
                   drafts = folder_of(&run->drafts, doc);
    struct transfer transfer = {.run = run,
                                .source.folder = source.text,
                                .home.folder = home.text,
                                .drafts.folder = drafts.text};
    struct vx_buf reached = {0};
    enum vx_code code = list_records(&transfer, db, doc, &reached);
    const struct reached *records = VX_ITEMS(&reached, struct reached);
    size_t count = VX_COUNT(&reached, *records);
    for (size_t first = 0, end = 0; code == VX_OK && first < count; first = end) {
        while (end < count && records[end].address.file == records[first].address.file)
            end++;
        code = transfer_file(&transfer, doc, records + first, end - first);
    }
    vx_buf_free(&reached);
    vx_buf_free(&transfer.space);
    return code;
}

enum vx_code vx_backup_move_drafts_in(const struct vx_backup_run *run)
{
    const struct vx_backup_file *files = VX_ITEMS(&run->files, struct vx_backup_file);
    for (size_t i = 0; i < VX_COUNT(&run->files, *files); i++) {
        if (!files[i].is_draft)
            continue;
        struct vx_path drafts = folder_of(&run->drafts, files[i].doc),
                       home = folder_of(&run->regions, files[i].doc);
        struct vx_path from = vx_region_path(&(struct vx_regions){.folder = drafts.text},
                                             files[i].number),
                       to = vx_region_path(&(struct vx_regions){.folder = home.text},
                                           files[i].number);
        if (rename(from.text, to.text) != 0)
            return vx_file_error(run->work->error, "replace", to.text);
        VX_TRY(vx_sync_folder(home.text, run->work->error));
    }
    return VX_OK;
}

static int compare_files(const void *a, const void *b)
{
    const struct vx_backup_file *first = a, *second = b;
    if (first->doc != second->doc)
        return first->doc > second->doc ? 1 : -1;
    return (first->number > second->number) - (first->number < second->number);
}

static bool is_needed(const struct vx_backup_run *run, struct vx_backup_file file)
{
    return run->files.size && bsearch(&file, run->files.bytes, VX_COUNT(&run->files, file),
                                      sizeof file, compare_files);
}

/* The number in a name that is a number and then `suffix`, or else 0. */
static uint32_t number_in(const char *name, const char *suffix)
{
    char *end = NULL;
    unsigned long long number = strtoull(name, &end, 10);
    return *name > '0' && *name <= '9' && strcmp(end, suffix) == 0 && number < UINT32_MAX
               ? (uint32_t)number
               : 0;
}

/* Whatever is not named like a region file stays, and so does its folder. */
static enum vx_code remove_from_doc(const struct vx_backup_run *run, uint64_t doc)
{
    struct vx_path folder = folder_of(&run->regions, doc);
    DIR *listing = opendir(folder.text);
    if (!listing)
        return errno == ENOTDIR ? VX_OK : vx_file_error(run->work->error, "list", folder.text);
    enum vx_code code = VX_OK;
    for (const struct dirent *entry = NULL; code == VX_OK && (entry = readdir(listing));) {
        struct vx_backup_file file = {doc, number_in(entry->d_name, ".vxr"), false};
        if (file.number && !is_needed(run, file) && unlinkat(dirfd(listing), entry->d_name, 0) != 0)
            code = vx_file_error(run->work->error, "remove",
                                 vx_path(folder.text, "%s", entry->d_name).text);
    }
    closedir(listing);
    rmdir(folder.text);
    return code;
}

enum vx_code vx_backup_remove_unneeded(const struct vx_backup_run *run)
{
    DIR *listing = opendir(run->regions.text);
    if (!listing)
        return vx_file_error(run->work->error, "list", run->regions.text);
    enum vx_code code = VX_OK;
    for (const struct dirent *entry = NULL; code == VX_OK && (entry = readdir(listing));) {
        uint32_t doc = number_in(entry->d_name, "");
        if (doc)
            code = remove_from_doc(run, doc);
    }
    closedir(listing);
    return code;
}
