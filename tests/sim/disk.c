#include "disk.h"

#include "storage/storage.h"
#include "support/check.h"

/* The store's functions have no room for a context. */
static struct disk *open_disk;

static enum vx_code chance_of_fault(struct vx_error *error)
{
    bool fails = open_disk->is_dead ||
                 (open_disk->fault_rarity && one_in(open_disk->random, open_disk->fault_rarity));
    return fails ? vx_fail(error, VX_STORAGE, DISK_FAULT) : VX_OK;
}

/* A write that is reported as failed may have reached the disk all the same. */
static enum vx_code commit(struct vx_store *store, const struct vx_write *writes,
                           struct vx_error *error)
{
    VX_TRY(chance_of_fault(error));
    assert_ok(open_disk->real.commit(store, writes, error), error);
    ledger_record(open_disk->ledger, writes);
    return chance_of_fault(error);
}

static enum vx_code save_root(struct vx_stored *stored, struct vx_doc *doc,
                              struct vx_address *address, struct vx_error *error)
{
    VX_TRY(chance_of_fault(error));
    open_disk->ledger->stored = stored;
    VX_TRY(open_disk->real.save_root(stored, doc, address, error));
    return chance_of_fault(error);
}

static enum vx_code read_log(struct vx_stored *stored, uint64_t after, vx_log_visitor *visit,
                             void *context, struct vx_error *error)
{
    VX_TRY(chance_of_fault(error));
    return open_disk->real.read_log(stored, after, visit, context, error);
}

static enum vx_code find_peer(struct vx_stored *stored, struct vx_peer_row *peer,
                              struct vx_buf *rejections, struct vx_error *error)
{
    VX_TRY(chance_of_fault(error));
    return open_disk->real.find_peer(stored, peer, rejections, error);
}

void disk_open(struct disk *disk)
{
    struct vx_error error;
    assert_ok(vx_storage_open(disk->folder.text, disk->cache_bytes, &disk->store, &error), &error);
    disk->real = *disk->store;
    disk->store->commit = commit;
    disk->store->save_root = save_root;
    disk->store->read_log = read_log;
    disk->store->find_peer = find_peer;
    disk->is_dead = false;
    open_disk = disk;
}

void disk_close(struct disk *disk)
{
    vx_storage_close(disk->store);
    open_disk = NULL;
}
