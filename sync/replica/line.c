/* Keeps a connection up: dialling, backing off, tokens and timers. */
#include <xxhash.h>

#include "doc/digest.h"
#include "sync/limits.h"
#include "sync/replica/core.h"

enum {
    DIAL_MS = 15000,
    SILENCE_MS = 3 * VX_ALIVE_MS,
    /* After a pause of the application, frames may be waiting that it has not read. */
    GRACE_MS = 5000,
    TOKEN_RETRY_MS = 2000,
    CHECK_MS = 30000,
    HASHING_NS = 2000000, /* In one tick. */
};

/* From `ms` to twice that, so that a crowd does not come back at once. */
static struct vx_timer jittered(struct vx_replica *replica, uint32_t ms)
{
    uint64_t *random = replica->options.random;
    random[0] = XXH3_64bits(random, sizeof replica->options.random);
    return vx_timer_in(ms + (int64_t)(random[0] % (ms + 1)));
}

static void hang_up(struct vx_replica *replica, bool tells_host)
{
    bool had_one = replica->line.phase != VX_IDLE;
    replica->line = (struct vx_line){0};
    vx_mirror_drop_incoming(&replica->mirror);
    if (had_one && tells_host)
        vx_notify(replica, (struct vx_event){VX_EVENT_HANG_UP, .connection = replica->connection});
}

static void tell_status(struct vx_replica *replica)
{
    vx_notify(replica,
              (struct vx_event){VX_EVENT_STATUS, .status = replica->status,
                                .revision = replica->revision, .cause = &replica->setback});
}

void vx_replica_stop(struct vx_replica *replica, const struct vx_cause *cause)
{
    if (replica->status == VX_STOPPED)
        return;
    replica->status = VX_STOPPED;
    replica->setback = *cause;
    hang_up(replica, true);
    tell_status(replica);
    vx_abandon(replica);
}

static void start_over(struct vx_replica *replica, const struct vx_cause *cause, bool tells_host)
{
    static const uint32_t delays_ms[] = {20, 100, 200, 400, 800, 1600};
    static const struct vx_cause rejoining = {
        .error = {VX_BUSY, .message = "a reset has passed over some revisions"}};
    if (replica->line.phase == VX_IDLE)
        return;
    /* Merely getting in is not enough: a server with a full disk does that much. */
    if (replica->line.is_productive) {
        replica->attempts = 0;
        replica->give_up.is_set = false;
    }
    replica->redial = jittered(replica, delays_ms[replica->attempts]);
    replica->attempts += replica->attempts + 1 < sizeof delays_ms / sizeof *delays_ms;
    replica->token_is_fresh = false;
    bool is_news = cause || replica->status == VX_ONLINE;
    replica->status = VX_CONNECTING;
    if (is_news) {
        replica->setback = cause ? *cause : rejoining;
        replica->has_setback = true;
    }
    hang_up(replica, tells_host);
    if (is_news && replica->status != VX_STOPPED)
        tell_status(replica);
    if (replica->status != VX_STOPPED)
        vx_abandon(replica);
}

void vx_reconnect(struct vx_replica *replica, const struct vx_cause *cause)
{
    start_over(replica, cause, true);
}

void vx_take_refusal(struct vx_replica *replica, const struct vx_cause *cause, bool may_retry)
{
    if (cause->error.code == VX_UNAUTHORIZED && replica->options.asks_for_tokens &&
        !replica->token_is_fresh) {
        /* One that has come since the hello is still to be tried. */
        if (!replica->line.owes_token) {
            vx_buf_reset(&replica->token);
            replica->ask_token = vx_timer_in(0);
        }
        may_retry = true;
    }
    if (may_retry)
        vx_reconnect(replica, cause);
    else
        vx_replica_stop(replica, cause);
}

void vx_replica_set_token(struct vx_replica *replica, struct vx_str token)
{
    replica->token_is_sought = false;
    if (token.size) {
        vx_buf_reset(&replica->token);
        vx_buf_append_str(&replica->token, token);
        replica->line.owes_token = replica->line.phase > VX_GREETING && replica->token.size;
        replica->token_is_fresh = replica->line.phase <= VX_GREETING;
    }
    replica->ask_token = token.size && replica->token.size ? (struct vx_timer){0}
                                                           : jittered(replica, TOKEN_RETRY_MS);
}

void vx_note_frame(struct vx_replica *replica)
{
    replica->line.silence = vx_timer_in(SILENCE_MS);
    replica->line.is_overdue = false;
}

void vx_replica_opened(struct vx_replica *replica, uint32_t connection)
{
    if (connection == replica->connection && replica->line.phase == VX_DIALLING) {
        replica->line.phase = VX_GREETING;
        vx_note_frame(replica);
    }
}

