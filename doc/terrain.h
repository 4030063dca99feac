/* The generated terrain of a layer.
 *
 * A column is all chunks with one X and Z, and goes by the key with Y = 0. Observing it generates
 * its chunks, once: the layer's tree `observed` then has the generator that did, as a record.
 */
#pragma once

#include "doc/area.h"

/* Columns of one layer. */
struct vx_plot {
    uint32_t handle;
    struct vx_box columns;
};

/* The columns that a box of the world touches, less those whose terrain would leave the world. */
struct vx_box vx_columns_of(const struct vx_layer *layer, struct vx_box box);

enum vx_code vx_count_unobserved(const struct vx_layer *layer, struct vx_box columns,
                                 struct vx_work *work, double *count);

/* VX_TOO_LARGE if one submit may not observe so many. */
enum vx_code vx_check_new_columns(double count, struct vx_error *error);

/* Observes columns with the layer's generator, which fills only air. `fresh` is the box around
 * those that it had to. A failure may leave some half done. */
enum vx_code vx_observe(struct vx_layer *layer, struct vx_box columns, struct vx_work *work,
                        struct vx_box *fresh);

/* Whether a key means the same place in two versions of a layer. */
static inline bool vx_same_frame(const struct vx_layer *a, const struct vx_layer *b)
{
    return a->era == b->era && vx_point_equal(a->anchor, b->anchor);
}

/* Whether they would generate the same at each place of the world. */
static inline bool vx_same_generation(const struct vx_layer *a, const struct vx_layer *b)
{
    return vx_str_equal(a->fields.generator, b->fields.generator) && vx_same_frame(a, b) &&
           vx_point_equal(a->fields.position, b->fields.position);
}

/* Observes those of `columns` that another version of the layer has, each with the generator that
 * it had there, if both are in the same frame. That takes generation out of their difference. */
enum vx_code vx_observe_as(struct vx_layer *layer, const struct vx_layer *other,
                           struct vx_box columns, struct vx_work *work);

/* Fills `plots` with the columns that `after` has observed and `before` could observe just so,
 * unless they are more than a submit may. */
enum vx_code vx_list_new_plots(const struct vx_doc *before, const struct vx_doc *after,
                               struct vx_work *work, struct vx_buf *plots);

/* Gives the layer these observed columns, and retains them. */
void vx_set_observed(struct vx_layer *layer, struct vx_part *observed);

/* Finds the unobserved columns nearest to the centre of a box of the world, a few dozen at most.
 * The plot is empty if there are none within the limit of an area. */
enum vx_code vx_find_unobserved(const struct vx_doc *doc, struct vx_box box, struct vx_work *work,
                                struct vx_plot *plot);

/* Whether a box touches columns past that limit. */
bool vx_clips_terrain(const struct vx_doc *doc, struct vx_box box);

/* Whether a layer of `after` has a generator that may find work where `before` had none. A `before`
 * of NULL has no layers. */
bool vx_has_new_terrain(const struct vx_doc *before, const struct vx_doc *after);
