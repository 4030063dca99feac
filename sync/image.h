/* The images that an asset may be. None of them can hold anything that a browser runs. */
#pragma once

#include "doc/buf.h"

#define VX_IMAGE_KINDS "a PNG, JPEG, GIF or WebP image"

/* The media type that the first bytes tell, or NULL. */
const char *vx_image_type(struct vx_str bytes);

/* Fills the empty `png` with the atlas of the preset `classic`. */
enum vx_code vx_make_classic_atlas(struct vx_buf *png, struct vx_error *error);
