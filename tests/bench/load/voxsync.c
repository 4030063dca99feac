/* voxsync, in MessagePack. Unpacking every entry for every peer would cost far more than the server
 * spends on it, so this reads only the head of each message: `revisions` tells how far a peer has
 * come, and `ack` tells by which revision an author's edits were in. */
#include <err.h>
#include <inttypes.h>
#include <msgpack.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "protocol.h"

enum {
    LAYER_HANDLE = 1
};

struct ack {
    uint64_t seq, revision;
};

struct progress {
    uint64_t revision;
    /* A ring. Each ack settles at least one edit, so it holds all those of the edits in flight. */
    struct ack acks[WINDOW_MAX];
    uint64_t acks_received, acks_delivered;
};

struct reader {
    const char *bytes;
    size_t size, at;
    msgpack_zone *zone;
};

static inline void pack_string(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

static void greet(struct peer *peer)
{
    char client_id[32];
    (void)snprintf(client_id, sizeof client_id, "load-generator-%u", peer->number);
    const char *fields[] = {"type", "hello", "token", peer->plan->token, "clientId", client_id};
    size_t count = sizeof fields / sizeof *fields;

    msgpack_sbuffer buffer;
    msgpack_packer packer;
    msgpack_sbuffer_init(&buffer);
    msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
    msgpack_pack_map(&packer, count / 2);
    for (size_t i = 0; i < count; i++) {
        pack_string(&packer, fields[i]);
    }
    ws_send_message(&peer->socket, buffer.data, buffer.size);
    msgpack_sbuffer_destroy(&buffer);
}

static inline int append(void *end, const char *bytes, size_t size)
{
    *(uint8_t **)end = mempcpy(*(uint8_t **)end, bytes, size);
    return 0;
}

static size_t encode(const struct plan *plan, const struct edit *edit, uint8_t *message)
{
    (void)plan;
    const uint32_t command[] = {LAYER_HANDLE, edit->x, edit->y, edit->z, edit->block, 0};
    size_t count = sizeof command / sizeof *command;
    uint8_t *end = message;
    msgpack_packer packer = {.data = &end, .callback = append};
    msgpack_pack_map(&packer, 3);
    pack_string(&packer, "type");
    pack_string(&packer, "submit");
    pack_string(&packer, "seq");
    msgpack_pack_uint64(&packer, edit->index + 1);
    pack_string(&packer, "commands");
    msgpack_pack_array(&packer, 1);
    msgpack_pack_array(&packer, count);
    for (size_t i = 0; i < count; i++) {
        msgpack_pack_uint32(&packer, command[i]);
    }
    return (size_t)(end - message);
}

static msgpack_object read_value(struct reader *reader)
{
    msgpack_object value;
    if (msgpack_unpack(reader->bytes, reader->size, &reader->at, reader->zone, &value) <= 0) {
        errx(1, "voxsync sent bad MessagePack");
    }
    return value;
}

static bool is_string(msgpack_object value, const char *text)
{
    return value.type == MSGPACK_OBJECT_STR && value.via.str.size == strlen(text) &&
           memcmp(value.via.str.ptr, text, strlen(text)) == 0;
}

static void expect_key(struct reader *reader, const char *key)
{
    if (!is_string(read_value(reader), key)) {
        errx(1, "expected the key %s from voxsync", key);
    }
}

static uint64_t read_count_field(struct reader *reader, const char *key)
{
    expect_key(reader, key);
    msgpack_object value = read_value(reader);
    if (value.type != MSGPACK_OBJECT_POSITIVE_INTEGER) {
        errx(1, "expected a count as %s from voxsync", key);
    }
    return value.via.u64;
}

/* msgpack-c cannot tell an array's length without unpacking its elements. */
static uint64_t peek_array_length(const struct reader *reader)
{
    enum {
        FIXARRAY = 0x90,
        ARRAY_16 = 0xdc,
        ARRAY_32 = 0xdd
    };
    uint8_t head[5] = {0};
    size_t available = reader->size - reader->at;
    memcpy(head, reader->bytes + reader->at, available < sizeof head ? available : sizeof head);
    uint64_t first_two = (uint64_t)head[1] << 8 | head[2];
    switch (head[0]) {
    case ARRAY_16:
        return first_two;
    case ARRAY_32:
        return first_two << 16 | (uint64_t)head[3] << 8 | head[4];
    default:
        return head[0] ^ (unsigned)FIXARRAY;
    }
}

static void read_revisions(struct reader *reader, struct progress *progress)
{
    uint64_t last = read_count_field(reader, "last");
    expect_key(reader, "entries");
    if (progress->revision + peek_array_length(reader) != last) {
        errx(1, "voxsync's entries do not lead from revision %" PRIu64 " to %" PRIu64,
             progress->revision, last);
    }
    progress->revision = last;
}

static void read_ack(struct reader *reader, struct progress *progress)
{
    struct ack *ack = &progress->acks[progress->acks_received++ % WINDOW_MAX];
    ack->seq = read_count_field(reader, "seq");
    ack->revision = read_count_field(reader, "revision");
}

static void fail_with_frame(struct reader *reader)
{
    reader->at = 0;
    char text[1024];
    msgpack_object_print_buffer(text, sizeof text, read_value(reader));
    errx(1, "voxsync refused: %s", text);
}

static void read_message(struct reader *reader, struct peer *peer)
{
    struct progress *progress = peer->state;
    msgpack_object type = read_value(reader);
    if (is_string(type, "revisions")) {
        read_revisions(reader, progress);
    } else if (is_string(type, "ack")) {
        read_ack(reader, progress);
    } else if (is_string(type, "synced")) {
        progress->revision = read_count_field(reader, "revision");
        peer->joined = true;
    } else if (is_string(type, "rejected") || is_string(type, "error")) {
        fail_with_frame(reader);
    }
}

/* Moves past the next key "type" that a string follows. The entries of this workload cannot hold
 * those bytes: they have no strings, and no number that is wide enough to hide them. */
static bool seek_message(struct reader *reader)
{
    static const char key[] = "\xa4type";
    enum {
        KEY_SIZE = sizeof key - 1,
        FIXSTR_BITS = 0xe0,
        FIXSTR = 0xa0
    };
    const char *end = reader->bytes + reader->size;
    const char *at = reader->bytes + reader->at;
    /* memchr is several times as fast as memmem. */
    for (; (at = memchr(at, key[0], (size_t)(end - at))) && end - at > KEY_SIZE; at++) {
        if (memcmp(at, key, KEY_SIZE) == 0 && (at[KEY_SIZE] & FIXSTR_BITS) == FIXSTR) {
            reader->at = (size_t)(at - reader->bytes) + KEY_SIZE;
            return true;
        }
    }
    return false;
}

static size_t receive(void *context, const uint8_t *bytes, size_t size)
{
    struct reader reader = {
        .bytes = (const char *)bytes, .size = size, .zone = msgpack_zone_new(256)};
    if (!reader.zone) {
        err(1, "allocating");
    }
    while (seek_message(&reader)) {
        read_message(&reader, context);
    }
    msgpack_zone_free(reader.zone);
    return size;
}

static uint64_t revision_of(const struct peer *reader, const struct peer *author)
{
    (void)author;
    return ((const struct progress *)reader->state)->revision;
}

static uint64_t delivered(const struct peer *peers, struct peer *author)
{
    struct progress *progress = author->state;
    if (progress->acks_delivered == progress->acks_received) {
        return author->delivered;
    }
    uint64_t needed = progress->acks[progress->acks_delivered % WINDOW_MAX].revision;
    uint64_t least = peer_least(peers, author, needed, revision_of);
    uint64_t count = author->delivered;
    for (; progress->acks_delivered < progress->acks_received; progress->acks_delivered++) {
        const struct ack *ack = &progress->acks[progress->acks_delivered % WINDOW_MAX];
        if (ack->revision > least) {
            break;
        }
        count = ack->seq;
    }
    return count;
}

const struct protocol voxsync_protocol = {
    .name = "voxsync",
    .state_size = sizeof(struct progress),
    .greet = greet,
    .encode = encode,
    .receive = receive,
    .delivered = delivered,
};
