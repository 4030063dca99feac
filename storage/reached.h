/* Lists the records that a document's saved versions reach. */
#pragma once

#include "doc/work.h"
#include "storage/db.h"
#include "storage/region.h"

struct vx_reached {
    struct vx_address address;
    unsigned kind;
};

/* Fills `records` with a struct vx_reached for each, once and in the order of the files. It reads
 * roots and nodes from `regions`, past the cache, and leaves the rest unread. */
enum vx_code vx_list_reached(struct vx_db *db, uint64_t doc, const struct vx_regions *regions,
                             struct vx_buf *records, struct vx_work *work);
