/* Joins the index and the region files into a store. */
#include "storage/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "storage/access.h"
#include "storage/assets.h"
#include "storage/compression.h"

struct vx_path vx_doc_folder(const struct vx_folder *folder, uint64_t doc)
{
    return vx_path(folder->regions.text, "%" PRIu64, doc);
}

struct vx_path vx_draft_folder(struct vx_folder *folder)
{
    return vx_path(folder->drafts.text, "%u", atomic_fetch_add(&folder->draft_count, 1));
}

enum vx_code vx_store_query(struct vx_store *store, const char *sql, struct vx_arguments arguments,
                            vx_row_visitor *visit, void *context, struct vx_error *error)
{
    struct vx_index *index = vx_store_index(store);
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(index, &db, error));
    return vx_index_give_back(index, db, vx_db_query(db, sql, arguments, visit, context, error));
}

enum vx_code vx_store_numbers(struct vx_store *store, const char *sql,
                              struct vx_arguments arguments, uint64_t *numbers,
                              struct vx_error *error)
{
    struct vx_index *index = vx_store_index(store);
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(index, &db, error));
    return vx_index_give_back(index, db, vx_db_numbers(db, sql, arguments, numbers, error));
}

static enum vx_code list(struct vx_store *store, bool deleted, vx_doc_visitor *visit, void *context,
                         struct vx_error *error)
{
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(vx_store_index(store), &db, error));
    return vx_index_give_back(vx_store_index(store), db,
                              vx_index_list(db, deleted, visit, context, error));
}

static enum vx_code create(struct vx_store *store, const char *name, const struct vx_log_row *first,
                           struct vx_str asset, struct vx_error *error)
{
    return vx_index_create(vx_store_index(store), name, first, asset, error);
}

static enum vx_code open_doc(struct vx_store *store, const char *name, struct vx_stored **stored,
                             struct vx_head *head, struct vx_error *error)
{
    struct vx_folder *storage = (struct vx_folder *)store;
    struct vx_db *db = NULL;
    uint64_t number = 0;
    uint32_t first_file = 0;
    VX_TRY(vx_index_borrow(&storage->index, &db, error));
    VX_TRY(vx_index_give_back(&storage->index, db,
                              vx_index_head(db, name, &number, &first_file, head, error)));
    struct vx_parts *parts = malloc(sizeof *parts);
    char *folder = strdup(vx_doc_folder(storage, number).text);
    if (!parts || !folder) {
        free(parts);
        free(folder);
        return vx_out_of_memory(error);
    }
    *parts = (struct vx_parts){
        .stored = {{vx_load_part, vx_deflate, vx_inflate_foreign, vx_spill}, store, number},
        .unwritten_from = UINT64_MAX,
        .regions = {.folder = folder},
        .first_file = first_file ? first_file : 1,
        .cache = &storage->cache,
        .saving = PTHREAD_MUTEX_INITIALIZER};
    *stored = &parts->stored;
    return VX_OK;
}

static void close_doc(struct vx_stored *stored)
{
    struct vx_parts *parts = (struct vx_parts *)stored;
    vx_cache_clear(parts->cache, &parts->shelf);
    free(parts->regions.folder);
    free(parts);
}

static enum vx_code commit(struct vx_store *store, const struct vx_write *writes,
                           struct vx_error *error)
{
    return vx_index_commit(vx_store_index(store), writes, error);
}

static enum vx_code probe(struct vx_store *store, struct vx_error *error)
{
    return vx_index_probe(vx_store_index(store), error);
}

static enum vx_code check_kept(struct vx_db *db, uint64_t doc, uint64_t revision,
                               struct vx_error *error)
{
    uint64_t floor = 0;
    VX_TRY(vx_index_floor(db, doc, &floor, error));
    return revision > floor
               ? VX_OK
               : vx_fail(error, VX_NOT_FOUND,
                         "the revisions up to %" PRIu64 " are past the document's retention",
                         floor);
}

