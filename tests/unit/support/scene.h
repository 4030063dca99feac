/* Makes up commands of all kinds, for a few layers around one point. They are well formed, but may
 * name a layer that is missing, or move one out of the world. */
#pragma once

#include "support/document.h"
#include "support/random.h"

/* What a scene may do without. */
enum scene_topic {
    SCENE_DATA = 1, /* And attachments. */
    SCENE_TEMPLATES = 2,
    SCENE_ENTRIES = 4,
};

struct scene {
    struct random random;
    struct vx_point centre;
    unsigned omits;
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
/* Submits `count` of them one by one, whatever comes of each. */
void scene_play(struct scene *scene, struct document *document, unsigned count);

/* scene_entries.c: a command on an object layer or a list. */
void scene_entry_command(struct scene *scene, struct vx_buf *out);
