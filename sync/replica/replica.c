/* What the application calls. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "doc/pack.h"
#include "sync/limits.h"
#include "sync/replica/core.h"

/* The server hangs up on any other, and a box around a camera easily reaches past the edge. */
static struct vx_area within_world(struct vx_area area)
{
    area.box = vx_box_intersection(area.box, vx_world_box());
    if (vx_box_is_empty(area.box))
        area.box = (struct vx_box){0};
    return area;
}

struct vx_replica *vx_replica_new(const struct vx_replica_options *options)
{
    struct vx_replica *replica = calloc(1, sizeof *replica);
    if (!replica)
        return NULL;
    char random_id[33];
    snprintf(random_id, sizeof random_id, "%016" PRIx64 "%016" PRIx64, options->random[0],
             options->random[1]);
    replica->options = *options;
    replica->options.area = within_world(options->area);
    vx_name_set(&replica->owner.document, options->document);
    vx_name_set(&replica->owner.client_id,
                options->client_id.size ? options->client_id : vx_str(random_id));
    vx_queue_init(&replica->queue, options->client_id.size > 0);
    vx_buf_append_str(&replica->token, options->token);
    replica->redial = vx_timer_in(0);
    if (!options->token.size)
        replica->ask_token = vx_timer_in(0);
    replica->mirror = (struct vx_mirror){vx_doc_new(), replica->options.area,
                                         .inflate = options->inflate, .context = options->context};
    if (replica->mirror.doc && !replica->token.failed)
        return replica;
    vx_replica_free(replica);
    return NULL;
}

void vx_replica_free(struct vx_replica *replica)
{
    if (!replica)
        return;
    vx_buf_free(&replica->encoded);
    vx_arena_free(&replica->arena);
    vx_doc_release(replica->shown);
    vx_view_free(&replica->view);
    vx_mirror_free(&replica->mirror);
    vx_queue_free(&replica->queue);
    vx_buf_free(&replica->presence);
    vx_buf_free(&replica->welcome);
    vx_buf_free(&replica->token);
    free(replica);
}

enum vx_code vx_replica_restore(struct vx_replica *replica, struct vx_str bytes,
                                struct vx_error *error)
{
    struct vx_owner owner;
    struct vx_queue queue;
    if (!bytes.size)
        return VX_OK;
    vx_queue_init(&queue, true);
    enum vx_code code = vx_kept_restore(bytes, &owner, &queue, error);
    bool is_ours = code == VX_OK && vx_str_equal(vx_name_str(&owner.document),
                                                 vx_name_str(&replica->owner.document));
    if (code == VX_OK && !is_ours && queue.submits)
        code = vx_fail(error, VX_CONFLICT, "the kept edits are for the document \"%.*s\"",
                       VX_QUOTE(vx_name_str(&owner.document)));
    if (code != VX_OK || (!queue.submits && (!is_ours || replica->options.client_id.size))) {
        vx_queue_free(&queue);
        return code;
    }
    /* With nothing open, any user may go on. */
    if (!queue.submits)
        owner.user.size = 0;
    replica->owner = owner;
    replica->queue = queue;
    return VX_OK;
}

enum vx_saving vx_replica_save(struct vx_replica *replica, struct vx_buf *out)
{
    return replica->options.keeps
               ? vx_kept_save(&replica->kept, &replica->owner, &replica->queue, out)
               : VX_SAVE_NOTHING;
}

void vx_replica_saved(struct vx_replica *replica, bool succeeded)
{
    struct vx_kept *kept = &replica->kept;
    kept->is_appendable &= succeeded;
    replica->queue.is_held &= !(kept->is_replacing && kept->is_appendable);
    kept->is_replacing = false;
}

static enum vx_code encode(struct vx_replica *replica, const struct vx_value *value,
                           enum vx_type type, struct vx_error *error)
{
    if (replica->status == VX_STOPPED) {
        *error = replica->setback.error;
        return error->code == VX_OK ? VX_CONFLICT : error->code;
    }
    VX_TRY(vx_expect(value, type, error));
    vx_buf_reset(&replica->encoded);
    return vx_queue_encode(&replica->queue, value, &replica->encoded, error);
}

enum vx_code vx_replica_submit(struct vx_replica *replica, const struct vx_value *commands,
                               struct vx_str group, uint64_t tag, struct vx_error *error)
{
    VX_TRY(encode(replica, commands, VX_ARRAY, error));
    return vx_queue_submit(&replica->queue, group, vx_buf_str(&replica->encoded), tag, error);
}