static enum vx_code read_log(struct vx_stored *stored, uint64_t after, vx_log_visitor *visit,
                             void *context, struct vx_error *error)
{
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(vx_store_index(stored->store), &db, error));
    enum vx_code code = check_kept(db, stored->number, after + 1, error);
    if (code == VX_OK)
        code = vx_index_read_log(db, stored->number, after, visit, context, error);
    return vx_index_give_back(vx_store_index(stored->store), db, code);
}

static enum vx_code read_back(struct vx_stored *stored, struct vx_backwards *backwards,
                              struct vx_error *error)
{
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(vx_store_index(stored->store), &db, error));
    return vx_index_give_back(vx_store_index(stored->store), db,
                              vx_index_read_back(db, stored->number, backwards, error));
}

static enum vx_code pack(struct vx_stored *stored, const struct vx_pack *made,
                         struct vx_error *error)
{
    return vx_index_pack(vx_store_index(stored->store), stored->number, made, error);
}

static enum vx_code thin(struct vx_stored *stored, struct vx_thinning *thinning,
                         struct vx_error *error)
{
    return vx_index_thin(vx_store_index(stored->store), stored->number, thinning, error);
}

static enum vx_code name_peer(struct vx_stored *stored, uint64_t peer,
                              char user[VX_MAX_NAME_BYTES + 1], struct vx_error *error)
{
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(vx_store_index(stored->store), &db, error));
    return vx_index_give_back(vx_store_index(stored->store), db,
                              vx_index_name_peer(db, stored->number, peer, user, error));
}

static enum vx_code find_peer(struct vx_stored *stored, struct vx_peer_row *peer,
                              struct vx_buf *rejections, struct vx_error *error)
{
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(vx_store_index(stored->store), &db, error));
    return vx_index_give_back(vx_store_index(stored->store), db,
                              vx_index_find_peer(db, stored->number, peer, rejections, error));
}

static enum vx_code find_user(struct vx_stored *stored, struct vx_str user, struct vx_buf *peers,
                              struct vx_error *error)
{
    struct vx_db *db = NULL;
    VX_TRY(vx_index_borrow(vx_store_index(stored->store), &db, error));
    return vx_index_give_back(vx_store_index(stored->store), db,
                              vx_index_find_user(db, stored->number, user, peers, error));
}

static enum vx_code load_root(struct vx_stored *stored, uint64_t oldest, uint64_t *revision,
                              struct vx_doc **doc, struct vx_error *error)
{
    struct vx_db *db = NULL;
    struct vx_root_row root = {.revision = *revision};
    VX_TRY(vx_index_borrow(vx_store_index(stored->store), &db, error));
    VX_TRY(vx_index_give_back(vx_store_index(stored->store), db,
                              vx_index_find_root(db, stored->number, &root, error)));
    *revision = root.revision;
    *doc = NULL;
    if (root.revision < oldest)
        return VX_OK;
    if (!(*doc = vx_doc_new()))
        return vx_out_of_memory(error);
    return root.revision || root.address.file
               ? vx_load_root((struct vx_parts *)stored, root.address, *doc, error)
               : VX_OK;
}

static enum vx_code take_lock(struct vx_folder *storage, const char *folder, struct vx_error *error)
{
    struct vx_path path = vx_path(folder, "lock");
    storage->lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (storage->lock >= 0 && flock(storage->lock, LOCK_EX | LOCK_NB) == 0)
        return VX_OK;
    return errno == EWOULDBLOCK
               ? vx_fail(error, VX_CONFLICT, "another voxsyncd is using the data folder %s", folder)
               : vx_file_error(error, "lock", path.text);
}