void vx_replica_closed(struct vx_replica *replica, uint32_t connection,
                       const struct vx_cause *cause)
{
    if (connection == replica->connection)
        start_over(replica, cause, false);
}

void vx_plan_check(struct vx_replica *replica)
{
    uint32_t check_ms = replica->options.check_ms ? replica->options.check_ms : CHECK_MS;
    if (replica->options.mirrors)
        replica->line.check = vx_timer_in(check_ms);
}

void vx_tell_synced(struct vx_replica *replica)
{
    if (replica->owes_synced && vx_replica_progress(replica).is_synced) {
        replica->owes_synced = false;
        vx_notify(replica, (struct vx_event){VX_EVENT_SYNCED, .revision = replica->revision});
    }
}

static void dial(struct vx_replica *replica)
{
    replica->line = (struct vx_line){VX_DIALLING, .silence = vx_timer_in(DIAL_MS)};
    vx_notify(replica, (struct vx_event){VX_EVENT_DIAL, .connection = ++replica->connection});
}

static void ask_for_token(struct vx_replica *replica)
{
    if (replica->options.asks_for_tokens && !replica->token_is_sought) {
        replica->token_is_sought = true;
        vx_notify(replica, (struct vx_event){.kind = VX_EVENT_TOKEN});
    }
}

static void end_silence(struct vx_replica *replica)
{
    static const struct vx_cause cause = {VX_BLAME_NETWORK,
                                          {VX_BUSY, .message = "the server does not answer"}};
    if (replica->line.is_overdue) {
        vx_reconnect(replica, &cause);
    } else {
        replica->line.is_overdue = true;
        replica->line.silence = vx_timer_in(GRACE_MS);
    }
}

/* Hashes ahead, a little at a time, so that the answer finds next to nothing left to do. */
static void prepare_check(struct vx_replica *replica)
{
    struct vx_error ignored;
    struct vx_work work = {.budget_ns = HASHING_NS, .error = &ignored};
    uint64_t digest = 0;
    if (vx_digest(replica->mirror.doc, NULL, &work, &digest) == VX_SLOW)
        replica->line.check = vx_timer_in(10);
    else
        replica->line.owes_check = true;
}

static void give_up(struct vx_replica *replica)
{
    struct vx_cause cause = {.blame = VX_BLAME_NETWORK};
    double seconds = replica->options.timeout_ms / 1000.0;
    if (replica->has_setback) {
        cause.blame = replica->setback.blame;
        vx_error_set(&cause.error, replica->setback.error.code, "gave up after %g s: %s", seconds,
                     replica->setback.error.message);
    } else {
        vx_error_set(&cause.error, VX_BUSY, "no answer from the server within %g s", seconds);
    }
    vx_replica_stop(replica, &cause);
}

static bool awaits_token(const struct vx_replica *replica)
{
    return !replica->token.size && replica->options.asks_for_tokens;
}

static bool is_getting_on(const struct vx_replica *replica)
{
    return replica->status == VX_ONLINE || replica->line.is_productive;
}

int64_t vx_replica_tick(struct vx_replica *replica, int64_t now_ms)
{
    const struct {
        struct vx_timer *timer;
        void (*fire)(struct vx_replica *replica);
        bool (*is_paused)(const struct vx_replica *replica); /* May be NULL. */
    } alarms[] = {
        {&replica->ask_token, ask_for_token, NULL},  {&replica->redial, dial, awaits_token},
        {&replica->line.silence, end_silence, NULL}, {&replica->line.check, prepare_check, NULL},
        {&replica->give_up, give_up, is_getting_on},
    };
    vx_tell_synced(replica);
    int64_t due_ms = INT64_MAX;
    /* An alarm may set any timer, so after one they are all looked at again. */
    for (size_t i = 0; i < sizeof alarms / sizeof *alarms && replica->status != VX_STOPPED;) {
        struct vx_timer *timer = alarms[i].timer;
        if (timer == &replica->give_up && !timer->is_set && replica->options.timeout_ms)
            *timer = vx_timer_in(replica->options.timeout_ms);
        if (timer->is_set && !timer->is_started)
            *timer = (struct vx_timer){true, true, now_ms + timer->ms};
        if (!timer->is_set || (alarms[i].is_paused && alarms[i].is_paused(replica))) {
            i++;
        } else if (timer->ms > now_ms) {
            due_ms = timer->ms < due_ms ? timer->ms : due_ms;
            i++;
        } else {
            timer->is_set = false;
            alarms[i].fire(replica);
            due_ms = INT64_MAX;
            i = 0;
        }
    }
    return due_ms;
}
