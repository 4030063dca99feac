#include "websocket.h"

#include <arpa/inet.h>
#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "allocate.h"

enum {
    OPCODE_BINARY = 2,
    OPCODE_CLOSE = 8,
    OPCODE_PING = 9,
    OPCODE_PONG = 10
};
enum {
    FINAL_BIT = 0x80,
    MASK_BIT = 0x80,
    LENGTH_16_BITS = 126,
    LENGTH_64_BITS = 127
};
enum {
    BUFFER_BYTES = 4 << 20,
    SENT_MESSAGE_MAX = 4096,
    BLOCKING_TIMEOUT_S = 10
};

struct frame {
    unsigned opcode;
    bool final;
    const uint8_t *payload;
    size_t size;
};

static int connect_to_loopback(uint16_t port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct timeval timeout = {.tv_sec = BLOCKING_TIMEOUT_S};
    int on = 1;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) != 0 ||
        connect(fd, (struct sockaddr *)&address, sizeof address) != 0) {
        err(1, "connecting to port %u", port);
    }
    return fd;
}

/* Byte by byte, to leave a frame that follows the reply in the socket. */
static void expect_upgrade(int fd)
{
    char reply[4096] = "";
    for (size_t size = 0; !strstr(reply, "\r\n\r\n"); size++) {
        if (size + 1 == sizeof reply || recv(fd, reply + size, 1, 0) != 1) {
            errx(1, "no reply to the WebSocket upgrade");
        }
    }
    if (!strstr(reply, "HTTP/1.1 101")) {
        errx(1, "the WebSocket upgrade was refused:\n%s", reply);
    }
}

void ws_open(struct websocket *socket, uint16_t port, const char *path)
{
    *socket = (struct websocket){.fd = connect_to_loopback(port),
                                 .frames.bytes = allocate(BUFFER_BYTES, 1),
                                 .carried.bytes = allocate(BUFFER_BYTES, 1)};
    if (dprintf(socket->fd,
                "GET %s HTTP/1.1\r\nHost: 127.0.0.1:%u\r\nUpgrade: websocket\r\n"
                "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                "Sec-WebSocket-Key: dm94c3luYyBsb2FkIGtleQ==\r\n\r\n",
                path, port) < 0) {
        err(1, "asking for a WebSocket");
    }
    expect_upgrade(socket->fd);
}

void ws_close(struct websocket *socket)
{
    close(socket->fd);
    free(socket->frames.bytes);
    free(socket->carried.bytes);
}

static size_t write_frame(uint8_t *frame, unsigned opcode, const uint8_t *payload, size_t size)
{
    /* Not zero: some servers skip the unmasking then, which no browser lets them do. */
    static const uint8_t mask[4] = {0x5a, 0xc3, 0x17, 0x8e};
    size_t at = 0;
    frame[at++] = (uint8_t)(FINAL_BIT | opcode);
    if (size <= WS_SHORT_PAYLOAD_MAX) {
        frame[at++] = (uint8_t)(MASK_BIT | size);
    } else {
        frame[at++] = MASK_BIT | LENGTH_16_BITS;
        frame[at++] = (uint8_t)(size >> 8);
        frame[at++] = (uint8_t)size;
    }
    memcpy(frame + at, mask, sizeof mask);
    at += sizeof mask;
    for (size_t i = 0; i < size; i++) {
        frame[at + i] = payload[i] ^ mask[i % sizeof mask];
    }
    return at + size;
}

size_t ws_frame(uint8_t *frame, const void *payload, size_t size)
{
    return write_frame(frame, OPCODE_BINARY, payload, size);
}

void ws_send_frames(struct websocket *socket, const uint8_t *frames, size_t size)
{
    if (send(socket->fd, frames, size, MSG_NOSIGNAL) != (ssize_t)size) {
        err(1, "sending");
    }
}

static void send_frame(struct websocket *socket, unsigned opcode, const void *payload, size_t size)
{
    uint8_t frame[SENT_MESSAGE_MAX + 8];
    if (size > SENT_MESSAGE_MAX) {
        errx(1, "a message of %zu bytes is too large to send", size);
    }
    ws_send_frames(socket, frame, write_frame(frame, opcode, payload, size));
}

void ws_send_message(struct websocket *socket, const void *payload, size_t size)
{
    send_frame(socket, OPCODE_BINARY, payload, size);
}

/* Returns false if `bytes` does not start with a whole frame yet. */
static bool parse_frame(const uint8_t *bytes, size_t available, struct frame *frame)
{
    if (available < 2) {
        return false;
    }
    size_t size = bytes[1];
    size_t header = 2;
    if (size >= LENGTH_16_BITS) {
        header += size == LENGTH_64_BITS ? 8 : 2;
        size = 0;
        for (size_t i = 2; i < header && i < available; i++) {
            size = size << 8 | bytes[i];
        }
    }
    if (available < header || available - header < size) {
        return false;
    }
    *frame = (struct frame){.opcode = bytes[0] & 0x0fU,
                            .final = (bytes[0] & FINAL_BIT) != 0,
                            .payload = bytes + header,
                            .size = size};
    return true;
}

static void buffer_append(struct ws_buffer *buffer, const uint8_t *bytes, size_t size)
{
    if (size > BUFFER_BYTES - buffer->size) {
        errx(1, "the server sent a message over %d bytes", BUFFER_BYTES);
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

static void buffer_drop(struct ws_buffer *buffer, size_t size)
{
    buffer->size -= size;
    memmove(buffer->bytes, buffer->bytes + size, buffer->size);
}

static void take_data(struct ws_buffer *carried, const struct frame *frame, ws_reader *reader,
                      void *context)
{
    if (frame->final && carried->size == 0) {
        size_t taken = reader(context, frame->payload, frame->size);
        buffer_append(carried, frame->payload + taken, frame->size - taken);
        return;
    }
    buffer_append(carried, frame->payload, frame->size);
    if (frame->final) {
        buffer_drop(carried, reader(context, carried->bytes, carried->size));
    }
}

void ws_receive(struct websocket *socket, ws_reader *reader, void *context)
{
    struct ws_buffer *frames = &socket->frames;
    if (frames->size == BUFFER_BYTES) {
        errx(1, "the server sent a frame over %d bytes", BUFFER_BYTES);
    }
    ssize_t got = recv(socket->fd, frames->bytes + frames->size, BUFFER_BYTES - frames->size, 0);
    if (got <= 0) {
        errx(1, "the server hung up");
    }
    socket->received_bytes += (size_t)got;
    frames->size += (size_t)got;

    size_t at = 0;
    struct frame frame;
    while (parse_frame(frames->bytes + at, frames->size - at, &frame)) {
        if (frame.opcode <= OPCODE_BINARY) {
            take_data(&socket->carried, &frame, reader, context);
        } else if (frame.opcode == OPCODE_PING) {
            send_frame(socket, OPCODE_PONG, frame.payload, frame.size);
        } else if (frame.opcode == OPCODE_CLOSE) {
            errx(1, "the server closed the WebSocket");
        }
        at = (size_t)(frame.payload - frames->bytes) + frame.size;
    }
    buffer_drop(frames, at);
}
