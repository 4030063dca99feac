/* The record that lists a version of a document, in MessagePack. "storage/pointers.h" has pointers.
 *
 *     root   [nextHandle, lastEra, [layer, ...], [table, ...]]
 *     layer  [handle, kind, era, the 3 numbers of its anchor, fields, chunks, table of objects]
 *     table  [count, hash, rows, places]
 *
 * `fields` points to a record, and `chunks`, `rows` and `places` each to a node or are nil. The
 * root's tables are the blocks, the blocksets, the material groups and the blend groups.
 */
#pragma once

#include "doc/doc.h"

/* All parts of the document must have their stubs. */
void vx_put_root(struct vx_buf *out, const struct vx_doc *doc);

/* Fills an empty document, and loads its layers' fields. */
enum vx_code vx_read_root(const struct vx_value *root, struct vx_doc *doc, struct vx_work *work);
