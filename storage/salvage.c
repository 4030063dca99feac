#include "storage/salvage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "storage/compression.h"

static enum vx_code make_kept_folder(struct vx_salvage *salvage)
{
    if (salvage->kept.text[0])
        return VX_OK;
    unsigned number = 1;
    while (access(vx_path(salvage->data, "replaced/%u", number).text, F_OK) == 0)
        number++;
    salvage->kept = vx_path(salvage->data, "replaced/%u", number);
    return vx_make_folder(salvage->kept.text, salvage->error);
}

static enum vx_code keep_file(struct vx_salvage *salvage, const struct vx_audit *audit,
                              uint32_t file)
{
    struct vx_path path = vx_region_path(&audit->parts.regions, file);
    const char *name = strrchr(path.text, '/') + 1;
    VX_TRY(make_kept_folder(salvage));
    struct vx_path folder =
        vx_path(salvage->kept.text, "regions/%" PRIu64, audit->parts.stored.number);
    /* Marks a file that was not there, so that one which the repair creates is not taken for it. */
    struct vx_path marker = vx_path(folder.text, "%s.missing", name);
    if (access(marker.text, F_OK) == 0 || access(vx_path(folder.text, "%s", name).text, F_OK) == 0)
        return VX_OK;
    VX_TRY(vx_make_folder(folder.text, salvage->error));
    if (access(path.text, F_OK) != 0)
        return vx_publish_file(folder.text, strrchr(marker.text, '/') + 1, vx_str(""), false,
                               salvage->error);
    struct vx_buf bytes = {0};
    enum vx_code code = vx_read_whole(path.text, &bytes, salvage->error);
    if (code == VX_OK)
        code = vx_publish_file(folder.text, name, vx_buf_str(&bytes), false, salvage->error);
    vx_buf_free(&bytes);
    return code;
}

/* A server may have appended to a file after it was cut short. */
static bool is_place_taken(const struct vx_audit *audit, struct vx_address place)
{
    for (const struct vx_audited *record = audit->records; record; record = record->hh.next) {
        struct vx_address other = record->address;
        if (!record->damage && other.file == place.file && other.offset < vx_record_end(place) &&
            place.offset < vx_record_end(other))
            return true;
    }
    return false;
}

static bool can_be_read(struct vx_audit *audit, const struct vx_audited *record)
{
    struct vx_buf space = {0};
    enum vx_code code = vx_region_read(&audit->parts.regions, record->address, record->kind, &space,
                                       &(struct vx_str){0}, &(struct vx_error){0});
    vx_buf_free(&space);
    return code == VX_OK;
}

static enum vx_code put_back(struct vx_salvage *salvage, struct vx_audit *audit,
                             struct vx_audited *record, struct vx_str stream, const char *origin)
{
    if (can_be_read(audit, record) || is_place_taken(audit, record->address))
        return VX_OK;
    VX_TRY(keep_file(salvage, audit, record->address.file));
    VX_TRY(vx_region_put_back(&audit->parts.regions, record->address, record->kind, stream,
                              salvage->error));
    free(record->damage);
    record->damage = NULL;
    salvage->tell(salvage->context, audit, record->address, origin);
    return VX_OK;
}

enum vx_code vx_salvage_in_place(struct vx_salvage *salvage, struct vx_audit *audit)
{
    struct vx_buf space = {0}, plain = {0};
    enum vx_code code =
        vx_buf_reserve(&plain, VX_MAX_PLAIN_BYTES) ? VX_OK : vx_out_of_memory(salvage->error);
    for (struct vx_audited *record = audit->records; code == VX_OK && record;
         record = record->hh.next) {
        struct vx_str stream;
        /* Other damage can look like one bit to the CRC, but then fails zlib's own checksum. */
        if (record->damage &&
            vx_region_recover(&audit->parts.regions, record->address, record->kind, &space,
                              &stream) &&
            vx_inflate(stream, plain.bytes, &(size_t){VX_MAX_PLAIN_BYTES}))
            code = put_back(salvage, audit, record, stream, "its checksum");
    }
    vx_buf_free(&space);
    vx_buf_free(&plain);
    return code;
}

