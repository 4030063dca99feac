/* Finds what is wrong in a data folder. */
#include <inttypes.h>

#include "daemon/findings.h"
#include "doc/digest.h"
#include "sync/replay.h"

struct check {
    struct vx_store *store;
    struct vx_buf *problems;
    struct vx_error *error;
};

enum vx_code vx_replay_from(struct vx_audit *audit, const struct vx_audited_root *base,
                            uint64_t revision, struct vx_doc **doc, struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(&audit->parts.stored.source, error);
    struct vx_version version = {.revision = base ? base->row.revision : 0};
    enum vx_code code = vx_audit_load(audit, base, &version.doc, error);
    if (code == VX_OK)
        code = vx_replay_log(&audit->parts.stored, &version, revision, &work);
    *doc = version.doc;
    return code;
}

enum vx_code vx_compare_root(struct vx_audit *audit, const struct vx_audited_root *root,
                             const struct vx_doc *doc, bool *differs, struct vx_error *error)
{
    struct vx_work work = vx_blocking_work(&audit->parts.stored.source, error);
    struct vx_doc *saved = NULL;
    uint64_t expected = 0, found = 0;
    enum vx_code code = vx_audit_load(audit, root, &saved, error);
    if (code == VX_OK)
        code = vx_digest(saved, NULL, &work, &expected);
    if (code == VX_OK)
        code = vx_digest(doc, NULL, &work, &found);
    vx_doc_release(saved);
    *differs = code == VX_OK && found != expected;
    return code == VX_STORAGE ? VX_OK : code;
}

static enum vx_code note_reference(void *by_reference, const struct vx_log_row *row)
{
    *(bool *)by_reference = row->by_reference;
    return VX_OK;
}

/* Damage in the index is a finding; any other failure ends the check. */
static enum vx_code take_failure(const struct check *check, const char *document, enum vx_code code)
{
    if (code != VX_STORAGE)
        return code;
    vx_add_finding(check->problems, document, vx_store_index(check->store)->path.text, "%s",
                   check->error->message);
    return VX_OK;
}

/* One finding for each file. */
static enum vx_code report_records(const struct check *check, const struct vx_audit *audit)
{
    struct damaged_file {
        const struct vx_audited *first;
        size_t count;
    };
    struct vx_buf all = {0};
    for (const struct vx_audited *record = audit->records; record; record = record->hh.next) {
        if (!record->damage)
            continue;
        struct damaged_file *files = VX_ITEMS(&all, struct damaged_file);
        size_t i = 0, count = VX_COUNT(&all, *files);
        while (i < count && files[i].first->address.file != record->address.file)
            i++;
        if (i < count)
            files[i].count++;
        else
            vx_buf_append(&all, &(struct damaged_file){record, 1}, sizeof *files);
    }
    for (size_t i = 0; i < VX_COUNT(&all, struct damaged_file); i++) {
        const struct damaged_file *file = &VX_ITEMS(&all, struct damaged_file)[i];
        vx_add_finding(check->problems, audit->name,
                       vx_region_path(&audit->parts.regions, file->first->address.file).text,
                       "%s (records affected: %zu)", file->first->damage, file->count);
    }
    enum vx_code code = vx_buf_check(&all, check->error);
    vx_buf_free(&all);
    return code;
}

static void report_root(const struct check *check, const struct vx_audit *audit,
                        const struct vx_root_row *row)
{
    const char *state = row->address.file ? "damaged" : "missing",
               *file = row->address.file ? "" : vx_store_index(check->store)->path.text;
    vx_add_finding(check->problems, audit->name, file,
                   "the checkpoint of revision %" PRIu64 " is %s", row->revision, state);
    const struct vx_snapshot *snapshots = VX_ITEMS(&audit->head.snapshots, struct vx_snapshot);
    for (size_t i = 0; i < VX_COUNT(&audit->head.snapshots, *snapshots); i++)
        if (snapshots[i].revision == row->revision)
            vx_add_finding(check->problems, audit->name, file, "the snapshot \"%s\" is %s",
                           snapshots[i].name, state);
}

