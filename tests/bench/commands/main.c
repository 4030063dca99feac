/* Times commands on one scene, and prints a line of JSON for each. docs/performance.md describes
 * the method. */
#include <inttypes.h>

#include "doc/pack.h"
#include "must.h"
#include "storage/compression.h"
#include "trial.h"

#define USAGE "usage: voxsync-commands CONTENT VOXELS [--export FOLDER | --only CASE]"

static struct vx_source source = {.deflate = vx_deflate, .inflate = vx_inflate_foreign};
static struct vx_error error;
struct vx_work bench_work;

static void write_file(const char *folder, unsigned number, struct vx_str bytes)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%u.msgpack", folder, number);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes.bytes, bytes.size, 1, file) == 1 && fclose(file) == 0,
            "cannot write to the folder");
}

/* Writes the bodies of the `submit` requests that put the scene in a server. */
static void export_scene(const struct scene *scene, const char *folder)
{
    struct vx_buf submits = {0}, body = {0};
    struct vx_arena arena = {0};
    list_chunks_replaced(scene, &submits);
    must(vx_buf_check(&submits, &error));
    struct vx_str rest = vx_buf_str(&submits);
    for (unsigned number = 0; rest.size; number++) {
        struct vx_value commands;
        must(vx_value_next(&rest, &arena, &commands, &error));
        vx_buf_reset(&body);
        vx_put_map(&body, 1);
        vx_put_value(vx_key(&body, "commands"), &commands);
        write_file(folder, number, vx_buf_str(&body));
    }
    vx_arena_free(&arena);
    vx_buf_free(&body);
    vx_buf_free(&submits);
}

static void time_cases(const struct scene *scene, const char *only)
{
    for (const struct bench_case *each = bench_cases; each->name; each++) {
        if (only && strcmp(each->name, only) != 0)
            continue;
        /* So that a failure's message follows the name of its case. */
        fprintf(stderr, "%s\n", each->name);
        struct timing timing = time_case(each, scene);
        printf("{\"command\":\"%s\",\"writesVoxels\":%s,\"voxels\":%" PRIu64 ",\"ns\":%.0f}\n",
               each->name, each->is_flat ? "false" : "true", timing.voxels, timing.ns);
    }
}

static const char *option(int argc, char **argv, const char *name)
{
    return argc == 5 && strcmp(argv[3], name) == 0 ? argv[4] : NULL;
}

int main(int argc, char **argv)
{
    const char *folder = option(argc, argv, "--export"), *only = option(argc, argv, "--only");
    require(argc == 3 || folder || only, USAGE);
    double voxels = strtod(argv[2], NULL);
    require(voxels >= 1e3 && voxels <= 1e9, "VOXELS must be from 1e3 to 1e9");
    bench_work = vx_blocking_work(&source, &error);
    struct scene scene = make_scene(argv[1], voxels);
    if (folder)
        export_scene(&scene, folder);
    else
        time_cases(&scene, only);
    vx_doc_release(scene.doc);
    return EXIT_SUCCESS;
}
