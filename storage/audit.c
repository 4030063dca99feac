#include "storage/audit.h"

#include <stdlib.h>

#include <xxhash.h>

#include "doc/summary.h"
#include "storage/walk.h"

static uint64_t hash_of(const struct vx_summary *summary)
{
    return XXH3_64bits(summary, sizeof *summary);
}

static struct vx_audited *find(const struct vx_audit *audit, struct vx_address address)
{
    struct vx_audited *record = NULL;
    HASH_FIND(hh, audit->records, &address, sizeof address, record);
    return record;
}

/* A root has no `stub`. */
static enum vx_code note(struct vx_audit *audit, struct vx_address address,
                         const struct vx_part *stub, struct vx_audited **noted,
                         struct vx_error *error)
{
    if ((*noted = find(audit, address)))
        return VX_OK;
    struct vx_audited *record = malloc(sizeof *record);
    if (!record)
        return vx_out_of_memory(error);
    *record = (struct vx_audited){.address = address,
                                  .kind = stub ? stub->kind : VX_ROOT_RECORD,
                                  .summary = stub ? hash_of(&stub->summary) : 0};
    HASH_ADD(hh, audit->records, address, sizeof address, record);
    if (!record->hh.tbl) {
        free(record);
        return vx_out_of_memory(error);
    }
    *noted = record;
    return VX_OK;
}

/* Takes `error` as what is wrong with the record. */
static enum vx_code blame(struct vx_audited *record, struct vx_error *error)
{
    record->is_whole = false;
    if (!record->damage)
        record->damage = strdup(error->message);
    return record->damage ? VX_OK : vx_out_of_memory(error);
}

static enum vx_code blame_summary(struct vx_audit *audit, struct vx_audited *record,
                                  struct vx_error *error)
{
    vx_error_set(
        error, VX_STORAGE, "%s is damaged: the record at byte %u does not match its summary",
        vx_region_path(&audit->parts.regions, record->address.file).text, record->address.offset);
    return blame(record, error);
}

/* Loading a root loads its layers' fields, and this tells their damage from the root's own. */
static enum vx_code load_noting(struct vx_source *source, struct vx_part *stub,
                                struct vx_work *work, struct vx_part **part)
{
    enum vx_code code = vx_load_part(source, stub, work, part);
    struct vx_audited *record = NULL;
    if (code == VX_STORAGE) {
        VX_TRY(note((struct vx_audit *)source, vx_address_of(stub), stub, &record, work->error));
        VX_TRY(blame(record, work->error));
    }
    return code;
}

struct descent {
    struct vx_walk walk;
    struct vx_audit *audit;
    uint64_t faults; /* How often it has met a record that is not whole. */
};

/* Leaves `*loaded` NULL if the record is damaged. */
static enum vx_code examine(struct descent *descent, struct vx_audited *record,
                            struct vx_part *stub, struct vx_part **loaded)
{
    struct vx_work *work = &descent->walk.work;
    struct vx_summary summary;
    enum vx_code code = vx_load(stub, work, loaded);
    if (code != VX_OK)
        return code == VX_STORAGE ? VX_OK : code;
    /* The loader takes the pointer's word for the summary. */
    atomic_store(&(*loaded)->summed, 0);
    VX_TRY(vx_summarize(*loaded, work, &summary));
    if (hash_of(&summary) == record->summary)
        return VX_OK;
    vx_release(*loaded);
    *loaded = NULL;
    return blame_summary(descent->audit, record, work->error);
}

static enum vx_code enter(struct vx_walk *walk, struct vx_part *stub, struct vx_part **loaded)
{
    struct descent *descent = (struct descent *)walk;
    struct vx_audited *record = find(descent->audit, vx_address_of(stub));
    if (!record) {
        VX_TRY(note(descent->audit, vx_address_of(stub), stub, &record, walk->work.error));
        record->earlier_faults = descent->faults;
        VX_TRY(examine(descent, record, stub, loaded));
    } else if (record->summary != hash_of(&stub->summary)) {
        VX_TRY(blame_summary(descent->audit, record, walk->work.error));
    }
    descent->faults += !*loaded && !record->is_whole;
    return VX_OK;
}

static void leave(struct vx_walk *walk, struct vx_part *stub)
{
    struct descent *descent = (struct descent *)walk;
    struct vx_audited *record = find(descent->audit, vx_address_of(stub));
    record->is_whole = descent->faults == record->earlier_faults;
}

enum vx_code vx_audit_load(struct vx_audit *audit, const struct vx_audited_root *root,
                           struct vx_doc **doc, struct vx_error *error)
{
    if (!(*doc = vx_doc_new()))
        return vx_out_of_memory(error);
    return root ? vx_load_root(&audit->parts, root->row.address, *doc, error) : VX_OK;
}

