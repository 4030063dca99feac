/* The map from keys to chunks, against a plain array. */
#include "doc/chunk.h"
#include "doc/summary.h"
#include "doc/tree.h"
#include "support/check.h"
#include "support/random.h"

enum {
    SEEDS = 8,
    KEYS = 120,
    KINDS = 3,
    ROUNDS = 30,
};

static struct vx_error error;
static struct vx_work work = {.budget_ns = VX_UNLIMITED, .error = &error};

/* A tree, and the leaf that it should have at each of the keys in play. */
struct version {
    struct vx_part *root;
    struct vx_part *leaves[KEYS];
};

struct play {
    struct random random;
    struct vx_point keys[KEYS];
    struct vx_chunk *kinds[KINDS]; /* Each has one voxel, at the index of its number. */
    struct version now;
};

static size_t place_of(const struct play *play, struct vx_point key, size_t count)
{
    size_t place = 0;
    while (place < count && !vx_point_equal(play->keys[place], key))
        place++;
    return place;
}

/* Keys crowd around the borders of nodes of all heights, and at both ends of their range. */
static struct vx_point some_key(struct random *random)
{
    int32_t border = vx_span_of(random_below(random, VX_MAX_HEIGHT));
    border = one_in(random, 6) ? VX_KEY_LIMIT : border;
    border *= random_between(random, -1, 1);
    return random_point(random,
                        vx_box_intersection(vx_cube(vx_point_all(border - 2), 4), vx_all_keys()));
}

static struct play play_of(uint64_t seed)
{
    struct play play = {.random = {seed}};
    for (size_t count = 0; count < KEYS;) {
        play.keys[count] = some_key(&play.random);
        count += place_of(&play, play.keys[count], count) == count;
    }
    for (unsigned i = 0; i < KINDS; i++) {
        play.kinds[i] = vx_chunk_copy(NULL);
        assert_true(vx_chunk_set(&play.kinds[i], i, vx_cell_of(vx_voxel_of(1, 0), 0)));
    }
    return play;
}

static void play_free(struct play *play)
{
    vx_release(play->now.root);
    for (unsigned i = 0; i < KINDS; i++)
        vx_release(play->kinds[i]);
}

static void put(const struct play *play, struct version *version, size_t place, void *leaf)
{
    assert_ok(vx_tree_put(&version->root, play->keys[place], leaf, &work), &error);
    version->leaves[place] = leaf;
}

static void edit(struct play *play)
{
    unsigned emptiness = 1 + random_below(&play->random, 3);
    for (unsigned edits = random_below(&play->random, KEYS); edits > 0; edits--) {
        size_t place = random_below(&play->random, KEYS);
        struct vx_chunk *leaf = play->kinds[random_below(&play->random, KINDS)];
        put(play, &play->now, place, one_in(&play->random, emptiness) ? NULL : leaf);
    }
}

static struct vx_box some_box(struct play *play)
{
    struct vx_box box = vx_cube(some_key(&play->random), 1);
    return vx_box_union(box, vx_cube(some_key(&play->random), 1));
}

/* What visitors were given, by the place of the key. */
struct visits {
    const struct play *play;
    unsigned counts[KEYS];
    struct vx_part *before[KEYS], *after[KEYS];
};

static enum vx_code note_pair(void *context, struct vx_point key, struct vx_part *before,
                              struct vx_part *after)
{
    struct visits *visits = context;
    size_t place = place_of(visits->play, key, KEYS);
    require(place < KEYS, "a key was never put");
    visits->counts[place]++;
    visits->before[place] = before;
    visits->after[place] = after;
    return VX_OK;
}

static enum vx_code note_leaf(void *context, struct vx_point key, struct vx_part *leaf)
{
    return note_pair(context, key, NULL, leaf);
}

static void assert_holds(const struct play *play, const struct version *version, struct vx_box box)
{
    struct visits visits = {.play = play};
    assert_ok(vx_tree_walk(version->root, box, &work, note_leaf, &visits), &error);
    for (size_t i = 0; i < KEYS; i++) {
        struct vx_part *leaf = NULL;
        assert_ok(vx_tree_get(version->root, play->keys[i], &work, &leaf), &error);
        assert_ptr_equal(leaf, version->leaves[i]);
        bool is_visited = leaf && vx_boxes_meet(box, vx_cube(play->keys[i], 1));
        assert_int_equal(visits.counts[i], is_visited);
        assert_ptr_equal(visits.after[i], is_visited ? leaf : NULL);
        vx_release(leaf);
    }
}

