/* What faces show: tiles, colours, materials and ambient occlusion. */
#include "doc/transform.h"
#include "support/mesh_world.h"

enum {
    BLOCK = 3 << 16 | 1
};

static const struct vx_point origin = {0, 0, 0};
/* Right, left, top, bottom, front and back. */
static const struct vx_point ways[] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                       {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};

struct sample {
    struct document world;
    struct picture picture;
};

/* One voxel at the origin, whose block has these fields. */
static struct sample sample_of(const char *fields, unsigned transform)
{
    struct sample sample = {.world = document_new()};
    submit(&sample.world, ADD_LAYER("a") "," DEFINE(",%s"), BLOCK, fields);
    put(&sample.world, 'a', origin, BLOCK, transform);
    sample.picture = picture_of(&sample.world, (struct vx_mesh_options){0});
    require(sample.picture.end > sample.picture.triangles, "nothing is drawn");
    return sample;
}

static void sample_free(struct sample *sample)
{
    picture_free(&sample->picture);
    document_free(&sample->world);
}

static struct vx_point normal_of(const struct vx_vertex *vertex)
{
    const int8_t *normal = vertex->normal;
    return (struct vx_point){normal[0] / 127, normal[1] / 127, normal[2] / 127};
}

/* In half cells from the centre of the cell at the origin. */
static struct vx_point offset_of(const struct vx_vertex *vertex)
{
    const float *at = vertex->position;
    return (struct vx_point){(int32_t)(2 * at[0]) - 1, (int32_t)(2 * at[1]) - 1,
                             (int32_t)(2 * at[2]) - 1};
}

static const struct vx_vertex *vertex_at(const struct picture *picture, struct vx_point normal,
                                         struct vx_point offset)
{
    for (const struct triangle *triangle = picture->triangles; triangle < picture->end; triangle++)
        for (const struct vx_vertex *at = triangle->corners; at < triangle->corners + 3; at++)
            if (vx_point_equal(normal_of(at), normal) && vx_point_equal(offset_of(at), offset))
                return at;
    require(false, "no vertex at %d, %d, %d", XYZ(offset));
}

static void assert_pair(const float pair[2], float first, float second)
{
    require(pair[0] == first && pair[1] == second, "%g, %g is not %g, %g", pair[0], pair[1], first,
            second);
}

static void assert_side_tiles(const char *fields, const float columns[6])
{
    struct sample sample = sample_of(fields, 0);
    for (size_t side = 0; side < COUNT_OF(ways); side++) {
        struct vx_point corner = vx_point_all(side % 2 ? -1 : 1);
        assert_pair(vertex_at(&sample.picture, ways[side], corner)->tile, columns[side], 7);
    }
    sample_free(&sample);
}

TEST(a_side_takes_its_tile_by_name_or_number_in_either_form_or_else_the_default)
{
    assert_side_tiles("'faceTextures':{'right':[0,7],'left':[1,7],'top':[2,7],'bottom':[3,7],"
                      "'front':{'col':4,'row':7},'back':{'col':5,'row':7}}",
                      (const float[]){0, 1, 2, 3, 4, 5});
    assert_side_tiles("'faceTextures':{'2':[2,7],'5':[5,7]},'defaultTexture':[9,7]",
                      (const float[]){9, 9, 2, 9, 9, 5});
}

TEST(a_step_has_its_own_slot_and_else_that_of_its_side)
{
    struct sample stair =
        sample_of("'shapeId':'stair','faceTextures':{'top':[1,0],'top.1':[2,0],'back':[3,0]}", 0);
    assert_pair(vertex_at(&stair.picture, ways[2], (struct vx_point){1, 1, 0})->tile, 1, 0);
    assert_pair(vertex_at(&stair.picture, ways[2], (struct vx_point){1, 0, 0})->tile, 2, 0);
    assert_pair(vertex_at(&stair.picture, ways[5], (struct vx_point){1, 1, 0})->tile, 3, 0);
    sample_free(&stair);
}

TEST(a_tile_stands_upright_on_each_wall_and_turns_clockwise_by_its_rotation)
{
    static const struct vx_point top_lefts[] = {
        {1, 1, 1}, {-1, 1, -1}, {1, 1, 1}, {1, -1, -1}, {-1, 1, 1}, {1, 1, -1},
    };
    /* The corner of the tile that each rotation brings to the top left. */
    static const float uvs[4][2] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
    for (unsigned rotation = 0; rotation < 4; rotation++) {
        struct vx_buf fields = {0};
        print(&fields, "'defaultTexture':{'col':0,'row':0,'rotation':%u}", rotation);
        struct sample sample = sample_of(fields.bytes, 0);
        for (size_t side = 0; side < COUNT_OF(ways); side++)
            assert_pair(vertex_at(&sample.picture, ways[side], top_lefts[side])->uv,
                        uvs[rotation][0], uvs[rotation][1]);
        const float *next = uvs[(rotation + 3) % 4];
        assert_pair(vertex_at(&sample.picture, ways[4], vx_point_all(1))->uv, next[0], next[1]);
        sample_free(&sample);
        vx_buf_free(&fields);
    }
}

