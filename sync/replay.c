#include "sync/replay.h"

#include <inttypes.h>

#include "doc/apply.h"
#include "sync/entry.h"

struct reading {
    uint64_t reached, last;
    bool satisfied;
    vx_log_visitor *visit;
    void *context;
};

static enum vx_code follow_row(void *context, const struct vx_log_row *row)
{
    struct reading *reading = context;
    if (row->last - row->count > reading->reached)
        return VX_STOP;
    enum vx_code code = reading->visit(reading->context, row);
    reading->reached = row->last;
    reading->satisfied = code == VX_STOP || row->last >= reading->last;
    return code == VX_OK && reading->satisfied ? VX_STOP : code;
}

enum vx_code vx_read_revisions(struct vx_stored *stored, uint64_t after, uint64_t last,
                               vx_log_visitor *visit, void *context, struct vx_error *error)
{
    if (after >= last)
        return VX_OK;
    struct reading reading = {after, last, false, visit, context};
    enum vx_code code = stored->store->read_log(stored, after, follow_row, &reading, error);
    if (code != VX_OK && code != VX_STOP)
        return code;
    return reading.satisfied
               ? VX_OK
               : vx_fail(error, VX_STORAGE, "the log lacks revision %" PRIu64, reading.reached + 1);
}

struct replay {
    struct vx_version *version;
    uint64_t last;
    struct vx_work *work;
    struct vx_arena arena;
    struct vx_change change;
};

static enum vx_code replay_entry(struct replay *replay, struct vx_str *entries, uint64_t revision)
{
    struct vx_entry entry;
    vx_arena_reset(&replay->arena);
    VX_TRY(vx_read_entry(entries, &replay->arena, &entry, replay->work->error));
    if (revision <= replay->version->revision)
        return VX_OK;
    VX_TRY(vx_reapply(&replay->version->doc, entry.commands, entry.command_count, &replay->change,
                      replay->work));
    replay->work->grown_bytes += replay->change.commands.size;
    vx_change_reset(&replay->change);
    replay->version->revision = revision;
    return VX_OK;
}

static enum vx_code replay_row(void *context, const struct vx_log_row *row)
{
    struct replay *replay = context;
    struct vx_error *error = replay->work->error;
    if (row->by_reference)
        return vx_fail(error, VX_STORAGE, "the checkpoint of revision %" PRIu64 " is missing",
                       row->last);
    struct vx_str entries = row->entries;
    for (uint64_t at = row->last - row->count + 1; at <= row->last && at <= replay->last; at++) {
        enum vx_code code = replay_entry(replay, &entries, at);
        if (vx_is_refusal(code)) {
            struct vx_error cause = *error;
            return vx_fail(error, VX_STORAGE, "revision %" PRIu64 " of the log does not apply: %s",
                           at, cause.message);
        }
        VX_TRY(code);
    }
    return VX_OK;
}

enum vx_code vx_replay(struct vx_stored *stored, struct vx_version *version, uint64_t revision,
                       struct vx_work *work)
{
    struct vx_version saved = {.revision = revision};
    enum vx_code code = stored->store->load_root(stored, version->doc ? version->revision + 1 : 0,
                                                 &saved.revision, &saved.doc, work->error);
    if (saved.doc) {
        vx_doc_release(version->doc);
        *version = (struct vx_version){saved.doc, saved.revision, saved.revision};
    }
    VX_TRY(code);
    return vx_replay_log(stored, version, revision, work);
}

enum vx_code vx_saved_revision(struct vx_stored *stored, uint64_t revision, uint64_t *saved,
                               struct vx_error *error)
{
    struct vx_doc *none = NULL;
    *saved = revision;
    return stored->store->load_root(stored, UINT64_MAX, saved, &none, error);
}

enum vx_code vx_replay_log(struct vx_stored *stored, struct vx_version *version, uint64_t revision,
                           struct vx_work *work)
{
    struct replay replay = {.version = version, .last = revision, .work = work};
    enum vx_code code =
        vx_read_revisions(stored, version->revision, revision, replay_row, &replay, work->error);
    vx_arena_free(&replay.arena);
    vx_change_free(&replay.change);
    return code;
}
