#include "daemon/inspect.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/print.h"
#include "doc/pack.h"
#include "storage/audit.h"
#include "storage/storage.h"

/* The records of one file. */
struct tally {
    const struct vx_audit *audit; /* NULL if nothing tells which of them are live. */
    uint64_t counts[VX_ROOT_RECORD + 1], bytes[VX_ROOT_RECORD + 1];
    uint64_t record_bytes, live_bytes;
};

struct inspection {
    struct vx_buf out;
    size_t count;     /* Of the documents that it has met. */
    const char *file; /* The one that was asked for. */
    struct vx_error *error;
};

static enum vx_code count_record(void *context, struct vx_address address, unsigned kind)
{
    struct tally *tally = context;
    const struct vx_audited *reached = NULL;
    if (tally->audit)
        HASH_FIND(hh, tally->audit->records, &address, sizeof address, reached);
    tally->counts[kind]++;
    tally->bytes[kind] += vx_record_bytes(address);
    tally->record_bytes += vx_record_bytes(address);
    tally->live_bytes += reached ? vx_record_bytes(address) : 0;
    return VX_OK;
}

/* Writes nothing if it fails. */
static enum vx_code put_file(struct inspection *inspection, const char *path,
                             const struct vx_audit *audit)
{
    static const char *const kinds[] = {[VX_CHUNK] = "chunks",
                                        [VX_NODE] = "nodes",
                                        [VX_RECORD] = "fieldsAndPages",
                                        [VX_ROOT_RECORD] = "roots"};
    struct vx_buf *out = &inspection->out;
    struct tally tally = {.audit = audit};
    uint64_t room = 0;
    VX_TRY(vx_region_scan(path, &room, count_record, &tally, inspection->error));
    vx_put_map(out, audit ? 5 : 3);
    vx_put_text(vx_key(out, "path"), path);
    vx_put_map(vx_key(out, "records"), VX_ROOT_RECORD);
    for (unsigned kind = VX_CHUNK; kind <= VX_ROOT_RECORD; kind++) {
        vx_put_map(vx_key(out, kinds[kind]), 2);
        vx_put_uint(vx_key(out, "count"), tally.counts[kind]);
        vx_put_uint(vx_key(out, "bytes"), tally.bytes[kind]);
    }
    if (audit) {
        vx_put_uint(vx_key(out, "liveBytes"), tally.live_bytes);
        vx_put_uint(vx_key(out, "freeBytes"), room - tally.live_bytes);
    }
    vx_put_uint(vx_key(out, "unreadableBytes"), room - tally.record_bytes);
    return VX_OK;
}

static enum vx_code put_files(struct inspection *inspection, const struct vx_audit *audit)
{
    struct vx_buf *out = &inspection->out;
    struct vx_region_survey files;
    VX_TRY(vx_regions_survey(&audit->parts.regions, 0, &files, inspection->error));
    size_t mark = vx_open_array(out), count = 0;
    for (uint32_t file = 1; file <= files.last_file; file++) {
        struct vx_path path = vx_region_path(&audit->parts.regions, file);
        if (access(path.text, F_OK) != 0)
            continue;
        count++;
        enum vx_code code = put_file(inspection, path.text, audit);
        if (code != VX_STORAGE) {
            VX_TRY(code);
            continue;
        }
        vx_put_map(out, 2);
        vx_put_text(vx_key(out, "path"), path.text);
        vx_put_text(vx_key(out, "error"), inspection->error->message);
    }
    vx_close_array(out, mark, count);
    return VX_OK;
}

/* `sql` gives the rows, the revisions and the bytes between two keys. */
static enum vx_code put_rows(struct inspection *inspection, const struct vx_stored *stored,
                             const char *name, const char *sql)
{
    struct vx_buf *out = &inspection->out;
    uint64_t found[3] = {0};
    VX_TRY(vx_store_numbers(stored->store, sql,
                            VX_ARGUMENTS(vx_revision_key(stored->number, 0),
                                         vx_revision_key(stored->number, VX_MAX_REVISION)),
                            found, inspection->error));
    vx_put_map(vx_key(out, name), 3);
    vx_put_uint(vx_key(out, "rows"), found[0]);
    vx_put_uint(vx_key(out, "revisions"), found[1]);
    vx_put_uint(vx_key(out, "bytes"), found[2]);
    return VX_OK;
}

static enum vx_code put_checkpoint(struct inspection *inspection, struct vx_audit *audit,
                                   const struct vx_audited_root *root)
{
    struct vx_buf *out = &inspection->out;
    struct vx_doc *doc = NULL;
    uint64_t chunks = 0, voxels = 0, columns = 0;
    enum vx_code code =
        root->is_whole ? vx_audit_load(audit, root, &doc, inspection->error) : VX_OK;
    for (uint32_t i = 0; code == VX_OK && doc && i < doc->count; i++) {
        const struct vx_part *tree = doc->layers[i].chunks, *observed = doc->layers[i].observed;
        columns += observed ? observed->summary.leaves : 0;
        chunks += tree ? tree->summary.leaves : 0;
        voxels += tree ? tree->summary.voxels : 0;
    }
    vx_put_map(out, root->is_whole ? 5 : 2);
    vx_put_uint(vx_key(out, "revision"), root->row.revision);
    vx_put_bool(vx_key(out, "sound"), root->is_whole);
    if (root->is_whole) {
        vx_put_uint(vx_key(out, "chunks"), chunks);
        vx_put_uint(vx_key(out, "voxels"), voxels);
        vx_put_uint(vx_key(out, "observedColumns"), columns);
    }
    vx_doc_release(doc);
    return code;
}

