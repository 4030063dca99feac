/* Free-form maps: properties, objects and definitions. They are stored as MessagePack with sorted
 * keys, so that equal maps are equal bytes. */
#pragma once

#include "doc/value.h"

#define VX_MAX_MAP_BYTES (64 << 10)

/* Checks the limits on such a map and gives its bytes, in `arena`. */
enum vx_code vx_map_bytes(const struct vx_value *map, struct vx_arena *arena, struct vx_str *bytes,
                          struct vx_error *error);

/* The same for the optional field `properties` of `map`. */
enum vx_code vx_get_properties(const struct vx_value *map, struct vx_arena *arena,
                               struct vx_str *bytes, struct vx_error *error);

/* `base` with the fields of `patch` in place of its own. Unless `keeps_nil`, a nil in `patch` is
 * an absent field. */
enum vx_code vx_map_patched(const struct vx_value *base, const struct vx_value *patch,
                            bool keeps_nil, struct vx_arena *arena, struct vx_value *patched,
                            struct vx_error *error);

/* Three stored maps: gives `current` with each field in which `to` differs from `from` changed
 * likewise, unless `current` no longer has it as `from` does. Those it counts, or with `forces`
 * changes too. */
enum vx_code vx_map_carried(struct vx_str from, struct vx_str to, struct vx_str current,
                            bool forces, struct vx_arena *arena, struct vx_str *bytes,
                            uint64_t *left_alone, struct vx_error *error);
