/* Writes the parts that have no stub yet, children first, so a save costs what has changed. */
#include <xxhash.h>

#include "doc/chunk_codec.h"
#include "doc/pack.h"
#include "doc/summary.h"

#include "storage/folder.h"
#include "storage/pointers.h"
#include "storage/root.h"

enum {
    BALLAST_BYTES = 64 << 10
};

struct saving {
    struct vx_parts *parts;
    struct vx_region_writer writer;
    struct vx_work work;
    bool caches;
};

static enum vx_code save_part(struct saving *saving, struct vx_part *part);

/* `twin` becomes the node as a load would give it: with stubs for children. */
static enum vx_code append_node(struct saving *saving, const struct vx_node *node,
                                struct vx_node *twin, struct vx_address *address)
{
    for (unsigned slot = 0; slot < VX_NODE_SLOTS; slot++) {
        VX_TRY(save_part(saving, node->children[slot]));
        twin->children[slot] = vx_retain(vx_part_saved(node->children[slot]));
    }
    struct vx_buf plain = {0};
    vx_put_node(&plain, twin);
    return vx_region_append_plain(&saving->writer, VX_NODE, &plain, address, saving->work.error);
}

enum vx_code vx_append_leaf(struct vx_region_writer *writer, struct vx_part *leaf,
                            struct vx_address *address, struct vx_work *work)
{
    if (leaf->kind == VX_RECORD) {
        struct vx_buf plain = {0};
        vx_buf_append_str(&plain, vx_record_str((struct vx_record *)leaf));
        return vx_region_append_plain(writer, VX_RECORD, &plain, address, work->error);
    }
    struct vx_str packed = {0};
    VX_TRY(vx_chunk_packed((struct vx_chunk *)leaf, work, &packed));
    return vx_region_append(writer, VX_CHUNK, packed, address, work->error);
}

static enum vx_code save_as(struct saving *saving, struct vx_part *part, struct vx_part *twin)
{
    struct vx_address address;
    struct vx_summary summary;
    VX_TRY(part->kind == VX_NODE
               ? append_node(saving, (struct vx_node *)part, (struct vx_node *)twin, &address)
               : vx_append_leaf(&saving->writer, part, &address, &saving->work));
    VX_TRY(vx_summarize(part, &saving->work, &summary));
    struct vx_part *stub = vx_stub_new(part, &summary, address);
    if (!stub)
        return vx_out_of_memory(saving->work.error);
    atomic_store(&part->saved, stub);
    if (twin != part) {
        vx_remember_summary(twin, &summary);
        atomic_store(&twin->saved, vx_retain(stub));
    }
    if (saving->caches)
        vx_cache_put(saving->parts->cache, &saving->parts->shelf, address, twin);
    return VX_OK;
}

static enum vx_code save_part(struct saving *saving, struct vx_part *part)
{
    if (!part || vx_part_saved(part))
        return VX_OK;
    struct vx_part *twin = part->kind == VX_NODE
                               ? (struct vx_part *)vx_node_new(part->origin, part->height)
                               : vx_retain(part);
    enum vx_code code = twin ? save_as(saving, part, twin) : vx_out_of_memory(saving->work.error);
    vx_release(twin);
    return code;
}

static enum vx_code save_table(struct saving *saving, const struct vx_table *table)
{
    VX_TRY(save_part(saving, table->rows));
    return save_part(saving, table->places);
}

static enum vx_code save_doc(struct saving *saving, struct vx_doc *doc, struct vx_address *address)
{

    for (uint32_t i = 0; i < doc->count; i++) {
        VX_TRY(save_part(saving, &doc->layers[i].record->part));
        VX_TRY(save_part(saving, doc->layers[i].chunks));
        VX_TRY(save_part(saving, doc->layers[i].observed));
        VX_TRY(save_table(saving, &doc->layers[i].objects));
    }
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        VX_TRY(save_table(saving, &doc->lists[kind]));
    if (!address)
        return VX_OK;
    struct vx_buf root = {0};
    vx_put_root(&root, doc);
    return vx_region_append_plain(&saving->writer, VX_ROOT_RECORD, &root, address,
                                  saving->work.error);
}

/* Saves `doc` or else `tree`. */
static enum vx_code save_and_sync(struct saving *saving, struct vx_doc *doc,
                                  struct vx_address *address, struct vx_part *tree)
{
    struct vx_region_writer *writer = &saving->writer;
    VX_TRY(vx_region_writer_open(writer, &saving->parts->regions, saving->parts->first_file,
                                 saving->work.error));
    atomic_store(&saving->parts->unwritten_from, vx_place_of(writer->file, writer->offset));
    VX_TRY(doc ? save_doc(saving, doc, address) : save_part(saving, tree));
    return vx_region_sync(writer, saving->work.error);
}

static enum vx_code save(struct vx_parts *parts, struct vx_doc *doc, struct vx_address *address,
                         struct vx_part *tree, struct vx_error *error)
{
    pthread_mutex_lock(&parts->saving);
    if (parts->failure.code == VX_OK) {
        struct saving saving = {parts, .work = vx_blocking_work(&parts->stored.source, error),
                                .caches = address || tree};
        if (save_and_sync(&saving, doc, address, tree) != VX_OK)
            parts->failure = *error;
        vx_region_writer_free(&saving.writer);
        atomic_store(&parts->unwritten_from, UINT64_MAX);
    }
    *error = parts->failure;
    pthread_mutex_unlock(&parts->saving);
    return vx_meter_save(&parts->stored, error->code, error);
}

enum vx_code vx_save_root(struct vx_stored *stored, struct vx_doc *doc, struct vx_address *address,
                          struct vx_error *error)
{
    struct vx_meter *meter = &vx_store_index(stored->store)->meter;
    uint64_t began_us = vx_meter_now_us();
    VX_TRY(save((struct vx_parts *)stored, doc, address, NULL, error));
    if (address)
        vx_meter_time(meter, &meter->figures.checkpoints, began_us);
    return VX_OK;
}

enum vx_code vx_spill(struct vx_source *source, struct vx_part *tree, struct vx_error *error)
{
    return save((struct vx_parts *)source, NULL, NULL, tree, error);
}

/* A record that nothing points to, and that no compression makes small. */
static enum vx_code append_ballast(struct vx_region_writer *writer, struct vx_error *error)
{
    struct vx_buf ballast = {0};
    struct vx_address unused;
    for (uint64_t word = 0; ballast.size < BALLAST_BYTES && !ballast.failed;) {
        word = XXH3_64bits(&word, sizeof word);
        vx_buf_append(&ballast, &word, sizeof word);
    }
    VX_TRY(vx_region_append_plain(writer, VX_RECORD, &ballast, &unused, error));
    return vx_region_sync(writer, error);
}

enum vx_code vx_probe_files(struct vx_stored *stored, struct vx_error *error)
{
    struct vx_parts *parts = (struct vx_parts *)stored;
    struct vx_region_writer writer;
    pthread_mutex_lock(&parts->saving);
    enum vx_code code = vx_region_writer_open(&writer, &parts->regions, parts->first_file, error);
    if (code == VX_OK)
        code = append_ballast(&writer, error);
    vx_region_writer_free(&writer);
    pthread_mutex_unlock(&parts->saving);
    return vx_meter_save(stored, code, error);
}
