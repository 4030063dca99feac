#include "doc/rank.h"

static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

enum {
    BASE = sizeof digits - 1
};

/* The digit at a place of a valid rank, or 0 past its end. */
static int digit_at(struct vx_str rank, size_t place)
{
    const char *found = place < rank.size ? memchr(digits, rank.bytes[place], BASE) : NULL;
    return found ? (int)(found - digits) : 0;
}

enum vx_code vx_get_rank(const struct vx_value *map, enum vx_presence presence, struct vx_str *rank,
                         struct vx_error *error)
{
    struct vx_str text = {0};
    VX_TRY(vx_get_str(map, "rank", presence, &text, error));
    if (!text.bytes)
        return VX_OK;
    bool valid = text.size && text.size <= VX_MAX_RANK_BYTES && text.bytes[text.size - 1] != '0';
    for (size_t place = 0; valid && place < text.size; place++)
        valid = memchr(digits, text.bytes[place], BASE);
    if (!valid)
        return vx_fail_at(error, "rank", VX_INVALID,
                          "expected 1 to %d of 0-9A-Za-z that do not end in 0", VX_MAX_RANK_BYTES);
    *rank = text;
    return VX_OK;
}

enum vx_code vx_rank_between(struct vx_str low, struct vx_str high, char space[VX_MAX_RANK_BYTES],
                             struct vx_str *rank, struct vx_error *error)
{
    if (low.size && vx_str_equal(low, high)) {
        *rank = low;
        return VX_OK;
    }
    /* On top of a stack, small steps keep ranks short; elsewhere, halving does. */
    bool on_top = low.size && !high.size, bounded = high.size > 0;
    for (size_t place = 0; place < VX_MAX_RANK_BYTES; place++) {
        int below = digit_at(low, place), above = bounded ? digit_at(high, place) : BASE;
        if (above - below > 1) {
            space[place] = digits[on_top ? below + 1 : (below + above) / 2];
            *rank = (struct vx_str){space, place + 1};
            return VX_OK;
        }
        space[place] = digits[below];
        bounded = bounded && above == below;
    }
    return vx_fail_at(error, "rank", VX_TOO_LARGE, "no rank is left there, so give one");
}
