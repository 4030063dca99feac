/* Goes through a box of a document in a schematic's order, and spools what it finds. */
#pragma once

#include "formats/minecraft/biomes.h"
#include "formats/minecraft/catalogue.h"
#include "formats/minecraft/spool.h"

/* Set the first group and zero the rest. */
struct vx_schem_content {
    struct vx_export *export;
    int format_version;
    struct vx_box box;

    struct vx_catalogue catalogue;
    int32_t data_version;
    struct vx_buf palette; /* The struct vx_game_block * of each index after 0, which is air. */
    struct vx_biome_names biome_names; /* An index is a number less 1. The first is the default. */
    struct vx_spool blocks, biomes, entities;
    size_t entity_count;
};

enum vx_code vx_schem_gather(struct vx_schem_content *content, struct vx_error *error);
void vx_schem_content_free(struct vx_schem_content *content);
