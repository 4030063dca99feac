/* The tables `rules` and `actions`. "doc/store.h" has the contracts. */
#pragma once

#include "storage/folder.h"

enum vx_code vx_store_read_rules(struct vx_store *store, vx_rule_visitor *visit, void *context,
                                 struct vx_error *error);
enum vx_code vx_store_put_rule(struct vx_store *store, const struct vx_rule_row *row,
                               int64_t now_ms, struct vx_error *error);
enum vx_code vx_store_put_action(struct vx_store *store, struct vx_admin_action *action,
                                 struct vx_error *error);
enum vx_code vx_store_read_actions(struct vx_store *store, const struct vx_action_query *query,
                                   vx_action_visitor *visit, void *context, struct vx_error *error);

/* Within a transaction. */
enum vx_code vx_index_put_action(struct vx_db *db, const struct vx_admin_action *action,
                                 struct vx_error *error);
