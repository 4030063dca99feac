/* Just enough of a WebSocket client for loopback. The libraries' clients parse more slowly than
 * the servers under test can send. Every function exits on failure. */
#ifndef LOAD_WEBSOCKET_H
#define LOAD_WEBSOCKET_H

#include <stddef.h>
#include <stdint.h>

/* The most payload that fits a frame with the shortest header, and the size of that frame. */
#define WS_SHORT_PAYLOAD_MAX 125
#define WS_SHORT_FRAME_MAX (WS_SHORT_PAYLOAD_MAX + 6)

struct ws_buffer {
    uint8_t *bytes;
    size_t size;
};

struct websocket {
    int fd;
    uint64_t received_bytes;  /* With the frame headers. */
    struct ws_buffer frames;  /* Read from the socket, but not yet a whole frame. */
    struct ws_buffer carried; /* Payload that the reader has not yet taken. */
};

/* Gets whole messages, after whatever it left of earlier ones. Returns how many bytes it took. */
typedef size_t ws_reader(void *context, const uint8_t *bytes, size_t size);

void ws_open(struct websocket *socket, uint16_t port, const char *path);
void ws_close(struct websocket *socket);

/* Writes `payload` to `frame` as a masked binary frame and returns its size, which is at most 8
 * bytes more. */
size_t ws_frame(uint8_t *frame, const void *payload, size_t size);

/* Both block until the kernel has it all. */
void ws_send_frames(struct websocket *socket, const uint8_t *frames, size_t size);
void ws_send_message(struct websocket *socket, const void *payload, size_t size);

/* Reads the socket once, answers pings and hands the messages to `reader`. */
void ws_receive(struct websocket *socket, ws_reader *reader, void *context);

#endif
