#include "sync/outline.h"

#include <stdlib.h>

#include <xxhash.h>

#include "doc/bytes.h"
#include "doc/pack.h"
#include "sync/replay.h"

enum {
    PACK_BYTES = 128 << 10,
    FILTER_BYTES = 128 << 10, /* Before it is folded to what it needs. */
    FILTER_PROBES = 8,
    PROBED_CHUNKS = 64,     /* A larger box is searched by the bounds alone. */
    PROBED_CELLS = 1 << 14, /* For a larger spot, opening the pack is quicker. */
};

enum {
    PEERS,
    CELL_BOUNDS,
    BULK_BOUNDS = CELL_BOUNDS + 6,
    BULK_BOXES = BULK_BOUNDS + 6,
    OUTLINE_ITEMS,
};

static uint64_t hash_of(uint32_t handle, struct vx_point at)
{
    uint8_t bytes[16];
    vx_write_le(vx_write_le(vx_write_le(vx_write_le(bytes, handle, 4), (uint32_t)at.x, 4),
                            (uint32_t)at.y, 4),
                (uint32_t)at.z, 4);
    return XXH3_64bits(bytes, sizeof bytes);
}

/* A filter's size is a power of two, so a bit keeps its low digits when the filter is folded. */
static size_t bit_of(uint64_t hash, unsigned probe, size_t bytes)
{
    return (size_t)(hash + probe * (hash >> 32 | 1)) & (8 * bytes - 1);
}

