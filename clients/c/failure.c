#include "failure.h"

#include <stdarg.h>
#include <stdio.h>

#include "doc/fields.h"

_Static_assert((int)VOXSYNC_STORAGE == (int)VX_STORAGE, "the protocol's codes are numbered alike");

const char *voxsync_code_name(enum voxsync_code code)
{
    switch (code) {
    case VOXSYNC_MISUSE:
        return "misuse";
    case VOXSYNC_UNREACHABLE:
        return "unreachable";
    case VOXSYNC_PROTOCOL:
        return "protocol";
    case VOXSYNC_ABANDONED:
        return "abandoned";
    default:
        return vx_code_name((enum vx_code)code);
    }
}

void vxc_error_set(struct voxsync_error *error, enum voxsync_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
}

void vxc_blame_server(struct voxsync_error *error, const struct vx_error *fault)
{
    if (fault->code == VX_BUSY)
        (void)vxc_out_of_memory(error);
    else
        vxc_error_set(error, VOXSYNC_PROTOCOL, "bad message from the server: %s", fault->message);
}

enum vx_code vxc_read_error(const struct vx_value *map, struct voxsync_error *out,
                            struct vx_error *fault)
{
    struct vx_str name = {0}, message = {0};
    VX_TRY(vx_get_str(map, "code", VX_REQUIRED, &name, fault));
    VX_TRY(vx_get_str(map, "message", VX_REQUIRED, &message, fault));
    enum voxsync_code code = VOXSYNC_PROTOCOL;
    for (enum voxsync_code known = VOXSYNC_INVALID; known <= VOXSYNC_STORAGE; known++)
        if (vx_str_is(name, voxsync_code_name(known)))
            code = known;
    vxc_error_set(out, code, "%.*s", (int)message.size, message.bytes);
    return VX_OK;
}
