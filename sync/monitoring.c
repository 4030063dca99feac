/* What the hub tells of itself. The host has the other figures, and spells them all. */
#include <utlist.h>

#include "sync/requests.h"

struct vx_hub_figures vx_hub_measure(const struct vx_hub *hub)
{
    struct vx_hub_figures figures = {.revisions = hub->revisions, .tasks = hub->tasks};
    const struct vx_session *session = NULL;
    DL_FOREACH2(hub->sessions, session, in_hub.next) {
        figures.sessions += session->connection != NULL;
        figures.peers += session->peer && !session->is_call && !session->ended;
        figures.input_bytes += session->inbox.queued_bytes;
        figures.output_bytes += session->outbox.weight;
    }
    for (const struct vx_authority *authority = hub->authorities; authority;
         authority = authority->hh.next) {
        if (authority->state != VX_READY || authority->settings.unborn)
            continue;
        figures.docs++;
        figures.unsaved_bytes += authority->unsaved_bytes;
        figures.uncommitted += authority->revision - authority->durable_revision;
    }
    return figures;
}

enum vx_code vx_serve_status(struct vx_session *session, const struct vx_request *request)
{
    struct vx_hub *hub = session->hub;
    hub->host->put_status(session->connection, &hub->result);
    return vx_reply(session, request);
}

/* No document's name has a slash. */
bool vx_is_scraper(const struct vx_grant *grant)
{
    return strcmp(grant->docs, "/metrics") == 0;
}

enum vx_code vx_serve_metrics(struct vx_session *session, const struct vx_request *request)
{
    (void)request;
    struct vx_buf text = {0};
    session->hub->host->put_metrics(session->connection, &text);
    return vx_send_reply(session, &text);
}

void vx_session_tell(struct vx_session *session, enum vx_news_kind kind,
                     const struct vx_error *error)
{
    const struct vx_host *host = session->hub->host;
    bool is_member = session->admitted && !session->is_call;
    if (host->hear && session->connection && (error || is_member))
        host->hear(session->connection,
                   &(struct vx_news){kind, session->name, session->grant.user, error});
}
