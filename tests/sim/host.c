#include "host.h"

#include <stdio.h>

#include "disk.h"
#include "support/check.h"

struct pending {
    struct vx_job *job;
    bool has_run;
};

static void start_job(struct vx_host *host, struct vx_job *job)
{
    vx_buf_append(&((struct host *)host)->jobs, &(struct pending){.job = job},
                  sizeof(struct pending));
}

static void wake(struct vx_host *host, void *connection)
{
    (void)host;
    ((struct connection *)connection)->woken = true;
}

static enum vx_code verify(struct vx_host *host, struct vx_str token, struct vx_grant *grant,
                           struct vx_error *error)
{
    *grant = (struct vx_grant){.docs = "*", .role = VX_ADMIN, .expires_ms = INT64_MAX};
    snprintf(grant->user, sizeof grant->user, "%.*s", VX_QUOTE(token));
    char *end = strchr(grant->user, '@');
    if (end) {
        *end = '\0';
        grant->expires_ms = strtoll(end + 1, NULL, 10);
    }
    return grant->expires_ms > host->now_ms(host)
               ? VX_OK
               : vx_fail(error, VX_UNAUTHORIZED, "the token has expired");
}

static int64_t now_ms(struct vx_host *host)
{
    return ((struct host *)host)->now_ms;
}

static uint64_t draw(struct vx_host *host)
{
    return random_next(((struct host *)host)->random);
}

/* The hub has no cause for trouble but the faults that it is dealt. */
static void report(struct vx_host *host, const char *doc, const struct vx_error *error)
{
    (void)host;
    (void)doc;
    assert_string_equal(error->message, DISK_FAULT);
}

struct host host_new(struct random *random)
{
    return (struct host){.host = {.start_job = start_job,
                                  .start_commit = start_job,
                                  .wake = wake,
                                  .verify = verify,
                                  .now_ms = now_ms,
                                  .random = draw,
                                  .report = report},
                         .random = random};
}

void host_free(struct host *host)
{
    vx_buf_free(&host->jobs);
}

bool host_step(struct host *host)
{
    size_t count = VX_COUNT(&host->jobs, struct pending);
    if (count == 0)
        return false;
    struct pending *all = VX_ITEMS(&host->jobs, struct pending);
    struct pending *chosen = &all[random_below(host->random, count)];
    struct vx_job *job = chosen->job;
    if (!chosen->has_run) {
        chosen->has_run = true;
        job->run(job);
    } else {
        *chosen = all[count - 1];
        host->jobs.size -= sizeof *all;
        job->done(job);
    }
    return true;
}

void host_drain(struct host *host, struct vx_hub *hub)
{
    do
        vx_hub_flush(hub);
    while (host_step(host));
}
