/* Spells an event of the log as one line. */
#pragma once

#include "daemon/log.h"
#include "doc/buf.h"

void vx_put_log_line(struct vx_buf *out, enum vx_log_format format, enum vx_log_level level,
                     const char *event, const struct vx_log_field *fields);
