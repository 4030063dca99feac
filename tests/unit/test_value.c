/* Values in both spellings, and errors. */
#include "doc/pack.h"
#include "support/check.h"
#include "support/random.h"
#include "support/text.h"
#include "sync/json.h"
#include "sync/spelling.h"

static struct vx_error error;
static struct vx_arena arena;
static struct vx_value value;

static enum vx_code decode(enum vx_spelling spelling, struct vx_str input)
{
    vx_arena_reset(&arena);
    return vx_decode(spelling, input, &arena, &value, &error);
}

static struct vx_buf msgpack_of(const char *json)
{
    struct vx_buf text = {0}, packed = {0};
    print(&text, "%s", json);
    assert_ok(decode(VX_JSON, vx_buf_str(&text)), &error);
    vx_put_value(&packed, &value);
    vx_buf_free(&text);
    return packed;
}

static const char sample[] = "{'a':[null,true,false,0,-1,127,128,-33,65536,-2147483649,"
                             "9007199254740991,0.5],'b':'é\\u0000\\n','c':{'':[]}}";

TEST(a_value_survives_the_way_through_both_spellings)
{
    struct vx_buf packed = msgpack_of(sample);
    assert_ok(decode(VX_MSGPACK, vx_buf_str(&packed)), &error);
    assert_json(&value, sample);
    vx_buf_free(&packed);
}

TEST(equal_values_give_equal_bytes)
{
    struct vx_buf first = msgpack_of("{'b':{'y':1.0,'x':2e0},'a':-0.0}");
    struct vx_buf second = msgpack_of("{'a':0,'b':{'x':2,'y':1}}");
    assert_same_bytes(vx_buf_str(&first), vx_buf_str(&second));
    vx_buf_free(&first);
    vx_buf_free(&second);
}

