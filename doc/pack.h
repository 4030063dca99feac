/* Writes MessagePack to a buffer. Arrays and maps are a count, and then that many items or pairs.
 */
#pragma once

#include "doc/buf.h"
#include "doc/geometry.h"
#include "doc/value.h"

#define VX_EMPTY_MAP "\x80"

void vx_put_nil(struct vx_buf *out);
void vx_put_bool(struct vx_buf *out, bool boolean);
void vx_put_int(struct vx_buf *out, int64_t integer);
void vx_put_uint(struct vx_buf *out, uint64_t integer);
void vx_put_real(struct vx_buf *out, double real);
void vx_put_str(struct vx_buf *out, struct vx_str str);
void vx_put_bin(struct vx_buf *out, struct vx_str bytes);
void vx_put_array(struct vx_buf *out, size_t items);
void vx_put_map(struct vx_buf *out, size_t pairs);

/* {x, y, z} */
void vx_put_point(struct vx_buf *out, struct vx_point point);

/* x, y and z, for an array that the caller has opened. */
void vx_put_coordinates(struct vx_buf *out, struct vx_point point);

/* Those of `min` and then of `max`. */
void vx_put_box(struct vx_buf *out, struct vx_box box);

/* The two pairs `min` and `max`, for a map that the caller has opened. */
void vx_put_corners(struct vx_buf *out, struct vx_box box);

/* Writes map keys in sorted order, so that equal values give equal bytes. */
void vx_put_value(struct vx_buf *out, const struct vx_value *value);

/* For an array whose length is not known yet: gives a mark to hand to vx_close_array. */
size_t vx_open_array(struct vx_buf *out);
void vx_close_array(struct vx_buf *out, size_t mark, size_t items);

/* The same for a map. */
#define vx_open_map vx_open_array
void vx_close_map(struct vx_buf *out, size_t mark, size_t pairs);

static inline void vx_put_text(struct vx_buf *out, const char *text)
{
    vx_put_str(out, vx_str(text));
}

/* Writes a map key and gives the buffer back, for its value: vx_put_int(vx_key(out, "x"), 1). */
static inline struct vx_buf *vx_key(struct vx_buf *out, const char *name)
{
    vx_put_text(out, name);
    return out;
}
