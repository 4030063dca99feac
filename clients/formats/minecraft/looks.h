/* How a block of the game looks without its textures, guessed from its name and state. */
#pragma once

#include "formats/minecraft/state.h"

enum vx_nature {
    VX_SOLID,
    VX_CLEAR,   /* Glass and ice. */
    VX_FOLIAGE, /* Solid, but lets light through. */
    VX_SLIGHT,  /* One walks through it. */
    VX_WATER,
    VX_LAVA,
};

struct vx_looks {
    uint32_t rgba;
    enum vx_nature nature;
    const char *shape;
    unsigned shape_transform;
};

struct vx_looks vx_looks_of(const struct vx_state *state);

/* In the order of the numbers that they had before 1.13. */
#define VX_DYES 16
extern const struct vx_tint {
    const char *words;
    uint32_t rgb;
} vx_dyes[VX_DYES];

/* The colour alone, as 0xrrggbb, of a name without its namespace. */
uint32_t vx_color_of_name(struct vx_str path);

/* Appends the text of a later state that looks like one from before 1.13. */
void vx_legacy_likeness(const struct vx_state *legacy, struct vx_buf *out);