TEST(a_partial_face_shows_its_part_of_the_tile)
{
    struct sample slab = sample_of("'shapeId':'slabBottom','defaultTexture':[0,0]", 0);
    assert_pair(vertex_at(&slab.picture, ways[4], (struct vx_point){-1, 0, 1})->uv, 0, 0.5F);
    assert_pair(vertex_at(&slab.picture, ways[4], (struct vx_point){1, -1, 1})->uv, 1, 1);
    sample_free(&slab);
}

TEST(textures_turn_and_mirror_with_the_voxel)
{
    const char *fields = "'shapeId':'stair','faceTextures':{'right':[1,0],'left':[2,0],'top':[3,0],"
                         "'bottom':[4,0],'front':[5,0],'back':{'col':6,'row':0,'rotation':1}}";
    struct sample plain = sample_of(fields, 0);
    for (unsigned transform = 1; transform <= VX_MAX_TRANSFORM; transform++) {
        struct sample turned = sample_of(fields, transform);
        for (const struct triangle *triangle = plain.picture.triangles;
             triangle < plain.picture.end; triangle++)
            for (const struct vx_vertex *at = triangle->corners; at < triangle->corners + 3; at++) {
                const struct vx_vertex *moved =
                    vertex_at(&turned.picture, vx_turn(transform, normal_of(at)),
                              vx_turn(transform, offset_of(at)));
                assert_pair(moved->tile, at->tile[0], at->tile[1]);
                assert_pair(moved->uv, at->uv[0], at->uv[1]);
            }
        sample_free(&turned);
    }
    sample_free(&plain);
}

static void assert_color(const char *fields, const char *bytes)
{
    struct sample sample = sample_of(fields, 0);
    for (const struct triangle *triangle = sample.picture.triangles; triangle < sample.picture.end;
         triangle++) {
        assert_memory_equal(triangle->corners[1].color, bytes, 4);
        assert_false(triangle->material->textured);
    }
    sample_free(&sample);
}

TEST(vertices_have_the_colour_of_their_block_or_white)
{
    assert_color("'color':'#12aB9f'", "\x12\xab\x9f\xff");
    assert_color("'color':'#01020380'", "\x01\x02\x03\x80");
    assert_color("'collidable':true", "\xff\xff\xff\xff");
}

static void assert_surface(const char *fields, unsigned mode, float cutoff, bool double_sided)
{
    struct sample sample = sample_of(fields, 0);
    const struct vx_material *material = sample.picture.triangles[0].material;
    assert_int_equal(material->alpha_mode, mode);
    assert_true(material->alpha_cutoff == cutoff);
    assert_int_equal(material->double_sided, double_sided);
    sample_free(&sample);
}

TEST(a_material_has_the_alpha_and_the_sides_of_its_block_or_their_defaults)
{
    assert_surface("'alphaCutoff':0.5", VX_ALPHA_OPAQUE, 0, false);
    assert_surface("'side':'double'", VX_ALPHA_OPAQUE, 0, true);
    assert_surface("'alphaMode':'mask'", VX_ALPHA_MASK, 0.1F, true);
    assert_surface("'alphaMode':'mask','alphaCutoff':0.5,'side':'front'", VX_ALPHA_MASK, 0.5F,
                   false);
    assert_surface("'alphaMode':'blend'", VX_ALPHA_BLEND, 0, true);
}

TEST(a_material_names_its_groups_and_the_atlas_of_each_face)
{
    struct sample sample = sample_of("'materialGroup':'metal','blendGroup':'soil','defaultTexture':"
                                     "[0,0],'faceTextures':{'top':{'col':1,'row':0,'size':8,"
                                     "'blocksetId':'town'}}",
                                     0);
    for (const struct triangle *triangle = sample.picture.triangles; triangle < sample.picture.end;
         triangle++) {
        const struct vx_material *material = triangle->material;
        bool is_top = triangle->corners[0].normal[1] > 0;
        assert_true(material->textured);
        assert_same_bytes(material->material_group, vx_str("metal"));
        assert_same_bytes(material->blend_group, vx_str("soil"));
        assert_same_bytes(material->blockset, vx_str(is_top ? "town" : ""));
        assert_int_equal(material->blockset_slot, is_top ? 0 : 3);
        assert_int_equal(material->tile_texels, is_top ? 8 : 0);
    }
    sample_free(&sample);
}

