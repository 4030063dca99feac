/* Brings the game's blocks into a document. Any thread may call these functions. */
#pragma once

#include "formats/import.h"
#include "formats/minecraft/extras.h"
#include "formats/minecraft/section.h"

/* The catalogue that all files of an import share. For one thread at a time. */
enum vx_code vx_intake_catalogue(struct vx_import *import, struct vx_catalogue **catalogue,
                                 struct vx_error *error);

/* Gives the block its `number`, the id that it has in the document, unless it has that. A new
 * definition remembers the DataVersion. */
enum vx_code vx_intake_block(struct vx_import *import, struct vx_game_block *block, int32_t version,
                             struct vx_error *error);

/* Queues a tidy section whose blocks have their numbers, with those of the sorted `entities` that
 * lie in it. */
enum vx_code vx_intake_section(struct vx_import *import, struct vx_import_layer *layer,
                               struct vx_point key, const struct vx_section *section,
                               const struct vx_attachment *attachment,
                               const struct vx_buf *entities, struct vx_error *error);
