/* Writes NBT. An item of a list has no head: for it, give NULL as the name. */
#pragma once

#include "formats/minecraft/nbt.h"

void vx_put_be(struct vx_buf *out, uint64_t number, size_t size);

/* The type and the name, for a payload that the caller writes. */
void vx_nbt_put_head(struct vx_buf *out, enum vx_nbt_type type, struct vx_str name);

void vx_nbt_put_byte(struct vx_buf *out, const char *name, int64_t number);
void vx_nbt_put_short(struct vx_buf *out, const char *name, int64_t number);
void vx_nbt_put_int(struct vx_buf *out, const char *name, int64_t number);
void vx_nbt_put_long(struct vx_buf *out, const char *name, int64_t number);
void vx_nbt_put_str(struct vx_buf *out, const char *name, struct vx_str text);
void vx_nbt_put_text(struct vx_buf *out, const char *name, const char *text);
void vx_nbt_put_ints(struct vx_buf *out, const char *name, const int32_t *numbers, size_t count);

/* The caller writes that many items. */
void vx_nbt_put_array(struct vx_buf *out, enum vx_nbt_type type, const char *name, size_t count);
void vx_nbt_put_list(struct vx_buf *out, const char *name, enum vx_nbt_type item_type,
                     size_t count);

/* A compound. A file's root is one with the name "". */
void vx_nbt_open(struct vx_buf *out, const char *name);
void vx_nbt_close(struct vx_buf *out);

/* A tag that was read, under its name. */
void vx_nbt_copy(struct vx_buf *out, struct vx_nbt tag);

/* All tags of a compound but those that have one of `names`, which end in NULL. */
void vx_nbt_copy_except(struct vx_buf *out, struct vx_nbt compound, const char *const *names);
