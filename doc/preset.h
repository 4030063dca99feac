/* What a document can start with. */
#pragma once

#include "doc/atlas.h"
#include "doc/generator.h"

/* Zeroed, it is an empty document. */
struct vx_preset {
    bool is_classic, has_terrain;
    struct vx_generator terrain;
};

/* From the optional fields `preset` and `generator`. */
enum vx_code vx_read_preset(const struct vx_value *params, struct vx_preset *preset,
                            struct vx_error *error);

/* Fills a zeroed atlas with the textures of `classic`. */
void vx_draw_classic(struct vx_atlas *atlas);

/* Writes the preset's commands as an array. `atlas` is the hash of that asset. */
void vx_put_preset(struct vx_buf *out, const struct vx_preset *preset, const char *atlas);
