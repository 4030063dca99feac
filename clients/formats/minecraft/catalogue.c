#include "formats/minecraft/catalogue.h"

#include "formats/minecraft/nearest.h"
#include "formats/minecraft/report.h"
#include "formats/minecraft/turn.h"

enum {
    MAX_STATES = 1 << 20 /* The game has some 30,000. */
};

enum vx_code vx_catalogue_open(struct vx_catalogue *catalogue, struct vx_job *job,
                               struct vx_error *error)
{
    *catalogue = (struct vx_catalogue){.job = job, .lock = PTHREAD_MUTEX_INITIALIZER};
    return job->options.blocks
               ? vx_block_report_load(job->options.blocks, &catalogue->report, error)
               : VX_OK;
}

void vx_catalogue_close(struct vx_catalogue *catalogue)
{
    json_decref(catalogue->report);
    vx_mesh_table_free(&catalogue->by_text);
    vx_mesh_table_free(&catalogue->by_voxel);
    vx_buf_free(&catalogue->text);
}

static struct vx_game_block *new_block(struct vx_arena *arena, struct vx_str text,
                                       const struct vx_state *state)
{
    struct vx_game_block *block = vx_arena_alloc(arena, sizeof *block);
    if (block)
        *block = (struct vx_game_block){.text = text,
                                        .looks = vx_looks_of(state),
                                        .is_legacy = vx_state_is_legacy(state),
                                        .is_leaves = vx_state_ends_in(state, "leaves"),
                                        .is_wet = vx_state_has(state, "waterlogged", "true")};
    return block;
}

static enum vx_code find(struct vx_catalogue *catalogue, const struct vx_state *state,
                         bool is_resolved, struct vx_game_block **block, struct vx_error *error);

/* Gives the block that `text`, which is new, stands for. */
static enum vx_code resolve(struct vx_catalogue *catalogue, struct vx_str text, bool is_resolved,
                            struct vx_game_block **block, struct vx_error *error)
{
    struct vx_state state;
    struct vx_error complaint;
    if (!vx_state_parse(text, &state))
        return vx_fail(error, VX_INVALID, "\"%.*s\" is no block state", VX_QUOTE(text));
    if (is_resolved || !catalogue->report || vx_state_is_legacy(&state)) {
        *block = new_block(&catalogue->by_text.arena, text, &state);
        return *block ? VX_OK : vx_out_of_memory(error);
    }
    if (!vx_block_report_resolve(catalogue->report, &state, &complaint))
        vx_job_note(catalogue->job, 1, "%s", complaint.message);
    return find(catalogue, &state, true, block, error);
}

static enum vx_code find(struct vx_catalogue *catalogue, const struct vx_state *state,
                         bool is_resolved, struct vx_game_block **block, struct vx_error *error)
{
    catalogue->text.size = 0;
    vx_state_spell(state, &catalogue->text);
    VX_TRY(vx_buf_check(&catalogue->text, error));
    struct vx_game_block **known =
        vx_mesh_table_find(&catalogue->by_text, vx_buf_str(&catalogue->text));
    if (known) {
        *block = *known;
        return VX_OK;
    }
    if (!vx_state_is_spellable(state))
        return vx_fail(error, VX_INVALID, "a block's name or property is empty or malformed");
    if (++catalogue->count > MAX_STATES)
        return vx_fail(error, VX_TOO_LARGE, "there are more than %d block states", MAX_STATES);
    struct vx_str text = vx_arena_copy(&catalogue->by_text.arena, vx_buf_str(&catalogue->text));
    if (!text.bytes)
        return vx_out_of_memory(error);
    VX_TRY(resolve(catalogue, text, is_resolved, block, error));
    /* A state that resolves to itself has been added meanwhile. */
    return vx_mesh_table_find(&catalogue->by_text, text) ||
                   vx_mesh_table_add(&catalogue->by_text, text, block, sizeof *block)
               ? VX_OK
               : vx_out_of_memory(error);
}

enum vx_code vx_catalogue_state(struct vx_catalogue *catalogue, const struct vx_state *state,
                                struct vx_game_block **block, struct vx_error *error)
{
    *block = NULL;
    if (vx_state_is_air(state))
        return VX_OK;
    pthread_mutex_lock(&catalogue->lock);
    enum vx_code code = find(catalogue, state, false, block, error);
    pthread_mutex_unlock(&catalogue->lock);
    return code;
}

static enum vx_code translate(struct vx_catalogue *catalogue, const struct vx_export *export,
                              vx_voxel voxel, struct vx_game_block **block, struct vx_error *error)
{
    struct vx_buf text = {0};
    struct vx_state state;
    vx_state_of_block(vx_export_block(export, vx_block_of(voxel)), &text, &state);
    *block = NULL;
    enum vx_code code = vx_buf_check(&text, error);
    if (code == VX_OK && !vx_state_is_air(&state))
        code = find(catalogue, &state, false, block, error);
    vx_buf_free(&text);
    if (code != VX_OK || !*block)
        return code;
    state = vx_state_of(*block);
    vx_state_turn(&state, vx_transform_of(voxel));
    return find(catalogue, &state, true, block, error);
}

static enum vx_code find_voxel(struct vx_catalogue *catalogue, const struct vx_export *export,
                               vx_voxel voxel, struct vx_game_block **block, struct vx_error *error)
{
    struct vx_game_block **known = vx_mesh_table_find(&catalogue->by_voxel, VX_BYTES_OF(voxel));
    if (known) {
        *block = *known;
        return VX_OK;
    }
    VX_TRY(translate(catalogue, export, voxel, block, error));
    return vx_mesh_table_add(&catalogue->by_voxel, VX_BYTES_OF(voxel), block, sizeof *block)
               ? VX_OK
               : vx_out_of_memory(error);
}

/* The game has one block in a cell: two halves make a double slab, and else the first voxel wins.
 */
static enum vx_code find_cell(struct vx_catalogue *catalogue, const struct vx_export *export,
                              vx_cell cell, struct vx_game_block **block, struct vx_error *error)
{
    struct vx_game_block *partner = NULL;
    VX_TRY(find_voxel(catalogue, export, vx_first(cell), block, error));
    if (!vx_partner(cell))
        return VX_OK;
    VX_TRY(find_voxel(catalogue, export, vx_partner(cell), &partner, error));
    struct vx_state state = vx_state_of(*block), other = vx_state_of(partner);
    if (!vx_state_ends_in(&state, "slab") || !vx_state_ends_in(&other, "slab") ||
        vx_state_has(&state, "type", "top") == vx_state_has(&other, "type", "top"))
        return VX_OK;
    vx_state_set(&state, vx_str("type"), vx_str("double"));
    return find(catalogue, &state, true, block, error);
}

enum vx_code vx_catalogue_cell(struct vx_catalogue *catalogue, const struct vx_export *export,
                               vx_cell cell, struct vx_game_block **block, struct vx_error *error)
{
    *block = NULL;
    if (cell == VX_AIR)
        return VX_OK;
    pthread_mutex_lock(&catalogue->lock);
    enum vx_code code = find_cell(catalogue, export, cell, block, error);
    pthread_mutex_unlock(&catalogue->lock);
    if (code == VX_OK && *block && (*block)->is_legacy)
        return vx_too_old(error);
    return code;
}
