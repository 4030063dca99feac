/* The documents that commands are timed on. No two of their chunks are alike, as the commands would
 * share the work between those. */
#pragma once

#include "doc/doc.h"

#define SCENE_LAYER "ground"

/* A block that is common in every scene, and the first that is in none. */
enum {
    STONE = 1,
    NEW_BLOCK = 1000,
};

struct scene {
    struct vx_doc *doc; /* With one layer, at the origin. */
    struct vx_box box;  /* Off the chunk grid. */
    uint64_t voxels;
};

/* `name` is "terrain", "sparse", "dust" or "noise". The scene has about `voxels`. */
struct scene make_scene(const char *name, double voxels);
