/* Real replicas for the benchmark: libvoxsync with a copy. Prints the figures as JSON. */
#include <err.h>
#include <jansson.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
#include <voxsync.h>

#include "load/allocate.h"

enum {
    PATIENCE_S = 60,
    DESCRIPTORS = 1024,
};

static struct voxsync_error error;

static void must(enum voxsync_code code)
{
    if (code != VOXSYNC_OK)
        errx(1, "%s", error.message);
}

static double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* On all of this process's connections. The library does not say, but the kernel counts. */
static double received_bytes(void)
{
    double bytes = 0;
    for (int fd = 0; fd < DESCRIPTORS; fd++) {
        struct tcp_info info;
        if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0)
            bytes += (double)info.tcpi_bytes_received;
    }
    return bytes;
}

static json_int_t count_voxels(struct voxsync_client *client)
{
    char *text = NULL;
    must(voxsync_read(client, "count", NULL, &text, &error));
    json_t *result = json_loads(text, 0, NULL);
    json_int_t voxels = json_integer_value(json_object_get(result, "total"));
    json_decref(result);
    free(text);
    return voxels;
}

static json_t *join(const struct voxsync_options *options, int count)
{
    struct voxsync_client **clients = allocate((size_t)count, sizeof(struct voxsync_client *));
    double start_ms = now_ms();
    for (int i = 0; i < count; i++)
        must(voxsync_open(options, &clients[i], &error));
    for (int waiting = count; waiting > 0;) {
        int timeout_ms = waiting == 1 ? -1 : 0;
        waiting = 0;
        for (int i = 0; i < count; i++) {
            if (!voxsync_get_progress(clients[i]).synced)
                must(voxsync_poll(clients[i], timeout_ms, &error));
            waiting += !voxsync_get_progress(clients[i]).synced;
        }
    }
    double ms = now_ms() - start_ms, bytes = received_bytes();
    json_t *voxels = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(voxels, json_integer(count_voxels(clients[i])));
        voxsync_close(clients[i]);
    }
    free((void *)clients);
    return json_pack("{sf sf so}", "ms", ms, "bytes", bytes, "voxels", voxels);
}

static json_t *fill_once(struct voxsync_client *author, struct voxsync_client *reader, int side,
                         uint32_t block)
{
    char command[256];
    snprintf(command, sizeof command,
             "{\"action\":\"box-filled\",\"layerId\":\"ground\",\"metadata\":{\"blockId\":%u,"
             "\"min\":{\"x\":0,\"y\":0,\"z\":0},\"max\":{\"x\":%d,\"y\":%d,\"z\":%d}}}",
             block, side, side, side);
    struct voxsync_point corner = {side - 1, side - 1, side - 1};
    struct voxsync_cell cell = {0};
    double bytes_before = received_bytes(), start_ms = now_ms();
    must(voxsync_submit(author, command, 0, &error));
    must(voxsync_poll(author, 0, &error));
    while (cell.block != block) {
        must(voxsync_poll(reader, -1, &error));
        must(voxsync_get_cell(reader, "ground", corner, &cell, &error));
    }
    double ms = now_ms() - start_ms;
    must(voxsync_drain(author, 0, &error));
    return json_pack("{sf sf s[I]}", "ms", ms, "bytes", received_bytes() - bytes_before, "voxels",
                     count_voxels(reader));
}

static json_t *fill(const struct voxsync_options *options, int side, int rounds)
{
    struct voxsync_client *clients[2];
    for (int i = 0; i < 2; i++) {
        must(voxsync_open(options, &clients[i], &error));
        must(voxsync_connect(clients[i], &error));
    }
    json_t *fills = json_array();
    for (int round = 1; round <= rounds; round++)
        json_array_append_new(fills, fill_once(clients[0], clients[1], side, (uint32_t)round));
    for (int i = 0; i < 2; i++)
        voxsync_close(clients[i]);
    return fills;
}

int main(int argc, char **argv)
{
    char url[32];
    struct voxsync_options options = {.server.url = url, .copy = true};
    int port = 0, joins = 0, side = 0, fills = 0;
    json_t *plan = argc == 2 ? json_loads(argv[1], 0, NULL) : NULL;
    if (json_unpack(plan, "{si ss ss s?i s?i s?i !}", "port", &port, "token", &options.server.token,
                    "document", &options.document, "joins", &joins, "side", &side, "fills",
                    &fills) != 0)
        errx(2, "usage: voxsync-replicas PLAN_AS_JSON (tests/bench/run.mjs calls it)");
    snprintf(url, sizeof url, "ws://127.0.0.1:%d", port);
    alarm(PATIENCE_S);
    json_t *report = fills ? fill(&options, side, fills) : join(&options, joins);
    if (json_dumpf(report, stdout, 0) != 0)
        errx(1, "could not print the report");
    json_decref(report);
    json_decref(plan);
    return 0;
}
