/* Applies a submit's commands to a document, wholly or not at all. */
#pragma once

#include "doc/terrain.h"
#include "doc/writer.h"

#define VX_GENERATION "terrain-generated"

/* `*doc` may be replaced by a copy. After a failure it has the content that it had before. */
enum vx_code vx_apply_as(struct vx_writer *writer, struct vx_doc **doc,
                         const struct vx_value *commands, size_t count, struct vx_change *change,
                         struct vx_work *work);

/* The same for an admin, under the highest limits. */
enum vx_code vx_apply(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                      struct vx_change *change, struct vx_work *work);

/* The same for commands as applied. Unless their change was `by_reference`, they make it again. */
enum vx_code vx_reapply(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                        struct vx_change *change, struct vx_work *work);

/* cmd_terrain.c: observes plots of layers that have a generator, as a change of its own. */
enum vx_code vx_generate(struct vx_doc **doc, const struct vx_plot *plots, size_t count,
                         struct vx_change *change, struct vx_work *work);

/* As vx_apply, for a peer that holds only an area and generates nothing. */
enum vx_code vx_predict(struct vx_doc **doc, const struct vx_value *commands, size_t count,
                        const struct vx_area *area, struct vx_change *change, struct vx_work *work);

/* Does in such a peer's copy what a command as applied says, unless that is `stale`, `reset` or one
 * with effects. `change` is scratch space. After a failure, drop the copy. */
enum vx_code vx_follow(struct vx_doc **doc, const struct vx_value *command,
                       const struct vx_area *area, struct vx_change *change, struct vx_work *work);

/* Whether a command as applied, or one of its effects, concerns nothing but voxels. */
bool vx_is_voxel_command(const struct vx_value *command);

/* Whether a command defines or removes a protection. */
bool vx_is_protection_command(const struct vx_value *command);
