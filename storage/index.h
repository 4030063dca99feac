/* index.sqlite: the documents, their logs, peers, epochs and checkpoints. */
#pragma once

#include "doc/store.h"
#include "storage/files.h"
#include "storage/meter.h"
#include "storage/wal.h"

struct vx_index {
    struct vx_path path;
    pthread_mutex_t writing;
    pthread_mutex_t next_writer; /* Held while waiting for `writing`. */
    struct vx_db *writer;
    struct vx_wal wal;
    struct vx_meter meter;
    pthread_mutex_t pooling;
    struct vx_db *readers; /* That are not in use. */
    struct vx_db *view;    /* Of an index that is only looked at: every reader gets this one. */
};

/* The tables `log`, `packs` and `roots` are keyed by document and revision in one number, which
 * makes a commit an append to a B-tree without a second index. */
#define VX_REVISION_BITS 40
#define VX_MAX_REVISION ((UINT64_C(1) << VX_REVISION_BITS) - 1)

static inline struct vx_value vx_revision_key(uint64_t doc, uint64_t revision)
{
    return vx_number(doc << VX_REVISION_BITS | revision);
}

/* The rows of a table from the one that holds the revision ?2 downwards, of a document whose keys
 * lie from ?1 to ?3. */
#define VX_KEY_DOWN_FROM(table)                                                                    \
    "key BETWEEN ?1 AND ifnull((SELECT min(key) FROM " table " WHERE key BETWEEN ?2 AND ?3), ?3)"  \
    " AND key - count < ?2 ORDER BY key DESC"

#define VX_ADDRESS_ARGUMENTS(address)                                                              \
    vx_number((address).file), vx_number((address).offset), vx_number((address).size),             \
        vx_number((address).checksum)

static inline struct vx_address vx_column_address(sqlite3_stmt *row, int first)
{
    return (struct vx_address){
        (uint32_t)vx_column_number(row, first), (uint32_t)vx_column_number(row, first + 1),
        (uint32_t)vx_column_number(row, first + 2), (uint32_t)vx_column_number(row, first + 3)};
}

/* From all columns of `roots`. */
static inline struct vx_root_row vx_column_root(sqlite3_stmt *row)
{
    return (struct vx_root_row){.revision = vx_column_number(row, 0) & VX_MAX_REVISION,
                                .address = vx_column_address(row, 1),
                                .by_reference = vx_column_number(row, 5),
                                .weight = vx_column_number(row, 6),
                                .time_ms = sqlite3_column_int64(row, 7)};
}

/* The seals of the pages do not reach into the write-ahead log, where the latest rows are. */
uint64_t vx_log_checksum(uint64_t doc, const struct vx_log_row *row);

/* index.c. Close it after a failure too. Unless `may_create`, it must hold an index already. */
enum vx_code vx_index_open(struct vx_index *index, const char *folder, bool may_create,
                           struct vx_error *error);
/* The same for one thread that reads one state of it, and creates and changes no file. */
enum vx_code vx_index_view(struct vx_index *index, const char *folder, bool is_served,
                           struct vx_error *error);
void vx_index_close(struct vx_index *index);

/* Lends a connection that reads one view of the index. vx_index_give_back passes `code` on. */
enum vx_code vx_index_borrow(struct vx_index *index, struct vx_db **db, struct vx_error *error);
enum vx_code vx_index_give_back(struct vx_index *index, struct vx_db *db, enum vx_code code);

/* index_write.c: a transaction on `index->writer`. vx_index_finish follows, after a failure too; it
 * commits if `code` is VX_OK, and gives the outcome. */
enum vx_code vx_index_begin(struct vx_index *index, struct vx_error *error);
enum vx_code vx_index_finish(struct vx_index *index, enum vx_code code, struct vx_error *error);

/* index_write.c: a transaction of one statement. */
enum vx_code vx_index_change(struct vx_index *index, const char *sql, struct vx_arguments arguments,
                             struct vx_error *error);

/* index_write.c: the same again and again, until it changes no row. A statement that deletes only a
 * few lets other commits have their turns. */
enum vx_code vx_index_delete(struct vx_index *index, const char *sql, struct vx_arguments arguments,
                             struct vx_error *error);

/* index_write.c: within one. */
enum vx_code vx_index_add_doc(struct vx_db *db, const char *name, uint64_t *doc,
                              struct vx_error *error);
enum vx_code vx_index_add_root(struct vx_db *db, uint64_t doc, const struct vx_root_row *root,
                               struct vx_error *error);

/* index_read.c */
enum vx_code vx_index_floor(struct vx_db *db, uint64_t doc, uint64_t *floor,
                            struct vx_error *error);
/* Appends a struct vx_root_row for each checkpoint, by revision. */
enum vx_code vx_index_roots(struct vx_db *db, uint64_t doc, struct vx_buf *roots,
                            struct vx_error *error);
/* Gives VX_EXISTS if a document has the name. */
enum vx_code vx_index_check_name(struct vx_db *db, const char *name, struct vx_error *error);

/* The rest is as in "doc/store.h". */

/* index_write.c */
enum vx_code vx_index_create(struct vx_index *index, const char *name,
                             const struct vx_log_row *first, struct vx_str asset,
                             struct vx_error *error);
enum vx_code vx_index_commit(struct vx_index *index, const struct vx_write *writes,
                             struct vx_error *error);

enum vx_code vx_index_probe(struct vx_index *index, struct vx_error *error);

/* index_read.c */
enum vx_code vx_index_find_user(struct vx_db *db, uint64_t doc, struct vx_str user,
                                struct vx_buf *peers, struct vx_error *error);
enum vx_code vx_index_list(struct vx_db *db, bool deleted, vx_doc_visitor *visit, void *context,
                           struct vx_error *error);
enum vx_code vx_index_head(struct vx_db *db, const char *name, uint64_t *doc, uint32_t *first_file,
                           struct vx_head *head, struct vx_error *error);
enum vx_code vx_index_read_log(struct vx_db *db, uint64_t doc, uint64_t after,
                               vx_log_visitor *visit, void *context, struct vx_error *error);
enum vx_code vx_index_find_peer(struct vx_db *db, uint64_t doc, struct vx_peer_row *peer,
                                struct vx_buf *rejections, struct vx_error *error);
/* `root->address.file` is 0 if no checkpoint is at or before `root->revision`. */
enum vx_code vx_index_find_root(struct vx_db *db, uint64_t doc, struct vx_root_row *root,
                                struct vx_error *error);
enum vx_code vx_index_read_back(struct vx_db *db, uint64_t doc, struct vx_backwards *backwards,
                                struct vx_error *error);
enum vx_code vx_index_name_peer(struct vx_db *db, uint64_t doc, uint64_t peer,
                                char user[VX_MAX_NAME_BYTES + 1], struct vx_error *error);

/* packs.c. The two reads cover only what is packed. */
enum vx_code vx_index_pack(struct vx_index *index, uint64_t doc, const struct vx_pack *pack,
                           struct vx_error *error);
enum vx_code vx_packs_read(struct vx_db *db, uint64_t doc, uint64_t after, vx_log_visitor *visit,
                           void *context, struct vx_error *error);
enum vx_code vx_packs_read_back(struct vx_db *db, uint64_t doc,
                                const struct vx_backwards *backwards, struct vx_error *error);

/* thinning.c */
enum vx_code vx_index_thin(struct vx_index *index, uint64_t doc, struct vx_thinning *thinning,
                           struct vx_error *error);
