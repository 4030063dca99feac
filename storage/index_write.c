#include "storage/access.h"
#include "storage/assets.h"
#include "storage/index.h"

static enum vx_code write_log(struct vx_db *db, uint64_t doc, const struct vx_log_row *row,
                              struct vx_error *error)
{
    if (row->last > VX_MAX_REVISION)
        return vx_fail(error, VX_STORAGE, "the log of a document is full");
    return vx_db_run(db, "INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                     VX_ARGUMENTS(vx_revision_key(doc, row->last), vx_number(row->count),
                                  vx_number(row->by_reference), vx_number((uint64_t)row->time_ms),
                                  vx_number(vx_log_checksum(doc, row)), vx_blob(row->entries),
                                  vx_blob(row->details), vx_blob(row->effects)),
                     error);
}

static enum vx_code write_peer(struct vx_db *db, uint64_t doc, const struct vx_peer_row *peer,
                               struct vx_error *error)
{
    return vx_db_run(db,
                     "INSERT INTO peers VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)"
                     " ON CONFLICT (doc, number) DO UPDATE SET seq = ?5, revision = ?6, hash = ?7,"
                     " left_alone = ?8, undo_top = ?9, redo_top = ?10, undo_group = ?11",
                     VX_ARGUMENTS(vx_number(doc), vx_number(peer->number), vx_text(peer->user),
                                  vx_text(peer->client_id), vx_number(peer->seq),
                                  vx_number(peer->revision), vx_number(peer->hash),
                                  vx_number(peer->left_alone), vx_number(peer->undo_top),
                                  vx_number(peer->redo_top), vx_number(peer->group)),
                     error);
}

static enum vx_code write_rejection(struct vx_db *db, uint64_t doc, const struct vx_rejection *row,
                                    struct vx_error *error)
{
    VX_TRY(vx_db_run(db, "INSERT INTO rejections VALUES (?, ?, ?, ?, ?)",
                     VX_ARGUMENTS(vx_number(doc), vx_number(row->peer), vx_number(row->seq),
                                  vx_text(vx_str(vx_code_name(row->error.code))),
                                  vx_text(vx_str(row->error.message))),
                     error));
    return vx_db_run(db, "DELETE FROM rejections WHERE doc = ? AND peer = ? AND seq <= ? - ?",
                     VX_ARGUMENTS(vx_number(doc), vx_number(row->peer), vx_number(row->seq),
                                  vx_number(VX_KEPT_REJECTIONS)),
                     error);
}

static enum vx_code write_epoch(struct vx_db *db, uint64_t doc, const struct vx_epoch *epoch,
                                struct vx_error *error)
{
    VX_TRY(vx_db_run(db,
                     "INSERT INTO epochs SELECT ?1, ifnull(max(number), 0) + 1, ?2, ?3"
                     " FROM epochs WHERE doc = ?1",
                     VX_ARGUMENTS(vx_number(doc), vx_number(epoch->id), vx_number(epoch->start)),
                     error));
    return vx_db_run(db,
                     "DELETE FROM epochs WHERE doc = ?1"
                     " AND number <= (SELECT max(number) FROM epochs WHERE doc = ?1) - ?2",
                     VX_ARGUMENTS(vx_number(doc), vx_number(VX_KEPT_EPOCHS)), error);
}

enum vx_code vx_index_add_root(struct vx_db *db, uint64_t doc, const struct vx_root_row *root,
                               struct vx_error *error)
{
    return vx_db_run(db, "INSERT INTO roots VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                     VX_ARGUMENTS(vx_revision_key(doc, root->revision),
                                  VX_ADDRESS_ARGUMENTS(root->address),
                                  vx_number(root->by_reference), vx_number(root->weight),
                                  vx_number((uint64_t)root->time_ms)),
                     error);
}

enum vx_code vx_index_add_doc(struct vx_db *db, const char *name, uint64_t *doc,
                              struct vx_error *error)
{
    VX_TRY(vx_index_check_name(db, name, error));
    VX_TRY(vx_db_run(db, "INSERT INTO docs (name) VALUES (?)", VX_ARGUMENTS(vx_text(vx_str(name))),
                     error));
    *doc = (uint64_t)sqlite3_last_insert_rowid(db->sqlite);
    return VX_OK;
}

static enum vx_code write_settings(struct vx_db *db, uint64_t doc,
                                   const struct vx_doc_settings *settings, struct vx_error *error)
{
    return vx_db_run(
        db,
        "UPDATE docs SET deleted = ?, retention_seconds = ?, frozen = ?, snapshot_seconds = ?,"
        " snapshot_ms = ?, unborn = ? WHERE number = ?",
        VX_ARGUMENTS(vx_number(settings->deleted), vx_number((uint64_t)settings->retention_seconds),
                     vx_number(settings->frozen), vx_number((uint64_t)settings->snapshot_seconds),
                     vx_number((uint64_t)settings->snapshot_ms), vx_number(settings->unborn),
                     vx_number(doc)),
        error);
}

static enum vx_code write_snapshot(struct vx_db *db, uint64_t doc,
                                   const struct vx_snapshot *snapshot, struct vx_error *error)
{
    return vx_db_run(db, "INSERT INTO snapshots VALUES (?, ?, ?, ?)",
                     VX_ARGUMENTS(vx_number(doc), vx_text(vx_str(snapshot->name)),
                                  vx_number(snapshot->revision),
                                  vx_number((uint64_t)snapshot->time_ms)),
                     error);
}

