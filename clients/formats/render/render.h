/* The formats that show what the mesher makes of the visible layers: glTF, and a picture. */
#pragma once

#include "formats/format.h"

extern const struct vx_format vx_gltf_format, vx_picture_format;
