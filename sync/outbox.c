#include "sync/outbox.h"

#include <assert.h>
#include <stdlib.h>

#include <utlist.h>

#include "sync/session.h"

enum vx_code vx_outbox_add(struct vx_session *session, enum vx_item_kind kind,
                           struct vx_item **item)
{
    if (!(*item = calloc(1, sizeof **item)))
        return vx_out_of_memory(&session->error);
    (*item)->kind = kind;
    if (session->authority) {
        (*item)->revision = session->authority->revision;
        (*item)->batch = session->authority->last_batch;
    }
    assert(!session->outbox.items || session->outbox.items->prev);
    DL_APPEND(session->outbox.items, *item);
    if ((*item)->batch <= session->hub->journal.settled)
        vx_session_wake(session);
    return VX_OK;
}

static void weigh(struct vx_outbox *outbox, struct vx_item *item, size_t bytes)
{
    item->answers++;
    item->weight += bytes;
    outbox->in_flight++;
    outbox->weight += bytes;
    if (outbox->users_weight)
        *outbox->users_weight += bytes;
}

enum vx_code vx_outbox_take(struct vx_session *session, struct vx_buf *spelled)
{
    struct vx_item *item = NULL;
    enum vx_code code = vx_buf_check(spelled, &session->error);
    if (code == VX_OK)
        code = vx_outbox_add(session, VX_ITEM_MESSAGE, &item);
    if (code != VX_OK) {
        vx_buf_free(spelled);
        return code;
    }
    item->bytes = *spelled;
    item->messages = 1;
    item->made = true;
    *spelled = (struct vx_buf){0};
    weigh(&session->outbox, item, item->bytes.capacity);
    return VX_OK;
}

enum vx_code vx_outbox_send(struct vx_session *session)
{
    struct vx_buf *message = &session->hub->message, spelled = {0};
    vx_put_spelled(&spelled, session->spelling, message);
    vx_buf_reset(message);
    return vx_outbox_take(session, &spelled);
}

enum vx_code vx_outbox_ack(struct vx_session *session, uint64_t seq, uint64_t left_alone)
{
    struct vx_item *item = session->outbox.items ? session->outbox.items->prev : NULL;
    if (!item || item->kind != VX_ITEM_ACK || item->left_alone ||
        item->batch != session->authority->last_batch)
        VX_TRY(vx_outbox_add(session, VX_ITEM_ACK, &item));
    item->seq = seq;
    item->left_alone = left_alone;
    item->revision = session->authority->revision;
    weigh(&session->outbox, item, 0);
    return VX_OK;
}

void vx_outbox_pop(struct vx_outbox *outbox)
{
    struct vx_item *item = outbox->items;
    DL_DELETE(outbox->items, item);
    outbox->in_flight -= item->answers;
    outbox->weight -= item->weight;
    if (outbox->users_weight)
        *outbox->users_weight -= item->weight;
    vx_doc_release(item->doc);
    vx_buf_free(&item->bytes);
    free(item);
}

bool vx_outbox_is_full(const struct vx_outbox *outbox)
{
    return outbox->in_flight >= VX_MAX_IN_FLIGHT || outbox->weight >= VX_MAX_OUTBOX_BYTES ||
           (outbox->weight && outbox->users_weight &&
            *outbox->users_weight >= VX_MAX_USERS_OUTBOX_BYTES);
}