struct search {
    struct vx_salvage *salvage;
    struct vx_audit *audit;
    struct vx_buf wanted; /* Of pointers to its damaged records, in the order of compare_content. */
    struct vx_buf space;
};

static int compare_content(const void *a, const void *b)
{
    const struct vx_audited *first = *(struct vx_audited *const *)a,
                            *second = *(struct vx_audited *const *)b;
    const uint64_t left[] = {first->summary, first->address.checksum, first->address.size,
                             first->kind},
                   right[] = {second->summary, second->address.checksum, second->address.size,
                              second->kind};
    return memcmp(left, right, sizeof left);
}

static enum vx_code offer(void *context, struct vx_audit *donor)
{
    struct search *search = context;
    for (struct vx_audited *twin = donor->records; twin; twin = twin->hh.next) {
        struct vx_audited **wanted =
            bsearch(&twin, search->wanted.bytes, VX_COUNT(&search->wanted, twin), sizeof twin,
                    compare_content);
        if (!twin->is_whole || !wanted || !(*wanted)->damage)
            continue;
        struct vx_str stream;
        VX_TRY(vx_region_read(&donor->parts.regions, twin->address, twin->kind, &search->space,
                              &stream, search->salvage->error));
        VX_TRY(put_back(search->salvage, search->audit, *wanted, stream,
                        vx_region_path(&donor->parts.regions, twin->address.file).text));
    }
    return VX_OK;
}

enum vx_code vx_salvage_from_twins(struct vx_salvage *salvage, struct vx_audit *audit)
{
    struct search search = {salvage, .audit = audit};
    for (struct vx_audited *record = audit->records; record; record = record->hh.next)
        if (record->damage && record->kind != VX_ROOT_RECORD)
            vx_buf_append(&search.wanted, &record, sizeof record);
    enum vx_code code = vx_buf_check(&search.wanted, salvage->error);
    if (code == VX_OK && search.wanted.size) {
        qsort(search.wanted.bytes, VX_COUNT(&search.wanted, struct vx_audited *),
              sizeof(struct vx_audited *), compare_content);
        code = vx_audit_each(audit->parts.stored.store, 0, offer, &search, salvage->error);
    }
    vx_buf_free(&search.wanted);
    vx_buf_free(&search.space);
    return code;
}

static enum vx_code keep_damage(struct vx_salvage *salvage, const struct vx_audit *audit)
{
    VX_TRY(make_kept_folder(salvage));
    for (const struct vx_audited *record = audit->records; record; record = record->hh.next)
        if (record->damage)
            VX_TRY(keep_file(salvage, audit, record->address.file));
    struct vx_path copy = vx_path(salvage->kept.text, "index.sqlite");
    if (access(copy.text, F_OK) == 0)
        return VX_OK;
    VX_TRY(vx_db_run(vx_folder_of(&audit->parts.stored)->index.writer, "VACUUM INTO ?",
                     VX_ARGUMENTS(vx_text(vx_str(copy.text))), salvage->error));
    return vx_sync_folder(salvage->kept.text, salvage->error);
}

static enum vx_code replace_root(struct vx_db *db, uint64_t doc, const struct vx_root_row *row,
                                 struct vx_error *error)
{
    VX_TRY(vx_db_run(db, "DELETE FROM roots WHERE key = ?",
                     VX_ARGUMENTS(vx_revision_key(doc, row->revision)), error));
    return vx_index_add_root(db, doc, row, error);
}

enum vx_code vx_salvage_root(struct vx_salvage *salvage, struct vx_audit *audit,
                             struct vx_audited_root *root, struct vx_doc *doc)
{
    struct vx_stored *stored = &audit->parts.stored;
    struct vx_index *index = &vx_folder_of(stored)->index;
    VX_TRY(keep_damage(salvage, audit));
    VX_TRY(vx_save_root(stored, doc, &root->row.address, salvage->error));
    enum vx_code code = vx_index_begin(index, salvage->error);
    if (code == VX_OK)
        code = replace_root(index->writer, stored->number, &root->row, salvage->error);
    VX_TRY(vx_index_finish(index, code, salvage->error));
    root->is_whole = true;
    return VX_OK;
}
