#include "sync/hub.h"

#include <stdlib.h>

#include <utlist.h>

#include "sync/rules.h"

enum {
    PRUNING_MS = 60000
};

const char *const vx_role_names[] = {"viewer", "editor", "admin", NULL};

struct vx_hub *vx_hub_new(struct vx_host *host, struct vx_store *store,
                          struct vx_checkpoint_policy policy)
{
    struct vx_hub *hub = calloc(1, sizeof *hub);
    if (hub) {
        hub->host = host;
        hub->store = store;
        hub->policy = policy;
        hub->limits = (struct vx_limits){.edit = vx_highest_edit_limits,
                                         .message_bytes = VX_MAX_MESSAGE_BYTES,
                                         .nesting = VX_MAX_NESTING,
                                         .presence_bytes = VX_MAX_PRESENCE_BYTES,
                                         .connections = VX_MAX_CONNECTIONS,
                                         .user_connections = VX_MAX_CONNECTIONS,
                                         .submit_rate = VX_MAX_SUBMIT_RATE,
                                         .hello_seconds = VX_MAX_HELLO_SECONDS};
        hub->journal.open = 1;
    }
    return hub;
}

struct vx_limits *vx_hub_limits(struct vx_hub *hub)
{
    return &hub->limits;
}

void vx_hub_flush(struct vx_hub *hub)
{
    vx_shares_next_round(hub);
    /* Authorities are freed only here, where no caller can still be using one. */
    if (hub->sweep_due || hub->stopping) {
        hub->sweep_due = false;
        struct vx_authority *authority = NULL, *next = NULL;
        HASH_ITER(hh, hub->authorities, authority, next)
            vx_authority_sweep(authority);
    }
    vx_journal_flush(hub);
}

void vx_hub_tick(struct vx_hub *hub)
{
    int64_t now_ms = vx_now_ms(hub);
    struct vx_session *session = NULL;
    DL_FOREACH2(hub->sessions, session, in_hub.next)
        vx_session_tick(session, now_ms);
    for (struct vx_authority *authority = hub->authorities; authority;
         authority = authority->hh.next)
        vx_authority_tick(authority, now_ms);
    if (now_ms - hub->pruned_ms >= PRUNING_MS)
        vx_rules_prune(hub, hub->pruned_ms = now_ms);
    vx_shares_tick(hub, now_ms);
    hub->sweep_due = true;
}

void vx_hub_stop(struct vx_hub *hub)
{
    hub->stopping = true;
    vx_hub_tick(hub);
}

bool vx_hub_is_idle(const struct vx_hub *hub)
{
    return !hub->sessions && !hub->authorities && !hub->tasks;
}

bool vx_hub_stop_failed(const struct vx_hub *hub)
{
    return hub->stop_failed;
}

void vx_hub_free(struct vx_hub *hub)
{
    vx_rules_prune(hub, INT64_MAX);
    vx_shares_free(&hub->shares);
    vx_journal_free(&hub->journal);
    vx_change_free(&hub->change);
    vx_buf_free(&hub->result);
    vx_buf_free(&hub->message);
    vx_buf_free(&hub->unsaved);
    free(hub);
}
