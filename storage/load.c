#include "doc/chunk_codec.h"
#include "doc/generator.h"
#include "doc/summary.h"
#include "storage/compression.h"
#include "storage/parts.h"
#include "storage/pointers.h"
#include "storage/root.h"

/* One record on its way from the disk. */
struct loading {
    struct vx_buf raw, plain;
    struct vx_str stream;
    struct vx_arena arena;
    struct vx_error *error;
};

static enum vx_code fetch(struct loading *loading, struct vx_parts *parts,
                          struct vx_address address, unsigned kind)
{
    VX_TRY(vx_region_read(&parts->regions, address, kind, &loading->raw, &loading->stream,
                          loading->error));
    /* Most records are small, and fresh memory for a large one is dear. */
    for (size_t room = 64 << 10; room <= VX_MAX_PLAIN_BYTES; room *= 32) {
        if (!vx_buf_reserve(&loading->plain, room))
            return vx_out_of_memory(loading->error);
        size_t size = room;
        if (vx_inflate(loading->stream, loading->plain.bytes, &size)) {
            loading->plain.size = size;
            return VX_OK;
        }
    }
    return vx_fail(loading->error, VX_INVALID, "it is no zlib stream");
}

/* A record that passed its checksum and still makes no sense is the disk's fault, not a peer's. */
static enum vx_code finish(struct loading *loading, struct vx_parts *parts,
                           struct vx_address address, enum vx_code code)
{
    vx_buf_free(&loading->raw);
    vx_buf_free(&loading->plain);
    vx_arena_free(&loading->arena);
    if (!vx_is_refusal(code))
        return code;
    struct vx_error cause = *loading->error;
    return vx_fail(loading->error, VX_STORAGE, "%s is damaged: the record at byte %u: %s",
                   vx_region_path(&parts->regions, address.file).text, address.offset,
                   cause.message);
}

static enum vx_code parse(struct loading *loading, struct vx_value *value)
{
    return vx_value_parse(vx_buf_str(&loading->plain), &loading->arena, value, loading->error);
}

static bool is_node_of(const struct vx_part *node, const struct vx_part *stub)
{
    return node->height == stub->height && vx_point_equal(node->origin, stub->origin) &&
           memcmp(&node->summary, &stub->summary, sizeof node->summary) == 0;
}

static enum vx_code decode(struct loading *loading, const struct vx_part *stub,
                           struct vx_part **part)
{
    struct vx_str plain = vx_buf_str(&loading->plain);
    if (stub->kind == VX_CHUNK) {
        struct vx_chunk *chunk = NULL;
        VX_TRY(vx_chunk_decode(plain, &chunk, loading->error));
        atomic_store(&chunk->packed, vx_record_new(loading->stream));
        *part = &chunk->part;
        return VX_OK;
    }
    *part = stub->kind == VX_RECORD ? (struct vx_part *)vx_record_new(plain)
                                    : (struct vx_part *)vx_node_new(stub->origin, stub->height);
    if (!*part)
        return vx_out_of_memory(loading->error);
    if (stub->kind == VX_RECORD)
        return VX_OK;
    struct vx_value value;
    VX_TRY(parse(loading, &value));
    VX_TRY(vx_read_node(&value, (struct vx_node *)*part, loading->error));
    /* That takes only its pointers. A search that halves boxes by false sums may never end. */
    struct vx_summary sum;
    struct vx_work work = vx_blocking_work(NULL, loading->error);
    VX_TRY(vx_summarize(*part, &work, &sum));
    return is_node_of(*part, stub)
               ? VX_OK
               : vx_fail(loading->error, VX_INVALID, "it does not match its summary");
}

/* Two pointers to one record may disagree on what it is. Reading it again finds the wrong one. */
static struct vx_part *cached_as(struct vx_parts *parts, struct vx_address address,
                                 const struct vx_part *stub)
{
    struct vx_part *part = vx_cache_get(parts->cache, &parts->shelf, address);
    if (!part || (part->kind == stub->kind && (part->kind != VX_NODE || is_node_of(part, stub))))
        return part;
    vx_release(part);
    return NULL;
}

/* The cache knows it by its content, as the address does not tell one chunk from the next. */
static enum vx_code load_generated(struct vx_parts *parts, const struct vx_part *stub,
                                   struct vx_work *work, struct vx_part **part)
{
    struct vx_address key = {.offset = (uint32_t)(stub->summary.hash >> 32),
                             .checksum = (uint32_t)stub->summary.hash};
    if ((*part = cached_as(parts, key, stub)))
        return VX_OK;
    if (!vx_may_block(work))
        return VX_SLOW;
    parts->cache->misses++;
    VX_TRY(vx_generate_again(stub, work, part));
    vx_cache_put(parts->cache, &parts->shelf, key, *part);
    return VX_OK;
}

enum vx_code vx_load_part(struct vx_source *source, struct vx_part *stub, struct vx_work *work,
                          struct vx_part **part)
{
    struct vx_parts *parts = (struct vx_parts *)source;
    struct vx_address address = vx_address_of(stub);
    if (vx_is_generated(stub))
        return load_generated(parts, stub, work, part);
    if ((*part = cached_as(parts, address, stub)))
        return VX_OK;
    if (!vx_may_block(work))
        return VX_SLOW;
    parts->cache->misses++;
    if (vx_place_of(address.file, address.offset) >= atomic_load(&parts->unwritten_from)) {
        pthread_mutex_lock(&parts->saving);
        pthread_mutex_unlock(&parts->saving);
    }
    struct loading loading = {.error = work->error};
    enum vx_code code = fetch(&loading, parts, address, stub->kind);
    if (code == VX_OK)
        code = decode(&loading, stub, part);
    if (code == VX_OK) {
        vx_remember_summary(*part, &stub->summary);
        atomic_store(&(*part)->saved, vx_retain(stub));
        if (!work->is_staging || stub->kind != VX_NODE)
            vx_cache_put(parts->cache, &parts->shelf, address, *part);
    } else {
        vx_release(*part);
        *part = NULL;
    }
    return finish(&loading, parts, address, code);
}

enum vx_code vx_load_root(struct vx_parts *parts, struct vx_address address, struct vx_doc *doc,
                          struct vx_error *error)
{
    struct loading loading = {.error = error};
    enum vx_code code = fetch(&loading, parts, address, VX_ROOT_RECORD);
    struct vx_value root;
    if (code == VX_OK)
        code = parse(&loading, &root);
    struct vx_work work = vx_blocking_work(&parts->stored.source, error);
    if (code == VX_OK)
        code = vx_read_root(&root, doc, &work);
    return finish(&loading, parts, address, code);
}
