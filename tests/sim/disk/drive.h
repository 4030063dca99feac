/* A simulated disk. Calls go through to a real folder, which plays the kernel's cache. The drive
 * fails them on demand and keeps a trace of those that succeed, from which cut.h works out what a
 * power cut at any earlier moment could have left. */
#pragma once

#include <sys/types.h>

#include "doc/arena.h"
#include "doc/buf.h"
#include "storage/files.h"

enum event_kind {
    EVENT_WRITE,
    EVENT_RESIZE,
    EVENT_LINK, /* A name in a folder now leads to `child`. */
    EVENT_SYNC,
    EVENT_FAILED_SYNC,
};

enum sync_kind {
    NO_SYNC,
    REGION_SYNC,
    FOLDER_SYNC,
    SQLITE_SYNC,
};

/* Files and folders are nodes, numbered in the order of their creation. */
#define ROOT_NODE 0
#define NO_NODE SIZE_MAX

struct event {
    enum event_kind kind;
    size_t node, child;
    size_t offset;       /* Or the new size. */
    struct vx_str bytes; /* Or the name. */
    enum sync_kind sync;
};

struct node {
    ino_t inode;
    bool is_folder;
};

struct trace {
    struct vx_buf nodes, events;
    size_t first; /* The events before this one describe what the folder started with. */
    struct vx_arena arena;
};

struct fault {
    size_t operation; /* The one that fails, from 1. */
    /* EIO strikes once. ENOSPC goes on for that file, until `cause` is set to 0. */
    int cause;
    struct vx_path path; /* Empty until it has struck. */
};

struct drive {
    bool is_mounted;
    size_t operations;
    struct fault fault;
    struct trace trace;
};

/* System calls have no room for a context. */
extern struct drive drive;

/* What the folder holds counts as synced. */
void drive_mount(const char *folder, struct fault fault);
/* The trace is the caller's. */
struct trace drive_unmount(void);

static inline size_t trace_length(const struct trace *trace)
{
    return VX_COUNT(&trace->events, struct event);
}

void trace_free(struct trace *trace);

/* For calls.c and vfs.c. The first three say whether the operation fails, and then set errno. */
bool drive_fails(const char *path);
bool drive_fails_to_grow(const char *path);
bool drive_fails_to_sync(const char *path, enum sync_kind kind);
void drive_created(const char *path);
void drive_linked(const char *path);
void drive_unlinked(const char *path);
void drive_wrote(const char *path, struct vx_str bytes, size_t offset);
void drive_resized(const char *path, size_t size);

/* Makes the drive SQLite's default, and starts SQLite's random numbers over. */
void vfs_install(void);