static bool is_blamed(const struct vx_audit *audit, const struct vx_error *error)
{
    for (const struct vx_audited *record = audit->records; record; record = record->hh.next)
        if (record->damage && record->kind == VX_RECORD &&
            strcmp(record->damage, error->message) == 0)
            return true;
    return false;
}

static enum vx_code walk_root(struct vx_audit *audit, struct vx_audited_root *root,
                              struct vx_error *error)
{
    struct vx_audited *record = NULL;
    struct vx_doc *doc = NULL;
    VX_TRY(note(audit, root->row.address, NULL, &record, error));
    enum vx_code code = vx_audit_load(audit, root, &doc, error);
    struct descent descent = {{enter, leave, vx_blocking_work(&audit->parts.stored.source, error)},
                              .audit = audit};
    if (code == VX_OK) {
        code = vx_walk_version(&descent.walk, doc);
        root->is_whole = descent.faults == 0;
    } else if (code == VX_STORAGE) {
        code = is_blamed(audit, error) ? VX_OK : blame(record, error);
    }
    vx_doc_release(doc);
    return code;
}

static enum vx_code add_root(void *roots, sqlite3_stmt *row)
{
    struct vx_audited_root root = {.row = vx_column_root(row)};
    vx_buf_append(roots, &root, sizeof root);
    return VX_OK;
}

static void forget(struct vx_audit *audit)
{
    struct vx_audited *record = audit->records;
    HASH_CLEAR(hh, audit->records);
    for (struct vx_audited *next = NULL; record; record = next) {
        next = record->hh.next;
        free(record->damage);
        free(record);
    }
    vx_buf_free(&audit->roots);
    vx_cache_clear(audit->parts.cache, &audit->parts.shelf);
}

enum vx_code vx_audit_again(struct vx_audit *audit, struct vx_error *error)
{
    const struct vx_stored *stored = &audit->parts.stored;
    forget(audit);
    VX_TRY(vx_store_query(
        stored->store,
        "SELECT * FROM roots WHERE key BETWEEN ?1 AND ?2 UNION ALL"
        " SELECT ?1 + revision, 0, 0, 0, 0, 0, 0, max(time_ms) FROM"
        " (SELECT revision, time_ms FROM snapshots WHERE doc = ?3 UNION SELECT ?4, 0)"
        " WHERE revision > 0 AND ?1 + revision NOT IN (SELECT key FROM roots)"
        " GROUP BY revision ORDER BY 1",
        VX_ARGUMENTS(vx_revision_key(stored->number, 0),
                     vx_revision_key(stored->number, VX_MAX_REVISION), vx_number(stored->number),
                     vx_number(audit->head.floor)),
        add_root, &audit->roots, error));
    VX_TRY(vx_buf_check(&audit->roots, error));
    struct vx_audited_root *roots = VX_ITEMS(&audit->roots, struct vx_audited_root);
    for (size_t i = 0; i < VX_COUNT(&audit->roots, *roots); i++)
        if (roots[i].row.address.file)
            VX_TRY(walk_root(audit, &roots[i], error));
    return VX_OK;
}

static enum vx_code audit_one(struct vx_store *store, const char *name, vx_audit_visitor *visit,
                              void *context, struct vx_error *error)
{
    struct vx_audit audit = {.name = name};
    struct vx_stored *stored = NULL;
    enum vx_code code = store->open(store, name, &stored, &audit.head, error);
    if (code == VX_OK) {
        memcpy(&audit.parts, stored, sizeof audit.parts);
        audit.parts.stored.source.load = load_noting;
        code = vx_audit_again(&audit, error);
        if (code == VX_OK)
            code = visit(context, &audit);
        forget(&audit);
        store->close(stored);
    }
    vx_buf_free(&audit.head.epochs);
    vx_buf_free(&audit.head.snapshots);
    return code;
}

static enum vx_code add_name(void *names, sqlite3_stmt *row)
{
    vx_buf_append_str(names, vx_column_str(row, 0));
    vx_buf_append(names, "", 1);
    return VX_OK;
}

enum vx_code vx_audit_each(struct vx_store *store, uint64_t only, vx_audit_visitor *visit,
                           void *context, struct vx_error *error)
{
    struct vx_buf names = {0};
    enum vx_code code = vx_store_query(
        store,
        "SELECT name FROM docs WHERE name IS NOT NULL AND NOT unborn AND ?1 IN (0, number)"
        " ORDER BY name",
        VX_ARGUMENTS(vx_number(only)), add_name, &names, error);
    if (code == VX_OK)
        code = vx_buf_check(&names, error);
    for (size_t at = 0; code == VX_OK && at < names.size; at += strlen(names.bytes + at) + 1)
        code = audit_one(store, names.bytes + at, visit, context, error);
    vx_buf_free(&names);
    return code;
}
