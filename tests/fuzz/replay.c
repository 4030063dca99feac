/* A target as a test, which needs no libFuzzer: it runs the seeds, and the files that it is given.
 */
#include <stdio.h>

#include "fuzz.h"

static unsigned inputs;

void sow(struct vx_buf *seed)
{
    /* In a block of its own size, so that a read past its end is seen. */
    char *copy = malloc(seed->size ? seed->size : 1);
    require(copy && !seed->failed, "out of memory");
    memcpy(copy, seed->size ? seed->bytes : "", seed->size);
    target.run((struct vx_str){copy, seed->size});
    free(copy);
    vx_buf_free(seed);
    inputs++;
}

static void replay_file(const char *path)
{
    struct vx_buf input = {0};
    char piece[4096];
    FILE *file = fopen(path, "rb");
    require(file, "cannot read %s", path);
    for (size_t size = 0; (size = fread(piece, 1, sizeof piece, file));)
        vx_buf_append(&input, piece, size);
    fclose(file);
    sow(&input);
}

int main(int count, char **arguments)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    if (count == 1)
        target.make_seeds();
    for (int i = 1; i < count; i++)
        replay_file(arguments[i]);
    printf("%u inputs\n", inputs);
    return inputs == 0;
}
