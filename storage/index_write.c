#include "storage/index.h"

static enum vx_code write_log(struct vx_db *db, uint64_t doc, const struct vx_log_row *row,
                              struct vx_error *error)
{
    if (row->last > VX_MAX_REVISION)
        return vx_fail(error, VX_STORAGE, "the log of a document is full");
    return vx_db_run(db, "INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)",
                     VX_ARGUMENTS(vx_revision_key(doc, row->last), vx_number(row->count),
                                  vx_number(row->by_reference), vx_number((uint64_t)row->time_ms),
                                  vx_number(vx_log_checksum(doc, row)), vx_blob(row->entries),
                                  vx_blob(row->details)),
                     error);
}

static enum vx_code write_peer(struct vx_db *db, uint64_t doc, const struct vx_peer_row *peer,
                               struct vx_error *error)
{
    return vx_db_run(
        db,
        "INSERT INTO peers VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (doc, number)"
        " DO UPDATE SET seq = ?5, revision = ?6, hash = ?7",
        VX_ARGUMENTS(vx_number(doc), vx_number(peer->number), vx_text(peer->user),
                     vx_text(peer->client_id), vx_number(peer->seq), vx_number(peer->revision),
                     vx_number(peer->hash)),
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

static enum vx_code write_root(struct vx_db *db, uint64_t doc, const struct vx_root_row *root,
                               struct vx_error *error)
{
    return vx_db_run(db, "INSERT INTO roots VALUES (?, ?, ?, ?, ?)",
                     VX_ARGUMENTS(vx_revision_key(doc, root->revision),
                                  vx_number(root->address.file), vx_number(root->address.offset),
                                  vx_number(root->address.size), vx_number(root->address.checksum)),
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
    default:
        return write_root(db, write->doc, &write->root, error);
    }
}

static enum vx_code write_all(struct vx_db *db, const struct vx_write *writes,
                              struct vx_error *error)
{
    VX_TRY(vx_db_run(db, "BEGIN IMMEDIATE", VX_NO_ARGUMENTS, error));
    for (const struct vx_write *write = writes; write; write = write->next)
        VX_TRY(write_one(db, write, error));
    return vx_db_run(db, "COMMIT", VX_NO_ARGUMENTS, error);
}

enum vx_code vx_index_commit(struct vx_index *index, const struct vx_write *writes,
                             struct vx_error *error)
{
    pthread_mutex_lock(&index->writing);
    enum vx_code code = write_all(index->writer, writes, error);
    if (!sqlite3_get_autocommit(index->writer->sqlite))
        sqlite3_exec(index->writer->sqlite, "ROLLBACK", NULL, NULL, NULL);
    pthread_mutex_unlock(&index->writing);
    return code;
}

enum vx_code vx_index_create(struct vx_index *index, const char *name, struct vx_error *error)
{
    pthread_mutex_lock(&index->writing);
    enum vx_code code = vx_db_run(index->writer, "INSERT INTO docs (name) VALUES (?)",
                                  VX_ARGUMENTS(vx_text(vx_str(name))), error);
    pthread_mutex_unlock(&index->writing);
    return code;
}
