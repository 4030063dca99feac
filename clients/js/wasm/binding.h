/* What JavaScript calls; src/core.ts declares the same functions. An instance of the module serves
 * one replica, and all of its memory goes with it.
 *
 * Arguments and results are trees of struct vx_value, which src/values.ts writes and reads in
 * place. A function that can fail gives NULL, and `vx_js.error` says why. A result lives until the
 * next call.
 */
#pragma once

#include "sync/replica/replica.h"

#define EXPORT(name) __attribute__((export_name(name)))
#define IMPORT(name) __attribute__((import_module("host"), import_name(name)))

extern struct vx_binding {
    struct vx_replica *replica;
    struct vx_error error;
    struct vx_buf out;
} vx_js;

/* Empties `vx_js.out` for the next result. */
struct vx_buf *vx_js_out(void);

/* The MessagePack in `vx_js.out`, or nil if that is empty. NULL unless `code` is VX_OK. */
const struct vx_value *vx_js_result(enum vx_code code);

/* Nil, or NULL unless `code` is VX_OK. */
const struct vx_value *vx_js_outcome(enum vx_code code);

/* `vx_js.out` itself, as bytes. */
const struct vx_value *vx_js_bytes(void);

bool vx_js_inflate(void *context, struct vx_str stream, char *plain, size_t *size);

/* For JavaScript's nil, an absent value. */
static inline const struct vx_value *vx_js_optional(const struct vx_value *value)
{
    return value->type == VX_NIL ? NULL : value;
}
