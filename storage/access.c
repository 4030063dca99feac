#include "storage/access.h"

struct reading {
    vx_rule_visitor *visit_rule;
    vx_action_visitor *visit_action;
    void *context;
    struct vx_error *error;
};

static enum vx_code take_rule(void *context, sqlite3_stmt *row)
{
    const struct reading *reading = context;
    struct vx_rule_row rule = {(const char *)sqlite3_column_text(row, 0), vx_column_str(row, 1),
                               sqlite3_column_int64(row, 2)};
    return rule.key ? reading->visit_rule(reading->context, &rule)
                    : vx_out_of_memory(reading->error);
}

enum vx_code vx_store_read_rules(struct vx_store *store, vx_rule_visitor *visit, void *context,
                                 struct vx_error *error)
{
    return vx_store_query(store, "SELECT key, value, expires_ms FROM rules", VX_NO_ARGUMENTS,
                          take_rule, &(struct reading){visit, NULL, context, error}, error);
}

enum vx_code vx_store_put_rule(struct vx_store *store, const struct vx_rule_row *row,
                               int64_t now_ms, struct vx_error *error)
{
    struct vx_index *index = vx_store_index(store);
    enum vx_code code = vx_index_begin(index, error);
    if (code == VX_OK)
        code = vx_db_run(index->writer, "REPLACE INTO rules VALUES (?, ?, ?)",
                         VX_ARGUMENTS(vx_text(vx_str(row->key)), vx_blob(row->value),
                                      vx_number((uint64_t)row->expires_ms)),
                         error);
    if (code == VX_OK)
        code = vx_db_run(index->writer, "DELETE FROM rules WHERE expires_ms <= ?",
                         VX_ARGUMENTS(vx_number((uint64_t)now_ms)), error);
    return vx_index_finish(index, code, error);
}

enum vx_code vx_index_put_action(struct vx_db *db, const struct vx_admin_action *action,
                                 struct vx_error *error)
{
    if (action->number)
        return vx_db_run(db, "UPDATE actions SET outcome = ? WHERE number = ?",
                         VX_ARGUMENTS(vx_text(action->outcome), vx_number(action->number)), error);
    return vx_db_run(db, "INSERT INTO actions VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                     VX_ARGUMENTS(vx_number((uint64_t)action->time_ms), vx_text(action->user),
                                  vx_text(action->doc), vx_text(action->name),
                                  vx_blob(action->details), vx_text(action->outcome)),
                     error);
}

enum vx_code vx_store_put_action(struct vx_store *store, struct vx_admin_action *action,
                                 struct vx_error *error)
{
    struct vx_index *index = vx_store_index(store);
    enum vx_code code = vx_index_begin(index, error);
    if (code == VX_OK)
        code = vx_index_put_action(index->writer, action, error);
    uint64_t added = (uint64_t)sqlite3_last_insert_rowid(index->writer->sqlite);
    VX_TRY(vx_index_finish(index, code, error));
    action->number = action->number ? action->number : added;
    return VX_OK;
}

static enum vx_code take_action(void *context, sqlite3_stmt *row)
{
    const struct reading *reading = context;
    return reading->visit_action(
        reading->context, &(struct vx_admin_action){
                              vx_column_number(row, 0), sqlite3_column_int64(row, 1),
                              vx_column_str(row, 2), vx_column_str(row, 3), vx_column_str(row, 4),
                              vx_column_str(row, 5), vx_column_str(row, 6)});
}

enum vx_code vx_store_read_actions(struct vx_store *store, const struct vx_action_query *query,
                                   vx_action_visitor *visit, void *context, struct vx_error *error)
{
    return vx_store_query(store,
                          "SELECT * FROM actions WHERE number < ?1 AND (?2 IS NULL OR user = ?2)"
                          " AND (?3 IS NULL OR doc = ?3) ORDER BY number DESC LIMIT ?4",
                          VX_ARGUMENTS(vx_number(query->before), vx_text(query->user),
                                       vx_text(query->doc), vx_number(query->limit)),
                          take_action, &(struct reading){NULL, visit, context, error}, error);
}