static enum vx_code open_folder(struct vx_folder *storage, const char *folder,
                                struct vx_error *error)
{
    VX_TRY(vx_make_folder(folder, error));
    VX_TRY(take_lock(storage, folder, error));
    /* They may have been put here by hand. The folder itself may hold more than a server's data. */
    static const char *const names[] = {VX_SECRET_FILE,     VX_RETIRED_FILE,    "index.sqlite",
                                        "index.sqlite-wal", "index.sqlite-shm", "regions"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        vx_make_private(vx_path(folder, "%s", names[i]).text);
    /* A new index would hand out the numbers of documents whose files are there. */
    bool is_new = access(storage->regions.text, F_OK) != 0;
    VX_TRY(vx_index_open(&storage->index, folder, is_new, error));
    struct vx_error trouble;
    if (vx_remove_folder(storage->drafts.text, &trouble) != VX_OK)
        storage->trouble = trouble;
    VX_TRY(vx_finish_purges(storage, error));
    if (vx_sweep_assets(storage, &trouble) != VX_OK)
        storage->trouble = trouble;
    return VX_OK;
}

static enum vx_code view_folder(struct vx_folder *storage, const char *folder, bool *is_served,
                                struct vx_error *error)
{
    storage->lock = open(vx_path(folder, "lock").text, O_RDONLY | O_CLOEXEC);
    *is_served = storage->lock >= 0 && flock(storage->lock, LOCK_SH | LOCK_NB) != 0;
    return vx_index_view(&storage->index, folder, *is_served, error);
}

/* With `is_served`, for a view. */
static enum vx_code open_store(const char *folder, size_t cache_bytes, struct vx_store **store,
                               bool *is_served, struct vx_error *error)
{
    struct vx_folder *storage = calloc(1, sizeof *storage);
    if (!storage)
        return vx_out_of_memory(error);
    storage->store = (struct vx_store){.list = list,
                                       .create = create,
                                       .open = open_doc,
                                       .close = close_doc,
                                       .commit = commit,
                                       .probe = probe,
                                       .probe_files = vx_probe_files,
                                       .back_up = vx_store_back_up,
                                       .read_rules = vx_store_read_rules,
                                       .put_rule = vx_store_put_rule,
                                       .put_action = vx_store_put_action,
                                       .read_actions = vx_store_read_actions,
                                       .read_back = read_back,
                                       .pack = pack,
                                       .name_peer = name_peer,
                                       .thin = thin,
                                       .compact = vx_store_compact,
                                       .switch_files = vx_store_switch,
                                       .abandon = vx_store_abandon,
                                       .sweep = vx_store_sweep,
                                       .fork = vx_store_fork,
                                       .purge = vx_store_purge,
                                       .describe_asset = vx_describe_asset,
                                       .put_asset = vx_store_put_asset,
                                       .get_asset = vx_store_get_asset,
                                       .list_assets = vx_store_list_assets,
                                       .drop_asset = vx_store_drop_asset,
                                       .find_user = find_user,
                                       .read_log = read_log,
                                       .find_peer = find_peer,
                                       .load_root = load_root,
                                       .save_root = vx_save_root};
    storage->regions = vx_path(folder, "regions");
    storage->drafts = vx_path(folder, "drafts");
    storage->removing = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    storage->uploading = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    storage->lock = -1;
    /* The rest is for the allocator's overhead, the index and the work in hand. */
    vx_cache_init(&storage->cache, cache_bytes - cache_bytes / 5);
    enum vx_code code = is_served ? view_folder(storage, folder, is_served, error)
                                  : open_folder(storage, folder, error);
    if (code == VX_OK)
        *store = &storage->store;
    else
        vx_storage_close(&storage->store);
    return code;
}

enum vx_code vx_storage_open(const char *folder, size_t cache_bytes, struct vx_store **store,
                             struct vx_error *error)
{
    return open_store(folder, cache_bytes, store, NULL, error);
}

enum vx_code vx_storage_view(const char *folder, size_t cache_bytes, struct vx_store **store,
                             bool *is_served, struct vx_error *error)
{
    return open_store(folder, cache_bytes, store, is_served, error);
}

const struct vx_error *vx_storage_trouble(const struct vx_store *store)
{
    const struct vx_error *trouble = &((const struct vx_folder *)store)->trouble;
    return trouble->code == VX_OK ? NULL : trouble;
}

void vx_storage_close(struct vx_store *store)
{
    struct vx_folder *storage = (struct vx_folder *)store;
    vx_index_close(&storage->index);
    if (storage->lock >= 0)
        close(storage->lock);
    free(storage);
}
