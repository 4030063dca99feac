/* The game's report of its blocks, blocks.json: their properties, and their default states. */
#pragma once

#include <jansson.h>

#include "formats/minecraft/state.h"

/* The caller frees it with json_decref. Any thread may read it. */
enum vx_code vx_block_report_load(const char *path, json_t **report, struct vx_error *error);

/* Makes `state`, whose name has a namespace, its block's default state with the recognised
 * properties applied over it; it then borrows from the report. A block that the report does not
 * know stays as it is. False if something was not recognised: `complaint` says what. */
bool vx_block_report_resolve(const json_t *report, struct vx_state *state,
                             struct vx_error *complaint);
