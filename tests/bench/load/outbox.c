#include "outbox.h"

#include <string.h>

#include "edit.h"
#include "protocol.h"

void outbox_refill(struct outbox *outbox, const struct plan *plan, uint32_t author)
{
    if (outbox->head > 0) {
        outbox->tail -= outbox->head;
        memmove(outbox->frames, outbox->frames + outbox->head, outbox->tail);
        outbox->head = 0;
    }
    for (; outbox->encoded < outbox->sent + plan->window; outbox->encoded++) {
        struct edit edit = edit_at(plan, author, outbox->encoded);
        uint8_t message[WS_SHORT_PAYLOAD_MAX];
        size_t message_size = plan->protocol->encode(plan, &edit, message);
        size_t frame_size = ws_frame(outbox->frames + outbox->tail, message, message_size);
        outbox->frame_sizes[outbox->encoded % WINDOW_MAX] = (uint8_t)frame_size;
        outbox->tail += frame_size;
    }
}

void outbox_send(struct outbox *outbox, struct websocket *socket, uint64_t until)
{
    size_t start = outbox->head;
    for (; outbox->sent < until; outbox->sent++) {
        outbox->head += outbox->frame_sizes[outbox->sent % WINDOW_MAX];
    }
    if (outbox->head > start) {
        ws_send_frames(socket, outbox->frames + start, outbox->head - start);
    }
}
