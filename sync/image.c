#include "sync/image.h"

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
