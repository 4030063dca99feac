/* Snapshots: names for checkpoints. They copy nothing, and editing goes on while one is taken. */
#pragma once

#include "sync/requests.h"

vx_server vx_serve_snapshot_create, vx_serve_snapshot_delete, vx_serve_snapshot_list;

/* The revision of the snapshot that the optional field `name` of `map` names. */
enum vx_code vx_get_snapshot(const struct vx_authority *authority, const struct vx_value *map,
                             const char *name, uint64_t *revision, struct vx_error *error);

/* VX_NOT_FOUND for a revision that is still to come or has been pruned, and VX_WAIT until the log
 * has it. */
enum vx_code vx_await_past(const struct vx_authority *authority, uint64_t revision,
                           struct vx_error *error);

/* The revision that `params` asks for by `snapshot`, `revision` or `cursor`. Else it stays as it
 * was. */
enum vx_code vx_get_asked(const struct vx_authority *authority, const struct vx_value *params,
                          uint64_t *revision, struct vx_error *error);

/* Both at once, for the session's horizon unless `params` asks for another. */
enum vx_code vx_await_asked(struct vx_session *session, const struct vx_value *params,
                            uint64_t *revision);

/* Before a new checkpoint counts: if one is due, makes the last checkpoint an automatic snapshot,
 * and thins out the older ones. */
void vx_snapshots_keep_up(struct vx_authority *authority);
