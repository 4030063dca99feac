/* Hocuspocus: Yjs's sync protocol, with the document's name before each message. */
#include <err.h>
#include <stdbool.h>
#include <string.h>

#include "protocol.h"
#include "yjs.h"

/* Every message repeats it, so a short one is in Hocuspocus's favour. */
#define DOCUMENT "d"

enum {
    MESSAGE_SYNC = 0,
    MESSAGE_AUTH = 2,
    MESSAGE_CLOSE = 7
};
enum {
    SYNC_STEP_1 = 0,
    SYNC_STEP_2 = 1,
    SYNC_UPDATE = 2
};
enum {
    AUTH_TOKEN = 0
};

static size_t write_message(uint8_t *message, uint8_t type, uint8_t subtype, const void *body,
                            size_t size)
{
    uint8_t *out = yjs_write_bytes(message, DOCUMENT, strlen(DOCUMENT));
    *out++ = type;
    *out++ = subtype;
    return (size_t)(yjs_write_bytes(out, body, size) - message);
}

static void greet(struct peer *peer)
{
    static const uint8_t empty_state_vector[] = {0};
    uint8_t message[WS_SHORT_PAYLOAD_MAX];
    size_t size = write_message(message, MESSAGE_AUTH, AUTH_TOKEN, "", 0);
    ws_send_message(&peer->socket, message, size);
    size = write_message(message, MESSAGE_SYNC, SYNC_STEP_1, empty_state_vector,
                         sizeof empty_state_vector);
    ws_send_message(&peer->socket, message, size);
}

static size_t encode(const struct plan *plan, const struct edit *edit, uint8_t *message)
{
    uint8_t update[YJS_UPDATE_MAX];
    size_t size = (size_t)(yjs_write_update(update, plan, edit) - update);
    return write_message(message, MESSAGE_SYNC, SYNC_UPDATE, update, size);
}

static void receive_sync(struct peer *peer, struct yjs_reader *reader)
{
    uint64_t step = yjs_read_uint(reader);
    if (step == SYNC_STEP_2) {
        peer->joined = true;
    } else if (step == SYNC_UPDATE) {
        struct yjs_reader update = yjs_read_bytes(reader);
        yjs_read_update(&update, peer);
    }
}

static size_t receive(void *context, const uint8_t *bytes, size_t size)
{
    struct yjs_reader reader = {bytes, bytes + size};
    yjs_read_bytes(&reader); /* The document's name. */
    uint64_t type = yjs_read_uint(&reader);
    if (type == MESSAGE_SYNC) {
        receive_sync(context, &reader);
    } else if (type == MESSAGE_CLOSE) {
        errx(1, "Hocuspocus closed the document");
    }
    return size;
}

const struct protocol hocuspocus_protocol = {
    .name = "hocuspocus",
    .greet = greet,
    .encode = encode,
    .receive = receive,
    .delivered = peer_least_received,
};
