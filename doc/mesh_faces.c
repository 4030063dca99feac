#include "doc/mesh_faces.h"

enum {
    SHADE_BITS = 8 /* A mark holds the shade, and above it the palette entry plus 1. */
};

/* From a cell's index to the next cell's along each axis, as a shift. */
static const unsigned index_shifts[3] = {0, 2 * VX_CHUNK_SHIFT, VX_CHUNK_SHIFT};

static struct vx_mesh_piece piece_of(struct vx_mesh_face face, unsigned index, unsigned shade)
{
    return (struct vx_mesh_piece){face.polygon,
                                  &face.block->paints[face.polygon->slot],
                                  (uint16_t)index,
                                  {1, 1, 1},
                                  (uint8_t)shade};
}

static unsigned shade_of(const struct vx_mesh_space *space, int spot, struct vx_mesh_face face,
                         struct vx_mesh_options options)
{
    return options.occlusion ? vx_mesh_space_shade(space, spot, face.polygon) : 0;
}

/* Gives the number of squares that now wait. */
static unsigned mark_squares(struct vx_mesh_faces *faces, const struct vx_mesh_space *space,
                             unsigned side, struct vx_mesh_options options)
{
    unsigned count = 0;
    for (unsigned row = 0; row < VX_CHUNK_CELLS; row += VX_CHUNK_EDGE) {
        int spot = vx_spot_of(vx_point_at(row));
        unsigned open = ~vx_spot_bits(space->solid, spot + vx_spot_step(side));
        unsigned rest =
            (vx_spot_bits(space->drawn, spot) & open) | vx_spot_bits(space->shaped, spot);
        for (; rest; rest &= rest - 1) {
            int x = __builtin_ctz(rest);
            unsigned index = row + (unsigned)x, entry = vx_chunk_entry(space->chunk, index);
            struct vx_mesh_face face = space->palette[entry]->squares[side];
            if (!face.polygon || vx_mesh_space_covers(space, spot + x, face))
                continue;
            faces->marks[index] =
                (entry + 1) << SHADE_BITS | shade_of(space, spot + x, face, options);
            faces->waiting[count++] = (uint16_t)index;
        }
    }
    return count;
}

/* Takes the next `width` squares along `axis` if they all have this mark. */
static bool take_strip(uint32_t *marks, unsigned axis, unsigned width, uint32_t mark)
{
    for (unsigned i = 0; i < width; i++)
        if (marks[i << index_shifts[axis]] != mark)
            return false;
    for (unsigned i = 0; i < width; i++)
        marks[i << index_shifts[axis]] = 0;
    return true;
}

/* Adds strips along `axis` that are as wide as the piece is along `other`. */
static void stretch(struct vx_mesh_piece *piece, uint32_t *marks, uint32_t mark, unsigned axis,
                    unsigned other)
{
    unsigned shift = index_shifts[axis], length = 1;
    unsigned room = VX_CHUNK_EDGE - (piece->index >> shift & (VX_CHUNK_EDGE - 1));
    while (length < room &&
           take_strip(&marks[piece->index + (length << shift)], other, piece->extent[other], mark))
        length++;
    piece->extent[axis] = (uint8_t)length;
}

static void add_squares(struct vx_mesh_faces *faces, const struct vx_mesh_space *space,
                        unsigned side, struct vx_mesh_options options)
{
    unsigned count = mark_squares(faces, space, side, options);
    for (unsigned i = 0; i < count; i++) {
        unsigned index = faces->waiting[i];
        uint32_t mark = faces->marks[index];
        if (!mark)
            continue;
        faces->marks[index] = 0;
        const struct vx_mesh_cell *cell = space->palette[(mark >> SHADE_BITS) - 1];
        struct vx_mesh_piece piece = piece_of(cell->squares[side], index, (uint8_t)mark);
        /* Stretching a piece would also stretch any change in its shade. */
        if (options.greedy && (piece.shade & 0x33) == (piece.shade >> 2 & 0x33))
            stretch(&piece, faces->marks, mark, vx_across(side), vx_along(side));
        if (options.greedy && (piece.shade & 0x0f) == piece.shade >> 4)
            stretch(&piece, faces->marks, mark, vx_along(side), vx_across(side));
        vx_buf_append(&faces->pieces, &piece, sizeof piece);
    }
}

static void add_others(struct vx_mesh_faces *faces, const struct vx_mesh_space *space,
                       unsigned index, struct vx_mesh_options options)
{
    const struct vx_mesh_cell *cell = space->palette[vx_chunk_entry(space->chunk, index)];
    int spot = vx_spot_of(vx_point_at(index));
    for (unsigned i = 0; i < cell->other_count; i++) {
        struct vx_mesh_face face = cell->others[i];
        if (vx_mesh_space_covers(space, spot, face))
            continue;
        struct vx_mesh_piece piece = piece_of(face, index, shade_of(space, spot, face, options));
        vx_buf_append(&faces->pieces, &piece, sizeof piece);
    }
}

void vx_mesh_find_faces(struct vx_mesh_faces *faces, const struct vx_mesh_space *space,
                        struct vx_mesh_options options)
{
    vx_buf_reset(&faces->pieces);
    for (unsigned side = 0; side < VX_SIDES; side++)
        add_squares(faces, space, side, options);
    for (unsigned row = 0; row < VX_CHUNK_CELLS; row += VX_CHUNK_EDGE) {
        unsigned rest = vx_spot_bits(space->shaped, vx_spot_of(vx_point_at(row)));
        for (; rest; rest &= rest - 1)
            add_others(faces, space, row + (unsigned)__builtin_ctz(rest), options);
    }
}