static void add_to(uint8_t *filter, uint64_t hash)
{
    for (unsigned probe = 0; probe < FILTER_PROBES; probe++) {
        size_t bit = bit_of(hash, probe, FILTER_BYTES);
        filter[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
}

static bool may_have(struct vx_str filter, uint64_t hash)
{
    for (unsigned probe = 0; filter.size && probe < FILTER_PROBES; probe++) {
        size_t bit = bit_of(hash, probe, filter.size);
        if (!((uint8_t)filter.bytes[bit / 8] >> bit % 8 & 1))
            return false;
    }
    return true;
}

/* Halves the filter while that leaves half of its bits clear. */
static struct vx_str fold(uint64_t *words)
{
    size_t count = FILTER_BYTES / sizeof *words;
    for (; count > 1; count /= 2) {
        size_t half = count / 2, set = 0;
        for (size_t i = 0; i < half; i++)
            set += (size_t)__builtin_popcountll(words[i] | words[half + i]);
        if (set > 32 * half)
            break;
        for (size_t i = 0; i < half; i++)
            words[i] |= words[half + i];
    }
    return (struct vx_str){(const char *)words, count * sizeof *words};
}

static int compare_peers(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool has_peer(const struct vx_buf *peers, uint64_t peer)
{
    return peers->size &&
           bsearch(&peer, peers->bytes, VX_COUNT(peers, peer), sizeof peer, compare_peers);
}

static enum vx_code sort_peers(struct vx_buf *peers, struct vx_error *error)
{
    if (peers->size)
        qsort(peers->bytes, VX_COUNT(peers, uint64_t), sizeof(uint64_t), compare_peers);
    return vx_buf_check(peers, error);
}

enum vx_code vx_add_user(struct vx_stored *stored, struct vx_str user, struct vx_buf *peers,
                         struct vx_error *error)
{
    VX_TRY(stored->store->find_user(stored, user, peers, error));
    return sort_peers(peers, error);
}

static struct vx_box unshifted(const struct vx_footprint *print)
{
    return vx_box_moved(print->box, vx_negate(print->shift));
}

enum vx_code vx_spots_cover(struct vx_buf *spots, const struct vx_footprint *print,
                            struct vx_error *error)
{
    struct vx_spot *all = VX_ITEMS(spots, struct vx_spot);
    for (size_t i = 0; i < VX_COUNT(spots, *all); i++) {
        if (all[i].handle == print->handle) {
            all[i].box = vx_box_union(all[i].box, unshifted(print));
            return VX_OK;
        }
    }
    vx_buf_append(spots, &(struct vx_spot){print->handle, unshifted(print)}, sizeof *all);
    return vx_buf_check(spots, error);
}

struct making {
    struct vx_pack pack;
    size_t bytes;
    struct vx_buf peers, bulk, outline; /* `bulk` has a struct vx_spot for each layer. */
    struct vx_box cell_bounds, bulk_bounds;
    struct vx_error *error;
    uint64_t filters[VX_NO_FILTER][FILTER_BYTES / sizeof(uint64_t)];
};

static enum vx_code add_footprint(void *context, const struct vx_footprint *print, bool is_cell)
{
    struct making *making = context;
    if (is_cell) {
        making->cell_bounds = vx_box_union(making->cell_bounds, print->box);
        add_to((uint8_t *)making->filters[VX_CHUNK_FILTER], hash_of(0, vx_key_of(print->box.min)));
        add_to((uint8_t *)making->filters[VX_CELL_FILTER],
               hash_of(print->handle, unshifted(print).min));
        return VX_OK;
    }
    making->bulk_bounds = vx_box_union(making->bulk_bounds, print->box);
    return vx_spots_cover(&making->bulk, print, making->error);
}

static enum vx_code add_entry(void *context, const struct vx_entry *entry)
{
    struct making *making = context;
    if (!has_peer(&making->peers, entry->peer)) {
        vx_buf_append(&making->peers, &entry->peer, sizeof entry->peer);
        VX_TRY(sort_peers(&making->peers, making->error));
    }
    return vx_entry_footprints(entry, add_footprint, making, making->error);
}

static bool is_full(const struct making *making)
{
    return making->pack.count >= VX_PACK_REVISIONS || making->bytes >= PACK_BYTES;
}

static enum vx_code add_row(void *context, const struct vx_log_row *row)
{
    struct making *making = context;
    VX_TRY(vx_search_row(row, row->last, add_entry, making, &(struct vx_buf){0}, making->error));
    making->pack.last = row->last;
    making->pack.count += row->count;
    making->bytes += row->entries.size + row->effects.size;
    return is_full(making) ? VX_STOP : VX_OK;
}

static enum vx_code store_pack(struct vx_stored *stored, struct making *making)
{
    struct vx_buf *out = &making->outline;
    const struct vx_spot *bulk = VX_ITEMS(&making->bulk, struct vx_spot);
    vx_put_array(out, OUTLINE_ITEMS);
    vx_put_array(out, VX_COUNT(&making->peers, uint64_t));
    for (size_t i = 0; i < VX_COUNT(&making->peers, uint64_t); i++)
        vx_put_uint(out, VX_ITEMS(&making->peers, uint64_t)[i]);
    vx_put_box(out, making->cell_bounds);
    vx_put_box(out, making->bulk_bounds);
    vx_put_array(out, VX_COUNT(&making->bulk, *bulk));
    for (size_t i = 0; i < VX_COUNT(&making->bulk, *bulk); i++) {
        vx_put_array(out, 1 + 6);
        vx_put_uint(out, bulk[i].handle);
        vx_put_box(out, bulk[i].box);
    }
    VX_TRY(vx_buf_check(out, making->error));
    making->pack.outline = vx_buf_str(out);
    for (unsigned filter = 0; filter < VX_NO_FILTER; filter++)
        making->pack.filters[filter] = fold(making->filters[filter]);
    return stored->store->pack(stored, &making->pack, making->error);
}

enum vx_code vx_pack_log(struct vx_stored *stored, uint64_t *packed, uint64_t last,
                         struct vx_work *work)
{
    enum vx_code code = VX_OK;
    while (code == VX_OK && *packed + VX_PACK_REVISIONS <= last &&
           (code = vx_spend(work, 0)) == VX_OK) {
        struct making *making = calloc(1, sizeof *making);
        if (!making)
            return vx_out_of_memory(work->error);
        making->error = work->error;
        code = vx_read_revisions(stored, *packed, last, add_row, making, work->error);
        if (code == VX_OK && (code = store_pack(stored, making)) == VX_OK)
            *packed = making->pack.last;
        vx_buf_free(&making->peers);
        vx_buf_free(&making->bulk);
        vx_buf_free(&making->outline);
        free(making);
    }
    return code;
}

enum vx_filter vx_search_filter(const struct vx_search *search)
{
    if (search->spots)
        return VX_CELL_FILTER;
    return search->box && vx_box_volume(vx_keys_of(*search->box)) <= PROBED_CHUNKS ? VX_CHUNK_FILTER
                                                                                   : VX_NO_FILTER;
}

static bool has_spot(const struct vx_buf *spots, uint32_t handle, struct vx_box box)
{
    const struct vx_spot *all = VX_ITEMS(spots, struct vx_spot);
    for (size_t i = 0; i < VX_COUNT(spots, *all); i++)
        if (all[i].handle == handle && vx_boxes_meet(box, all[i].box))
            return true;
    return false;
}

static bool may_have_box(const struct vx_search *search, const struct vx_pack *pack,
                         const struct vx_value *outline)
{
    struct vx_box keys =
        vx_keys_of(vx_box_intersection(*search->box, vx_box_in(&outline[CELL_BOUNDS])));
    if (vx_boxes_meet(*search->box, vx_box_in(&outline[BULK_BOUNDS])))
        return true;
    VX_EACH_POINT(key, keys)
        if (may_have(pack->filters[VX_CHUNK_FILTER], hash_of(0, key)))
            return true;
    return false;
}

static bool may_have_spot(const struct vx_search *search, const struct vx_pack *pack,
                          const struct vx_value *bulk)
{
    const struct vx_spot *spots = VX_ITEMS(search->spots, struct vx_spot);
    for (size_t i = 0; i < VX_COUNT(search->spots, *spots); i++) {
        if (vx_box_volume(spots[i].box) > PROBED_CELLS)
            return true;
        VX_EACH_POINT(at, spots[i].box)
            if (may_have(pack->filters[VX_CELL_FILTER], hash_of(spots[i].handle, at)))
                return true;
    }
    for (const struct vx_value *box = bulk->items; box < bulk->items + bulk->size; box++)
        if (box->type == VX_ARRAY && box->size == 1 + 6 &&
            has_spot(search->spots, (uint32_t)box->items->integer, vx_box_in(box->items + 1)))
            return true;
    return false;
}

enum vx_code vx_search_pack(struct vx_search *search, const struct vx_pack *pack, bool *may_hold)
{
    struct vx_value outline;
    vx_arena_reset(&search->arena);
    VX_TRY(vx_value_parse(pack->outline, &search->arena, &outline, search->error));
    if (outline.type != VX_ARRAY || outline.size != OUTLINE_ITEMS ||
        outline.items[PEERS].type != VX_ARRAY || outline.items[BULK_BOXES].type != VX_ARRAY)
        return vx_fail(search->error, VX_STORAGE, "the log has a malformed outline");
    const struct vx_value *peers = &outline.items[PEERS];
    *may_hold = !search->peers;
    for (size_t i = 0; !*may_hold && i < peers->size; i++)
        *may_hold = has_peer(search->peers, (uint64_t)peers->items[i].integer);
    if (*may_hold == search->takes_either)
        return VX_OK;
    *may_hold = (!search->box || may_have_box(search, pack, outline.items)) &&
                (!search->spots || may_have_spot(search, pack, &outline.items[BULK_BOXES]));
    return VX_OK;
}

static enum vx_code test_footprint(void *context, const struct vx_footprint *print, bool is_cell)
{
    (void)is_cell;
    const struct vx_search *search = context;
    return (!search->box || vx_boxes_meet(*search->box, print->box)) &&
                   (!search->spots || has_spot(search->spots, print->handle, unshifted(print)))
               ? VX_STOP
               : VX_OK;
}

enum vx_code vx_search_entry(void *context, const struct vx_entry *entry)
{
    struct vx_search *search = context;
    bool is_by_peer = !search->peers || has_peer(search->peers, entry->peer);
    if (is_by_peer == search->takes_either)
        return is_by_peer ? VX_STOP : VX_OK;
    return search->box || search->spots
               ? vx_entry_footprints(entry, test_footprint, search, search->error)
               : VX_STOP;
}
