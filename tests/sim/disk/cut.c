#include "cut.h"

#include <stdio.h>
#include <sys/stat.h>

#include "support/check.h"
#include "support/folder.h"

enum {
    SECTOR_BYTES = 512
};

enum fate {
    KEPT,
    DROPPED,
    TORN,
    FATES
};

/* As on Linux, a sync that fails gives up on its writes: they can still be read, but no later sync
 * takes them to the disk. */
static bool is_synced(const struct cut *cut, const struct event *change)
{
    const struct event *events = VX_ITEMS(&cut->trace->events, struct event);
    if (change < events + cut->trace->first)
        return true;
    for (const struct event *later = change; later < events + cut->moment; later++) {
        if (later->node != change->node)
            continue;
        if (later->kind == EVENT_SYNC && later->sync != cut->ignored)
            return true;
        if (later->kind == EVENT_FAILED_SYNC && change->kind == EVENT_WRITE)
            return false;
    }
    return false;
}

static enum fate fate_of(const struct cut *cut, const struct event *change)
{
    if (is_synced(cut, change))
        return KEPT;
    return cut->random ? (enum fate)random_below(cut->random, FATES) : DROPPED;
}

static void resize(struct vx_buf *file, size_t size)
{
    if (size > file->size) {
        require(vx_buf_reserve(file, size - file->size), "out of memory");
        memset(file->bytes + file->size, 0, size - file->size);
    }
    file->size = size;
}

static void put(struct vx_buf *file, const struct event *write, size_t from, size_t to)
{
    if (to > file->size)
        resize(file, to);
    require(file->bytes, "out of memory");
    memcpy(file->bytes + from, write->bytes.bytes + (from - write->offset), to - from);
}

static void apply_write(const struct cut *cut, const struct event *write, struct vx_buf *file)
{
    enum fate fate = fate_of(cut, write);
    size_t end = write->offset + write->bytes.size;
    for (size_t from = write->offset, to = 0; fate != DROPPED && from < end; from = to) {
        size_t next_sector = (from / SECTOR_BYTES + 1) * SECTOR_BYTES;
        to = fate == TORN && next_sector < end ? next_sector : end;
        if (fate == KEPT || one_in(cut->random, 2))
            put(file, write, from, to);
    }
}

static void leave_file(const struct cut *cut, size_t node, const char *path)
{
    const struct event *events = VX_ITEMS(&cut->trace->events, struct event);
    struct vx_buf content = {0};
    for (const struct event *event = events; event < events + cut->moment; event++) {
        if (event->node == node && event->kind == EVENT_WRITE)
            apply_write(cut, event, &content);
        if (event->node == node && event->kind == EVENT_RESIZE && fate_of(cut, event) != DROPPED)
            resize(&content, event->offset);
    }
    FILE *file = fopen(path, "wb");
    require(file, "cannot create %s", path);
    assert_true(!content.size || fwrite(content.bytes, content.size, 1, file) == 1);
    assert_int_equal(fclose(file), 0);
    vx_buf_free(&content);
}

static bool has_name(const struct vx_buf *names, struct vx_str name)
{
    for (size_t i = 0; i < VX_COUNT(names, name); i++)
        if (vx_str_equal(VX_ITEMS(names, struct vx_str)[i], name))
            return true;
    return false;
}

/* A name leads where the last of its changes that survives says. */
static void fill_folder(const struct cut *cut, size_t node, const char *folder)
{
    struct vx_buf settled = {0};
    for (size_t i = cut->moment; i-- > 0;) {
        const struct event *link = &VX_ITEMS(&cut->trace->events, struct event)[i];
        if (link->node != node || link->kind != EVENT_LINK || has_name(&settled, link->bytes) ||
            fate_of(cut, link) == DROPPED)
            continue;
        vx_buf_append(&settled, &link->bytes, sizeof link->bytes);
        if (link->child == NO_NODE)
            continue;
        struct vx_path path = vx_path(folder, "%.*s", VX_QUOTE(link->bytes));
        if (VX_ITEMS(&cut->trace->nodes, struct node)[link->child].is_folder) {
            assert_int_equal(mkdir(path.text, 0700), 0);
            fill_folder(cut, link->child, path.text);
        } else {
            leave_file(cut, link->child, path.text);
        }
    }
    vx_buf_free(&settled);
}

struct vx_path cut_power(const struct cut *cut)
{
    struct vx_path folder = folder_new();
    fill_folder(cut, ROOT_NODE, folder.text);
    return folder;
}
