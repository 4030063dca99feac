/* A data folder that is open, for the files that implement its store. "doc/store.h" has their
 * contracts. */
#pragma once

#include "storage/index.h"
#include "storage/parts.h"

struct vx_folder {
    struct vx_store store;
    struct vx_path regions;
    struct vx_path drafts; /* Holds the files of compactions and forks until they are whole. */
    atomic_uint draft_count;
    int lock;
    struct vx_error trouble; /* As vx_storage_trouble has it. */
    struct vx_index index;
    struct vx_cache cache;
    /* Region files are removed only under the write lock, and are left for later if that is taken.
     * Hold the read lock to keep all files that a view of the index points to. */
    pthread_rwlock_t removing;
    pthread_mutex_t uploading; /* Keeps a sweep from the pieces of an asset that has no row yet. */
};

static inline struct vx_folder *vx_folder_of(const struct vx_stored *stored)
{
    return (struct vx_folder *)stored->store;
}

static inline struct vx_index *vx_store_index(struct vx_store *store)
{
    return &((struct vx_folder *)store)->index;
}

struct vx_path vx_doc_folder(const struct vx_folder *folder, uint64_t doc);
struct vx_path vx_draft_folder(struct vx_folder *folder);

/* vx_db_query and vx_db_numbers on a store's index. */
enum vx_code vx_store_query(struct vx_store *store, const char *sql, struct vx_arguments arguments,
                            vx_row_visitor *visit, void *context, struct vx_error *error);
enum vx_code vx_store_numbers(struct vx_store *store, const char *sql,
                              struct vx_arguments arguments, uint64_t *numbers,
                              struct vx_error *error);

/* backup.c */
enum vx_code vx_store_back_up(struct vx_store *store, struct vx_backup *backup,
                              struct vx_work *work);

/* compaction.c */
enum vx_code vx_store_compact(struct vx_stored *stored, enum vx_urge urge,
                              struct vx_compaction **started, struct vx_work *work);
enum vx_code vx_store_switch(struct vx_compaction *compaction, struct vx_work *work);
void vx_store_abandon(struct vx_compaction *compaction);
enum vx_code vx_store_sweep(struct vx_stored *stored, struct vx_error *error);

/* lifecycle.c */
enum vx_code vx_store_fork(struct vx_stored *stored, struct vx_doc *version, const char *name,
                           int64_t now_ms, struct vx_work *work);
enum vx_code vx_store_purge(struct vx_stored *stored, struct vx_error *error);

/* Removes what is left of purged documents. What cannot be removed is the folder's `trouble`, and
 * stays for the next opening. */
enum vx_code vx_finish_purges(struct vx_folder *folder, struct vx_error *error);
