/* One connection: a socket, or a single HTTP call.
 *
 * Its messages are handled strictly in order. A handler gives:
 *   VX_OK    when the message is dealt with;
 *   VX_WAIT  to get the same message again after the document's next commit or task;
 *   VX_SLOW  when it has started a task, whose `finish` takes its place (task.h);
 *   anything else, with `session->error`, to end the session.
 */
#pragma once

#include "sync/authority.h"
#include "sync/feed.h"
#include "sync/inbox.h"
#include "sync/limits.h"
#include "sync/outbox.h"
#include "sync/pulse.h"
#include "sync/share.h"

enum vx_side {
    VX_INPUT,
    VX_OUTPUT,
};

struct vx_session_links {
    struct vx_session *prev, *next;
};

/* How far a call has come that goes through all documents. */
struct vx_tour {
    bool is_listed;
    struct vx_buf names; /* Each ends in a NUL. */
    size_t offset;       /* Of the name at hand. */
    uint64_t done, skipped;
};

struct vx_session {
    struct vx_hub *hub;
    void *connection; /* NULL once it is closed. */
    struct vx_session_links in_hub, in_authority, in_waiting, in_line[VX_LINES];
    char name[VX_MAX_DOC_NAME_BYTES + 1];
    enum vx_spelling spelling;
    bool is_call;
    bool is_raw;                    /* Its frame is not to be decoded. */
    const struct vx_method *method; /* Of a call. */
    struct vx_tour tour;
    struct vx_asset asset; /* That a call downloads. */

    uint64_t number; /* A newer one has a higher. */
    int64_t opened_ms;
    bool admitted, found_log_down;
    struct vx_grant grant;
    struct vx_authority *authority;
    struct vx_share *share; /* Since its first good token. */
    unsigned lines;         /* A bit for each of the share's lines that it stands in. */
    struct vx_writer writer;
    struct vx_pending_action *action; /* What the message at hand has in the admin log. */
    bool created;          /* It has had the document created, and not yet been told so. */
    struct vx_peer *peer;  /* Since its `welcome`. */
    struct vx_peer *guest; /* As whom its last `submit` request ran. */

    struct vx_inbox inbox;
    int64_t budget_ns; /* What it may still take of the loop before others have had a turn. */
    bool busy[2];      /* By side: a task is running. */
    bool waiting, awaits_worker;
    uint64_t horizon;       /* See vx_session_horizon; plus 1, or 0. */
    unsigned awaited_round; /* Of upkeep, by the message at hand, or 0. */

    struct vx_outbox outbox;
    uint64_t sent; /* The revision that its peer is at, */
    uint64_t told; /* and the last that it knows of. */
    struct vx_segment *backlog;
    struct vx_feed feed;
    struct vx_seat seat;
    struct vx_pulse pulse;
    bool woken;

    struct vx_error error;                /* Of what it is handling. */
    const struct vx_error *winds_down_to; /* See vx_session_wind_down, or NULL. */
    bool ended, said_farewell;
    atomic_bool left; /* Its tasks may give up. */
    struct vx_error farewell;
    uint64_t farewell_batch;
};

typedef enum vx_code vx_handler(struct vx_session *session, const struct vx_value *message);

/* The setting for work on the loop. Hand it to vx_session_charge afterwards. */
static inline struct vx_work vx_session_work(struct vx_session *session)
{
    struct vx_authority *authority = session->authority;
    return (struct vx_work){.source =
                                authority && authority->stored ? &authority->stored->source : NULL,
                            .budget_ns = session->budget_ns,
                            .error = &session->error};
}

/* For the message at hand, on the loop or in its task. */
static inline struct vx_writer *vx_session_writer(struct vx_session *session)
{
    session->writer.is_admin = session->grant.role == VX_ADMIN;
    return &session->writer;
}

static inline void vx_session_charge(struct vx_session *session, const struct vx_work *work)
{
    session->budget_ns = work->budget_ns;
}

/* The document's revision when the message at hand first asked. Waiting for this one ends, where
 * waiting for the latest might not. */
static inline uint64_t vx_session_horizon(struct vx_session *session)
{
    if (!session->horizon)
        session->horizon = session->authority->revision + 1;
    return session->horizon - 1;
}

/* Gives the session a new budget: other sessions have had their turn. */
void vx_session_refill(struct vx_session *session);

/* Checks the token, and that it covers the document. */
enum vx_code vx_session_verify(struct vx_session *session, struct vx_str token,
                               struct vx_grant *grant);

enum vx_code vx_check_cover(const struct vx_grant *grant, const char *name, struct vx_error *error);
enum vx_code vx_check_doc_name(struct vx_str name, struct vx_error *error);

/* Joins it to a document, which may still be loading. */
enum vx_code vx_session_join(struct vx_session *session, const char *name);

/* Checks the session's first token, and joins it to its own document. */
enum vx_code vx_session_admit(struct vx_session *session, struct vx_str token);

/* VX_FORBIDDEN unless the session's role is at least `role`. */
enum vx_code vx_session_require(struct vx_session *session, enum vx_role role, const char *deed);

/* Takes it out of its document, and drops what it has not been sent. It must end after that. */
void vx_session_leave(struct vx_session *session);

/* Both at once. */
void vx_session_abort(struct vx_session *session, const struct vx_error *error);

/* The same, unless all that it has left to send is why it has ended, or the answer to its call. */
void vx_session_cut_off(struct vx_session *session, const struct vx_error *error);

/* grants.c: cuts it off if its token no longer holds. */
void vx_session_check_grant(struct vx_session *session);

void vx_session_wake(struct vx_session *session);

/* Has it resumed after the document's next commit or task. */
void vx_session_wait(struct vx_session *session);
void vx_session_resume(struct vx_session *session);

void vx_session_task_done(struct vx_session *session, enum vx_side side, enum vx_code code,
                          const struct vx_error *error);
void vx_session_tick(struct vx_session *session, int64_t now_ms);

/* input.c: works through the inbox as far as it can. */
void vx_session_pump(struct vx_session *session);

/* input.c: acts on what a handler gave. */
void vx_session_handled(struct vx_session *session, enum vx_code code,
                        const struct vx_error *error);

/* monitoring.c: whether the token is one for the metrics alone. */
bool vx_is_scraper(const struct vx_grant *grant);

/* monitoring.c: tells the host. */
void vx_session_tell(struct vx_session *session, enum vx_news_kind kind,
                     const struct vx_error *error);

/* hello.c */
vx_handler vx_on_hello, vx_on_token;

/* recovery.c: comes before anything is added to the log. Gives what a handler would. */
enum vx_code vx_await_log(struct vx_session *session);

/* The same for what also needs the document's region files. */
enum vx_code vx_await_disk(struct vx_session *session);

/* The same for what can go on without the log. It gives VX_OK after one try. */
enum vx_code vx_try_log(struct vx_session *session);
