/* The generators of terrain. A chunk depends on nothing but the generator, its seed and the key. */
#pragma once

#include "doc/chunk.h"
#include "doc/fields.h"

struct vx_generator {
    uint32_t recipe; /* One version of one generator. Region files store these numbers. */
    uint32_t seed;
};

/* Reads {name, seed?, version?}. Without a seed, `generator` keeps the one that it has. */
enum vx_code vx_read_generator(const struct vx_value *map, struct vx_generator *generator,
                               struct vx_error *error);

/* Writes {name, seed, version}, which is how a layer holds it, */
void vx_put_generator(struct vx_buf *out, struct vx_generator generator);

/* and reads that. */
enum vx_code vx_parse_generator(struct vx_str bytes, struct vx_generator *generator,
                                struct vx_error *error);

/* No generator fills a chunk outside the keys from 0 up to this on Y. */
#define VX_TERRAIN_CHUNKS 6

/* Gives a new chunk, or NULL for air. It counts as saved: its stub leads back here. */
enum vx_code vx_generate_chunk(struct vx_generator generator, struct vx_point key,
                               struct vx_work *work, struct vx_chunk **chunk);

/* Such a stub has no file. Its address holds the generator, and its origin the key. */
static inline bool vx_is_generated(const struct vx_part *part)
{
    return part->is_stub && part->kind == VX_CHUNK && vx_address_of(part).file == 0;
}

/* Gives the chunk that such a stub stands for. */
enum vx_code vx_generate_again(const struct vx_part *stub, struct vx_work *work,
                               struct vx_part **part);
