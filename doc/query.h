/* The requests that read a document. docs/requests.md has their parameters and results. */
#pragma once

#include "doc/doc.h"
#include "doc/scan.h"

struct vx_query {
    const struct vx_doc *doc;
    const char *name;
    uint64_t revision;             /* That `doc` is at. */
    const struct vx_value *params; /* May be NULL. */
    struct vx_buf *out;            /* Takes the result as MessagePack. */
    struct vx_work *work;
    bool has_more; /* Set if the result is a page, and the same revision will be read again. */
};

typedef enum vx_code vx_reader(struct vx_query *query);

vx_reader vx_query_info, vx_query_get, vx_query_read, vx_query_count, vx_query_digest,
    vx_query_chunks, vx_query_raycast, vx_query_collide;

/* The revision that `params` asks for, by `revision` or by `cursor`. Else it stays as it was. */
enum vx_code vx_query_revision(const struct vx_value *params, uint64_t *revision,
                               struct vx_error *error);

/* The rest is for the readers. */

/* Takes the place at which the parameter `cursor` goes on, and says whether there is one. */
enum vx_code vx_query_cursor(const struct vx_query *query, bool *resumes, struct vx_point *from);

/* Ends the map of a page that starts at `mark` and has `pairs` so far, after a scan that gave
 * `code`: with VX_STOP, at the cell `next`. */
enum vx_code vx_query_end_page(struct vx_query *query, const struct vx_scan *scan,
                               enum vx_code code, struct vx_point next, size_t mark, size_t pairs);

/* The layer or template that the parameters name. Else it stays NULL. */
enum vx_code vx_query_layer(const struct vx_query *query, struct vx_layer **named);

/* Whether a read of `named`, or without it of the world, takes in `layer`. */
static inline bool vx_query_shows(const struct vx_layer *named, const struct vx_layer *layer)
{
    return named ? named == layer : layer->kind == VX_LAYER && layer->fields.visible;
}

/* The parameters `min` and `max`. Without them, everything. */
enum vx_code vx_query_box(const struct vx_query *query, enum vx_presence presence,
                          struct vx_box *box);

/* Scans what the read takes in. */
enum vx_code vx_query_scan(const struct vx_query *query, struct vx_scan *scan, struct vx_box box);

/* query_cells.c: the cell that the read sees at a position, and unless it is air, its layer. */
enum vx_code vx_query_cell(const struct vx_query *query, const struct vx_layer *named,
                           struct vx_point position, const struct vx_layer **layer, vx_cell *cell);

/* query_cells.c: starts the result of `get`. `more` pairs follow. */
void vx_put_cell(struct vx_buf *out, const struct vx_layer *layer, vx_cell cell, size_t more);
