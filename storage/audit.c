#include "storage/audit.h"

#include <stdlib.h>

#include <xxhash.h>

#include "doc/summary.h"
#include "doc/tree.h"
#include "storage/root.h"

enum vx_code vx_audit_query(struct vx_store *store, const char *sql, struct vx_arguments arguments,
                            vx_row_visitor *visit, void *context, struct vx_error *error)
{
    struct vx_index *index = vx_store_index(store);
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(index, &db, error));
    return vx_index_give_back(index, db, vx_db_query(db, sql, arguments, visit, context, error));
}

enum vx_code vx_audit_numbers(struct vx_store *store, const char *sql,
                              struct vx_arguments arguments, uint64_t *numbers,
                              struct vx_error *error)
{
    struct vx_index *index = vx_store_index(store);
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(index, &db, error));
    return vx_index_give_back(index, db, vx_db_numbers(db, sql, arguments, numbers, error));
}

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

static enum vx_code walk(struct vx_audit *audit, struct vx_part *stub, bool *is_whole,
                         struct vx_work *work);

static enum vx_code examine(struct vx_audit *audit, struct vx_audited *record, struct vx_part *part,
                            struct vx_work *work)
{
    /* The loader takes the pointer's word for the summary. */
    struct vx_summary summary;
    atomic_store(&part->summed, 0);
    VX_TRY(vx_summarize(part, work, &summary));
    if (hash_of(&summary) != record->summary)
        return blame_summary(audit, record, work->error);
    record->is_whole = true;
    for (unsigned slot = 0; part->kind == VX_NODE && slot < VX_NODE_SLOTS; slot++)
        VX_TRY(walk(audit, ((struct vx_node *)part)->children[slot], &record->is_whole, work));
    return VX_OK;
}

/* Clears `is_whole` if there is damage at or below `stub`. */
static enum vx_code walk(struct vx_audit *audit, struct vx_part *stub, bool *is_whole,
                         struct vx_work *work)
{
    if (!stub)
        return VX_OK;
    struct vx_audited *record = find(audit, vx_address_of(stub));
    if (!record) {
        struct vx_part *part = NULL;
        VX_TRY(note(audit, vx_address_of(stub), stub, &record, work->error));
        enum vx_code code = vx_load(stub, work, &part);
        if (code == VX_OK)
            code = examine(audit, record, part, work);
        vx_release(part);
        VX_TRY(code == VX_STORAGE ? VX_OK : code);
    } else if (record->summary != hash_of(&stub->summary)) {
        VX_TRY(blame_summary(audit, record, work->error));
    }
    *is_whole &= record->is_whole;
    return VX_OK;
}

struct descent {
    struct vx_audit *audit;
    bool *is_whole;
    struct vx_work work;
};

static enum vx_code descend(void *context, struct vx_part *stub)
{
    struct descent *descent = context;
    return walk(descent->audit, stub, descent->is_whole, &descent->work);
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
    struct descent descent = {audit, &root->is_whole,
                              vx_blocking_work(&audit->parts.stored.source, error)};
    root->is_whole = code == VX_OK;
    if (code == VX_OK)
        code = vx_visit_root(doc, descend, &descent);
    else if (code == VX_STORAGE)
        code = is_blamed(audit, error) ? VX_OK : blame(record, error);
    vx_doc_release(doc);
    return code;
}

static enum vx_code add_root(void *roots, sqlite3_stmt *row)
{
    struct vx_audited_root root = {.row = {.revision = vx_column_number(row, 0) & VX_MAX_REVISION,
                                           .address = vx_column_address(row, 1),
                                           .by_reference = vx_column_number(row, 5),
                                           .weight = vx_column_number(row, 6),
                                           .time_ms = sqlite3_column_int64(row, 7)}};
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
    VX_TRY(vx_audit_query(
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
    enum vx_code code = vx_audit_query(
        store, "SELECT name FROM docs WHERE name IS NOT NULL AND ?1 IN (0, number) ORDER BY name",
        VX_ARGUMENTS(vx_number(only)), add_name, &names, error);
    if (code == VX_OK)
        code = vx_buf_check(&names, error);
    for (size_t at = 0; code == VX_OK && at < names.size; at += strlen(names.bytes + at) + 1)
        code = audit_one(store, names.bytes + at, visit, context, error);
    vx_buf_free(&names);
    return code;
}
