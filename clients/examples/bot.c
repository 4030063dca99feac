/* A bot that puts a cap on each pole that anyone builds near the origin.
 *
 *     cc bot.c -o bot $(pkg-config --cflags --libs voxsync)
 *     VOXSYNC_URL=http://127.0.0.1:7464 VOXSYNC_TOKEN=... ./bot DOCUMENT
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <voxsync.h>

#define LAYER "ground" /* It must lie at the origin. */

enum {
    POLE = 2,
    CAP = 3,
};

static void cap_poles(struct voxsync_client *client, struct voxsync_point key)
{
    static struct voxsync_cell cells[VOXSYNC_CHUNK_CELLS];
    struct voxsync_error error;
    if (voxsync_get_chunk(client, LAYER, key, cells, &error) != VOXSYNC_OK)
        return;
    for (int i = 0; i < VOXSYNC_CHUNK_CELLS; i++) {
        struct voxsync_point above = {16 * key.x + i % 16, 16 * key.y + i / 256 + 1,
                                      16 * key.z + i / 16 % 16};
        struct voxsync_cell there;
        /* The copy shows a cap at once, so none is placed twice. */
        if (cells[i].block == POLE &&
            voxsync_get_cell(client, LAYER, above, &there, &error) == VOXSYNC_OK && !there.block)
            voxsync_set_voxel(client, LAYER, above, CAP, 0, 0, &error);
    }
}

static void on_update(void *context, const struct voxsync_update *update)
{
    struct voxsync_client *const *client = context;
    if (update->kind == VOXSYNC_LAYER && strcmp(update->id, LAYER) == 0)
        for (size_t i = 0; i < update->chunk_count; i++)
            cap_poles(*client, update->chunks[i]);
}

int main(int argc, char **argv)
{
    struct voxsync_client *client = NULL;
    struct voxsync_options options = {
        .server = {.url = getenv("VOXSYNC_URL"), .token = getenv("VOXSYNC_TOKEN")},
        .document = argc > 1 ? argv[1] : "world",
        .copy = true,
        .area = {VOXSYNC_AREA_BOX, {-64, -64, -64}, {64, 64, 64}},
        .context = &client,
        .on_update = on_update,
    };
    struct voxsync_error error;
    enum voxsync_code code = voxsync_open(&options, &client, &error);
    if (code == VOXSYNC_OK)
        code = voxsync_connect(client, &error);
    if (code == VOXSYNC_OK) {
        printf("watching %s\n", options.document);
        fflush(stdout);
    }
    while (code == VOXSYNC_OK)
        code = voxsync_poll(client, -1, &error);
    fprintf(stderr, "%s\n", error.message);
    voxsync_close(client);
    return 1;
}
