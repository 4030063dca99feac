/* What the files behind import.h share. */
#pragma once

#include "doc/layer.h"
#include "formats/files.h"
#include "formats/import.h"

struct vx_import_layer {
    struct vx_import_layer *prev, *next;
    const char *id;
    struct vx_name name;
    bool hidden, shared;
    bool is_gone; /* Into a template. */
    struct vx_loose_chunk *loose, *recent;
};

/* import_layers.c. Notes the ids that the document has. */
enum vx_code vx_layers_begin(struct vx_import *import, struct vx_error *error);
/* Replaces the layers of the file at hand by a template. */
enum vx_code vx_layers_capture(struct vx_import *import, struct vx_error *error);
void vx_layers_free(struct vx_import *import);

/* import_cells.c */
enum vx_code vx_loose_send(struct vx_import *import, struct vx_import_layer *layer,
                           struct vx_error *error);
void vx_loose_free(struct vx_import_layer *layer);

/* import_blocks.c */
void vx_blocks_free(struct vx_import_blocks *blocks);
