/* The course of an import: its stage, each file, and the commit. */
#include "doc/announce.h"
#include "doc/maps.h"
#include "formats/import_parts.h"
#include "formats/upload.h"

struct staging {
    struct vx_import import;
    struct vx_answer opened;
    struct vx_buf params; /* {stage}, once it is open. */
};

/* What `info` would say of the lists of an empty document. */
static enum vx_code make_empty_info(struct vx_answer *info, struct vx_error *error)
{
    struct vx_buf out = {0};
    vx_put_map(&out, VX_LAYER_KINDS + VX_DOC_LISTS);
    for (unsigned kind = 0; kind < VX_LAYER_KINDS + VX_DOC_LISTS; kind++)
        vx_put_array(vx_key(&out, vx_list_name(kind)), 0);
    info->bytes = out.bytes;
    VX_TRY(vx_buf_check(&out, error));
    return vx_value_parse(vx_buf_str(&out), &info->arena, &info->value, error);
}

static enum vx_code open_stage(struct staging *staging, struct vx_error *error)
{
    struct vx_import *import = &staging->import;
    struct vx_job *job = import->job;
    struct vx_buf params = {0};
    vx_put_map(&params, 1);
    vx_put_bool(vx_key(&params, "create"), true);
    enum vx_code code = vx_job_ask(job, "stage.open", &params, &staging->opened, error);
    vx_buf_free(&params);
    VX_TRY(code);
    struct vx_str stage = {0};
    VX_TRY(vx_get_name(&staging->opened.value, "stage", VX_REQUIRED, &stage, error));
    vx_put_map(&staging->params, 1);
    vx_put_str(vx_key(&staging->params, "stage"), stage);
    /* Only now, so that it lists all that the stage holds. The commit refuses later clashes. */
    VX_TRY(vx_field(&staging->opened.value, "isNew")
               ? make_empty_info(&import->info, error)
               : vx_job_ask(job, "info", NULL, &import->info, error));
    VX_TRY(vx_layers_begin(import, error));
    import->upload = vx_upload_new(job, stage);
    return import->upload ? VX_OK : vx_out_of_memory(error);
}

static void drop_kept(struct vx_import *import)
{
    if (import->kept)
        import->free_kept(import->kept);
    import->kept = NULL;
}

static enum vx_code read_file(struct vx_import *import, const char *path, struct vx_error *error)
{
    const struct vx_format *format = NULL;
    import->has_pivot = false;
    VX_TRY(vx_format_to_read(&import->job->options, path, &format, error));
    if (format != import->format)
        drop_kept(import);
    import->format = format;
    VX_TRY(format->read(import, path, error));
    if (import->job->options.as_template)
        VX_TRY(vx_layers_capture(import, error));
    /* So that a refusal is laid at the right file. */
    return vx_upload_drain(import->upload, error);
}

static enum vx_code commit(struct staging *staging, struct vx_error *error)
{
    struct vx_job *job = staging->import.job;
    struct vx_answer committed = {0};
    enum vx_code code = vx_job_ask(job, "stage.commit", &staging->params, &committed, error);
    if (code == VX_OK)
        code = vx_get_count(&committed.value, "revision", VX_REQUIRED, &job->revision, error);
    else if (job->line_fault)
        vx_error_place(error, "the import may or may not have been committed");
    vx_answer_free(&committed);
    return code;
}

/* For the progress, where there are several. */
static double weight_of(const struct vx_job *job, char *const *paths, char *path)
{
    return 1 + (job->show_progress && paths[1] ? (double)vx_bytes_under(path) : 0);
}

static enum vx_code run(struct staging *staging, char *const *paths, struct vx_error *error)
{
    struct vx_job *job = staging->import.job;
    const struct vx_format *format = NULL;
    double all_bytes = 0;
    /* A misspelt last file should not cost the time of all before it. */
    for (char *const *path = paths; (job->path = *path); path++) {
        VX_TRY(vx_format_to_read(&job->options, *path, &format, error));
        all_bytes += weight_of(job, paths, *path);
    }
    VX_TRY(open_stage(staging, error));
    for (char *const *path = paths; (job->path = *path); path++) {
        vx_job_next_file(job, weight_of(job, paths, *path) / all_bytes);
        VX_TRY(read_file(&staging->import, *path, error));
    }
    return commit(staging, error);
}

enum voxsync_code vx_import_files(struct vx_job *job, char *const *paths,
                                  struct voxsync_error *error)
{
    struct staging staging = {.import = {job, .lock = PTHREAD_MUTEX_INITIALIZER}};
    struct vx_import *import = &staging.import;
    struct vx_error cause;
    vx_job_begin(job);
    enum vx_code code = run(&staging, paths, &cause);
    vx_upload_free(import->upload);
    if (code != VX_OK && staging.params.size)
        vx_job_ask(job, "stage.abort", &staging.params, NULL, &(struct vx_error){0});
    drop_kept(import);
    vx_blocksets_free(import->blocksets);
    vx_blocks_free(import->blocks);
    vx_layers_free(import);
    vx_answer_free(&import->info);
    vx_answer_free(&staging.opened);
    vx_buf_free(&staging.params);
    return vx_job_end(job, code, &cause, error);
}

enum vx_code vx_import_command(struct vx_import *import, struct vx_buf *command,
                               struct vx_error *error)
{
    enum vx_code code = vx_upload_command(import->upload, command, error);
    vx_buf_free(command);
    return code;
}

enum vx_code vx_import_patched(struct vx_import *import, const char *action, const char *field,
                               const struct vx_value *entry, struct vx_value patch,
                               struct vx_error *error)
{
    struct vx_value patched;
    struct vx_arena arena = {0};
    enum vx_code code = vx_map_patched(entry, &patch, false, &arena, &patched, error);
    if (code == VX_OK) {
        struct vx_buf out = {0};
        vx_put_action(&out, action, 1);
        vx_put_value(vx_key(&out, field), &patched);
        code = vx_import_command(import, &out, error);
    }
    vx_arena_free(&arena);
    return code;
}

enum vx_code vx_import_chunk(struct vx_import *import, struct vx_import_layer *layer,
                             struct vx_point key, const struct vx_chunk *chunk,
                             struct vx_error *error)
{
    if (!chunk || (!chunk->voxels && !chunk->data_count))
        return VX_OK;
    if (layer->hidden && import->job->options.as_template) {
        vx_job_note(import->job, chunk->voxels, "hidden voxels left out of the template");
        return VX_OK;
    }
    import->job->voxels += chunk->voxels;
    return vx_upload_chunk(import->upload, layer->id, key, chunk, error);
}
