/* Logs and counts what happens to connections. */
#include "daemon/connection.h"

#define WHO                                                                                        \
    VX_LOG_TEXT("doc", news->doc), VX_LOG_TEXT("user", news->user),                                \
        VX_LOG_TEXT("address", connection->address)

/* Each call of vx_log has its own ration, so a flood of one kind hides none of the others. */
void vx_connection_hear(void *context, const struct vx_news *news)
{
    struct vx_connection *connection = context;
    if (!news->error) {
        if (news->kind == VX_NEWS_JOINED)
            vx_log(VX_LOG_INFO, "joined", WHO);
        else
            vx_log(VX_LOG_INFO, "left", WHO);
        return;
    }
    connection->owner->errors[news->error->code]++;
    if (news->kind == VX_NEWS_REJECTED)
        vx_log(VX_LOG_DEBUG, "rejected", WHO, VX_LOG_FAILURE(news->error));
    else if (*news->user)
        vx_log(VX_LOG_INFO, "refused", WHO, VX_LOG_FAILURE(news->error));
    else
        vx_log(VX_LOG_INFO, "turned-away", WHO, VX_LOG_FAILURE(news->error));
}
