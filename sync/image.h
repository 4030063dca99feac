/* The images that an asset may be. None of them can hold anything that a browser runs. */
#pragma once

#include "doc/str.h"

#define VX_IMAGE_KINDS "a PNG, JPEG, GIF or WebP image"

/* The media type that the first bytes tell, or NULL. */
const char *vx_image_type(struct vx_str bytes);
