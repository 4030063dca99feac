/* The authority's version of a document, within an area, kept from its messages. After a failure
 * the content is wrong, until the next state. */
#pragma once

#include "doc/area.h"
#include "doc/change.h"

struct vx_mirror {
    struct vx_doc *doc;
    struct vx_area area;
    bool is_whole;     /* It awaits no chunks. Set this at `synced`. */
    bool awaits_state; /* Until then it ignores commands and chunks. */

    struct vx_doc *incoming; /* The parts of a state so far. */
    bool (*inflate)(void *context, struct vx_str stream, char *plain, size_t *size);
    void *context;
    struct vx_change scratch;
    struct vx_buf plain;
};

/* The area as commands take it. */
static inline const struct vx_area *vx_mirror_limit(const struct vx_mirror *mirror)
{
    return mirror->area.kind == VX_AREA_ALL ? NULL : &mirror->area;
}

void vx_mirror_free(struct vx_mirror *mirror);

/* Takes one `state` message. */
enum vx_code vx_mirror_take_state(struct vx_mirror *mirror, const struct vx_value *message,
                                  struct vx_error *error);

/* The layer of `doc` with the kind and the id of `layer`, which has the place `near` in its own, or
 * NULL. The handle of a layer that the replica has added is only a guess. */
const struct vx_layer *vx_namesake(const struct vx_doc *doc, const struct vx_layer *layer,
                                   uint32_t near);

/* Puts the state in place after its last message. Layers show the chunks that they have in `shown`
 * until their own arrive. */
enum vx_code vx_mirror_begin(struct vx_mirror *mirror, const struct vx_doc *shown,
                             const struct vx_area *area, struct vx_error *error);

/* Forgets the parts of a state that will not be finished. */
void vx_mirror_drop_incoming(struct vx_mirror *mirror);

enum vx_code vx_mirror_take_chunks(struct vx_mirror *mirror, const struct vx_value *message,
                                   struct vx_error *error);

/* Takes an array of commands as applied. */
enum vx_code vx_mirror_take_commands(struct vx_mirror *mirror, const struct vx_value *commands,
                                     struct vx_error *error);

/* Has what these commands have left awaited show as it is in `guess`, until it comes. */
enum vx_code vx_mirror_fill_in(struct vx_mirror *mirror, const struct vx_value *commands,
                               struct vx_doc *guess, struct vx_error *error);

enum vx_code vx_mirror_set_area(struct vx_mirror *mirror, const struct vx_area *area,
                                struct vx_error *error);
