/* cmocka, and the assertions that several tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "doc/error.h"
#include "doc/str.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Declares a test. None of them uses cmocka's state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* Fails with a message. Unlike cmocka's own assertions, the analyzer knows that it ends there. */
#define require(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_ok(call, error) require((call) == VX_OK, "%s: %s", #call, (error)->message)

/* The call gives `code`, with a message that contains `words`. */
#define assert_fails(call, error, code, words)                                                     \
    do {                                                                                           \
        assert_int_equal(call, code);                                                              \
        require(strstr((error)->message, words), "\"%s\" lacks \"%s\"", (error)->message, words);  \
    } while (0)

static inline void assert_same_bytes(struct vx_str actual, struct vx_str expected)
{
    require(vx_str_equal(actual, expected), "%zu bytes \"%.*s\" are not the %zu bytes \"%.*s\"",
            actual.size, VX_QUOTE(actual), expected.size, VX_QUOTE(expected));
}

/* A string literal that may hold NULs. */
#define BYTES(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }
