/* Opens a document on a worker, and creates it first if asked. */
#include "doc/apply.h"
#include "doc/preset.h"
#include "sync/entry.h"
#include "sync/explore.h"
#include "sync/image.h"
#include "sync/replay.h"
#include "sync/task.h"
#include "sync/unborn.h"

struct load {
    struct vx_task task;
    bool creates, is_unborn;
    struct vx_preset preset;
    int64_t now_ms;
    struct vx_stored *stored;
    struct vx_head head;
    struct vx_version version;
    uint64_t edited_revision;
};

/* A preset is the document's first revision, by the peer 0. */
static enum vx_code create_with(struct load *load, struct vx_str preset, struct vx_str atlas)
{
    struct vx_task *task = &load->task;
    struct vx_arena arena = {0};
    struct vx_value commands;
    struct vx_change change = {0};
    struct vx_buf entries = {0}, details = {0};
    struct vx_doc *doc = vx_doc_new();
    enum vx_code code = doc ? vx_value_parse(preset, &arena, &commands, &task->error)
                            : vx_out_of_memory(&task->error);
    if (code == VX_OK)
        code = vx_apply(&doc, commands.items, commands.size, &change, &task->work);
    vx_put_entry(&entries, &details, 1, (struct vx_authorship){0}, &change);
    if (code == VX_OK && (entries.failed || details.failed))
        code = vx_out_of_memory(&task->error);
    struct vx_log_row first = {.last = 1,
                               .count = change.command_count > 0,
                               .time_ms = load->now_ms,
                               .entries = vx_buf_str(&entries),
                               .details = vx_buf_str(&details)};
    if (code == VX_OK)
        code = task->hub->store->create(task->hub->store, task->authority->name, &first, atlas,
                                        &task->error);
    vx_buf_free(&entries);
    vx_buf_free(&details);
    vx_change_free(&change);
    vx_doc_release(doc);
    vx_arena_free(&arena);
    return code;
}

static enum vx_code create(struct load *load)
{
    struct vx_error *error = &load->task.error;
    struct vx_buf commands = {0}, atlas = {0};
    enum vx_code code = load->preset.is_classic ? vx_make_classic_atlas(&atlas, error) : VX_OK;
    struct vx_asset asset = load->task.hub->store->describe_asset(vx_buf_str(&atlas));
    vx_put_preset(&commands, &load->preset, asset.hash);
    if (code == VX_OK && (code = vx_buf_check(&commands, error)) == VX_OK)
        code = create_with(load, vx_buf_str(&commands), vx_buf_str(&atlas));
    vx_buf_free(&commands);
    vx_buf_free(&atlas);
    return code;
}

static enum vx_code load(struct vx_task *task)
{
    struct load *load = (struct load *)task;
    struct vx_store *store = task->hub->store;
    if (load->is_unborn)
        VX_TRY(store->create(store, task->authority->name, NULL, vx_str(""), &task->error));
    if (load->creates)
        VX_TRY(create(load));
    VX_TRY(store->open(store, task->authority->name, &load->stored, &load->head, &task->error));
    task->work.source = &load->stored->source;
    VX_TRY(vx_replay(load->stored, &load->version, load->head.revision, &task->work));
    load->edited_revision = load->head.revision;
    return load->head.revision > load->head.floor && vx_has_new_terrain(NULL, load->version.doc)
               ? vx_find_last_edit(load->stored, &load->edited_revision, &task->work)
               : VX_OK;
}

static enum vx_code loaded(struct vx_task *task)
{
    struct load *load = (struct load *)task;
    struct vx_authority *authority = task->authority;
    struct vx_host *host = task->hub->host;
    authority->stored = load->stored;
    authority->doc = load->version.doc;
    authority->epochs = load->head.epochs;
    authority->snapshots = load->head.snapshots;
    authority->settings = load->head.settings;
    authority->floor = load->head.floor;
    authority->upkeep =
        (struct vx_upkeep){.leftovers = VX_AWAITS_FEEDS,
                           .due = load->head.settings.retention_seconds,
                           .packed_revision = load->head.packed_revision > load->head.floor
                                                  ? load->head.packed_revision
                                                  : load->head.floor};
    /* An unborn document may have given out numbers that it never wrote. */
    if (load->head.last_peer > authority->last_peer)
        authority->last_peer = load->head.last_peer;
    authority->revision = authority->durable_revision = load->head.revision;
    authority->edited_revision = load->edited_revision;
    authority->saved_revision = load->version.saved_revision;
    authority->saved_ms = load->head.saved_ms;
    authority->unsaved_bytes = vx_work_weight(&task->work);
    authority->unsaved_since_ms = vx_now_ms(task->hub);
    if (task->code == VX_OK) {
        struct vx_epoch epoch = {host->random(host), authority->revision};
        vx_buf_append(&authority->epochs, &epoch, sizeof epoch);
        task->code = vx_buf_check(&authority->epochs, &task->error);
    }
    bool is_missing = task->code == VX_NOT_FOUND && !load->stored;
    if (is_missing && authority->is_forked_to)
        task->code = vx_authority_load(authority, &task->error);
    else if (task->code == VX_OK || is_missing)
        authority->state = is_missing ? VX_MISSING : VX_READY;
    if (authority->state == VX_LOADING && task->code != VX_OK)
        vx_authority_fail(authority, &task->error);
    return VX_OK;
}

/* With a `preset`, it creates the document first. */
static enum vx_code start(struct vx_authority *authority, const struct vx_preset *preset,
                          bool is_unborn, struct vx_error *error)
{
    struct load *task = vx_task_new(sizeof *task, authority, load, loaded);
    if (!task)
        return vx_out_of_memory(error);
    task->creates = preset;
    task->is_unborn = is_unborn;
    if (preset)
        task->preset = *preset;
    task->now_ms = vx_now_ms(authority->hub);
    authority->state = VX_LOADING;
    authority->is_forked_to = false;
    vx_task_start(&task->task);
    return VX_OK;
}

enum vx_code vx_authority_load(struct vx_authority *authority, struct vx_error *error)
{
    return start(authority, NULL, false, error);
}

enum vx_code vx_authority_conceive(struct vx_authority *authority, struct vx_error *error)
{
    return start(authority, NULL, true, error);
}

enum vx_code vx_authority_create(struct vx_authority *authority, const struct vx_value *params,
                                 struct vx_error *error)
{
    struct vx_preset preset;
    VX_TRY(vx_read_preset(params, &preset, error));
    if (vx_is_unborn(authority)) {
        if (!vx_authority_is_at_rest(authority))
            return VX_WAIT;
        vx_unborn_unload(authority);
    }
    return start(authority, &preset, false, error);
}
