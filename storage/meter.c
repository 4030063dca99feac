#include "storage/meter.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "storage/folder.h"

const uint64_t vx_bucket_bounds_us[VX_BUCKETS] = {
    100,    250,    500,    1000,    2500,    5000,    10000,    25000,   50000,
    100000, 250000, 500000, 1000000, 2500000, 5000000, 10000000, 60000000};

static void count_docs(struct vx_meter *meter, struct vx_db *writer)
{
    uint64_t docs = 0;
    struct vx_error error;
    if (vx_db_numbers(writer, "SELECT count(*) FROM docs WHERE NOT deleted AND name IS NOT NULL",
                      VX_NO_ARGUMENTS, &docs, &error) != VX_OK)
        return;
    meter->docs_changed = false;
    pthread_mutex_lock(&meter->mutex);
    meter->figures.docs = docs;
    pthread_mutex_unlock(&meter->mutex);
}

static void on_change(void *meter, int kind, const char *database, const char *table,
                      sqlite3_int64 row)
{
    (void)kind;
    (void)database;
    (void)row;
    ((struct vx_meter *)meter)->docs_changed |= strcmp(table, "docs") == 0;
}

void vx_meter_watch(struct vx_meter *meter, struct vx_db *writer)
{
    sqlite3_update_hook(writer->sqlite, on_change, meter);
    count_docs(meter, writer);
}

/* `doc` is 0 for the index. */
static void note_failure(struct vx_meter *meter, uint64_t doc, const struct vx_error *error)
{
    pthread_mutex_lock(&meter->mutex);
    meter->figures.failure = *error;
    meter->failures++;
    bool is_known = !doc;
    for (size_t i = 0; i < VX_COUNT(&meter->unsaved, uint64_t); i++)
        is_known |= VX_ITEMS(&meter->unsaved, uint64_t)[i] == doc;
    if (!is_known)
        vx_buf_append(&meter->unsaved, &doc, sizeof doc);
    pthread_mutex_unlock(&meter->mutex);
}

void vx_meter_transaction(struct vx_meter *meter, struct vx_db *writer, enum vx_code code,
                          const struct vx_error *error)
{
    if (code == VX_STORAGE)
        note_failure(meter, 0, error);
    else if (meter->docs_changed)
        count_docs(meter, writer);
}

enum vx_code vx_meter_save(struct vx_stored *stored, enum vx_code code,
                           const struct vx_error *error)
{
    if (code == VX_STORAGE)
        note_failure(&vx_store_index(stored->store)->meter, stored->number, error);
    return code;
}

uint64_t vx_meter_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void vx_meter_time(struct vx_meter *meter, struct vx_histogram *histogram, uint64_t began_us)
{
    uint64_t took_us = vx_meter_now_us() - began_us;
    size_t bucket = 0;
    while (bucket < VX_BUCKETS && took_us > vx_bucket_bounds_us[bucket])
        bucket++;
    pthread_mutex_lock(&meter->mutex);
    if (bucket < VX_BUCKETS)
        histogram->buckets[bucket]++;
    histogram->count++;
    histogram->sum_us += took_us;
    pthread_mutex_unlock(&meter->mutex);
}

void vx_storage_measure(struct vx_store *store, struct vx_storage_figures *figures)
{
    struct vx_meter *meter = &vx_store_index(store)->meter;
    struct vx_cache *cache = &((struct vx_folder *)store)->cache;
    pthread_mutex_lock(&meter->mutex);
    *figures = meter->figures;
    pthread_mutex_unlock(&meter->mutex);
    pthread_mutex_lock(&cache->mutex);
    figures->cache_bytes = cache->bytes;
    figures->cache_budget_bytes = cache->budget_bytes;
    figures->cache_hits = cache->hits;
    figures->cache_misses = cache->misses;
    pthread_mutex_unlock(&cache->mutex);
}

/* With a file of its own, as only an open document may append to its region files. If the folder
 * is not there, what counts is the one in which it would be made. */
static enum vx_code try_folder(struct vx_path folder, struct vx_error *error)
{
    static const char ballast[16 << 10];
    struct vx_path above = folder;
    const char *nearest = above.text;
    for (unsigned up = 0; up < 2 && access(nearest, F_OK) != 0 && errno == ENOENT; up++)
        nearest = dirname(above.text);
    struct vx_path trial = vx_path(nearest, ".trial.XXXXXX");
    int file = mkostemp(trial.text, O_CLOEXEC);
    if (file < 0)
        return vx_file_error(error, "write in", folder.text);
    unlink(trial.text);
    enum vx_code code =
        vx_write_at(file, folder.text, (struct vx_str){ballast, sizeof ballast}, 0, error);
    if (code == VX_OK && fdatasync(file) != 0)
        code = vx_file_error(error, "sync", folder.text);
    close(file);
    return code;
}

/* The document at that place among the unsaved, or 0. */
static uint64_t unsaved_at(struct vx_meter *meter, size_t place)
{
    pthread_mutex_lock(&meter->mutex);
    uint64_t doc = place < VX_COUNT(&meter->unsaved, uint64_t)
                       ? VX_ITEMS(&meter->unsaved, uint64_t)[place]
                       : 0;
    pthread_mutex_unlock(&meter->mutex);
    return doc;
}

void vx_storage_try_disk(struct vx_store *store)
{
    struct vx_index *index = vx_store_index(store);
    struct vx_meter *meter = &index->meter;
    struct vx_error error;
    pthread_mutex_lock(&meter->mutex);
    uint64_t failures = meter->failures;
    bool has_failed = meter->figures.failure.code != VX_OK;
    pthread_mutex_unlock(&meter->mutex);

    /* A sound disk is asked again and again, and so gets only a few bytes. */
    enum vx_code code =
        has_failed
            ? vx_index_probe(index, &error)
            : vx_index_change(index,
                              "REPLACE INTO probe (rowid, ballast) VALUES (2, randomblob(8))",
                              VX_NO_ARGUMENTS, &error);
    uint64_t doc = 0;
    for (size_t i = 0; code == VX_OK && (doc = unsaved_at(meter, i)); i++)
        code = try_folder(vx_doc_folder((struct vx_folder *)store, doc), &error);

    pthread_mutex_lock(&meter->mutex);
    if (code == VX_OK && meter->failures == failures) {
        meter->figures.failure.code = VX_OK;
        vx_buf_free(&meter->unsaved);
    }
    pthread_mutex_unlock(&meter->mutex);
}
