/* The mesher wants a document. This one has the blocks, the visible layers, and the chunks of one
 * tile with their neighbours. */
#include "formats/render/meshes.h"

#include <sys/param.h>

#include "doc/announce.h"
#include "doc/apply.h"
#include "doc/maps.h"
#include "doc/tree.h"
#include "formats/color.h"
#include "formats/parallel.h"

enum {
    ROUND = 128 /* Chunks that are meshed between visits. */
};

static const struct vx_point tile_size = {256, 512, 256};

struct place {
    struct vx_mesh_place place;
    struct vx_shown_mesh shown;
};

struct meshing {
    struct vx_export *export;
    struct vx_mesh_options options;
    vx_mesh_visitor *visit;
    void *context;
    struct vx_work work;
    struct vx_arena arena;
    struct vx_doc *doc;
    struct vx_buf tiles, places;
    struct place listing; /* What the chunks that are being listed have in common. */
    const struct place *round;
    struct vx_mesher *meshers[VX_MAX_THREADS];
    struct vx_mesh meshes[ROUND];
};

static enum vx_code put_block(struct meshing *meshing, uint32_t id, struct vx_buf *out)
{
    const struct vx_value *block = vx_export_block(meshing->export, id);
    struct vx_color_text color = vx_color_text(vx_shown_color(block, id));
    struct vx_value pairs[] = {vx_value_text("id"),
                               {VX_INT, .integer = id},
                               vx_value_text("color"),
                               vx_value_text(color.text)};
    struct vx_value patch = {VX_MAP, 2, .items = pairs}, colored;
    VX_TRY(vx_map_patched(block ? block : &patch, &patch, false, &meshing->arena, &colored,
                          meshing->work.error));
    vx_put_action(out, "block-defined", 1);
    vx_put_value(vx_key(out, "block"), &colored);
    return VX_OK;
}

static enum vx_code put_commands(struct meshing *meshing, struct vx_buf *census, struct vx_buf *out)
{
    struct vx_export *export = meshing->export;
    const struct vx_value *blocks = vx_field(&export->info.value, "blocks");
    size_t mark = vx_open_array(out), count = blocks->size;
    for (uint32_t i = 0; i < blocks->size; i++)
        VX_TRY(put_block(meshing, (uint32_t)vx_field(&blocks->items[i], "id")->integer, out));
    VX_TRY(vx_export_census(export, false, census, meshing->work.error));
    for (size_t i = 0; i < VX_COUNT(census, struct vx_block_count); i++) {
        uint32_t id = VX_ITEMS(census, struct vx_block_count)[i].block_id;
        if (!vx_export_block(export, id) && ++count)
            VX_TRY(put_block(meshing, id, out));
    }
    for (const struct vx_export_layer *layer = export->layers;
         layer < export->layers + export->layer_count; layer++) {
        struct vx_layer twin = {
            .fields = {layer->id, layer->name, vx_field_str(layer->info, "rank"),
                       vx_str(VX_EMPTY_MAP), layer->position, .visible = layer->visible,
                       .compositing = vx_field_is(layer->info, "compositing", "replace")}};
        vx_announce_added(out, &twin);
        vx_announce_position(out, &twin, vx_point_all(0));
        count += 2;
    }
    vx_close_array(out, mark, count);
    return vx_buf_check(out, meshing->work.error);
}

static enum vx_code make_document(struct meshing *meshing)
{
    struct vx_buf census = {0}, bytes = {0};
    struct vx_change change = {0};
    struct vx_value commands;
    if (!(meshing->doc = vx_doc_new()))
        return vx_out_of_memory(meshing->work.error);
    enum vx_code code = put_commands(meshing, &census, &bytes);
    if (code == VX_OK)
        code = vx_value_parse(vx_buf_str(&bytes), &meshing->arena, &commands, meshing->work.error);
    if (code == VX_OK)
        code = vx_apply(&meshing->doc, commands.items, commands.size, &change, &meshing->work);
    vx_change_free(&change);
    vx_buf_free(&bytes);
    vx_buf_free(&census);
    return code;
}

