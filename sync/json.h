/* The JSON spelling of values. */
#pragma once

#include "doc/buf.h"
#include "doc/value.h"

/* Decodes one JSON text into `arena`. A byte order mark is skipped; a repeated key is refused. */
enum vx_code vx_json_parse(struct vx_str text, struct vx_arena *arena, struct vx_value *value,
                           struct vx_error *error);

/* Appends `value` as compact JSON, with bytes as base64. Its strings must be UTF-8. */
void vx_put_json(struct vx_buf *out, const struct vx_value *value);

/* Appends one MessagePack value, made by this program, as JSON. */
void vx_put_json_of(struct vx_buf *out, struct vx_str msgpack);
