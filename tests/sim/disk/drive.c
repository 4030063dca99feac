#include "drive.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "support/check.h"

struct drive drive;

static struct node node_at(const char *path)
{
    struct stat status;
    require(stat(path, &status) == 0, "%s is not there", path);
    return (struct node){status.st_ino, S_ISDIR(status.st_mode)};
}

/* The newest first, as the number of an inode may be given out again. */
static size_t number_of(const char *path)
{
    ino_t inode = node_at(path).inode;
    size_t number = VX_COUNT(&drive.trace.nodes, struct node);
    while (number > 0 && VX_ITEMS(&drive.trace.nodes, struct node)[number - 1].inode != inode)
        number--;
    require(number > 0, "%s was made by a call that the drive does not see", path);
    return number - 1;
}

static void record(const char *path, struct event event)
{
    if (!drive.is_mounted)
        return;
    event.node = number_of(path);
    if (event.bytes.size)
        event.bytes = vx_arena_copy(&drive.trace.arena, event.bytes);
    vx_buf_append(&drive.trace.events, &event, sizeof event);
}

static void record_link(const char *path, size_t child)
{
    const char *slash = strrchr(path, '/');
    struct vx_path folder;
    snprintf(folder.text, sizeof folder.text, "%.*s", (int)(slash - path), path);
    record(folder.text,
           (struct event){.kind = EVENT_LINK, .child = child, .bytes = vx_str(slash + 1)});
}

void drive_linked(const char *path)
{
    if (drive.is_mounted)
        record_link(path, number_of(path));
}

void drive_unlinked(const char *path)
{
    record_link(path, NO_NODE);
}

static void add_node(const char *path)
{
    struct node node = node_at(path);
    vx_buf_append(&drive.trace.nodes, &node, sizeof node);
}

void drive_created(const char *path)
{
    if (drive.is_mounted)
        add_node(path);
    drive_linked(path);
}

void drive_wrote(const char *path, struct vx_str bytes, size_t offset)
{
    record(path, (struct event){.kind = EVENT_WRITE, .offset = offset, .bytes = bytes});
}

void drive_resized(const char *path, size_t size)
{
    record(path, (struct event){.kind = EVENT_RESIZE, .offset = size});
}

bool drive_fails(const char *path)
{
    if (!drive.is_mounted || ++drive.operations != drive.fault.operation)
        return false;
    snprintf(drive.fault.path.text, sizeof drive.fault.path.text, "%s", path);
    errno = drive.fault.cause;
    return true;
}

bool drive_fails_to_grow(const char *path)
{
    if (drive_fails(path))
        return true;
    if (!drive.is_mounted || drive.fault.cause != ENOSPC ||
        strcmp(path, drive.fault.path.text) != 0)
        return false;
    errno = ENOSPC;
    return true;
}

bool drive_fails_to_sync(const char *path, enum sync_kind kind)
{
    bool fails = drive_fails_to_grow(path);
    record(path, (struct event){.kind = fails ? EVENT_FAILED_SYNC : EVENT_SYNC, .sync = kind});
    if (fails)
        errno = drive.fault.cause;
    return fails;
}

static int take_stock(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    if (place->level == 0)
        add_node(path);
    else
        drive_created(path);
    if (kind != FTW_F)
        return 0;
    size_t size = (size_t)status->st_size;
    char *bytes = malloc(size + 1);
    FILE *file = fopen(path, "rb");
    require(bytes && file && fread(bytes, 1, size, file) == size, "cannot read %s", path);
    drive_wrote(path, (struct vx_str){bytes, size}, 0);
    free(bytes);
    return fclose(file);
}

void drive_mount(const char *folder, struct fault fault)
{
    vfs_install();
    drive = (struct drive){.is_mounted = true, .fault = fault};
    assert_int_equal(nftw(folder, take_stock, 8, FTW_PHYS), 0);
    drive.trace.first = trace_length(&drive.trace);
}

struct trace drive_unmount(void)
{
    struct trace trace = drive.trace;
    drive = (struct drive){0};
    return trace;
}

void trace_free(struct trace *trace)
{
    vx_buf_free(&trace->nodes);
    vx_buf_free(&trace->events);
    vx_arena_free(&trace->arena);
}
