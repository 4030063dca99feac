/* The steps of a backup, for the files that make one. docs/backup.md has the promises.
 *
 * Until its last step a backup only adds: to the ends of region files, and to `drafts/`. Renaming
 * the new index over the earlier one is what makes it count.
 */
#pragma once

#include "storage/folder.h"

#define VX_SERVER_ID_BYTES 32

/* A region file that the new backup needs. */
struct vx_backup_file {
    uint64_t doc;
    uint32_t number;
    bool is_draft; /* The earlier backup has other bytes under its name. */
};

struct vx_backup_run {
    struct vx_folder *source;
    struct vx_backup *backup;
    struct vx_work *work;
    struct vx_path data; /* The source's folder. */
    struct vx_path regions, drafts, index, draft_index;
    int lock;
    char server_id[VX_SERVER_ID_BYTES + 1];
    uint64_t earlier_content, content; /* See vx_backup_content. */
    struct vx_buf files;               /* Of struct vx_backup_file, by document and number. */
};

/* backup.c: syncs a file and drops it from the kernel's cache, so that a check reads the disk. */
enum vx_code vx_backup_sync(int file, const char *path, struct vx_error *error);

/* backup_folder.c: creates and locks the backup's folder, or refuses it. */
enum vx_code vx_backup_claim(struct vx_backup_run *run);

/* backup_folder.c: notes whose backup it is, and that it may hold the earlier content or the new.
 */
enum vx_code vx_backup_mark(const struct vx_backup_run *run);

/* backup_folder.c */
enum vx_code vx_backup_copy_secret(const struct vx_backup_run *run);

/* backup_index.c: copies one view of the source's index to `draft_index`. */
enum vx_code vx_backup_copy_index(struct vx_backup_run *run);

/* backup_index.c */
enum vx_code vx_backup_check_history(struct vx_db *db, const char *name, struct vx_work *work);

/* backup_index.c: a hash of the documents' names, revisions, settings, snapshots and assets. Users
 * change it, while a server that only reads, checkpoints and compacts does not. */
enum vx_code vx_backup_content(struct vx_db *db, uint64_t *content, struct vx_error *error);

/* backup_regions.c: copies and checks what a document's roots in `db` reach. Documents must come in
 * the order of their numbers. */
enum vx_code vx_backup_copy_regions(struct vx_backup_run *run, struct vx_db *db, uint64_t doc);

/* backup_regions.c: before the index is renamed, and after it. */
enum vx_code vx_backup_move_drafts_in(const struct vx_backup_run *run);
enum vx_code vx_backup_remove_unneeded(const struct vx_backup_run *run);
