/* Keeps a store's figures. Any thread may call it. */
#pragma once

#include <pthread.h>

#include "storage/db.h"
#include "storage/figures.h"

struct vx_meter {
    pthread_mutex_t mutex; /* Never held while the disk is used. */
    struct vx_storage_figures figures;
    uint64_t failures;
    struct vx_buf unsaved; /* The numbers of the documents whose saves have failed, as uint64_t. */
    bool docs_changed;     /* Belongs to whoever holds the index's writer. */
};

/* Counts the documents, now and after each transaction that touches them. */
void vx_meter_watch(struct vx_meter *meter, struct vx_db *writer);

/* Call it at the end of each transaction, while the writer is still held. */
void vx_meter_transaction(struct vx_meter *meter, struct vx_db *writer, enum vx_code code,
                          const struct vx_error *error);

/* Notes how a write to a document's region files went, and passes `code` on. */
enum vx_code vx_meter_save(struct vx_stored *stored, enum vx_code code,
                           const struct vx_error *error);

uint64_t vx_meter_now_us(void);

/* Adds the time since `began_us` to one of the meter's histograms. */
void vx_meter_time(struct vx_meter *meter, struct vx_histogram *histogram, uint64_t began_us);
