/* What the files behind import.h share. */
#pragma once

#include "doc/layer.h"
#include "formats/files.h"
#include "formats/import.h"

struct vx_import_layer {
    struct vx_import_layer *prev, *next;
    const char *id;
    struct vx_name name;
    bool hidden;
    uint32_t height;     /* Among those of the import that are not gone. */
    bool is_gone;        /* Into a template. */
    struct vx_buf plots; /* struct vx_point, of those who share it. */
};

/* import.c. Queues {action, FIELD: entry}, with the fields of `patch` in place of the entry's. */
enum vx_code vx_import_patched(struct vx_import *import, const char *action, const char *field,
                               const struct vx_value *entry, struct vx_value patch,
                               struct vx_error *error);

/* import_layers.c. Gives `wanted`, with a suffix if it is taken, or NULL if memory ran out. It
 * lives as long as the import. `kind` is that of a layer, or VX_LAYER_KINDS plus that of a list. */
const char *vx_take_id(struct vx_import *import, unsigned kind, struct vx_str wanted);
/* The field of `info` for such a `kind`. */
const char *vx_list_name(unsigned kind);
/* Notes the ids that the document has. */
enum vx_code vx_layers_begin(struct vx_import *import, struct vx_error *error);
/* Replaces the layers of the file at hand by a template. */
enum vx_code vx_layers_capture(struct vx_import *import, struct vx_error *error);
void vx_layers_free(struct vx_import *import);

/* import_blocks.c */
void vx_blocks_free(struct vx_import_blocks *blocks);

/* import_blocksets.c */
void vx_blocksets_free(struct vx_import_blocksets *blocksets);
