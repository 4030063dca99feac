/* The records that a walk has met, each with the address of its copy if it makes one. A document
 * can have more than memory should hold, so this is a temporary database. */
#pragma once

#include "doc/part.h"
#include "storage/db.h"

/* End it with vx_db_close, after a failure too. */
enum vx_code vx_visited_open(struct vx_db **visited, struct vx_error *error);

/* `copy->file` is 0 if the record is not there. */
enum vx_code vx_visited_find(struct vx_db *visited, struct vx_address address,
                             struct vx_address *copy, struct vx_error *error);

enum vx_code vx_visited_add(struct vx_db *visited, struct vx_address address,
                            struct vx_address copy, struct vx_error *error);
