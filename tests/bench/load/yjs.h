/* The part of Yjs's update format (version 1) that a map of voxels needs: one root Y.Map whose keys
 * are "x,y,z" and whose values are block ids. Each edit advances its author's clock by one.
 * The writers return the end of what they wrote; the readers exit on bytes that they cannot read.
 */
#ifndef LOAD_YJS_H
#define LOAD_YJS_H

#include <stddef.h>
#include <stdint.h>

#include "edit.h"
#include "peer.h"

#define YJS_UPDATE_MAX 64

struct yjs_reader {
    const uint8_t *at, *end;
};

uint8_t *yjs_write_uint(uint8_t *out, uint64_t value);
uint8_t *yjs_write_bytes(uint8_t *out, const void *bytes, size_t size);

/* Writes the update that Y.Map's `set` makes on a client that has only its own edits. */
uint8_t *yjs_write_update(uint8_t *out, const struct plan *plan, const struct edit *edit);

uint64_t yjs_read_uint(struct yjs_reader *reader);
struct yjs_reader yjs_read_bytes(struct yjs_reader *reader);

/* Notes on `peer` the edits in an update, which may merge many by many authors. */
void yjs_read_update(struct yjs_reader *reader, struct peer *peer);

#endif
