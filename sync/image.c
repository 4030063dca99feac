#include "sync/image.h"

#include <png.h>

#include "doc/preset.h"

static bool has_at(struct vx_str bytes, size_t offset, const char *mark)
{
    return bytes.size >= offset + strlen(mark) &&
           memcmp(bytes.bytes + offset, mark, strlen(mark)) == 0;
}

const char *vx_image_type(struct vx_str bytes)
{
    if (has_at(bytes, 0, "\x89PNG\r\n\x1a\n"))
        return "image/png";
    if (has_at(bytes, 0, "\xff\xd8\xff"))
        return "image/jpeg";
    if (has_at(bytes, 0, "GIF87a") || has_at(bytes, 0, "GIF89a"))
        return "image/gif";
    return has_at(bytes, 0, "RIFF") && has_at(bytes, 8, "WEBPVP") ? "image/webp" : NULL;
}

enum vx_code vx_make_classic_atlas(struct vx_buf *png, struct vx_error *error)
{
    struct vx_atlas atlas = {0};
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = VX_ATLAS_COLUMNS * VX_TILE_PIXELS,
                       .height = VX_ATLAS_ROWS * VX_TILE_PIXELS,
                       .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    vx_draw_classic(&atlas);
    if (!vx_buf_reserve(png, size) ||
        !png_image_write_to_memory(&image, png->bytes, &size, false, &atlas, 0, NULL))
        return vx_out_of_memory(error);
    png->size = size;
    return VX_OK;
}