static enum vx_code write_one(struct vx_db *db, const struct vx_write *write,
                              struct vx_error *error)
{
    switch (write->kind) {
    case VX_WRITE_LOG:
        return write_log(db, write->doc, &write->log, error);
    case VX_WRITE_PEER:
        return write_peer(db, write->doc, &write->peer, error);
    case VX_WRITE_REJECTION:
        return write_rejection(db, write->doc, write->rejection, error);
    case VX_WRITE_EPOCH:
        return write_epoch(db, write->doc, &write->epoch, error);
    case VX_WRITE_SETTINGS:
        return write_settings(db, write->doc, &write->settings, error);
    case VX_WRITE_SNAPSHOT:
        return write_snapshot(db, write->doc, write->snapshot, error);
    case VX_DROP_SNAPSHOT:
        return vx_db_run(
            db, "DELETE FROM snapshots WHERE doc = ? AND name = ?",
            VX_ARGUMENTS(vx_number(write->doc), vx_text(vx_str(write->snapshot->name))), error);
    case VX_WRITE_ACTION:
        return vx_index_put_action(db, write->action, error);
    default:
        return vx_index_add_root(db, write->doc, &write->root, error);
    }
}

enum vx_code vx_index_begin(struct vx_index *index, struct vx_error *error)
{
    /* A mutex is not fair. With one alone, a run of transactions would keep all others out. */
    pthread_mutex_lock(&index->next_writer);
    pthread_mutex_lock(&index->writing);
    pthread_mutex_unlock(&index->next_writer);
    return vx_db_run(index->writer, "BEGIN IMMEDIATE", VX_NO_ARGUMENTS, error);
}

enum vx_code vx_index_finish(struct vx_index *index, enum vx_code code, struct vx_error *error)
{
    if (code == VX_OK)
        code = vx_db_run(index->writer, "COMMIT", VX_NO_ARGUMENTS, error);
    if (!sqlite3_get_autocommit(index->writer->sqlite))
        sqlite3_exec(index->writer->sqlite, "ROLLBACK", NULL, NULL, NULL);
    vx_meter_transaction(&index->meter, index->writer, code, error);
    pthread_mutex_unlock(&index->writing);
    return code;
}

static enum vx_code change(struct vx_index *index, const char *sql, struct vx_arguments arguments,
                           bool *changed, struct vx_error *error)
{
    enum vx_code code = vx_index_begin(index, error);
    if (code == VX_OK)
        code = vx_db_run(index->writer, sql, arguments, error);
    *changed = sqlite3_changes(index->writer->sqlite) > 0;
    return vx_index_finish(index, code, error);
}

enum vx_code vx_index_change(struct vx_index *index, const char *sql, struct vx_arguments arguments,
                             struct vx_error *error)
{
    return change(index, sql, arguments, &(bool){false}, error);
}

enum vx_code vx_index_delete(struct vx_index *index, const char *sql, struct vx_arguments arguments,
                             struct vx_error *error)
{
    for (bool changed = true; changed;)
        VX_TRY(change(index, sql, arguments, &changed, error));
    return VX_OK;
}

enum vx_code vx_index_commit(struct vx_index *index, const struct vx_write *writes,
                             struct vx_error *error)
{
    uint64_t began_us = vx_meter_now_us();
    enum vx_code code = vx_index_begin(index, error);
    for (const struct vx_write *write = writes; code == VX_OK && write; write = write->next)
        code = write_one(index->writer, write, error);
    VX_TRY(vx_index_finish(index, code, error));
    if (writes)
        vx_meter_time(&index->meter, &index->meter.figures.commits, began_us);
    return VX_OK;
}

static enum vx_code add_or_adopt(struct vx_db *db, const char *name, bool is_unborn, uint64_t *doc,
                                 struct vx_error *error)
{
    VX_TRY(vx_db_numbers(db, "SELECT number FROM docs WHERE name = ? AND unborn",
                         VX_ARGUMENTS(vx_text(vx_str(name))), doc, error));
    if (!*doc)
        VX_TRY(vx_index_add_doc(db, name, doc, error));
    return vx_db_run(db, "UPDATE docs SET deleted = ?1, unborn = ?1 WHERE number = ?2",
                     VX_ARGUMENTS(vx_number(is_unborn), vx_number(*doc)), error);
}

enum vx_code vx_index_create(struct vx_index *index, const char *name,
                             const struct vx_log_row *first, struct vx_str asset,
                             struct vx_error *error)
{
    struct vx_db *db = index->writer;
    uint64_t doc = 0;
    enum vx_code code = vx_index_begin(index, error);
    if (code == VX_OK)
        code = add_or_adopt(db, name, !first, &doc, error);
    if (code == VX_OK && first && first->count)
        code = write_log(db, doc, first, error);
    if (code == VX_OK && asset.size)
        code = vx_add_small_asset(db, doc, asset, error);
    return vx_index_finish(index, code, error);
}

enum vx_code vx_index_probe(struct vx_index *index, struct vx_error *error)
{
    /* Larger than most commits, so that a disk with only a few bytes left does not pass. */
    return vx_index_change(index,
                           "REPLACE INTO probe (rowid, ballast) VALUES (1, randomblob(262144))",
                           VX_NO_ARGUMENTS, error);
}
