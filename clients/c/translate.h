/* Translates between the JSON text of the API and values, which point into `arena`. */
#pragma once

#include "doc/buf.h"
#include "doc/fields.h"
#include "doc/value.h"
#include "voxsync.h"

/* Refuses an id or a name on which the server would hang up. `what` is for the error. */
enum voxsync_code vxc_check_name(const char *text, const char *what, struct voxsync_error *error);

/* Gives an array of commands, from JSON that is such an array or a single command. */
enum voxsync_code vxc_parse_commands(const char *json, struct vx_arena *arena,
                                     struct vx_value *commands, struct voxsync_error *error);

/* Gives a map, from a JSON object or from NULL. */
enum voxsync_code vxc_parse_object(const char *json, const char *what, struct vx_arena *arena,
                                   struct vx_value *map, struct voxsync_error *error);

/* Appends a map, from a JSON object or from NULL. */
enum voxsync_code vxc_put_params(struct vx_buf *out, const char *json, struct vx_arena *arena,
                                 struct voxsync_error *error);

/* Replaces the content of `out` with `value` as JSON and a NUL. No value is `null`. */
enum vx_code vxc_spell(struct vx_buf *out, const struct vx_value *value, struct vx_error *fault);
