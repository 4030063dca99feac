/* The lists of free-form entries in a document, and what each demands of its entries. */
#pragma once

#include "doc/fields.h"
#include "doc/table.h"

enum vx_list_kind {
    VX_BLOCKS,
    VX_BLOCKSETS,
    VX_MATERIAL_GROUPS,
    VX_BLEND_GROUPS,
    VX_PROTECTIONS,
    VX_OBJECTS, /* Each object layer has its own; the document has one of each before it. */
};

#define VX_DOC_LISTS VX_OBJECTS
#define VX_BLOCKSET_SLOTS 128

struct vx_list {
    const char *name;                     /* In a state. */
    const char *noun;                     /* In messages. */
    const char *set_action, *field;       /* The command that brings an entry, and where. */
    const char *remove_action, *id_field; /* The command that removes one, and how it names it. */
    const struct vx_rule *rules;
};

extern const struct vx_list vx_lists[];

/* Checks an entry, fills in its defaults, and gives it as a row in `arena`. */
enum vx_code vx_entry_row(enum vx_list_kind kind, const struct vx_value *entry,
                          struct vx_arena *arena, struct vx_row *row, struct vx_error *error);

/* Reads the field `name` of `map` as the id of a row. */
enum vx_code vx_get_row_id(enum vx_list_kind kind, const struct vx_value *map, const char *name,
                           struct vx_arena *arena, struct vx_str *id, struct vx_error *error);

/* A block's row has its id in decimal. */
struct vx_str vx_block_row_id(uint32_t block_id, struct vx_arena *arena);
uint32_t vx_block_of_row_id(struct vx_str id);

/* Writes a row's id as entries have it. */
void vx_put_row_id(struct vx_buf *out, enum vx_list_kind kind, struct vx_str id);

/* Says which slots the blocksets have. */
enum vx_code vx_blockset_slots(const struct vx_table *blocksets, struct vx_rows in,
                               bool taken[VX_BLOCKSET_SLOTS]);
enum vx_code vx_blockset_slot(struct vx_row row, struct vx_rows in, int64_t *slot);
