/* Work that leaves the loop. A task is the first member of a struct with its input and output, and
 * keeps its authority and its session alive until it has finished. */
#pragma once

#include "sync/session.h"

struct vx_task;
typedef enum vx_code vx_task_step(struct vx_task *task);

struct vx_task {
    struct vx_job job;
    struct vx_hub *hub;
    struct vx_authority *authority; /* May be NULL. */
    struct vx_session *session;     /* May be NULL, or have ended. */
    struct vx_task *next_in_line;
    enum vx_side side;
    unsigned cohort;      /* For the upkeep of the authority. */
    vx_task_step *run;    /* On a worker. */
    vx_task_step *finish; /* Then on the loop, always. Its error is the session's. */
    enum vx_code code;    /* What `run` gave. */
    struct vx_error error;
    struct vx_work work;
};

/* A zeroed struct of `size` that starts with a task, or NULL if memory ran out. */
void *vx_task_new(size_t size, struct vx_authority *authority, vx_task_step *run,
                  vx_task_step *finish);

/* The same for one that concerns no document. */
void *vx_hub_task(size_t size, struct vx_hub *hub, vx_task_step *run, vx_task_step *finish);

/* The same for a session, whose `side` rests until the task has finished.
 *
 * For the input side, `finish` gives what a handler would (session.h), but never VX_SLOW. For the
 * output side it gives VX_OK, or an error that ends the session. */
enum vx_code vx_session_task(struct vx_session *session, enum vx_side side, size_t size,
                             vx_task_step *run, vx_task_step *finish, void *task_pointer);

/* Whether the document has less than its share of the workers. */
bool vx_has_worker(const struct vx_authority *authority);

/* Gives VX_WAIT until it has. It comes before each task of which a document could have many long
 * ones. */
enum vx_code vx_await_worker(struct vx_session *session);

/* Gives VX_SLOW, for a handler to pass on. */
enum vx_code vx_task_start(struct vx_task *task);

/* The same for one that runs only after all that were started this way before it. */
enum vx_code vx_task_start_in_line(struct vx_task *task);

/* For `run`: saves a version. If that fails, so does the authority, before `finish`. */
enum vx_code vx_task_save(struct vx_task *task, struct vx_doc *doc, struct vx_address *address);