/* A chunk belongs to the tile that has its lowest exported cell. */
static enum vx_code list_chunk(void *context, struct vx_point key, struct vx_part *leaf)
{
    struct meshing *meshing = context;
    struct place place = meshing->listing;
    place.place.key = key;
    place.shown.origin = vx_add(vx_origin_of(key), place.shown.layer->position);
    struct vx_box lowest = vx_cube(vx_point_max(place.shown.origin, meshing->export->box.min), 1);
    if (vx_boxes_meet(lowest,
                      (struct vx_box){place.shown.tile, vx_add(place.shown.tile, tile_size)})) {
        meshing->export->job->voxels += ((const struct vx_chunk *)leaf)->voxels;
        vx_buf_append(&meshing->places, &place, sizeof place);
    }
    return vx_buf_check(&meshing->places, meshing->work.error);
}

static enum vx_code load_tile(struct meshing *meshing, struct vx_box tile)
{
    struct vx_export *export = meshing->export;
    struct vx_box around = {vx_sub(tile.min, vx_point_all(1)),
                            vx_add(tile.max, vx_point_all(VX_CHUNK_EDGE))};
    vx_buf_reset(&meshing->places);
    for (const struct vx_export_layer *layer = export->layers;
         layer < export->layers + export->layer_count; layer++) {
        struct vx_layer *twin = vx_doc_layer(meshing->doc, VX_LAYER, layer->id);
        vx_release(twin->chunks);
        twin->chunks = NULL;
        if (!layer->visible || !vx_boxes_meet(layer->bounds, around))
            continue;
        struct vx_box cells = vx_cells_of(vx_keys_of(vx_layer_local(twin, around)));
        VX_TRY(vx_export_chunks(export, layer, cells, &twin->chunks, meshing->work.error));
        meshing->listing =
            (struct place){{.handle = twin->handle}, {.layer = layer, .tile = tile.min}};
        VX_TRY(vx_tree_walk(twin->chunks, vx_all_keys(), &meshing->work, list_chunk, meshing));
    }
    return VX_OK;
}

static enum vx_code mesh_chunk(void *context, size_t piece, unsigned thread, struct vx_error *error)
{
    struct meshing *meshing = context;
    struct vx_mesher **mesher = &meshing->meshers[thread];
    struct vx_work work = vx_blocking_work(NULL, error);
    if (!*mesher && !(*mesher = vx_mesher_new(meshing->doc, meshing->options)))
        return vx_out_of_memory(error);
    return vx_mesh_chunk(*mesher, meshing->round[piece].place, &work, &meshing->meshes[piece]);
}

static enum vx_code mesh_tile(struct meshing *meshing, size_t number)
{
    enum {
        STEPS = 100
    };
    struct vx_error *error = meshing->work.error;
    VX_TRY(load_tile(meshing, VX_ITEMS(&meshing->tiles, struct vx_box)[number]));
    for (size_t first = 0, all = VX_COUNT(&meshing->places, struct place); first < all;
         first += ROUND) {
        size_t count = MIN(all - first, ROUND);
        meshing->round = VX_ITEMS(&meshing->places, struct place) + first;
        VX_TRY(vx_job_progress(meshing->export->job, STEPS * number + STEPS * first / all,
                               STEPS * VX_COUNT(&meshing->tiles, struct vx_box), error));
        VX_TRY(vx_in_parallel(count, mesh_chunk, meshing, error));
        for (size_t i = 0; i < count; i++) {
            struct vx_shown_mesh shown = meshing->round[i].shown;
            shown.mesh = &meshing->meshes[i];
            if (shown.mesh->indices.size)
                VX_TRY(meshing->visit(meshing->context, &shown));
        }
    }
    return VX_OK;
}

enum vx_code vx_export_meshes(struct vx_export *export, struct vx_mesh_options options,
                              vx_mesh_visitor *visit, void *context, struct vx_error *error)
{
    struct meshing meshing = {export, options, visit, context,
                              .work = vx_blocking_work(NULL, error)};
    enum vx_code code = make_document(&meshing);
    if (code == VX_OK)
        code = vx_export_tiles(export, NULL, tile_size, &meshing.tiles, error);
    for (size_t i = 0; code == VX_OK && i < VX_COUNT(&meshing.tiles, struct vx_box); i++) {
        code = mesh_tile(&meshing, i);
        /* The document is about to change. */
        for (size_t thread = 0; thread < VX_MAX_THREADS; thread++) {
            vx_mesher_free(meshing.meshers[thread]);
            meshing.meshers[thread] = NULL;
        }
    }
    for (size_t i = 0; i < ROUND; i++)
        vx_mesh_free(&meshing.meshes[i]);
    vx_buf_free(&meshing.places);
    vx_buf_free(&meshing.tiles);
    vx_arena_free(&meshing.arena);
    vx_doc_release(meshing.doc);
    return code;
}
