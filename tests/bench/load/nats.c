/* NATS core as a bare relay: every peer publishes to one subject and subscribes to it. */
#include <err.h>
#include <stdbool.h>
#include <string.h>

#include "protocol.h"

/* NATS never looks inside a payload, so it gets the smallest that carries an edit. */
struct __attribute__((packed)) payload {
    uint16_t author;
    uint32_t index;
    uint16_t x, y, z;
    uint8_t block;
};

#define PAYLOAD_SIZE "13"
_Static_assert(sizeof(struct payload) == 13, "PAYLOAD_SIZE spells the size out");

#define LENGTH(literal) (sizeof(literal) - 1)
#define LINE_END "\r\n"
#define PUBLISH "PUB d " PAYLOAD_SIZE LINE_END
#define MESSAGE "MSG d 1 " PAYLOAD_SIZE LINE_END

static void send_text(struct peer *peer, const char *text)
{
    ws_send_message(&peer->socket, text, strlen(text));
}

/* Without an echo NATS has one delivery fewer to make than the others. The PONG shows that the
 * subscription is in place. */
static void greet(struct peer *peer)
{
    send_text(peer, "CONNECT {\"verbose\":false,\"pedantic\":false,\"echo\":false}" LINE_END
                    "SUB d 1" LINE_END "PING" LINE_END);
}

static size_t encode(const struct plan *plan, const struct edit *edit, uint8_t *message)
{
    (void)plan;
    struct payload payload = {.author = (uint16_t)edit->author,
                              .index = (uint32_t)edit->index,
                              .x = (uint16_t)edit->x,
                              .y = (uint16_t)edit->y,
                              .z = (uint16_t)edit->z,
                              .block = (uint8_t)edit->block};
    uint8_t *end = mempcpy(message, PUBLISH, LENGTH(PUBLISH));
    end = mempcpy(end, &payload, sizeof payload);
    end = mempcpy(end, LINE_END, LENGTH(LINE_END));
    return (size_t)(end - message);
}

static bool starts_with(const uint8_t *bytes, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

/* Both return the bytes taken, or 0 if the rest has yet to arrive. */
static size_t take_message(struct peer *peer, const uint8_t *bytes, size_t size)
{
    struct payload payload;
    size_t whole = LENGTH(MESSAGE) + sizeof payload + LENGTH(LINE_END);
    if (size < whole) {
        return 0;
    }
    memcpy(&payload, bytes + LENGTH(MESSAGE), sizeof payload);
    peer_note_received(peer, payload.author, payload.index, 1);
    return whole;
}

static size_t take_control_line(struct peer *peer, const uint8_t *bytes, size_t size)
{
    const uint8_t *end = memchr(bytes, '\n', size);
    if (!end) {
        return 0;
    }
    if (starts_with(bytes, size, "PING")) {
        send_text(peer, "PONG" LINE_END);
    } else if (starts_with(bytes, size, "PONG")) {
        peer->joined = true;
    } else if (!starts_with(bytes, size, "INFO")) {
        errx(1, "NATS said: %.*s", (int)(end - bytes), (const char *)bytes);
    }
    return (size_t)(end - bytes) + 1;
}

/* The protocol is a stream: a frame may end anywhere in it. */
static size_t receive(void *context, const uint8_t *bytes, size_t size)
{
    size_t at = 0;
    for (size_t taken = 1; taken > 0; at += taken) {
        taken = starts_with(bytes + at, size - at, MESSAGE)
                    ? take_message(context, bytes + at, size - at)
                    : take_control_line(context, bytes + at, size - at);
    }
    return at;
}

const struct protocol nats_protocol = {
    .name = "nats",
    .greet = greet,
    .encode = encode,
    .receive = receive,
    .delivered = peer_least_received,
};
