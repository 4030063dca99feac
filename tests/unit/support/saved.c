#include "support/saved.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "storage/db.h"
#include "storage/storage.h"
#include "support/check.h"

struct saved saved;

static enum vx_code open_document(void)
{
    VX_TRY(saved.store->open(saved.store, saved.name, &saved.stored, &saved.head, &saved.error));
    saved.document = (struct document){.source = &saved.stored->source, .budget_ns = VX_UNLIMITED};
    uint64_t revision = saved.revision;
    return saved.store->load_root(saved.stored, 0, &revision, &saved.document.doc, &saved.error);
}

static enum vx_code open_store(void)
{
    struct vx_store *store = NULL;
    VX_TRY(vx_storage_open(saved.folder.text, saved.cache_bytes, &store, &saved.error));
    saved.store = store;
    return VX_OK;
}

static void close_document(void)
{
    document_free(&saved.document);
    vx_buf_free(&saved.head.epochs);
    vx_buf_free(&saved.head.snapshots);
    if (saved.stored)
        saved.store->close(saved.stored);
    saved.stored = NULL;
}

void saved_begin(const char *name)
{
    close_document();
    COPY_TEXT(saved.name, vx_str(name));
    saved.revision = 0;
    assert_ok(saved.store->create(saved.store, name, &(struct vx_log_row){0}, (struct vx_str){0},
                                  &saved.error),
              &saved.error);
    assert_ok(open_document(), &saved.error);
    saved.region = vx_path(saved.folder.text, "regions/%" PRIu64 "/1.vxr", saved.stored->number);
}

int saved_set_up(void **state)
{
    (void)state;
    saved = (struct saved){.folder = folder_new(), .cache_bytes = 64 << 20};
    assert_ok(open_store(), &saved.error);
    saved_begin("doc");
    return 0;
}

void saved_close(void)
{
    close_document();
    if (saved.store)
        vx_storage_close(saved.store);
    saved.store = NULL;
}

int saved_tear_down(void **state)
{
    (void)state;
    saved_close();
    folder_remove(&saved.folder);
    return 0;
}

enum vx_code saved_try_reopen(void)
{
    saved_close();
    VX_TRY(open_store());
    return open_document();
}

void saved_reopen(void)
{
    assert_ok(saved_try_reopen(), &saved.error);
}

enum vx_code saved_commit(struct vx_write write)
{
    write.doc = saved.stored->number;
    return saved.store->commit(saved.store, &write, &saved.error);
}

void saved_save(void)
{
    struct vx_write write = {.kind = VX_WRITE_ROOT, .root.revision = ++saved.revision};
    assert_ok(
        saved.store->save_root(saved.stored, saved.document.doc, &write.root.address, &saved.error),
        &saved.error);
    assert_ok(saved_commit(write), &saved.error);
    vx_doc_settle(saved.document.doc);
}

void saved_tamper(const char *sql)
{
    struct vx_db *index = NULL;
    struct vx_path path = vx_path(saved.folder.text, "index.sqlite");
    assert_ok(vx_db_open(path.text, false, &index, &saved.error), &saved.error);
    assert_ok(vx_db_script(index, sql, &saved.error), &saved.error);
    vx_db_close(index);
}

size_t saved_region_size(void)
{
    struct stat status;
    assert_int_equal(stat(saved.region.text, &status), 0);
    return (size_t)status.st_size;
}
