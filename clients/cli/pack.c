/* voxsync pack and unpack. */
#include "formats/minecraft/formats.h"
#include "transfer.h"

enum exit_status run_pack(const struct invocation *call)
{
    return import_as(call, &vx_bytes_format);
}

enum exit_status run_unpack(const struct invocation *call)
{
    return export_as(call, &vx_bytes_format);
}
