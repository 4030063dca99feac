#include "support/random.h"

#include <inttypes.h>

#include "support/check.h"

/* SplitMix64, whose streams differ well even for neighbouring seeds. */
uint64_t random_next(struct random *random)
{
    uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

unsigned random_below(struct random *random, size_t limit)
{
    return (unsigned)(random_next(random) % limit);
}

int32_t random_between(struct random *random, int32_t min, int32_t max)
{
    return min + (int32_t)random_below(random, (size_t)(max - min) + 1);
}

struct vx_point random_point(struct random *random, struct vx_box box)
{
    struct vx_point point;
    point.x = random_between(random, box.min.x, box.max.x - 1);
    point.y = random_between(random, box.min.y, box.max.y - 1);
    point.z = random_between(random, box.min.z, box.max.z - 1);
    return point;
}

void each_seed(unsigned count, void (*run)(uint64_t seed))
{
    uint64_t first = 1, last = count;
    char *chosen = getenv("VOXSYNC_SEEDS");
    if (chosen) {
        first = strtoull(chosen, &chosen, 10);
        last = *chosen == '-' ? strtoull(chosen + 1, NULL, 10) : first;
    }
    for (uint64_t seed = first; seed <= last; seed++) {
        print_message("VOXSYNC_SEEDS=%" PRIu64 "\n", seed);
        run(seed);
    }
}
