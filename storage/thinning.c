/* Drops the checkpoints that nothing needs, and the history that retention no longer covers. Their
 * records stay in the region files until those are compacted. */
#include "storage/index.h"

enum {
    NEWEST_KEPT = 4,
    /* A checkpoint goes if the replay from the one before it to the one after stays within these.
     */
    REPLAY_WEIGHT = 32 << 20,
    SPAN_MS = 24 * 3600 * 1000,
};

struct candidate {
    uint64_t key, weight;
    int64_t time_ms;
    bool is_needed;
};

#define IS_SNAPSHOT "(key & (1 << 40) - 1 IN (SELECT revision FROM snapshots WHERE doc = ?1 >> 40))"

static enum vx_code add_candidate(void *all, sqlite3_stmt *row)
{
    struct candidate root = {vx_column_number(row, 0), vx_column_number(row, 1),
                             sqlite3_column_int64(row, 2), vx_column_number(row, 3)};
    vx_buf_append(all, &root, sizeof root);
    return VX_OK;
}

static enum vx_code drop_root(struct vx_db *db, const struct candidate *root,
                              struct candidate *next, struct vx_error *error)
{
    next->weight += root->weight;
    VX_TRY(vx_db_run(db, "UPDATE roots SET weight = ? WHERE key = ?",
                     VX_ARGUMENTS(vx_number(next->weight), vx_number(next->key)), error));
    return vx_db_run(db, "DELETE FROM roots WHERE key = ?", VX_ARGUMENTS(vx_number(root->key)),
                     error);
}

static enum vx_code thin_roots(struct vx_db *db, uint64_t doc, const struct vx_thinning *thinning,
                               struct vx_buf *all, struct vx_error *error)
{
    VX_TRY(vx_db_query(
        db,
        "SELECT key, weight, time_ms, by_reference OR key = ?1 OR " IS_SNAPSHOT
        " FROM roots WHERE key BETWEEN ?1 AND ?2 ORDER BY key",
        VX_ARGUMENTS(vx_revision_key(doc, thinning->floor), vx_revision_key(doc, VX_MAX_REVISION)),
        add_candidate, all, error));
    VX_TRY(vx_buf_check(all, error));
    struct candidate *roots = VX_ITEMS(all, struct candidate);
    /* The floor moves from one checkpoint to the next, so they must not lie far apart. */
    int64_t span_ms = thinning->retention_ms && thinning->retention_ms / 4 < SPAN_MS
                          ? thinning->retention_ms / 4
                          : SPAN_MS;
    for (size_t i = 1, kept = 0; i + NEWEST_KEPT < VX_COUNT(all, *roots); i++) {
        if (roots[i].is_needed || roots[i].weight + roots[i + 1].weight > REPLAY_WEIGHT ||
            roots[i + 1].key - roots[kept].key > VX_REPLAYED_REVISIONS ||
            roots[i + 1].time_ms - roots[kept].time_ms > span_ms)
            kept = i;
        else
            VX_TRY(drop_root(db, &roots[i], &roots[i + 1], error));
    }
    return VX_OK;
}

static enum vx_code prune(struct vx_db *db, uint64_t doc, struct vx_thinning *thinning,
                          struct vx_error *error)
{
    uint64_t key = 0;
    VX_TRY(vx_db_numbers(
        db, "SELECT max(key) FROM roots WHERE key > ? AND key <= ? AND time_ms <= ?",
        VX_ARGUMENTS(vx_revision_key(doc, thinning->floor), vx_revision_key(doc, VX_MAX_REVISION),
                     vx_number((uint64_t)(thinning->now_ms - thinning->retention_ms))),
        &key, error));
    if (!key || !thinning->retention_ms)
        return VX_OK;
    thinning->floor = key & VX_MAX_REVISION;
    struct vx_arguments range = VX_ARGUMENTS(vx_revision_key(doc, 0), vx_number(key));
    VX_TRY(vx_db_run(db, "DELETE FROM packs WHERE key BETWEEN ? AND ?", range, error));
    VX_TRY(vx_db_run(db, "DELETE FROM log WHERE key BETWEEN ? AND ?", range, error));
    return vx_db_run(db, "UPDATE docs SET floor = ? WHERE number = ?",
                     VX_ARGUMENTS(vx_number(thinning->floor), vx_number(doc)), error);
}

static enum vx_code thin(struct vx_db *db, uint64_t doc, struct vx_thinning *thinning,
                         struct vx_buf *roots, struct vx_error *error)
{
    VX_TRY(vx_index_floor(db, doc, &thinning->floor, error));
    VX_TRY(prune(db, doc, thinning, error));
    VX_TRY(vx_db_run(db, "DELETE FROM roots WHERE key >= ?1 AND key < ?2 AND NOT " IS_SNAPSHOT,
                     VX_ARGUMENTS(vx_revision_key(doc, 0), vx_revision_key(doc, thinning->floor)),
                     error));
    return thin_roots(db, doc, thinning, roots, error);
}

enum vx_code vx_index_thin(struct vx_index *index, uint64_t doc, struct vx_thinning *thinning,
                           struct vx_error *error)
{
    struct vx_buf roots = {0};
    enum vx_code code = vx_index_begin(index, error);
    if (code == VX_OK)
        code = thin(index->writer, doc, thinning, &roots, error);
    vx_buf_free(&roots);
    return vx_index_finish(index, code, error);
}