TEST(what_javascript_encoders_write_is_understood)
{
    static const struct {
        struct vx_str msgpack;
        const char *json;
    } cases[] = {
        {BYTES("\xcb\x40\x08\0\0\0\0\0\0"), "3"},
        {BYTES("\xca\x3f\x00\0\0"), "0.5"},
        {BYTES("\xd4\0\0"), "null"},
        {BYTES("\xc4\4\0\1\2\xff"), "'AAEC/w=='"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(decode(VX_MSGPACK, cases[i].msgpack), &error);
        assert_json(&value, cases[i].json);
    }
}

TEST(malformed_input_is_refused_with_the_cause)
{
    static const struct {
        enum vx_spelling spelling;
        struct vx_str input;
        const char *cause;
    } cases[] = {
        {VX_MSGPACK, BYTES(""), "empty"},
        {VX_MSGPACK, BYTES("\xc1"), "no such type"},
        {VX_MSGPACK, BYTES("\1\1"), "1 bytes follow"},
        {VX_MSGPACK, BYTES("\xa5hi"), "ends inside"},
        {VX_MSGPACK, BYTES("\xdd\xff\xff\xff\xff"), "claims more items"},
        {VX_MSGPACK, BYTES("\x81\1\1"), "key is not a string"},
        {VX_MSGPACK, BYTES("\x82\xa1k\1\xa1k\2"), "\"k\" is repeated"},
        {VX_MSGPACK, BYTES("\xa2\xc0\x80"), "not UTF-8"},
        {VX_MSGPACK, BYTES("\xca\x7f\xc0\0\0"), "not finite"},
        {VX_MSGPACK, BYTES("\xd4\5\0"), "extension"},
        {VX_JSON, BYTES(""), "bad JSON"},
        {VX_JSON, BYTES("[1,]"), "at byte 4"},
        {VX_JSON, BYTES("{\"k\":1,\"k\":2}"), "duplicate"},
        {VX_JSON, BYTES("\"\xff\""), "bad JSON"},
        {VX_JSON, BYTES("1e999"), "bad JSON"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(decode(cases[i].spelling, cases[i].input), &error, VX_INVALID, cases[i].cause);
}

TEST(a_repeated_key_is_found_in_a_large_map)
{
    struct vx_buf map = {0};
    vx_put_map(&map, 27);
    for (unsigned i = 0; i < 27; i++)
        vx_put_nil(vx_key(&map, (char[]){(char)('a' + i % 26), '\0'}));
    assert_fails(decode(VX_MSGPACK, vx_buf_str(&map)), &error, VX_INVALID, "\"a\" is repeated");
    vx_buf_free(&map);
}

static enum vx_code decode_nested(enum vx_spelling spelling, unsigned depth)
{
    struct vx_buf input = {0};
    for (unsigned i = 0; i < depth; i++)
        vx_buf_append(&input, spelling == VX_JSON ? "[" : "\x91", 1);
    vx_buf_append(&input, "0", 1); /* A number in both spellings. */
    for (unsigned i = 0; spelling == VX_JSON && i < depth; i++)
        vx_buf_append(&input, "]", 1);
    enum vx_code code = decode(spelling, vx_buf_str(&input));
    vx_buf_free(&input);
    return code;
}

TEST(nesting_has_the_same_limit_in_both_spellings)
{
    for (enum vx_spelling spelling = VX_MSGPACK; spelling <= VX_JSON; spelling++) {
        assert_ok(decode_nested(spelling, VX_MAX_NESTING), &error);
        assert_int_equal(vx_value_depth(&value), VX_MAX_NESTING);
        assert_int_equal(decode_nested(spelling, VX_MAX_NESTING + 1), VX_TOO_LARGE);
        assert_int_equal(decode_nested(spelling, 100000), VX_TOO_LARGE);
    }
}

static void garble(uint64_t seed)
{
    struct random random = {seed};
    struct vx_buf packed = msgpack_of(sample), json = {0};
    for (unsigned i = 0; i < 5000; i++) {
        char *byte = &packed.bytes[random_below(&random, packed.size)], was = *byte;
        *byte = (char)random_next(&random);
        enum vx_code code = decode(VX_MSGPACK, vx_buf_str(&packed));
        assert_true(code == VX_OK || vx_is_refusal(code));
        if (code == VX_OK) {
            vx_buf_reset(&json);
            vx_put_json(&json, &value);
            assert_false(json.failed);
        }
        *byte = was;
    }
    vx_buf_free(&packed);
    vx_buf_free(&json);
}

TEST(garbled_input_is_refused_or_can_be_passed_on_as_json)
{
    each_seed(2, garble);
}

TEST(a_refusal_gains_its_place_on_the_way_up)
{
    enum vx_code code = vx_fail_at(&error, "y", VX_INVALID, "expected an integer");
    code = vx_within_item(vx_within(code, &error, "position"), &error, "commands", 2);
    assert_int_equal(code, VX_INVALID);
    assert_string_equal(error.message, "commands[2].position.y: expected an integer");
}

TEST(passing_trouble_blames_no_field)
{
    assert_int_equal(vx_within(vx_out_of_memory(&error), &error, "position"), VX_BUSY);
    assert_string_equal(error.message, "out of memory");
}

TEST(a_message_is_one_line_of_whole_characters)
{
    vx_error_set(&error, VX_INVALID, "a\nb \xc3\xa9 \xe2\x82");
    assert_string_equal(error.message, "a?b \xc3\xa9 ??");
    vx_error_set(&error, VX_INVALID, "%*s\xc3\xa9", VX_MESSAGE_SIZE - 2, "");
    assert_string_equal(error.message + VX_MESSAGE_SIZE - 3, " ?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_survives_the_way_through_both_spellings),
        cmocka_unit_test(equal_values_give_equal_bytes),
        cmocka_unit_test(what_javascript_encoders_write_is_understood),
        cmocka_unit_test(malformed_input_is_refused_with_the_cause),
        cmocka_unit_test(a_repeated_key_is_found_in_a_large_map),
        cmocka_unit_test(nesting_has_the_same_limit_in_both_spellings),
        cmocka_unit_test(garbled_input_is_refused_or_can_be_passed_on_as_json),
        cmocka_unit_test(a_refusal_gains_its_place_on_the_way_up),
        cmocka_unit_test(passing_trouble_blames_no_field),
        cmocka_unit_test(a_message_is_one_line_of_whole_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
