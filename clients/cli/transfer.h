/* What the commands that run a job of clients/formats share: options, signals, and the summary. */
#pragma once

#include "ask.h"
#include "formats/format.h"

/* `format` may be NULL, to go by --format or by the file. The files are the operands after DOC. */
enum exit_status import_as(const struct invocation *call, const struct vx_format *format);
enum exit_status export_as(const struct invocation *call, const struct vx_format *format);