TEST(blocks_that_differ_only_in_shape_tile_or_colour_share_a_material)
{
    struct document world = world_new();
    for (int32_t block = STONE; block <= LEAVES; block++)
        put(&world, 'a', (struct vx_point){block, 0, 0}, (unsigned)block, 0);
    struct picture picture = picture_of(&world, (struct vx_mesh_options){0});
    assert_true(picture.end > picture.triangles);
    for (const struct triangle *triangle = picture.triangles; triangle < picture.end; triangle++)
        assert_int_equal(triangle->material == picture.triangles[0].material,
                         block_in(triangle) != LEAVES);
    picture_free(&picture);
    document_free(&world);
}

/* That of the low corner of the top of the voxel at the origin. */
static void assert_occlusion(struct document *world, bool occlusion, unsigned expected)
{
    struct picture picture = picture_of(world, (struct vx_mesh_options){.occlusion = occlusion});
    assert_int_equal(vertex_at(&picture, ways[2], (struct vx_point){-1, 1, -1})->occlusion,
                     expected);
    assert_int_equal(vertex_at(&picture, ways[2], vx_point_all(1))->occlusion, 0);
    picture_free(&picture);
}

TEST(solid_cells_of_any_layer_darken_the_corners_that_they_touch)
{
    struct document world = world_new();
    put(&world, 'a', origin, STONE, 0);
    put(&world, 'a', (struct vx_point){0, 1, -1}, GLASS, 0);
    assert_occlusion(&world, true, 0);
    put(&world, 'b', (struct vx_point){-1, 1, -1}, STONE, 0);
    assert_occlusion(&world, true, 85);
    put(&world, 'a', (struct vx_point){-1, 1, 0}, STONE, 0);
    assert_occlusion(&world, true, 170);
    put(&world, 'c', (struct vx_point){0, 1, -1}, STONE, 0);
    set_options(&world, 'b', "'visible':false");
    assert_occlusion(&world, true, 255);
    assert_occlusion(&world, false, 0);
    document_free(&world);
}

TEST(the_shade_of_one_corner_stays_in_one_triangle_whichever_corner_it_is)
{
    for (unsigned turns = 0; turns < 4; turns++) {
        struct document world = world_new();
        put(&world, 'a', origin, STONE, 0);
        put(&world, 'a', vx_turn(turns, vx_point_all(1)), UNDEFINED, 0);
        struct picture picture = picture_of(&world, (struct vx_mesh_options){.occlusion = true});
        unsigned shaded = 0;
        for (const struct triangle *triangle = picture.triangles; triangle < picture.end;
             triangle++)
            for (const struct vx_vertex *at = triangle->corners; at < triangle->corners + 3; at++)
                shaded += block_in(triangle) == STONE && at->normal[1] > 0 && at->occlusion;
        assert_int_equal(shaded, 1);
        picture_free(&picture);
        document_free(&world);
    }
}

TEST(a_slope_is_shaded_at_its_foot_and_not_at_its_crest)
{
    for (unsigned transform = 0; transform <= 16; transform += 16) {
        struct sample sample = sample_of("'shapeId':'ramp'", transform);
        put(&sample.world, 'a', (struct vx_point){0, 0, 1}, UNDEFINED, 0);
        put(&sample.world, 'a', (struct vx_point){1, 0, 0}, UNDEFINED, 0);
        struct picture picture =
            picture_of(&sample.world, (struct vx_mesh_options){.occlusion = true});
        unsigned darkest[2] = {0};
        for (const struct triangle *triangle = picture.triangles; triangle < picture.end;
             triangle++)
            for (const struct vx_vertex *at = triangle->corners; at < triangle->corners + 3; at++)
                if (at->normal[1] && at->normal[2] && at->occlusion > darkest[at->position[2] > 0])
                    darkest[at->position[2] > 0] = at->occlusion;
        assert_int_equal(darkest[0], 85);
        assert_int_equal(darkest[1], 0);
        picture_free(&picture);
        picture_free(&sample.picture);
        document_free(&sample.world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_side_takes_its_tile_by_name_or_number_in_either_form_or_else_the_default),
        cmocka_unit_test(a_step_has_its_own_slot_and_else_that_of_its_side),
        cmocka_unit_test(a_tile_stands_upright_on_each_wall_and_turns_clockwise_by_its_rotation),
        cmocka_unit_test(a_partial_face_shows_its_part_of_the_tile),
        cmocka_unit_test(textures_turn_and_mirror_with_the_voxel),
        cmocka_unit_test(vertices_have_the_colour_of_their_block_or_white),
        cmocka_unit_test(a_material_has_the_alpha_and_the_sides_of_its_block_or_their_defaults),
        cmocka_unit_test(a_material_names_its_groups_and_the_atlas_of_each_face),
        cmocka_unit_test(blocks_that_differ_only_in_shape_tile_or_colour_share_a_material),
        cmocka_unit_test(solid_cells_of_any_layer_darken_the_corners_that_they_touch),
        cmocka_unit_test(the_shade_of_one_corner_stays_in_one_triangle_whichever_corner_it_is),
        cmocka_unit_test(a_slope_is_shaded_at_its_foot_and_not_at_its_crest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
