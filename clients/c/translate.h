/* Translates between the JSON text of the API and the MessagePack of the wire.
 *
 * The server hangs up on a frame that it cannot decode, with all that is in it, so what it would
 * not take is refused here. `arena` is scratch space.
 */
#pragma once

#include "doc/buf.h"
#include "doc/fields.h"
#include "doc/value.h"
#include "voxsync.h"

/* An empty name stands for none. */
struct vxc_name {
    char text[VX_MAX_NAME_BYTES + 1];
};

/* Copies `text`, which may be NULL, if the server would take it. `what` is for the error. */
enum voxsync_code vxc_name_set(struct vxc_name *name, const char *text, const char *what,
                               struct voxsync_error *error);

/* Appends an array of commands, from JSON that is such an array or a single command. */
enum voxsync_code vxc_put_commands(struct vx_buf *out, const char *json, struct vx_arena *arena,
                                   struct voxsync_error *error);

/* Appends a map, from a JSON object or from NULL. */
enum voxsync_code vxc_put_params(struct vx_buf *out, const char *json, struct vx_arena *arena,
                                 struct voxsync_error *error);

/* Replaces the content of `out` with `value` as JSON and a NUL. No value is `null`. */
enum vx_code vxc_spell(struct vx_buf *out, const struct vx_value *value, struct vx_error *fault);
