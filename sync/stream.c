#include "sync/stream.h"

#include <utlist.h>

#include "doc/pack.h"
#include "sync/session.h"

enum {
    KEPT_BYTES = 4 << 20,
    ENTRY_HEAD_BYTES = 32,
};

static size_t bytes_of(const struct vx_segment *segment)
{
    return sizeof *segment + vx_segment_entries(segment).size;
}

static void seal(struct vx_authority *authority, bool by_reference)
{
    struct vx_stream *stream = &authority->stream;
    struct vx_journal *journal = &authority->hub->journal;
    if (!stream->count)
        return;
    struct vx_log_row row = {authority->revision,
                             stream->count,
                             by_reference,
                             vx_now_ms(authority->hub),
                             vx_buf_str(&stream->entries),
                             vx_buf_str(&stream->details)};
    struct vx_segment *segment = NULL;
    struct vx_error error;
    vx_journal_add(authority, (struct vx_write){.kind = VX_WRITE_LOG, .log = row});
    if (stream->entries.failed || stream->details.failed ||
        vx_segment_new(&row, row.last - row.count, &segment, &error) != VX_OK) {
        vx_journal_spoil(journal);
    } else {
        segment->batch = journal->open;
        stream->bytes += bytes_of(segment);
        DL_APPEND(stream->segments, segment);
    }
    vx_buf_reset(&stream->entries);
    vx_buf_reset(&stream->details);
    stream->count = 0;
}

void vx_stream_cut(struct vx_authority *authority)
{
    seal(authority, false);
}

void vx_stream_append(struct vx_authority *authority, uint64_t peer, uint64_t seq,
                      const struct vx_change *change, bool by_reference)
{
    struct vx_stream *stream = &authority->stream;
    if (by_reference ||
        stream->entries.size + ENTRY_HEAD_BYTES + change->commands.size > VX_SURELY_FITS_BYTES)
        vx_stream_cut(authority);
    vx_journal_join(authority);
    vx_put_array(&stream->entries, VX_ENTRY_HEAD_ITEMS + (size_t)change->command_count);
    vx_put_uint(&stream->entries, peer);
    vx_put_uint(&stream->entries, seq);
    vx_buf_append_str(&stream->entries, vx_buf_str(&change->commands));
    if (change->beyond_cells || by_reference) {
        vx_put_nil(&stream->details);
    } else {
        vx_put_array(&stream->details, change->old_cell_count);
        vx_buf_append_str(&stream->details, vx_buf_str(&change->old_cells));
    }
    stream->count++;
    authority->revision++;
    if (by_reference)
        seal(authority, true);
}

struct vx_segment *vx_stream_after(const struct vx_stream *stream, uint64_t revision)
{
    struct vx_segment *first = stream->segments;
    if (!first || revision < first->after)
        return NULL;
    struct vx_segment *segment = first->prev;
    while (segment->after > revision)
        segment = segment->prev;
    return segment->after == revision ? segment : NULL;
}

void vx_stream_trim(struct vx_authority *authority)
{
    struct vx_stream *stream = &authority->stream;
    uint64_t all_sent = authority->revision;
    struct vx_session *session = NULL;
    DL_FOREACH2(authority->sessions, session, in_authority.next)
        if (session->peer && session->sent < all_sent)
            all_sent = session->sent;
    struct vx_segment *oldest = NULL;
    while ((oldest = stream->segments) && oldest->last <= authority->durable_revision &&
           (oldest->last <= all_sent || stream->bytes > KEPT_BYTES)) {
        stream->bytes -= bytes_of(oldest);
        DL_DELETE(stream->segments, oldest);
        vx_segment_free(oldest);
    }
}

void vx_stream_free(struct vx_stream *stream)
{
    vx_segments_free(&stream->segments);
    vx_buf_free(&stream->entries);
    vx_buf_free(&stream->details);
}
