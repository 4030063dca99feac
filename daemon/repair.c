/* Repairs the documents of a data folder, by each means in turn until none helps any more. */
#include <inttypes.h>

#include "daemon/findings.h"
#include "storage/salvage.h"
#include "storage/storage.h"
#include "sync/replay.h"

struct repair {
    struct vx_salvage salvage;
    struct vx_repairs *repairs;
    bool has_helped;
    struct vx_buf *reasons; /* If set, takes the reason why a checkpoint is not rebuilt. */
};

static void tell_record(void *context, const struct vx_audit *audit, struct vx_address address,
                        const char *origin)
{
    struct repair *repair = context;
    struct vx_path path = vx_region_path(&audit->parts.regions, address.file);
    vx_add_finding(&repair->repairs->done, audit->name, path.text,
                   "the record at byte %u of %s is restored from %s", address.offset, path.text,
                   origin);
    repair->has_helped = true;
}

static enum vx_code refuse_reference(void *error, const struct vx_log_row *row)
{
    return row->by_reference
               ? vx_fail(error, VX_STORAGE,
                         "revision %" PRIu64 " is a bulk change, which the log cannot replay",
                         row->last)
               : VX_OK;
}

/* Gives VX_STORAGE if it cannot be done. `base` is the last whole checkpoint before `root`. */
static enum vx_code remake(struct vx_audit *audit, const struct vx_audited_root *base,
                           const struct vx_audited_root *root, struct vx_doc **doc,
                           struct vx_error *error)
{
    const struct vx_root_row *oldest = &VX_ITEMS(&audit->roots, struct vx_audited_root)->row;
    uint64_t first = base ? base->row.revision : 0;
    bool differs = false;
    if (first < audit->head.floor)
        return vx_fail(error, VX_STORAGE, "the log up to revision %" PRIu64 " has been pruned",
                       audit->head.floor);
    if (!base && oldest->revision == 0 && oldest->by_reference)
        return vx_fail(error, VX_STORAGE,
                       "the log does not have what the document was forked from");
    VX_TRY(vx_read_revisions(&audit->parts.stored, first, root->row.revision, refuse_reference,
                             error, error));
    VX_TRY(vx_replay_from(audit, base, root->row.revision, doc, error));
    VX_TRY(vx_compare_root(audit, root, *doc, &differs, error));
    return differs ? vx_fail(error, VX_STORAGE, "the log gives another digest") : VX_OK;
}

static enum vx_code rebuild(struct repair *repair, struct vx_audit *audit,
                            const struct vx_audited_root *base, struct vx_audited_root *root)
{
    struct vx_error *error = repair->salvage.error;
    struct vx_doc *doc = NULL;
    enum vx_code code = remake(audit, base, root, &doc, error);
    if (code == VX_OK) {
        code = vx_salvage_root(&repair->salvage, audit, root, doc);
    } else if (code == VX_STORAGE) {
        code = VX_OK;
        if (repair->reasons)
            vx_add_finding(repair->reasons, audit->name, "",
                           "the checkpoint of revision %" PRIu64 " cannot be rebuilt: %s",
                           root->row.revision, error->message);
    }
    vx_doc_release(doc);
    if (root->is_whole) {
        repair->has_helped = true;
        vx_add_finding(&repair->repairs->done, audit->name, "",
                       "the checkpoint of revision %" PRIu64 " is rebuilt from revision %" PRIu64
                       " and the log",
                       root->row.revision, base ? base->row.revision : 0);
    }
    return code;
}

static enum vx_code rebuild_all(struct repair *repair, struct vx_audit *audit)
{
    struct vx_audited_root *roots = VX_ITEMS(&audit->roots, struct vx_audited_root), *base = NULL;
    for (size_t i = 0; i < VX_COUNT(&audit->roots, *roots); i++) {
        if (!roots[i].is_whole)
            VX_TRY(rebuild(repair, audit, base, &roots[i]));
        if (roots[i].is_whole)
            base = &roots[i];
    }
    return VX_OK;
}

static bool refuses_newer_format(const struct repair *repair, const struct vx_audit *audit)
{
    for (const struct vx_audited *record = audit->records; record; record = record->hh.next) {
        if (record->damage && vx_region_is_newer(&audit->parts.regions, record->address.file)) {
            struct vx_path path = vx_region_path(&audit->parts.regions, record->address.file);
            vx_add_finding(&repair->repairs->impossible, audit->name, path.text,
                           "it is left alone, as %s needs a newer voxsync", path.text);
            return true;
        }
    }
    return false;
}

static enum vx_code repair_document(void *context, struct vx_audit *audit)
{
    struct repair *repair = context;
    repair->reasons = NULL;
    /* A record that is back may lead to more damage, and a rebuilt checkpoint offers new twins. */
    for (;;) {
        if (refuses_newer_format(repair, audit))
            return VX_OK;
        repair->has_helped = false;
        VX_TRY(vx_salvage_in_place(&repair->salvage, audit));
        if (!repair->has_helped)
            VX_TRY(rebuild_all(repair, audit));
        if (!repair->has_helped)
            VX_TRY(vx_salvage_from_twins(&repair->salvage, audit));
        if (!repair->has_helped)
            break;
        VX_TRY(vx_audit_again(audit, repair->salvage.error));
    }
    repair->reasons = &repair->repairs->impossible;
    return rebuild_all(repair, audit);
}

/* Reads correct a flipped bit, so writing the index anew gets rid of it. */
static enum vx_code repair_index(struct vx_db *db, struct vx_repairs *repairs,
                                 struct vx_error *error)
{
    VX_TRY(vx_db_check(db, error));
    if (!db->seals.corrected)
        return VX_OK;
    VX_TRY(vx_db_script(db, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)", error));
    vx_add_finding(&repairs->done, "", db->path, "%s is written anew, without the flipped bit",
                   db->path);
    return VX_OK;
}

enum vx_code vx_repair_folder(const char *data, struct vx_repairs *repairs, struct vx_error *error)
{
    struct vx_store *store = NULL;
    struct repair repair = {{.data = data, .tell = tell_record, .context = &repair, .error = error},
                            .repairs = repairs};
    VX_TRY(vx_storage_open(data, VX_AUDIT_CACHE_BYTES, &store, error));
    enum vx_code code = repair_index(vx_store_index(store)->writer, repairs, error);
    if (code == VX_OK)
        code = vx_audit_each(store, 0, repair_document, &repair, error);
    vx_storage_close(store);
    repairs->kept = repair.salvage.kept;
    VX_TRY(code);
    VX_TRY(vx_buf_check(&repairs->done, error));
    return vx_buf_check(&repairs->impossible, error);
}
