/* Writes the commands, as applied, that say what a layer or an entry now is. Each writes one. */
#pragma once

#include "doc/doc.h"
#include "doc/pack.h"

/* Starts a command's map. `more_pairs` follow its action. */
void vx_put_action(struct vx_buf *out, const char *action, size_t more_pairs);

/* Starts {action, layerId, metadata}, with the field that names that kind of layer, up to the
 * `pairs` of its metadata. `more` pairs follow the metadata. */
void vx_put_command(struct vx_buf *out, const char *action, const struct vx_layer *layer,
                    size_t pairs, size_t more);

/* The pair `options`. */
void vx_put_options(struct vx_buf *out, const struct vx_layer_fields *fields, bool with_name);

/* These take any kind of layer. An added one is empty and lies at the origin. */
void vx_announce_added(struct vx_buf *out, const struct vx_layer *layer);
void vx_announce_removed(struct vx_buf *out, const struct vx_layer *layer);
void vx_announce_updated(struct vx_buf *out, const struct vx_layer *layer);

void vx_announce_rank(struct vx_buf *out, const struct vx_layer *layer);
void vx_announce_position(struct vx_buf *out, const struct vx_layer *layer, struct vx_point from);
void vx_announce_stale(struct vx_buf *out, const struct vx_layer *layer, struct vx_box keys);

/* `layer` is that of an object, else NULL. Without `after`, a new entry goes to the end and one
 * that is there keeps its place. */
void vx_announce_entry(struct vx_buf *out, enum vx_list_kind kind, const struct vx_layer *layer,
                       struct vx_row row, const struct vx_row *after);
void vx_announce_entry_removed(struct vx_buf *out, enum vx_list_kind kind,
                               const struct vx_layer *layer, struct vx_str id);

/* Whether `command` is a `stale`, and if so, for which layer and box of keys. */
bool vx_read_stale(const struct vx_value *command, uint32_t *handle, struct vx_box *keys);

/* The same for a `position-updated`. */
bool vx_read_move(const struct vx_value *command, uint32_t *handle, struct vx_point *from,
                  struct vx_point *to);
