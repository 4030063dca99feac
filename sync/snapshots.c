#include "sync/snapshots.h"

#include <inttypes.h>
#include <stdio.h>

#include "doc/pack.h"
#include "sync/checkpoint.h"

#define AUTOMATIC_PREFIX "auto-"

enum {
    MAX_NAMED_SNAPSHOTS = 2048,
    /* Two automatic snapshots lie at least this fraction of the older one's age apart. Hourly ones
     * thus stay for a day, and then leave a daily one after 24 days and a weekly one in half a
     * year. */
    AGE_PER_GAP = 24,
};

static struct vx_snapshot *all_of(const struct vx_authority *authority, size_t *count)
{
    *count = VX_COUNT(&authority->snapshots, struct vx_snapshot);
    return VX_ITEMS(&authority->snapshots, struct vx_snapshot);
}

static enum vx_code find(const struct vx_authority *authority, const struct vx_value *map,
                         const char *field, struct vx_snapshot **found, struct vx_error *error)
{
    struct vx_str name = {0};
    size_t count = 0;
    struct vx_snapshot *all = all_of(authority, &count);
    VX_TRY(vx_get_name(map, field, VX_REQUIRED, &name, error));
    for (size_t i = 0; i < count; i++) {
        if (vx_str_is(name, all[i].name)) {
            *found = &all[i];
            return VX_OK;
        }
    }
    return vx_fail_at(error, field, VX_NOT_FOUND, "there is no snapshot \"%.*s\"", VX_QUOTE(name));
}

enum vx_code vx_get_snapshot(const struct vx_authority *authority, const struct vx_value *map,
                             const char *name, uint64_t *revision, struct vx_error *error)
{
    struct vx_snapshot *snapshot = NULL;
    if (!vx_field(map, name))
        return VX_OK;
    VX_TRY(find(authority, map, name, &snapshot, error));
    *revision = snapshot->revision;
    return VX_OK;
}

enum vx_code vx_await_past(const struct vx_authority *authority, uint64_t revision,
                           struct vx_error *error)
{
    if (revision > authority->revision)
        return vx_fail(error, VX_NOT_FOUND,
                       "there is no revision %" PRIu64 ": the latest is %" PRIu64, revision,
                       authority->revision);
    size_t count = 0;
    const struct vx_snapshot *all = all_of(authority, &count);
    bool is_kept = revision >= authority->floor;
    for (size_t i = 0; !is_kept && i < count; i++)
        is_kept = all[i].revision == revision;
    if (!is_kept)
        return vx_fail(error, VX_NOT_FOUND,
                       "revision %" PRIu64
                       " is past the document's retention: the oldest is %" PRIu64,
                       revision, authority->floor);
    return revision > authority->durable_revision ? VX_WAIT : VX_OK;
}

enum vx_code vx_get_asked(const struct vx_authority *authority, const struct vx_value *params,
                          uint64_t *revision, struct vx_error *error)
{
    if (vx_field(params, "snapshot") && vx_field(params, "revision"))
        return vx_fail(error, VX_INVALID, "expected either snapshot or revision");
    VX_TRY(vx_get_snapshot(authority, params, "snapshot", revision, error));
    return vx_query_revision(params, revision, error);
}

enum vx_code vx_await_asked(struct vx_session *session, const struct vx_value *params,
                            uint64_t *revision)
{
    *revision = vx_session_horizon(session);
    VX_TRY(vx_get_asked(session->authority, params, revision, &session->error));
    return vx_await_past(session->authority, *revision, &session->error);
}

static void add(struct vx_authority *authority, const struct vx_snapshot *snapshot)
{
    vx_buf_append(&authority->snapshots, snapshot, sizeof *snapshot);
    vx_journal_add(authority, (struct vx_write){.kind = VX_WRITE_SNAPSHOT, .snapshot = snapshot});
    if (authority->snapshots.failed)
        vx_journal_spoil(&authority->hub->journal);
}

static void drop(struct vx_authority *authority, struct vx_snapshot *snapshot)
{
    vx_journal_add(authority, (struct vx_write){.kind = VX_DROP_SNAPSHOT, .snapshot = snapshot});
    authority->snapshots.size -= sizeof *snapshot;
    memmove(snapshot, snapshot + 1,
            (size_t)(authority->snapshots.bytes + authority->snapshots.size - (char *)snapshot));
}

static bool is_automatic(const struct vx_snapshot *snapshot)
{
    return strncmp(snapshot->name, AUTOMATIC_PREFIX, strlen(AUTOMATIC_PREFIX)) == 0;
}

