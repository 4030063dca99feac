/* Finds the records that a document's saved versions reach. */
#pragma once

#include "doc/work.h"
#include "storage/region.h"

/* Visits each once. `roots` is as vx_index_roots gives it. It reads roots and nodes from `regions`,
 * past the server's cache, and leaves the rest unread. */
enum vx_code vx_visit_reached(const struct vx_buf *roots, const struct vx_regions *regions,
                              vx_record_visitor *visit, void *context, struct vx_work *work);
