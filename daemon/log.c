/* Lines gather in a buffer, which a thread of its own writes out: only that waits for the reader.
 */
#include "daemon/log.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include <libwebsockets.h>
#include <uv.h>

#include "daemon/log_line.h"

enum {
    MAX_WAITING_BYTES = 1 << 20,
    BURST_LINES = 200,
    LINE_MS = 1000, /* A ration grows by a line in this time. */
    LOSSES_MS = 10000,
    STOP_MS = 1000,
    NS_PER_MS = 1000000,
};

/* There is one standard error, and libwebsockets' callback has no context. */
static struct {
    atomic_bool is_open;
    enum vx_log_level least;
    enum vx_log_format format;
    uv_thread_t thread;
    uv_mutex_t mutex;
    uv_cond_t changed;
    struct vx_buf waiting;
    struct vx_log_ration *overdrawn;
    uint64_t dropped;
    atomic_uint_fast64_t lost;
    bool has_ended;
} logger;

static uint64_t now_ms(void)
{
    return uv_hrtime() / NS_PER_MS;
}

static void add_line(enum vx_log_level level, const char *event, const struct vx_log_field *fields)
{
    size_t size = logger.waiting.size;
    vx_put_log_line(&logger.waiting, logger.format, level, event, fields);
    if (logger.waiting.failed) {
        logger.waiting.size = size;
        logger.waiting.failed = false;
        logger.dropped++;
        logger.lost++;
    }
}

static void tell_losses(void)
{
    for (; logger.overdrawn; logger.overdrawn = logger.overdrawn->next) {
        add_line(VX_LOG_WARN, "lines-suppressed",
                 (struct vx_log_field[]){VX_LOG_TEXT("of", logger.overdrawn->event),
                                         VX_LOG_NUMBER("count", logger.overdrawn->suppressed),
                                         {0}});
        logger.overdrawn->suppressed = 0;
    }
    uint64_t dropped = logger.dropped;
    logger.dropped = 0;
    if (dropped)
        add_line(VX_LOG_WARN, "lines-dropped",
                 (struct vx_log_field[]){VX_LOG_NUMBER("count", dropped), {0}});
}

static void write_out(struct vx_str lines)
{
    while (lines.size) {
        ssize_t size = write(STDERR_FILENO, lines.bytes, lines.size);
        if (size >= 0)
            lines = (struct vx_str){lines.bytes + size, lines.size - (size_t)size};
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return;
    }
}

static void keep_writing(void *unused)
{
    (void)unused;
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, NULL); /* It outlasts their handlers. */
    uint64_t told_ms = now_ms();
    uv_mutex_lock(&logger.mutex);
    for (bool is_last = false; !is_last;) {
        if (logger.is_open && !logger.waiting.size)
            uv_cond_timedwait(&logger.changed, &logger.mutex, (uint64_t)LOSSES_MS * NS_PER_MS);
        is_last = !logger.is_open;
        if (is_last || now_ms() - told_ms >= LOSSES_MS) {
            tell_losses();
            told_ms = now_ms();
        }
        struct vx_buf lines = logger.waiting;
        logger.waiting = (struct vx_buf){0};
        uv_mutex_unlock(&logger.mutex);
        write_out(vx_buf_str(&lines));
        vx_buf_free(&lines);
        uv_mutex_lock(&logger.mutex);
    }
    logger.has_ended = true;
    uv_cond_signal(&logger.changed);
    uv_mutex_unlock(&logger.mutex);
}

static bool draw_on(struct vx_log_ration *ration, const char *event)
{
    uint64_t now = now_ms();
    uint64_t until = (ration->spent_until_ms > now ? ration->spent_until_ms : now) + LINE_MS;
    if (until - now <= (uint64_t)BURST_LINES * LINE_MS) {
        ration->spent_until_ms = until;
        return true;
    }
    if (ration->suppressed++ == 0) {
        ration->event = event;
        ration->next = logger.overdrawn;
        logger.overdrawn = ration;
    }
    return false;
}

void vx_log_fields(struct vx_log_ration *ration, enum vx_log_level level, const char *event,
                   const struct vx_log_field *fields)
{
    if (!logger.is_open || (ration && level < logger.least))
        return;
    uv_mutex_lock(&logger.mutex);
    /* Whoever asks for the debug level wants every line. */
    if (ration && logger.least != VX_LOG_DEBUG && !draw_on(ration, event)) {
        logger.lost++;
    } else if (logger.waiting.size >= MAX_WAITING_BYTES) {
        logger.dropped++;
        logger.lost++;
    } else {
        add_line(level, event, fields);
        uv_cond_signal(&logger.changed);
    }
    uv_mutex_unlock(&logger.mutex);
}

/* Most of what libwebsockets complains of is a client's doing, hence one level less. */
static void pass_on(int level, const char *line)
{
    struct vx_str message = {line, strcspn(line, "\n")};
    vx_log(level == LLL_ERR ? VX_LOG_WARN : VX_LOG_DEBUG, "libwebsockets",
           VX_LOG_STR("message", message));
}

enum vx_code vx_log_start(enum vx_log_level least, enum vx_log_format format,
                          struct vx_error *error)
{
    logger.least = least;
    logger.format = format;
    logger.is_open = true;
    int status = uv_mutex_init(&logger.mutex);
    if (status == 0)
        status = uv_cond_init(&logger.changed);
    if (status == 0)
        status = uv_thread_create(&logger.thread, keep_writing, NULL);
    if (status != 0) {
        logger.is_open = false;
        return vx_fail(error, VX_BUSY, "cannot start the log: %s", uv_strerror(status));
    }
    lws_set_log_level(LLL_ERR | LLL_WARN, pass_on);
    return VX_OK;
}

void vx_log_stop(void)
{
    uv_mutex_lock(&logger.mutex);
    logger.is_open = false;
    uv_cond_signal(&logger.changed);
    while (!logger.has_ended &&
           uv_cond_timedwait(&logger.changed, &logger.mutex, (uint64_t)STOP_MS * NS_PER_MS) == 0)
        continue;
    bool has_ended = logger.has_ended;
    uv_mutex_unlock(&logger.mutex);
    if (has_ended)
        uv_thread_join(&logger.thread);
}

uint64_t vx_log_lines_lost(void)
{
    return logger.lost;
}
