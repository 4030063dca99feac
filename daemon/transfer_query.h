/* Turns the query of an HTTP import or export into a call of `voxsync`. */
#pragma once

#include <libwebsockets.h>

#include "doc/arena.h"
#include "doc/error.h"

/* Zeroed, it can be read. Its strings lie in `arena`. */
struct vx_transfer_query {
    struct vx_arena arena;
    char *arguments[24];
    size_t count;
    const char *file; /* A plain name. */
    const char *type; /* The media type of an export. */
};

/* `document` is a valid name. */
enum vx_code vx_transfer_query_read(struct vx_transfer_query *query, struct lws *wsi,
                                    bool is_import, const char *document, struct vx_error *error);

/* Turns the options in a message of the program's into the keys that the caller knows. */
void vx_transfer_query_reword(struct vx_error *error);
