/* Reads the NBT of a column, which the game calls a chunk, in the layout of any version. */
#pragma once

#include "formats/minecraft/extras.h"
#include "formats/minecraft/region_file.h"
#include "formats/minecraft/section.h"

struct vx_stored_column {
    int32_t version;    /* 0 before 1.9. */
    bool is_terrain;    /* The files in entities/ and poi/ have columns of other things. */
    bool is_finished;   /* The game has generated all of it. */
    struct vx_nbt tags; /* The compound that holds the rest. */
    struct vx_nbt x, z; /* May be absent. */
    struct vx_nbt sections, entities;
};

enum vx_code vx_column_open(struct vx_str nbt, struct vx_stored_column *column,
                            struct vx_error *error);

/* Appends its block entities, as they lie in the column at `place`, and sorts them. */
enum vx_code vx_column_entities(const struct vx_stored_column *column, struct vx_place place,
                                struct vx_buf *entities, struct vx_error *error);

struct vx_stored_section {
    int32_t y;
    struct vx_nbt biomes; /* Absent before 1.18. */
};

/* Reads an item of `sections`, and tidies it. One that holds only light is air. */
enum vx_code vx_column_section(const struct vx_stored_column *column, struct vx_nbt item,
                               struct vx_catalogue *catalogue, struct vx_stored_section *stored,
                               struct vx_section *section, struct vx_error *error);

/* Passes `code` on, and puts the column's place in front of a failure. */
enum vx_code vx_in_column(enum vx_code code, const struct vx_region_file *file, unsigned slot,
                          struct vx_error *error);
