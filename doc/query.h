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

vx_reader vx_query_info, vx_query_get, vx_query_read, vx_query_count, vx_query_digest;

/* The revision that `params` asks for, by `revision` or by `cursor`. Else it stays as it was. */
enum vx_code vx_query_revision(const struct vx_value *params, uint64_t *revision,
                               struct vx_error *error);

/* The rest is for the readers. */

/* Takes the place at which the parameter `cursor` goes on, and says whether there is one. */
enum vx_code vx_query_cursor(const struct vx_query *query, bool *resumes, struct vx_point *from);

/* Writes the pair `cursor`. */
void vx_query_put_cursor(struct vx_query *query, struct vx_point from);

/* Scans the layer that the parameter `layerId` names, or else the visible ones. */
enum vx_code vx_query_scan(const struct vx_query *query, struct vx_scan *scan, struct vx_box box);
