/* What an import and an export have in common: the options, the way to the server, progress, and
 * the notes for the summary. Any thread may call these functions. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include <voxsync.h>

#include "doc/buf.h"
#include "doc/value.h"

/* Zero means the default. */
struct vx_format_options {
    const struct vx_format *format; /* Else it follows from the file. */
    /* The frame sees to these, for every format. */
    struct vx_point position; /* In: moves what comes in. */
    bool as_template;         /* In: each file becomes a template, and leaves no layer. */
    bool has_revision, has_box;
    uint64_t revision; /* Out. */
    struct vx_box box; /* Out. */
    const char *layer; /* Out: an id. */
    /* These are for the formats whose rows take them. */
    const char *dimension;
    const char *blocks; /* The path of the game's block report. */
    const char *onto;   /* The path of a world. */
    const char *view;
};

enum {
    VX_MAX_NOTES = 50
};

/* Something that could not come along, and how often. */
struct vx_note {
    char text[VX_MESSAGE_SIZE];
    uint64_t count;
};

struct vx_job {
    const struct voxsync_server *server;
    const char *document;
    struct vx_format_options options;
    const atomic_bool *interrupted; /* A signal handler may set it. */
    /* May be NULL. It is called by one thread at a time, a few times a second. `fraction` is of the
     * whole job, and never falls. */
    void (*show_progress)(const char *path, double fraction);

    /* The outcome. */
    uint64_t revision;
    _Atomic uint64_t voxels;
    uint64_t layers, templates, objects, new_blocks, reused_blocks; /* Of an import. */
    struct vx_note notes[VX_MAX_NOTES]; /* Sorted, once the job has ended. */
    size_t note_count;
    uint64_t other_notes; /* That found no room. */

    /* The rest is the frame's. */
    const char *path; /* The file at hand. */
    pthread_mutex_t lock, line;
    int64_t shown_ms;
    double shown;
    struct vx_stretch {
        double start, size;
    } file, step;                          /* Of the whole job. */
    double stepped;                        /* The share of the file that its steps have had. */
    _Atomic(enum voxsync_code) line_fault; /* Of a request that got no answer. */
};

void vx_job_begin(struct vx_job *job);

/* Passes the outcome on as libvoxsync does, with the file at hand in front of a failure's cause. */
enum voxsync_code vx_job_end(struct vx_job *job, enum vx_code code, const struct vx_error *cause,
                             struct voxsync_error *error);

/* Fails if the job has been interrupted. Sending and fetching chunks check that by themselves. */
enum vx_code vx_job_check(const struct vx_job *job, struct vx_error *error);

/* The same, and says how far the step at hand has got, in any unit. It is cheap. */
enum vx_code vx_job_progress(struct vx_job *job, uint64_t done, uint64_t total,
                             struct vx_error *error);

/* These are for one thread at a time. A file is one step, unless it begins others: each is `share`
 * of the file's work, and follows the last. */
void vx_job_next_file(struct vx_job *job, double share);
void vx_job_step(struct vx_job *job, double share);

/* Adds to the summary, which prints "TEXT: COUNT". Equal texts add up; 0 adds nothing. */
__attribute__((format(printf, 3, 4))) void vx_job_note(struct vx_job *job, uint64_t count,
                                                       const char *format, ...);

/* Zeroed, it is empty. */
struct vx_answer {
    struct vx_value value;
    struct vx_arena arena;
    void *bytes;
};

/* Sends a request, whose `params` are a MessagePack map or NULL. It goes out even after an
 * interruption. `answer` may be NULL; else what it held before is freed. */
enum vx_code vx_job_ask(struct vx_job *job, const char *method, const struct vx_buf *params,
                        struct vx_answer *answer, struct vx_error *error);

void vx_answer_free(struct vx_answer *answer);

struct vx_block_count {
    uint32_t block_id;
    uint64_t voxels;
};

/* Appends the result of the request `count`, and frees `params`. */
enum vx_code vx_job_count(struct vx_job *job, struct vx_buf *params, struct vx_buf *counts,
                          struct vx_error *error);

/* Takes over how a call of libvoxsync has ended. */
enum vx_code vx_job_outcome(struct vx_job *job, enum voxsync_code code,
                            const struct voxsync_error *fault, struct vx_error *error);
