/* Makes up commands for a few layers around one point. They are well formed, but may name a layer
 * that is missing, or move one out of the world. */
#pragma once

#include "doc/buf.h"
#include "support/random.h"

struct scene {
    struct random random;
    struct vx_point centre;
    bool far_moves; /* Layers may also move across the whole world. */
};

/* A scene at a border of chunks, of nodes or of the world, which follows from the seed. */
struct scene scene_of(uint64_t seed);

struct vx_point scene_point(struct scene *scene);
struct vx_box scene_box(struct scene *scene);
/* Appends one command as JSON. */
void scene_command(struct scene *scene, struct vx_buf *out);
/* Appends `count` of them, with commas between. */
void scene_commands(struct scene *scene, unsigned count, struct vx_buf *out);
