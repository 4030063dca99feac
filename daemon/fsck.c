#include "daemon/fsck.h"

#include <unistd.h>

#include "daemon/findings.h"
#include "daemon/print.h"
#include "doc/pack.h"
#include "storage/storage.h"

struct fsck {
    const char *data;
    bool is_served, is_index_sound;
    uint64_t generation[2]; /* Changes when a compaction or a purge removes files. */
    struct vx_buf problems;
    struct vx_repairs repairs;
};

static enum vx_code read_generation(struct vx_store *store, uint64_t generation[2],
                                    struct vx_error *error)
{
    return vx_store_numbers(store,
                            "SELECT sum(first_file - 1), ifnull((SELECT seq FROM sqlite_sequence), "
                            "0) - count(name) FROM docs",
                            VX_NO_ARGUMENTS, generation, error);
}

static enum vx_code check(struct fsck *fsck, struct vx_error *error)
{
    struct vx_store *store = NULL;
    vx_findings_free(&fsck->problems);
    enum vx_code code =
        vx_storage_view(fsck->data, VX_AUDIT_CACHE_BYTES, &store, &fsck->is_served, error);
    if (code == VX_STORAGE) {
        fsck->is_index_sound = false;
        vx_add_finding(&fsck->problems, "", vx_path(fsck->data, "index.sqlite").text, "%s",
                       error->message);
        return vx_buf_check(&fsck->problems, error);
    }
    VX_TRY(code);
    code = vx_check_folder(store, &fsck->problems, &fsck->is_index_sound, error);
    if (code == VX_OK && fsck->is_index_sound)
        code = read_generation(store, fsck->generation, error);
    vx_storage_close(store);
    return code;
}

/* A file that a running server has removed in the meantime is no damage. */
static enum vx_code confirm(const struct fsck *fsck, struct vx_error *error)
{
    struct vx_store *store = NULL;
    uint64_t generation[2] = {0};
    VX_TRY(vx_storage_view(fsck->data, 0, &store, &(bool){false}, error));
    enum vx_code code = read_generation(store, generation, error);
    vx_storage_close(store);
    if (code == VX_OK && memcmp(generation, fsck->generation, sizeof generation) != 0)
        return vx_fail(error, VX_BUSY,
                       "the server compacted or purged a document during the check; run it again");
    return code;
}

static void put_text_or_nil(struct vx_buf *out, const char *text)
{
    if (*text)
        vx_put_text(out, text);
    else
        vx_put_nil(out);
}

static void put_findings(struct vx_buf *out, const struct vx_buf *findings)
{
    const struct vx_finding *all = VX_ITEMS(findings, struct vx_finding);
    vx_put_array(out, VX_COUNT(findings, *all));
    for (size_t i = 0; i < VX_COUNT(findings, *all); i++) {
        vx_put_map(out, 3);
        put_text_or_nil(vx_key(out, "document"), all[i].document);
        put_text_or_nil(vx_key(out, "file"), all[i].file);
        vx_put_text(vx_key(out, "message"), all[i].what.message);
    }
}

static enum vx_code print_json(const struct fsck *fsck, struct vx_error *error)
{
    struct vx_buf out = {0};
    vx_put_map(&out, 6);
    vx_put_bool(vx_key(&out, "ok"), fsck->problems.size == 0);
    vx_put_bool(vx_key(&out, "served"), fsck->is_served);
    put_findings(vx_key(&out, "problems"), &fsck->problems);
    put_findings(vx_key(&out, "repaired"), &fsck->repairs.done);
    put_findings(vx_key(&out, "unrepairable"), &fsck->repairs.impossible);
    put_text_or_nil(vx_key(&out, "kept"), fsck->repairs.kept.text);
    enum vx_code code = vx_print_report(&out, true, error);
    vx_buf_free(&out);
    return code;
}

static void print_findings(const char *label, const struct vx_buf *findings)
{
    const struct vx_finding *all = VX_ITEMS(findings, struct vx_finding);
    for (size_t i = 0; i < VX_COUNT(findings, *all); i++)
        printf("%s: %s%s%s\n", label, all[i].document, all[i].document[0] ? ": " : "",
               all[i].what.message);
}

static enum vx_code print_text(const struct fsck *fsck, struct vx_error *error)
{
    if (fsck->is_served)
        puts("A server is running: this is the folder as it was when the check began.");
    print_findings("repaired", &fsck->repairs.done);
    print_findings("problem", &fsck->problems);
    print_findings("unrepairable", &fsck->repairs.impossible);
    if (fsck->repairs.kept.text[0])
        printf("What was replaced is kept in %s\n", fsck->repairs.kept.text);
    if (!fsck->problems.size)
        printf("%s is sound\n", fsck->data);
    return fflush(stdout) == 0 ? VX_OK : vx_fail(error, VX_STORAGE, "cannot print the report");
}

static enum vx_code repair(struct fsck *fsck, struct vx_error *error)
{
    if (fsck->is_served)
        return vx_fail(error, VX_CONFLICT,
                       "a voxsyncd is using the data folder %s; stop it to repair", fsck->data);
    if (!fsck->problems.size)
        return VX_OK;
    if (fsck->is_index_sound)
        VX_TRY(vx_repair_folder(fsck->data, &fsck->repairs, error));
    VX_TRY(check(fsck, error));
    struct vx_path index = vx_path(fsck->data, "index.sqlite");
    const struct vx_finding *left = VX_ITEMS(&fsck->problems, struct vx_finding);
    for (size_t i = 0; i < VX_COUNT(&fsck->problems, *left); i++)
        if (strcmp(left[i].file, index.text) == 0)
            vx_add_finding(&fsck->repairs.impossible, left[i].document, index.text,
                           "only a backup has another copy of the index and the log");
    return vx_buf_check(&fsck->repairs.impossible, error);
}

static enum vx_code run(struct fsck *fsck, const struct vx_settings *settings,
                        struct vx_error *error)
{
    if (access(vx_path(fsck->data, "index.sqlite").text, F_OK) != 0 &&
        access(vx_path(fsck->data, "regions").text, F_OK) != 0)
        return vx_file_error(error, "find a data folder at", fsck->data);
    VX_TRY(check(fsck, error));
    if (settings->repair)
        VX_TRY(repair(fsck, error));
    else if (fsck->is_served && fsck->is_index_sound && fsck->problems.size)
        VX_TRY(confirm(fsck, error));
    VX_TRY(settings->json ? print_json(fsck, error) : print_text(fsck, error));
    return fsck->problems.size ? vx_fail(error, VX_STORAGE, "%s is damaged", fsck->data) : VX_OK;
}

enum vx_code vx_fsck(const struct vx_settings *settings, struct vx_error *error)
{
    struct fsck fsck = {.data = settings->data};
    enum vx_code code = run(&fsck, settings, error);
    vx_findings_free(&fsck.problems);
    vx_findings_free(&fsck.repairs.done);
    vx_findings_free(&fsck.repairs.impossible);
    return code;
}
