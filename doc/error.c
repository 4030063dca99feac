#include "doc/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "doc/credentials.h"

/* Messages quote peers' text, which may have been cut inside a character and may hold control
 * characters. Both become '?', so that a message is always one line of UTF-8. */
static void tidy(char *message)
{
    unsigned char *at = (unsigned char *)message;
    while (*at) {
        size_t size = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 1;
        size_t whole = 1;
        while (whole < size && (at[whole] & 0xc0) == 0x80)
            whole++;
        if (whole < size || (size == 1 && (*at < 0x20 || *at >= 0x7f)))
            memset(at, '?', whole);
        at += whole;
    }
}

void vx_error_set(struct vx_error *error, enum vx_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    tidy(error->message);
    vx_hide_credentials(error->message);
    error->code = code;
    error->placed = false;
}

void vx_error_place(struct vx_error *error, const char *format, ...)
{
    char place[VX_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);

    struct vx_error inner = *error;
    const char *joint = !inner.placed ? ": " : inner.message[0] == '[' ? "" : ".";
    vx_error_set(error, inner.code, "%s%s%s", place, joint, inner.message);
    error->placed = true;
}

const char *vx_code_name(enum vx_code code)
{
    static const char *const names[] = {
        [VX_OK] = "ok",
        [VX_INVALID] = "invalid",
        [VX_NOT_FOUND] = "not-found",
        [VX_EXISTS] = "exists",
        [VX_CONFLICT] = "conflict",
        [VX_UNAUTHORIZED] = "unauthorized",
        [VX_FORBIDDEN] = "forbidden",
        [VX_TOO_LARGE] = "too-large",
        [VX_BUSY] = "busy",
        [VX_STORAGE] = "storage",
    };
    return names[code <= VX_STORAGE ? code : VX_BUSY];
}
