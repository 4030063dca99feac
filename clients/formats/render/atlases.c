#include "formats/render/atlases.h"

#include <stdlib.h>

#include <png.h>

#include "sync/image.h"

enum {
    MAX_TEXELS = 1 << 26, /* Of all decoded atlases together. */
    USUAL_TILE_SIZE = 16,
};

static uint32_t count_in(const struct vx_value *blockset, const char *name)
{
    const struct vx_value *field = vx_field(blockset, name);
    return field && field->type == VX_INT ? (uint16_t)field->integer : 0;
}

/* `room` is how many texels may still be decoded, or NULL for none to be. */
static bool read_png(struct vx_atlas_image *atlas, uint64_t *room)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    bool is_read = png_image_begin_read_from_memory(&image, atlas->file, atlas->file_size);
    uint64_t texels = (uint64_t)image.width * image.height;
    atlas->width = image.width;
    atlas->height = image.height;
    if (is_read && room) {
        image.format = PNG_FORMAT_RGBA;
        is_read = texels <= *room && (atlas->texels = malloc(texels * sizeof *atlas->texels)) &&
                  png_image_finish_read(&image, NULL, atlas->texels, 0, NULL);
        *room -= atlas->texels ? texels : 0;
    }
    png_image_free(&image);
    return is_read;
}

/* A JPEG is only passed on, so its blockset has to tell its size. */
static bool measure(struct vx_atlas_image *atlas, const struct vx_value *blockset, uint64_t *room)
{
    uint32_t columns = count_in(blockset, "cols");
    atlas->type = vx_image_type((struct vx_str){atlas->file, atlas->file_size});
    atlas->tile_size = count_in(blockset, "tileSize");
    atlas->width = columns * atlas->tile_size;
    atlas->height = count_in(blockset, "rows") * atlas->tile_size;
    if (!atlas->type ||
        (strcmp(atlas->type, "image/jpeg") == 0 ? room != NULL : !read_png(atlas, room)))
        return false;
    if (!atlas->tile_size)
        atlas->tile_size = columns ? atlas->width / columns : USUAL_TILE_SIZE;
    return atlas->width && atlas->height;
}

static void drop(struct vx_atlas_image *atlas)
{
    free(atlas->file);
    free(atlas->texels);
    *atlas = (struct vx_atlas_image){0};
}

enum vx_code vx_atlases_load(struct vx_atlases *atlases, struct vx_export *export, bool with_texels,
                             struct vx_error *error)
{
    const struct vx_value *list = NULL;
    uint64_t room = MAX_TEXELS;
    VX_TRY(vx_get(&export->info.value, "blocksets", VX_REQUIRED, VX_ARRAY, &list, error));
    for (const struct vx_value *blockset = list->items; blockset < list->items + list->size;
         blockset++) {
        struct vx_atlas_image *atlas =
            &atlases->slots[count_in(blockset, "slot") % VX_BLOCKSET_SLOTS];
        drop(atlas);
        if (vx_field(blockset, "asset"))
            VX_TRY(vx_export_asset(export, vx_field_str(blockset, "asset"), &atlas->file,
                                   &atlas->file_size, error));
        else
            vx_job_note(export->job, 1, "atlases left out, as they are no assets of the document");
        if (atlas->file && !measure(atlas, blockset, with_texels ? &room : NULL)) {
            vx_job_note(export->job, 1, "atlases left out for their format or size");
            drop(atlas);
        }
        atlas->id = vx_field_str(blockset, "id");
        atlases->has_any |= atlas->file != NULL;
    }
    return VX_OK;
}

void vx_atlases_free(struct vx_atlases *atlases)
{
    for (size_t slot = 0; slot < VX_BLOCKSET_SLOTS; slot++)
        drop(&atlases->slots[slot]);
}

const struct vx_atlas_image *vx_atlas_for(const struct vx_atlases *atlases,
                                          const struct vx_material *material)
{
    for (uint32_t slot = 0; material->textured && slot < VX_BLOCKSET_SLOTS; slot++) {
        const struct vx_atlas_image *atlas = &atlases->slots[slot];
        if (material->blockset.size ? vx_str_equal(atlas->id, material->blockset)
                                    : slot == material->blockset_slot)
            return atlas->file ? atlas : NULL;
    }
    return NULL;
}
