/* The real store, with faults on demand, and with each durable write shown to the ledger. One disk
 * may be open at a time. */
#pragma once

#include "ledger.h"
#include "storage/files.h"
#include "support/random.h"

#define DISK_FAULT "a simulated fault"

struct disk {
    struct vx_path folder;
    size_t cache_bytes;
    struct random *random;
    struct ledger *ledger;
    unsigned fault_rarity; /* One call in so many fails; none if it is 0. */
    bool is_dead;          /* Nothing reaches it any more. */

    struct vx_store *store;
    struct vx_store real; /* The store's own functions. */
};

void disk_open(struct disk *disk);
void disk_close(struct disk *disk);
