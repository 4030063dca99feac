#include "daemon/reload.h"

#include <utlist.h>

#include "daemon/log.h"

void vx_reload_add(struct vx_reload **list, struct vx_reload *reload)
{
    LL_APPEND(*list, reload);
}

void vx_reload_all(const struct vx_reload *list)
{
    vx_log(VX_LOG_INFO, "reloading", VX_LOG_TEXT("signal", "SIGHUP"));
    for (; list; list = list->next) {
        struct vx_error error;
        enum vx_code code = list->run(list->context, &error);
        if (code != VX_WAIT)
            vx_reload_tell(list, code, &error);
    }
}

void vx_reload_tell(const struct vx_reload *reload, enum vx_code code, const struct vx_error *error)
{
    if (code == VX_OK)
        vx_log(VX_LOG_INFO, "reloaded", VX_LOG_TEXT("what", reload->what));
    else
        vx_log(VX_LOG_ERROR, "reload-failed", VX_LOG_TEXT("what", reload->what),
               VX_LOG_TEXT("message", error->message));
}