static void compare_versions(uint64_t seed)
{
    struct play play = play_of(seed);
    for (unsigned round = 0; round < ROUNDS; round++) {
        struct version old = play.now;
        vx_retain(old.root);
        edit(&play);
        assert_holds(&play, &play.now, some_box(&play));
        assert_holds(&play, &old, vx_all_keys());

        struct visits visits = {.play = &play};
        assert_ok(vx_tree_diff(old.root, play.now.root, &work, note_pair, &visits), &error);
        for (size_t i = 0; i < KEYS; i++) {
            assert_int_equal(visits.counts[i], old.leaves[i] != play.now.leaves[i]);
            assert_true(!visits.counts[i] || (visits.before[i] == old.leaves[i] &&
                                              visits.after[i] == play.now.leaves[i]));
        }
        vx_release(old.root);
    }
    play_free(&play);
}

TEST(each_version_keeps_its_leaves_and_a_diff_finds_just_the_changes)
{
    each_seed(SEEDS, compare_versions);
}

static void assert_summary(const struct play *play, struct vx_box box)
{
    struct version inside = {0};
    struct vx_summary expected = {0}, actual, fresh;
    for (size_t i = 0; i < KEYS; i++) {
        struct vx_chunk *chunk = (struct vx_chunk *)play->now.leaves[i];
        if (!chunk || !vx_boxes_meet(box, vx_cube(play->keys[i], 1)))
            continue;
        put(play, &inside, i, chunk);
        expected.leaves++;
        expected.keys = vx_box_union(expected.keys, vx_cube(play->keys[i], 1));
        expected.bounds = vx_box_union(
            expected.bounds, vx_box_moved(vx_chunk_bounds(chunk), vx_origin_of(play->keys[i])));
    }
    assert_ok(vx_summarize_box(play->now.root, box, &work, &actual), &error);
    assert_ok(vx_summarize(inside.root, &work, &fresh), &error);
    assert_int_equal(actual.leaves, expected.leaves);
    assert_int_equal(actual.voxels, expected.leaves);
    assert_true(vx_box_equal(actual.keys, expected.keys));
    assert_true(vx_box_equal(actual.bounds, expected.bounds));
    assert_int_equal(actual.hash, fresh.hash);
    vx_release(inside.root);
}

static void summarize_between_edits(uint64_t seed)
{
    struct play play = play_of(seed);
    for (unsigned round = 0; round < ROUNDS; round++) {
        edit(&play);
        assert_summary(&play, some_box(&play));
        assert_summary(&play, vx_all_keys());
        assert_summary(&play, some_box(&play));
    }
    play_free(&play);
}

TEST(summaries_follow_edits_in_place)
{
    each_seed(SEEDS, summarize_between_edits);
}

TEST(removing_leaves_takes_their_nodes_away)
{
    struct play play = play_of(1);
    for (size_t i = 0; i < KEYS; i++)
        put(&play, &play.now, i, play.kinds[0]);
    assert_int_equal(play.now.root->height, VX_MAX_HEIGHT);
    for (size_t i = 1; i < KEYS; i++)
        put(&play, &play.now, i, NULL);
    assert_int_equal(play.now.root->height, 1);
    put(&play, &play.now, 0, NULL);
    assert_null(play.now.root);
    play_free(&play);
}

TEST(only_a_leaf_that_nothing_shares_may_change_in_place)
{
    struct play play = play_of(1);
    struct vx_chunk *leaf = vx_chunk_copy(play.kinds[0]);
    put(&play, &play.now, 0, leaf);
    assert_null(vx_tree_owned(play.now.root, play.keys[0]));
    vx_release(leaf);
    assert_non_null(vx_tree_owned(play.now.root, play.keys[0]));
    struct vx_part *frozen = vx_retain(play.now.root);
    assert_null(vx_tree_owned(play.now.root, play.keys[0]));
    vx_release(frozen);
    play_free(&play);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_version_keeps_its_leaves_and_a_diff_finds_just_the_changes),
        cmocka_unit_test(summaries_follow_edits_in_place),
        cmocka_unit_test(removing_leaves_takes_their_nodes_away),
        cmocka_unit_test(only_a_leaf_that_nothing_shares_may_change_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
