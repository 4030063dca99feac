#include "cases.h"

#include <inttypes.h>

#include "support/check.h"

#define CASE_ROW(name) {#name, &met.name},

struct cases met;

static const struct {
    const char *name;
    const uint64_t *count;
} rows[] = {CASES(CASE_ROW)};

void print_cases(void)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        print_message("%10" PRIu64 " %s\n", *rows[i].count, rows[i].name);
}

void assert_all_met(void)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        require(*rows[i].count, "no run met the case %s", rows[i].name);
}
