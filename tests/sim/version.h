#pragma once

#include "doc/store.h"

/* Reads the root of that revision wholly into memory, so that it outlives the store. */
struct vx_doc *read_version(struct vx_stored *stored, uint64_t revision);
