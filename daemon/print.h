/* Prints a report, which is a MessagePack map. */
#pragma once

#include "doc/buf.h"

/* As one line of JSON, or else as indented lines of `name: value`. */
enum vx_code vx_print_report(const struct vx_buf *report, bool as_json, struct vx_error *error);
