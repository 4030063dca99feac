/* JollyPixel's world JSON: versions 1 to 5 in, and 5 out. doc/runs.c describes its chunks. */
#pragma once

#include "formats/format.h"

/* Fields of a blockset. In a file, the `src` whose place an asset's data URL has taken. */
#define VX_JOLLY_FORMER_SRC "formerSrc"
/* In a document, JollyPixel's own `asset`, which names a file of its project and is no hash. */
#define VX_JOLLY_REFERENCE "assetReference"

enum {
    VX_JOLLY_VERSION = 5
};

extern const struct vx_format vx_jolly_format;

enum vx_code vx_jolly_write(struct vx_export *export, struct vx_error *error);

/* fields.c: these change a map that the caller has decoded or made, in place. */

static inline struct vx_value *vx_jolly_field(const struct vx_value *map, const char *name)
{
    return (struct vx_value *)vx_field(map, name);
}

void vx_jolly_remove_field(struct vx_value *map, const char *name);

/* Unless `to` is there. */
void vx_jolly_rename_field(const struct vx_value *map, const char *from, const char *to);
