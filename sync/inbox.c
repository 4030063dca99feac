#include "sync/inbox.h"

#include <stdlib.h>

#include <utlist.h>

enum {
    SMALL_FRAME_BYTES = 1024, /* A session keeps the memory of such a frame for the next one. */
    LARGE_FRAME_BYTES = 128 << 10,
};

static size_t memory_of(const struct vx_frame *frame)
{
    return sizeof *frame + frame->bytes.capacity;
}

enum vx_code vx_inbox_add(struct vx_inbox *inbox, enum vx_spelling spelling, struct vx_str piece,
                          bool is_last, size_t limit, struct vx_error *error)
{
    if (!inbox->partial && !(inbox->partial = calloc(1, sizeof *inbox->partial)))
        return vx_out_of_memory(error);
    struct vx_frame *frame = inbox->partial;
    if (frame->bytes.size + piece.size > limit)
        return vx_fail(error, VX_TOO_LARGE, "the message is larger than %zu bytes", limit);
    frame->spelling = spelling;
    vx_buf_append_str(&frame->bytes, piece);
    VX_TRY(vx_buf_check(&frame->bytes, error));
    if (is_last) {
        inbox->queued_bytes += inbox->frames ? memory_of(frame) : 0;
        DL_APPEND(inbox->frames, frame);
        inbox->partial = NULL;
    }
    return VX_OK;
}

static void free_frame(struct vx_frame *frame)
{
    if (frame)
        vx_buf_free(&frame->bytes);
    free(frame);
}

bool vx_inbox_needs_room(const struct vx_inbox *inbox)
{
    const struct vx_frame *frame = inbox->partial;
    return frame && frame->bytes.size > LARGE_FRAME_BYTES && !frame->has_room;
}

unsigned vx_inbox_rooms(const struct vx_inbox *inbox)
{
    unsigned rooms = inbox->partial && inbox->partial->has_room;
    for (const struct vx_frame *frame = inbox->frames; frame; frame = frame->next)
        rooms += frame->has_room;
    return rooms;
}

bool vx_inbox_pop(struct vx_inbox *inbox)
{
    struct vx_frame *frame = inbox->frames;
    bool had_room = frame->has_room;
    bool small = frame->bytes.capacity <= SMALL_FRAME_BYTES;
    DL_DELETE(inbox->frames, frame);
    inbox->queued_bytes -= inbox->frames ? memory_of(inbox->frames) : 0;
    if (small && !inbox->partial) {
        frame->bytes.size = 0;
        inbox->partial = frame;
    } else {
        free_frame(frame);
    }
    (small ? vx_arena_reset : vx_arena_free)(&inbox->arena);
    inbox->decoded = false;
    inbox->next_message = 0;
    return had_room;
}

void vx_inbox_free(struct vx_inbox *inbox)
{
    struct vx_frame *frame = NULL, *next = NULL;
    DL_FOREACH_SAFE(inbox->frames, frame, next)
        free_frame(frame);
    free_frame(inbox->partial);
    vx_arena_free(&inbox->arena);
    *inbox = (struct vx_inbox){0};
}