static void thin_out(struct vx_authority *authority, int64_t now_ms)
{
    size_t count = 0;
    struct vx_snapshot *all = all_of(authority, &count);
    const struct vx_snapshot *kept = NULL;
    /* From the oldest on, so that what was kept once keeps its place; never the newest. */
    for (size_t i = 0; i + 1 < count;) {
        if (is_automatic(&all[i]) && kept &&
            (all[i].time_ms - kept->time_ms) * AGE_PER_GAP < now_ms - all[i].time_ms) {
            drop(authority, &all[i]);
            count--;
        } else {
            kept = is_automatic(&all[i]) ? &all[i] : kept;
            i++;
        }
    }
}

void vx_snapshots_keep_up(struct vx_authority *authority)
{
    struct vx_doc_settings *settings = &authority->settings;
    struct vx_snapshot snapshot = {.revision = authority->saved_revision,
                                   .time_ms = authority->saved_ms};
    int64_t now_ms = vx_now_ms(authority->hub);
    if (!settings->snapshot_seconds ||
        now_ms < settings->snapshot_ms + 1000 * settings->snapshot_seconds)
        return;
    /* The first checkpoint starts the clock. */
    if (settings->snapshot_ms && snapshot.revision) {
        snprintf(snapshot.name, sizeof snapshot.name, AUTOMATIC_PREFIX "%" PRIu64,
                 snapshot.revision);
        add(authority, &snapshot);
        thin_out(authority, now_ms);
    }
    settings->snapshot_ms = now_ms;
    vx_journal_add(authority, (struct vx_write){.kind = VX_WRITE_SETTINGS, .settings = *settings});
}

static void put_snapshot(struct vx_buf *out, const struct vx_snapshot *snapshot)
{
    vx_put_map(out, 3);
    vx_put_text(vx_key(out, "name"), snapshot->name);
    vx_put_uint(vx_key(out, "revision"), snapshot->revision);
    vx_put_int(vx_key(out, "time"), snapshot->time_ms);
}

static enum vx_code read_new_name(const struct vx_authority *authority,
                                  const struct vx_value *params, struct vx_snapshot *snapshot,
                                  struct vx_error *error)
{
    struct vx_str name = {0};
    size_t count = 0, named = 0;
    const struct vx_snapshot *all = all_of(authority, &count);
    VX_TRY(vx_get_name(params, "name", VX_REQUIRED, &name, error));
    snprintf(snapshot->name, sizeof snapshot->name, "%.*s", (int)name.size, name.bytes);
    if (is_automatic(snapshot) || !snapshot->name[strspn(snapshot->name, "0123456789")])
        return vx_fail_at(error, "name", VX_INVALID,
                          "must neither be a number nor start with " AUTOMATIC_PREFIX);
    for (size_t i = 0; i < count; i++) {
        if (vx_str_is(name, all[i].name))
            return vx_fail_at(error, "name", VX_EXISTS, "there already is a snapshot \"%.*s\"",
                              VX_QUOTE(name));
        named += !is_automatic(&all[i]);
    }
    return named < MAX_NAMED_SNAPSHOTS
               ? VX_OK
               : vx_fail(error, VX_TOO_LARGE, "a document has at most %d named snapshots",
                         MAX_NAMED_SNAPSHOTS);
}

enum vx_code vx_serve_snapshot_create(struct vx_session *session, const struct vx_request *request)
{
    struct vx_authority *authority = session->authority;
    struct vx_snapshot snapshot = {.time_ms = vx_now_ms(session->hub)};
    VX_TRY(read_new_name(authority, request->params, &snapshot, &session->error));
    VX_TRY(vx_checkpoint_await(session));
    snapshot.revision = authority->saved_revision;
    add(authority, &snapshot);
    put_snapshot(&session->hub->result, &snapshot);
    return vx_reply(session, request);
}

enum vx_code vx_serve_snapshot_delete(struct vx_session *session, const struct vx_request *request)
{
    struct vx_snapshot *snapshot = NULL;
    VX_TRY(find(session->authority, request->params, "name", &snapshot, &session->error));
    VX_TRY(vx_await_log(session));
    put_snapshot(&session->hub->result, snapshot);
    drop(session->authority, snapshot);
    return vx_reply(session, request);
}

enum vx_code vx_serve_snapshot_list(struct vx_session *session, const struct vx_request *request)
{
    struct vx_buf *out = &session->hub->result;
    size_t count = 0;
    const struct vx_snapshot *all = all_of(session->authority, &count);
    vx_put_map(out, 1);
    vx_put_array(vx_key(out, "snapshots"), count);
    for (size_t i = 0; i < count; i++)
        put_snapshot(out, &all[i]);
    session->budget_ns -= (int64_t)count * VX_COST_PART;
    return vx_reply(session, request);
}
