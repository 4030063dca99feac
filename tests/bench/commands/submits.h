/* Submits as they come off the wire: MessagePack arrays of commands, one after the other. */
#pragma once

#include "doc/change.h"

/* Appends the submit in `text`. That is JSON with ' for ", and with $layer for the scene's layer,
 * $box for the pairs `min` and `max` of `box`, and $aside for a point off its corner and grid. */
void put_text_submit(struct vx_buf *submits, const char *text, struct vx_box box);

/* Applies the next submit, which must change something, and moves `submits` past it. */
void apply_next(struct vx_doc **doc, struct vx_str *submits, struct vx_change *change);

void apply_all(struct vx_doc **doc, struct vx_str submits);
void apply_text(struct vx_doc **doc, const char *text, struct vx_box box);