enum vx_code vx_replica_request(struct vx_replica *replica, struct vx_str method,
                                const struct vx_value *params, uint64_t tag, struct vx_error *error)
{
    VX_TRY(encode(replica, params ? params : &(struct vx_value){.type = VX_MAP}, VX_MAP, error));
    return vx_queue_request(&replica->queue, method, vx_buf_str(&replica->encoded), tag, error);
}

void vx_replica_set_area(struct vx_replica *replica, const struct vx_area *area)
{
    replica->options.area = within_world(*area);
    replica->owes_synced = true;
}

enum vx_code vx_replica_set_presence(struct vx_replica *replica, const struct vx_value *state,
                                     struct vx_error *error)
{
    VX_TRY(encode(replica, state, VX_MAP, error));
    if (replica->encoded.size > replica->queue.max_presence_bytes ||
        vx_value_depth(state) > VX_MAX_PRESENCE_NESTING)
        return vx_fail(error, VX_TOO_LARGE, "a presence may take %d bytes, and nest %d deep",
                       (int)replica->queue.max_presence_bytes, VX_MAX_PRESENCE_NESTING);
    struct vx_buf old = replica->presence;
    replica->line.owes_presence |= !vx_str_equal(vx_buf_str(&old), vx_buf_str(&replica->encoded));
    replica->presence = replica->encoded;
    replica->encoded = old;
    return VX_OK;
}

struct vx_progress vx_replica_progress(const struct vx_replica *replica)
{
    const struct vx_mirror *mirror = &replica->mirror;
    return (struct vx_progress){
        .status = replica->status,
        .is_synced = replica->status == VX_ONLINE &&
                     (!replica->options.mirrors ||
                      (mirror->is_whole && vx_area_equal(&mirror->area, &replica->options.area))),
        .is_clipped = replica->is_clipped,
        .revision = replica->revision,
        .open_submits = replica->queue.submit_count,
        .open_bytes = replica->queue.bytes,
    };
}

enum vx_code vx_replica_view(struct vx_replica *replica, struct vx_doc **view,
                             struct vx_error *error)
{
    return vx_view_get(&replica->view, &replica->mirror, &replica->queue, view, error);
}

enum vx_code vx_replica_draft(struct vx_replica *replica, const struct vx_value *commands,
                              struct vx_error *error)
{
    return vx_view_draft(&replica->view, &replica->mirror, &replica->queue, commands, error);
}

static const struct {
    const char *method;
    vx_reader *read;
} readers[] = {
    {"get", vx_query_get},     {"raycast", vx_query_raycast}, {"collide", vx_query_collide},
    {"read", vx_query_read},   {"info", vx_query_info},       {"digest", vx_query_digest},
    {"count", vx_query_count},
};

enum vx_code vx_replica_read(struct vx_replica *replica, struct vx_str method,
                             const struct vx_value *params, struct vx_buf *out,
                             struct vx_error *error)
{
    size_t row = 0;
    while (!vx_str_is(method, readers[row].method))
        if (++row == sizeof readers / sizeof *readers)
            return vx_fail(error, VX_NOT_FOUND, "there is no local read \"%.*s\"",
                           VX_QUOTE(method));
    return vx_replica_run(replica, readers[row].read, params, out, error);
}

enum vx_code vx_replica_run(struct vx_replica *replica, vx_reader *reader,
                            const struct vx_value *params, struct vx_buf *out,
                            struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(NULL, error);
    struct vx_doc *view = NULL;
    if (vx_field(params, "revision") || vx_field(params, "snapshot"))
        return vx_fail(error, VX_INVALID, "only the server has the past: send it a request");
    VX_TRY(vx_replica_view(replica, &view, error));
    VX_TRY(reader(&(struct vx_query){view, replica->owner.document.text, replica->revision, params,
                                     out, .work = &work}));
    return vx_buf_check(out, error);
}

enum vx_code vx_replica_changes(struct vx_replica *replica, struct vx_buf *out,
                                struct vx_error *error)
{
    struct vx_doc *view = NULL;
    VX_TRY(vx_replica_view(replica, &view, error));
    if (view == replica->shown)
        return VX_OK;
    VX_TRY(vx_put_view_changes(out, replica->shown, view, error));
    vx_doc_release(replica->shown);
    replica->shown = vx_doc_retain(view);
    return VX_OK;
}
