/* What the authority needs from the program around it: threads, time, chance and tokens.
 *
 * The authority lives on one thread, the loop. The host must not call back into it from inside any
 * of these functions.
 */
#pragma once

#include "doc/buf.h"
#include "doc/fields.h"

enum vx_role {
    VX_VIEWER,
    VX_EDITOR,
    VX_ADMIN,
};

/* The names of enum vx_role, and NULL. */
extern const char *const vx_role_names[];

/* The hex digits that name a token, an invite or a secret. */
#define VX_ID_BYTES 32

/* What a token says. */
struct vx_grant {
    char user[VX_MAX_NAME_BYTES + 1];
    char name[VX_MAX_NAME_BYTES + 1]; /* To show for the user, or empty. */
    char docs[VX_MAX_NAME_BYTES + 1]; /* A name or a glob. */
    enum vx_role role;
    int64_t expires_ms;
    int64_t issued_ms, starts_ms; /* Or 0. */
    char id[VX_ID_BYTES + 1];
    char secret_id[VX_ID_BYTES + 1]; /* Empty if the host's secret never changes. */
    char invite[VX_ID_BYTES + 1];    /* From which it comes, or empty. */
};

/* To whom limits apply. Whoever has an invite can become any number of users. */
static inline const char *vx_sharer_of(const struct vx_grant *grant)
{
    return grant->invite[0] ? grant->invite : grant->user;
}

struct vx_job {
    void (*run)(struct vx_job *job);  /* On another thread, */
    void (*done)(struct vx_job *job); /* and then on the loop. */
    struct vx_job *prev, *next;       /* For the host. */
};

struct vx_admin_action;

enum vx_news_kind {
    VX_NEWS_JOINED, /* Of a socket, as is the next. */
    VX_NEWS_LEFT,
    VX_NEWS_REJECTED, /* A submit or a request has failed, and the session goes on. */
    VX_NEWS_REFUSED,  /* It ends in an error. */
};

/* What has happened to a session. */
struct vx_news {
    enum vx_news_kind kind;
    const char *doc, *user;       /* Either may be empty. */
    const struct vx_error *error; /* Of the last two kinds. */
};

struct vx_host {
    void (*start_job)(struct vx_host *host, struct vx_job *job);
    /* The same for the one commit that runs at a time. It must not wait behind other jobs. */
    void (*start_commit)(struct vx_host *host, struct vx_job *job);

    /* Asks for a call of vx_session_output, and a look at vx_session_wants_input. */
    void (*wake)(struct vx_host *host, void *connection);

    /* May be NULL. */
    void (*hear)(void *connection, const struct vx_news *news);

    const char *(*address_of)(void *connection);

    /* Append the result of `status`, and the text of the metrics. They may call vx_hub_measure. */
    void (*put_status)(void *connection, struct vx_buf *out);
    void (*put_metrics)(void *connection, struct vx_buf *out);

    enum vx_code (*verify)(struct vx_host *host, struct vx_str token, struct vx_grant *grant,
                           struct vx_error *error);

    /* Makes a token, which the caller frees. */
    enum vx_code (*mint)(struct vx_host *host, const struct vx_grant *grant, char **token,
                         struct vx_error *error);

    /* Until when tokens that were signed with this secret hold. */
    int64_t (*trusted_ms)(struct vx_host *host, const char *secret_id);

    /* Hears of each entry of the admin log, once its outcome is known. May be NULL. */
    void (*announce)(struct vx_host *host, const struct vx_admin_action *action);

    int64_t (*now_ms)(struct vx_host *host); /* Since 1970. */
    uint64_t (*random)(struct vx_host *host);

    /* Tells the admin of trouble with a document. */
    void (*report)(struct vx_host *host, const char *doc, const struct vx_error *error);
};
