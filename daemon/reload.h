/* What SIGHUP reads anew. */
#pragma once

#include "doc/error.h"

struct vx_reload {
    const char *what; /* For the log. */
    /* Runs on the loop. If it fails, what was loaded before must stay in use. It may
     * give VX_WAIT, and call vx_reload_tell when it is done. */
    enum vx_code (*run)(void *context, struct vx_error *error);
    void *context;
    struct vx_reload *next;
};

/* `reload` must last as long as the list. */
void vx_reload_add(struct vx_reload **list, struct vx_reload *reload);

/* Runs each, and logs how it went. */
void vx_reload_all(const struct vx_reload *list);

void vx_reload_tell(const struct vx_reload *reload, enum vx_code code,
                    const struct vx_error *error);
