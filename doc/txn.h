/* What commands are written against. A command is a row in apply.c and one of the functions here.
 *
 * It may fail at any point, since vx_apply then goes back to the earlier version of the document.
 * If it changes something, it writes itself, as applied, to the change.
 */
#pragma once

#include "doc/announce.h"
#include "doc/apply.h"

struct vx_txn {
    struct vx_doc *doc; /* Owned. */
    struct vx_change *change;
    struct vx_work *work;
    struct vx_error *error;
    bool is_replay;
    const struct vx_writer *writer; /* Of a new change by the authority, else NULL. */
    bool generates;                 /* Only the authority does, and only the first time. */
    /* It replays what the authority has decided, on content that may be partly out of date. */
    bool is_mirror;
    const struct vx_area *area; /* Writes outside it are dropped. May be NULL. */
    double chunks_touched;      /* By the submit's bulk commands so far. */
    double columns_generated;
    size_t inflated_bytes;

    /* Of the command at hand: */
    const struct vx_action *action;
    struct vx_arena arena;
    struct vx_str layer_id;
    struct vx_layer *layer; /* Of that id, unless the command adds it. */
    uint32_t handle;        /* In a mirror, that of a layer which the command adds. */
};

/* `fields` is the command's `metadata`, or the command itself if it has its fields at the top. */
typedef enum vx_code vx_command(struct vx_txn *txn, const struct vx_value *fields);

enum vx_trait {
    VX_NAMES_LAYER = 1, /* Of the row's `kind`. */
    VX_ADDS_LAYER = 2,  /* Its id must be free. */
    VX_AT_TOP = 4,      /* It has no `metadata`. */
    VX_VOXELS = 8,      /* It changes nothing but voxels. */
    VX_ONE_CELL = 16,
    /* Peers do not work it out: it starts itself with vx_txn_echo, and gets its `effects`. */
    VX_DERIVED = 32,
};

struct vx_action {
    const char *name;
    vx_command *run;
    unsigned traits;
    enum vx_layer_kind kind;
    enum vx_list_kind list;
    vx_command *put; /* Takes the place of `run` in a mirror. May be NULL. */
};

/* The chunks of the transaction's layer that it may write. */
static inline struct vx_box vx_txn_keys(const struct vx_txn *txn)
{
    return txn->area ? vx_area_keys(txn->area, txn->layer) : vx_all_keys();
}

static inline const struct vx_edit_limits *vx_txn_limits(const struct vx_txn *txn)
{
    return txn->writer ? txn->writer->limits : &vx_highest_edit_limits;
}

/* Checks the size of new `properties`, or of an entry. */
enum vx_code vx_txn_check_map(const struct vx_txn *txn, struct vx_str map);

/* Counts a command as applied, and gives the buffer for it. */
struct vx_buf *vx_txn_emit(struct vx_txn *txn);

/* Starts the command at hand as applied, and gives the buffer for the `pairs` of its metadata. */
struct vx_buf *vx_txn_echo(struct vx_txn *txn, size_t pairs);

/* Gives the buffer for the `count` effects of the command that was last written. */
struct vx_buf *vx_txn_explain(struct vx_txn *txn, size_t count);

/* Counts the chunks that a bulk command is about to touch against the limit. */
enum vx_code vx_txn_touch(struct vx_txn *txn, double chunks);

/* The same for those that a tree has in a box of cells. */
enum vx_code vx_txn_touch_content(struct vx_txn *txn, struct vx_part *tree, struct vx_box cells);

static inline struct vx_rows vx_txn_rows(struct vx_txn *txn)
{
    return (struct vx_rows){&txn->arena, txn->work};
}

/* Adds `layer`, whose parts stay the caller's, with these fields and a new handle, and makes it the
 * transaction's. */
enum vx_code vx_txn_add_layer(struct vx_txn *txn, struct vx_layer layer,
                              const struct vx_layer_fields *fields);

/* Gives the transaction's layer new fields, and says whether they differ. */
enum vx_code vx_txn_rewrite(struct vx_txn *txn, const struct vx_layer_fields *fields,
                            bool *changed);

/* The same, and announces them if they do. */
enum vx_code vx_txn_update(struct vx_txn *txn, const struct vx_layer_fields *fields,
                           void (*announce)(struct vx_buf *out, const struct vx_layer *layer));

/* What a new layer of any kind starts from. */
static inline struct vx_layer_fields vx_txn_new_fields(const struct vx_txn *txn)
{
    return (struct vx_layer_fields){
        .id = txn->layer_id, .properties = vx_str(VX_EMPTY_MAP), .visible = true};
}

/* cmd_layer.c. `removed` serves for any kind of layer. */
vx_command vx_cmd_added, vx_cmd_cloned, vx_cmd_removed, vx_cmd_updated, vx_cmd_layer_moved,
    vx_cmd_position_updated;

/* cmd_cells.c. The shorthand takes the whole array, and finds its layer itself. */
vx_command vx_cmd_voxel_set, vx_cmd_voxel_removed, vx_cmd_voxels_set, vx_cmd_voxels_removed,
    vx_cmd_voxels_patched, vx_cmd_shorthand;

/* cmd_fill.c */
vx_command vx_cmd_box_filled;

/* cmd_move.c */
vx_command vx_cmd_merged, vx_cmd_position_rebased, vx_cmd_layer_transformed, vx_cmd_box_copied;

/* cmd_terrain.c */
vx_command vx_cmd_terrain_generated;

/* Generates the terrain in a box of the world, before a command writes there. */
enum vx_code vx_txn_observe(struct vx_txn *txn, struct vx_layer *layer, struct vx_box box);

/* Peers cannot work out commands that met such terrain, so this replaces all by their effects. */
enum vx_code vx_txn_spell_terrain(struct vx_txn *txn);

/* Ends the generator of each layer whose keys have changed their meaning since `before`. */
enum vx_code vx_txn_end_terrain(struct vx_txn *txn, const struct vx_doc *before);

/* cmd_chunks.c */
vx_command vx_cmd_chunks_replaced;

/* cmd_entries.c. The first three serve for the list of their row. */
vx_command vx_cmd_entry_added, vx_cmd_entry_defined, vx_cmd_entry_removed, vx_cmd_block_moved,
    vx_cmd_blockset_added, vx_cmd_protection_defined, vx_cmd_object_updated, vx_cmd_object_moved,
    vx_cmd_object_layer_added, vx_cmd_object_layer_updated;

/* cmd_entries.c and cmd_templates.c: what a mirror makes of a command that brings an entry, and of
 * `template-defined`. */
vx_command vx_cmd_entry_put, vx_cmd_template_put;

/* cmd_templates.c */
vx_command vx_cmd_template_defined, vx_cmd_template_updated, vx_cmd_template_captured,
    vx_cmd_template_placed;
