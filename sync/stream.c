#include "sync/stream.h"

#include <utlist.h>

#include "sync/reach.h"
#include "sync/session.h"

enum {
    KEPT_BYTES = 4 << 20,
    ENTRY_HEAD_BYTES = 32,
};

static size_t bytes_of(const struct vx_segment *segment)
{
    return sizeof *segment + vx_segment_entries(segment).size + segment->effects.size;
}

/* `alone` is the change of a revision that has a segment to itself, else NULL. */
static void seal(struct vx_authority *authority, const struct vx_change *alone)
{
    struct vx_stream *stream = &authority->stream;
    struct vx_journal *journal = &authority->hub->journal;
    if (!stream->count)
        return;
    struct vx_log_row row = {.last = authority->revision,
                             .count = stream->count,
                             .time_ms = vx_now_ms(authority->hub),
                             .entries = vx_buf_str(&stream->entries),
                             .details = vx_buf_str(&stream->details)};
    if (alone) {
        row.by_reference = alone->by_reference;
        row.effects = alone->effects.size ? vx_buf_str(&alone->effects) : (struct vx_str){0};
    }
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
    seal(authority, NULL);
}

void vx_stream_append(struct vx_authority *authority, struct vx_authorship by,
                      const struct vx_change *change)
{
    struct vx_stream *stream = &authority->stream;
    bool is_notable = change->by_reference || change->effects.size;
    if (is_notable ||
        stream->entries.size + ENTRY_HEAD_BYTES + change->commands.size > VX_SURELY_FITS_BYTES)
        vx_stream_cut(authority);
    vx_journal_join(authority);
    vx_put_entry(&stream->entries, &stream->details, ++authority->revision, by, change);
    stream->count++;
    if (change->beyond_cells && change->before && !vx_same_places(change->before, authority->doc))
        stream->moved = authority->revision;
    if (is_notable)
        seal(authority, change);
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