/* Checks the log from the checkpoint `base` to `next`; or from the start, or to the end. */
static enum vx_code check_span(const struct check *check, struct vx_audit *audit,
                               const struct vx_audited_root *base,
                               const struct vx_audited_root *next)
{
    uint64_t first = base ? base->row.revision : 0,
             last = next ? next->row.revision : audit->head.revision;
    bool by_reference = false, differs = false;
    VX_TRY(vx_read_revisions(&audit->parts.stored, first, last, note_reference, &by_reference,
                             check->error));
    if (first >= last || (base && !base->is_whole))
        return VX_OK;
    struct vx_doc *doc = NULL;
    enum vx_code code =
        vx_replay_from(audit, base, next && by_reference ? last - 1 : last, &doc, check->error);
    if (code == VX_OK && next && !by_reference)
        code = vx_compare_root(audit, next, doc, &differs, check->error);
    vx_doc_release(doc);
    return differs ? vx_fail(check->error, VX_STORAGE,
                             "replaying revisions %" PRIu64 " to %" PRIu64
                             " gives another digest than their checkpoint has",
                             first + 1, last)
                   : code;
}

static enum vx_code pass_over(void *context, const struct vx_pack *pack, bool *wanted)
{
    (void)context;
    (void)pack;
    *wanted = false;
    return VX_OK;
}

/* A log that has lost its end is still continuous, but the peers' rows know better. */
static enum vx_code check_end(const struct check *check, const struct vx_audit *audit)
{
    uint64_t reached = 0;
    VX_TRY(vx_store_numbers(check->store, "SELECT max(revision) FROM peers WHERE doc = ?",
                            VX_ARGUMENTS(vx_number(audit->parts.stored.number)), &reached,
                            check->error));
    return reached > audit->head.revision
               ? vx_fail(check->error, VX_STORAGE, "the log lacks revision %" PRIu64,
                         audit->head.revision + 1)
               : VX_OK;
}

static enum vx_code check_assets(const struct check *check, struct vx_audit *audit)
{
    struct vx_stored *stored = &audit->parts.stored;
    struct vx_buf assets = {0}, bytes = {0};
    enum vx_code code = check->store->list_assets(stored, &assets, check->error);
    for (size_t i = 0; code == VX_OK && i < VX_COUNT(&assets, struct vx_asset); i++) {
        const char *hash = VX_ITEMS(&assets, struct vx_asset)[i].hash;
        bytes.size = 0;
        code = take_failure(check, audit->name,
                            check->store->get_asset(stored, hash, &bytes, check->error));
    }
    vx_buf_free(&assets);
    vx_buf_free(&bytes);
    return code;
}

static enum vx_code check_document(void *context, struct vx_audit *audit)
{
    const struct check *check = context;
    const struct vx_audited_root *roots = VX_ITEMS(&audit->roots, struct vx_audited_root),
                                 *base = NULL;
    VX_TRY(report_records(check, audit));
    for (size_t i = 0; i < VX_COUNT(&audit->roots, *roots); base = &roots[i++]) {
        if (!roots[i].is_whole)
            report_root(check, audit, &roots[i].row);
        if (roots[i].row.revision > audit->head.floor)
            VX_TRY(take_failure(check, audit->name, check_span(check, audit, base, &roots[i])));
    }
    VX_TRY(take_failure(check, audit->name, check_span(check, audit, base, NULL)));
    for (enum vx_filter filter = 0; filter < VX_NO_FILTER; filter++) {
        struct vx_backwards packs = {audit->head.packed_revision, pass_over, filter, note_reference,
                                     .context = &(bool){false}};
        VX_TRY(take_failure(check, audit->name,
                            check->store->read_back(&audit->parts.stored, &packs, check->error)));
    }
    VX_TRY(take_failure(check, audit->name, check_assets(check, audit)));
    return take_failure(check, audit->name, check_end(check, audit));
}

enum vx_code vx_check_folder(struct vx_store *store, struct vx_buf *problems, bool *is_index_sound,
                             struct vx_error *error)
{
    struct check check = {store, problems, error};
    struct vx_db *view = vx_store_index(store)->view;
    VX_TRY(take_failure(&check, "", vx_db_check(view, error)));
    *is_index_sound = problems->size == 0;
    if (view->seals.corrected)
        vx_add_finding(problems, "", view->path, "page %u of %s has a flipped bit",
                       view->seals.corrected, view->path);
    if (*is_index_sound)
        VX_TRY(take_failure(&check, "", vx_audit_each(store, 0, check_document, &check, error)));
    return vx_buf_check(problems, error);
}
