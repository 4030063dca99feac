#include "failure.h"

#include <stdarg.h>
#include <stdio.h>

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

static const enum voxsync_code blamed_codes[] = {[VX_BLAME_NETWORK] = VOXSYNC_UNREACHABLE,
                                                 [VX_BLAME_PROTOCOL] = VOXSYNC_PROTOCOL,
                                                 [VX_BLAME_ABANDONED] = VOXSYNC_ABANDONED};

struct vx_cause vxc_cause_of(const struct voxsync_error *error)
{
    struct vx_cause cause = {.blame = VX_BLAME_ABANDONED};
    while (cause.blame != VX_BLAME_REFUSAL && blamed_codes[cause.blame] != error->code)
        cause.blame--;
    vx_error_set(&cause.error, error->code <= VOXSYNC_STORAGE ? (enum vx_code)error->code : VX_BUSY,
                 "%s", error->message);
    return cause;
}

enum voxsync_code vxc_tell_cause(const struct vx_cause *cause, struct voxsync_error *error)
{
    vxc_tell(cause->error.code, &cause->error, error);
    if (cause->blame != VX_BLAME_REFUSAL)
        error->code = blamed_codes[cause->blame];
    return error->code;
}

enum voxsync_code vxc_tell(enum vx_code code, const struct vx_error *fault,
                           struct voxsync_error *error)
{
    if (code != VX_OK)
        vxc_error_set(error, (enum voxsync_code)code, "%s", fault->message);
    return (enum voxsync_code)code;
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
    struct vx_cause cause;
    VX_TRY(vx_read_cause(map, &cause, fault));
    vxc_tell_cause(&cause, out);
    return VX_OK;
}
