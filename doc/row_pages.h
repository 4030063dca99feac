/* Numbered pages of rows, kept as the leaves of a tree. Tables are built on them.
 *
 * A page is a record of rows by ascending place. A row is its place in 4 bytes, the size of its id
 * in 2 and that of its bytes in 4, all little-endian, and then the id and the bytes.
 */
#pragma once

#include "doc/work.h"

struct vx_row {
    uint32_t place;
    struct vx_str id; /* `bytes` is NULL where there is no such row. */
    struct vx_str bytes;
};

/* Takes the next row off the rest of a page. It points into the page. */
bool vx_page_next(struct vx_str *rest, struct vx_row *row);

/* Gives a reference to the page that a leaf stands for. NULL stays NULL. */
enum vx_code vx_load_page(struct vx_part *leaf, struct vx_work *work, struct vx_record **page);

/* Gives a reference to a page, or NULL. */
enum vx_code vx_page_get(struct vx_part *tree, uint32_t number, struct vx_work *work,
                         struct vx_record **page);

/* The same for the nearest page from `number` on, upwards or downwards. */
enum vx_code vx_page_seek(struct vx_part *tree, uint32_t number, bool upwards, struct vx_work *work,
                          struct vx_record **page);

/* Takes the row that has the id or the place of `row` out of a page, and puts `row` in unless
 * `removes`. */
enum vx_code vx_page_put(struct vx_part **tree, uint32_t number, struct vx_row row, bool by_id,
                         bool removes, struct vx_work *work);
