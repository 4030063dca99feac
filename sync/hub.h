/* All open documents and sessions. */
#pragma once

#include "doc/apply.h"
#include "sync/journal.h"
#include "sync/server.h"
#include "sync/share.h"

struct vx_hub {
    struct vx_host *host;
    struct vx_store *store;
    struct vx_checkpoint_policy policy;
    struct vx_limits limits;
    struct vx_shares shares;
    struct vx_journal journal;
    struct vx_authority *authorities; /* By name. */
    struct vx_session *sessions;
    uint64_t sessions_opened;
    uint64_t revisions; /* That it has made durable. */
    struct vx_roster *rosters_with_news;
    struct vx_rule *rules; /* By key. */
    int64_t pruned_ms;
    unsigned tasks;
    struct vx_task *line;  /* Those that run one after another. The first is running. */
    struct vx_buf unsaved; /* The numbers of the documents whose last save failed, as uint64_t. */
    atomic_bool stopping;
    bool stop_failed;
    bool sweep_due; /* An authority may have nothing left to do. */

    /* For any function on the loop to use until it returns. */
    struct vx_change change;
    struct vx_buf result, message;
};

static inline int64_t vx_now_ms(struct vx_hub *hub)
{
    return hub->host->now_ms(hub->host);
}