static enum vx_code put_document(void *context, struct vx_audit *audit)
{
    struct inspection *inspection = context;
    struct vx_buf *out = &inspection->out;
    const struct vx_stored *stored = &audit->parts.stored;
    inspection->count++;
    vx_put_map(out, 10);
    vx_put_text(vx_key(out, "name"), audit->name);
    vx_put_uint(vx_key(out, "number"), stored->number);
    vx_put_bool(vx_key(out, "deleted"), audit->head.settings.deleted);
    vx_put_uint(vx_key(out, "revision"), audit->head.revision);
    vx_put_uint(vx_key(out, "floor"), audit->head.floor);
    VX_TRY(put_rows(inspection, stored, "log",
                    "SELECT count(*), sum(count), sum(length(entries) + length(details) +"
                    " ifnull(length(effects), 0)) FROM log WHERE key BETWEEN ? AND ?"));
    VX_TRY(put_rows(inspection, stored, "packs",
                    "SELECT count(*), sum(count), sum(length(outline) + length(chunks) +"
                    " length(cells) + length(rows)) FROM packs WHERE key BETWEEN ? AND ?"));
    const struct vx_snapshot *snapshots = VX_ITEMS(&audit->head.snapshots, struct vx_snapshot);
    vx_put_array(vx_key(out, "snapshots"), VX_COUNT(&audit->head.snapshots, *snapshots));
    for (size_t i = 0; i < VX_COUNT(&audit->head.snapshots, *snapshots); i++) {
        vx_put_map(out, 3);
        vx_put_text(vx_key(out, "name"), snapshots[i].name);
        vx_put_uint(vx_key(out, "revision"), snapshots[i].revision);
        vx_put_int(vx_key(out, "time"), snapshots[i].time_ms);
    }
    const struct vx_audited_root *roots = VX_ITEMS(&audit->roots, struct vx_audited_root);
    vx_put_array(vx_key(out, "checkpoints"), VX_COUNT(&audit->roots, *roots));
    for (size_t i = 0; i < VX_COUNT(&audit->roots, *roots); i++)
        VX_TRY(put_checkpoint(inspection, audit, &roots[i]));
    vx_key(out, "files");
    return put_files(inspection, audit);
}

static enum vx_code describe_folder(struct inspection *inspection, const char *path)
{
    struct vx_buf *out = &inspection->out;
    struct vx_store *store = NULL;
    bool is_served = false;
    VX_TRY(vx_storage_view(path, VX_AUDIT_CACHE_BYTES, &store, &is_served, inspection->error));
    vx_put_map(out, 3);
    vx_put_text(vx_key(out, "path"), path);
    vx_put_bool(vx_key(out, "served"), is_served);
    size_t mark = vx_open_array(vx_key(out, "documents"));
    enum vx_code code = vx_audit_each(store, 0, put_document, inspection, inspection->error);
    vx_close_array(out, mark, inspection->count);
    vx_storage_close(store);
    return code;
}

static enum vx_code put_own_file(void *context, struct vx_audit *audit)
{
    struct inspection *inspection = context;
    inspection->count++;
    return put_file(inspection, inspection->file, audit);
}

/* If it lies at DATA/regions/DOCUMENT/, the index there tells which of its records are live. */
static enum vx_code describe_file(struct inspection *inspection, const char *path)
{
    struct vx_path full;
    struct vx_store *store = NULL;
    if (!realpath(path, full.text))
        return vx_file_error(inspection->error, "open", path);
    char *folder = dirname(full.text);
    uint64_t number = strtoull(strrchr(folder, '/') + 1, NULL, 10);
    inspection->file = path;
    if (number && vx_storage_view(dirname(dirname(folder)), VX_AUDIT_CACHE_BYTES, &store,
                                  &(bool){false}, inspection->error) == VX_OK) {
        enum vx_code code =
            vx_audit_each(store, number, put_own_file, inspection, inspection->error);
        vx_storage_close(store);
        VX_TRY(code);
    }
    return inspection->count ? VX_OK : put_file(inspection, path, NULL);
}

enum vx_code vx_inspect(const struct vx_settings *settings, struct vx_error *error)
{
    struct inspection inspection = {.error = error};
    struct stat status;
    if (stat(settings->path, &status) != 0)
        return vx_file_error(error, "open", settings->path);
    enum vx_code code = S_ISDIR(status.st_mode) ? describe_folder(&inspection, settings->path)
                                                : describe_file(&inspection, settings->path);
    if (code == VX_OK)
        code = vx_print_report(&inspection.out, settings->json, error);
    vx_buf_free(&inspection.out);
    return code;
}
