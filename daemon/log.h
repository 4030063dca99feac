/* The server's log: one line an event on standard error.
 *
 *     vx_log(VX_LOG_WARN, "refused", VX_LOG_TEXT("user", user), VX_LOG_NUMBER("bytes", size));
 *
 * Any thread may log, and none waits for the reader. Values may be anybody's text: they are quoted
 * and cut, and tokens and invite codes are left out. Events and keys are the program's own words.
 */
#pragma once

#include <stdint.h>

#include "doc/error.h"
#include "doc/str.h"

#define VX_LOG_LEVELS "debug|info|warn|error"
#define VX_LOG_FORMATS "logfmt|json"

enum vx_log_level {
    VX_LOG_DEBUG,
    VX_LOG_INFO,
    VX_LOG_WARN,
    VX_LOG_ERROR,
};

enum vx_log_format {
    VX_LOGFMT,
    VX_LOG_JSON,
};

struct vx_log_field {
    const char *key;
    struct vx_str text; /* An empty one is left out. */
    int64_t number;
    bool is_number;
};

#define VX_LOG_STR(name, str) ((struct vx_log_field){.key = (name), .text = (str)})
#define VX_LOG_TEXT(name, text) VX_LOG_STR(name, vx_str(text))
#define VX_LOG_NUMBER(name, value)                                                                 \
    ((struct vx_log_field){.key = (name), .number = (int64_t)(value), .is_number = true})
#define VX_LOG_FAILURE(error)                                                                      \
    VX_LOG_TEXT("code", vx_code_name((error)->code)), VX_LOG_TEXT("message", (error)->message)

/* What one place in the code may still log. */
struct vx_log_ration {
    uint64_t spent_until_ms, suppressed;
    const char *event;
    struct vx_log_ration *next;
};

/* Takes at least one field. Past a burst, a place logs one line a second and counts the rest. */
#define vx_log(level, event, ...)                                                                  \
    do {                                                                                           \
        static struct vx_log_ration ration;                                                        \
        vx_log_fields(&ration, level, event, (const struct vx_log_field[]){__VA_ARGS__, {0}});     \
    } while (0)

/* For what only an admin can cause: it is logged at every level, and not rationed. */
#define vx_log_always(event, ...)                                                                  \
    vx_log_fields(NULL, VX_LOG_INFO, event, (const struct vx_log_field[]){__VA_ARGS__, {0}})

/* `fields` go up to one without a key. Does nothing outside vx_log_start and vx_log_stop. */
void vx_log_fields(struct vx_log_ration *ration, enum vx_log_level level, const char *event,
                   const struct vx_log_field *fields);

/* Once in a process. libwebsockets' messages then go to the log too. */
enum vx_code vx_log_start(enum vx_log_level least, enum vx_log_format format,
                          struct vx_error *error);

/* Gives the reader a second to take what is left. */
void vx_log_stop(void);

/* How many lines were suppressed, or dropped because the reader lagged. */
uint64_t vx_log_lines_lost(void);
