/* A target as libFuzzer calls it. Its seeds are written to the first folder among the arguments. */
#include <stdio.h>
#include <sys/stat.h>

#include "fuzz.h"
#include "mutate.h"
#include "storage/files.h"

static const char *corpus;

void sow(struct vx_buf *seed)
{
    static unsigned count;
    FILE *file = fopen(vx_path(corpus, "seed-%u", count++).text, "wb");
    require(file && fwrite(seed->bytes, 1, seed->size, file) == seed->size && fclose(file) == 0,
            "cannot write a seed to %s", corpus);
    vx_buf_free(seed);
}

/* libFuzzer looks these up by their names, and gives them their types. */
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-non-const-parameter)
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    struct stat status;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    for (int i = 1; i < *count && !corpus; i++)
        if (stat((*arguments)[i], &status) == 0 && S_ISDIR(status.st_mode))
            corpus = (*arguments)[i];
    if (corpus)
        target.make_seeds();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target.run((struct vx_str){(const char *)bytes, size});
    return 0;
}

/* Gives the size of the variation that it has put in `out`, or 0. */
static size_t vary(struct vx_str input, struct vx_str other, uint8_t *out, size_t limit,
                   unsigned seed)
{
    struct vx_buf varied = {0};
    if (target.takes_scripts)
        mutate_script(input, other, &(struct random){seed}, &varied);
    size_t size = varied.size <= limit ? varied.size : 0;
    if (size)
        memcpy(out, varied.bytes, size);
    vx_buf_free(&varied);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t limit, unsigned seed)
{
    struct vx_str input = {(const char *)bytes, size};
    size_t varied = seed % 3 ? vary(input, input, bytes, limit, seed) : 0;
    return varied ? varied : LLVMFuzzerMutate(bytes, size, limit);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *bytes, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t limit, unsigned seed)
{
    return vary((struct vx_str){(const char *)bytes, size},
                (struct vx_str){(const char *)other, other_size}, out, limit, seed);
}
// NOLINTEND(readability-non-const-parameter)
#pragma GCC visibility pop
