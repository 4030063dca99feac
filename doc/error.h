/* Errors: a code for programs, and a message for people that gains its place on the way up. */
#pragma once

#include <stdbool.h>

enum vx_code {
    VX_OK,
    VX_INVALID,
    VX_NOT_FOUND,
    VX_EXISTS,
    VX_CONFLICT,
    VX_UNAUTHORIZED,
    VX_FORBIDDEN,
    VX_TOO_LARGE,
    VX_BUSY,
    VX_STORAGE,
    /* The codes below steer the server and never reach a peer. */
    VX_SLOW, /* Needs the disk or too much time: nothing changed, run it again on a worker. */
    VX_WAIT, /* Cannot start yet: nothing changed, run it again later. */
    VX_STOP, /* A visitor has seen enough. */
};

#define VX_MESSAGE_SIZE 320

struct vx_error {
    enum vx_code code;
    bool placed; /* The message starts with a path, such as `position.y: `. */
    char message[VX_MESSAGE_SIZE];
};

/* Returns from the calling function unless `call` gives VX_OK. */
#define VX_TRY(call)                                                                               \
    do {                                                                                           \
        enum vx_code tried = (call);                                                               \
        if (tried != VX_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Fills in `error` and gives `code`. The message is one line, cut at a whole character, and holds
 * no token or invite code. */
#define vx_fail(error, code, ...) (vx_error_set(error, code, __VA_ARGS__), (enum vx_code)(code))

/* The same for a fault in the field called `name`. */
#define vx_fail_at(error, name, code, ...)                                                         \
    (vx_error_set(error, code, __VA_ARGS__), vx_error_place(error, "%s", name),                    \
     (enum vx_code)(code))

#define vx_out_of_memory(error) vx_fail(error, VX_BUSY, "out of memory")

__attribute__((format(printf, 3, 4))) void vx_error_set(struct vx_error *error, enum vx_code code,
                                                        const char *format, ...);

/* Puts a field name or an `[index]` in front of the error's path. */
__attribute__((format(printf, 2, 3))) void vx_error_place(struct vx_error *error,
                                                          const char *format, ...);

/* Whether the code blames the request. The others are passing trouble, and settle nothing. */
static inline bool vx_is_refusal(enum vx_code code)
{
    return code >= VX_INVALID && code <= VX_TOO_LARGE;
}

/* Passes `code` on, and places a refusal in the field `name`. */
static inline enum vx_code vx_within(enum vx_code code, struct vx_error *error, const char *name)
{
    if (vx_is_refusal(code))
        vx_error_place(error, "%s", name);
    return code;
}

/* Passes `code` on, and places a refusal in item `index` of the array `name`. */
static inline enum vx_code vx_within_item(enum vx_code code, struct vx_error *error,
                                          const char *name, unsigned index)
{
    if (vx_is_refusal(code))
        vx_error_place(error, "%s[%u]", name, index);
    return code;
}

/* The code as the protocol spells it, such as "not-found". */
const char *vx_code_name(enum vx_code code);
