/* A PNG picture of the world. */
#include <stdlib.h>

#include <png.h>

#include "formats/finish.h"
#include "formats/render/canvas.h"
#include "formats/render/meshes.h"
#include "formats/render/render.h"
#include "sync/image.h"

struct drawing {
    struct vx_export *export;
    struct vx_atlases atlases;
    struct vx_canvas canvas;
};

static enum vx_code draw_mesh(void *context, const struct vx_shown_mesh *shown)
{
    struct drawing *drawing = context;
    for (size_t i = 0; i < VX_COUNT(&shown->mesh->batches, struct vx_batch); i++) {
        const struct vx_batch *batch = &VX_ITEMS(&shown->mesh->batches, struct vx_batch)[i];
        struct vx_finish finish =
            vx_finish_of(&drawing->export->info.value, batch->material->material_group);
        struct vx_paint paint = {batch->material, vx_atlas_for(&drawing->atlases, batch->material),
                                 (float)finish.opacity};
        vx_canvas_draw(&drawing->canvas, shown->mesh, batch, shown->origin, &paint);
    }
    return VX_OK;
}

static enum vx_code write_png(const struct vx_canvas *canvas, FILE *stream, struct vx_error *error)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)canvas->width,
                       .height = (png_uint_32)canvas->height,
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    struct vx_color *colors = malloc((size_t)image.width * image.height * sizeof *colors);
    if (!colors)
        return vx_out_of_memory(error);
    vx_canvas_develop(canvas, colors);
    bool is_written = png_image_write_to_stdio(&image, stream, 0, colors, 0, NULL);
    free(colors);
    return is_written ? VX_OK : vx_fail(error, VX_STORAGE, "cannot write it: %s", image.message);
}

static enum vx_code write_file(struct vx_export *export, struct vx_error *error)
{
    const char *view = export->job->options.view;
    bool is_top = view && strcmp(view, "top") == 0;
    if (view && !is_top && strcmp(view, "isometric") != 0)
        return vx_fail(error, VX_INVALID, "--view: expected isometric or top, not \"%s\"", view);
    struct drawing drawing = {.export = export};
    enum vx_code code = vx_canvas_init(&drawing.canvas, is_top, export->bounds)
                            ? vx_atlases_load(&drawing.atlases, export, true, error)
                            : vx_out_of_memory(error);
    if (code == VX_OK)
        code = vx_export_meshes(export, (struct vx_mesh_options){.greedy = true, .occlusion = true},
                                draw_mesh, &drawing, error);
    if (code == VX_OK)
        code = write_png(&drawing.canvas, export->stream, error);
    vx_atlases_free(&drawing.atlases);
    free(drawing.canvas.pixels);
    return code;
}

static bool sniff(const struct vx_sample *sample)
{
    return vx_image_type(sample->head);
}

const struct vx_format vx_picture_format = {"png", ".png", VX_TAKES_VIEW, sniff, NULL, write_file};
