/* The block states of one import or export, each kept once, so that equal states are one pointer.
 * Air is NULL. Any thread may call these functions. */
#pragma once

#include <jansson.h>

#include "doc/cell.h"
#include "doc/mesh_table.h"
#include "formats/export.h"
#include "formats/minecraft/looks.h"

struct vx_game_block {
    struct vx_str text; /* As vx_state_spell gives it. */
    struct vx_looks looks;
    bool is_legacy, is_leaves, is_wet;
    _Atomic uint32_t number; /* The caller's: a block id, or a place in a palette. At first 0. */
};

struct vx_catalogue {
    struct vx_job *job;
    json_t *report; /* Of --blocks, or NULL. */
    pthread_mutex_t lock;
    struct vx_mesh_table by_text, by_voxel;
    size_t count;
    struct vx_buf text;
};

/* Close it after a failure too. */
enum vx_code vx_catalogue_open(struct vx_catalogue *catalogue, struct vx_job *job,
                               struct vx_error *error);
void vx_catalogue_close(struct vx_catalogue *catalogue);

/* Resolves a state by the report, and notes in the summary what that does not know. */
enum vx_code vx_catalogue_state(struct vx_catalogue *catalogue, const struct vx_state *state,
                                struct vx_game_block **block, struct vx_error *error);

/* The block of the game for a cell of the document, with its transform baked in. */
enum vx_code vx_catalogue_cell(struct vx_catalogue *catalogue, const struct vx_export *export,
                               vx_cell cell, struct vx_game_block **block, struct vx_error *error);

static inline enum vx_code vx_too_old(struct vx_error *error)
{
    return vx_fail(error, VX_INVALID,
                   "the content is from before Minecraft 1.18: upgrade that world in the game "
                   "first, and import it again");
}

static inline struct vx_state vx_state_of(const struct vx_game_block *block)
{
    struct vx_state state;
    vx_state_parse(block ? block->text : vx_str("minecraft:air"), &state);
    return state;
}
