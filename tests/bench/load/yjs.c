#include "yjs.h"

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Real client ids are 32 random bits, which nearly always take five bytes, as these do. */
#define FIRST_CLIENT_ID UINT64_C(0x80000000)
#define MAP_NAME "v"

/* An item's first byte. */
enum {
    CONTENT_BITS = 0x1f,
    HAS_KEY = 0x20,
    HAS_RIGHT_ORIGIN = 0x40,
    HAS_ORIGIN = 0x80
};
enum {
    CONTENT_DELETED = 1,
    CONTENT_ANY = 8
};
enum {
    PARENT_IS_ROOT = 1,
    ANY_INTEGER = 125,
    MORE_BIT = 0x80
};

uint8_t *yjs_write_uint(uint8_t *out, uint64_t value)
{
    for (; value >= MORE_BIT; value >>= 7) {
        *out++ = (uint8_t)(value | MORE_BIT);
    }
    *out++ = (uint8_t)value;
    return out;
}

uint8_t *yjs_write_bytes(uint8_t *out, const void *bytes, size_t size)
{
    return mempcpy(yjs_write_uint(out, size), bytes, size);
}

/* A signed number's first byte holds the sign and six bits. */
static uint8_t *write_positive_int(uint8_t *out, uint32_t value)
{
    uint32_t rest = value >> 6;
    *out++ = (uint8_t)((value & 0x3f) | (rest > 0 ? MORE_BIT : 0));
    return rest > 0 ? yjs_write_uint(out, rest) : out;
}

static uint8_t *write_id(uint8_t *out, uint32_t author, uint64_t clock)
{
    return yjs_write_uint(yjs_write_uint(out, FIRST_CLIENT_ID + author), clock);
}

static uint8_t *write_map_and_key(uint8_t *out, const struct edit *edit)
{
    char key[40];
    int size = snprintf(key, sizeof key, "%u,%u,%u", edit->x, edit->y, edit->z);
    *out++ = PARENT_IS_ROOT;
    out = yjs_write_bytes(out, MAP_NAME, strlen(MAP_NAME));
    return yjs_write_bytes(out, key, (size_t)size);
}

uint8_t *yjs_write_update(uint8_t *out, const struct plan *plan, const struct edit *edit)
{
    /* An item that replaces another names that one in place of its key, and deletes it. */
    bool replaces = plan->contended && edit->index >= CONTENDED_CELLS;
    uint64_t replaced = edit->index - CONTENDED_CELLS;
    *out++ = 1; /* clients */
    *out++ = 1; /* items */
    out = write_id(out, edit->author, edit->index);
    *out++ = CONTENT_ANY | HAS_KEY | (replaces ? HAS_ORIGIN : 0);
    out = replaces ? write_id(out, edit->author, replaced) : write_map_and_key(out, edit);
    *out++ = 1; /* values */
    *out++ = ANY_INTEGER;
    out = write_positive_int(out, edit->block);
    *out++ = replaces; /* clients with deletions */
    if (replaces) {
        out = yjs_write_uint(out, FIRST_CLIENT_ID + edit->author);
        *out++ = 1; /* ranges */
        out = yjs_write_uint(out, replaced);
        *out++ = 1; /* length */
    }
    return out;
}

static const uint8_t *take(struct yjs_reader *reader, uint64_t size)
{
    if (size > (size_t)(reader->end - reader->at)) {
        errx(1, "a Yjs message is cut short");
    }
    reader->at += size;
    return reader->at - size;
}

uint64_t yjs_read_uint(struct yjs_reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = *take(reader, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < MORE_BIT) {
            return value;
        }
    }
    errx(1, "a Yjs number is too long");
}

struct yjs_reader yjs_read_bytes(struct yjs_reader *reader)
{
    const uint8_t *start = take(reader, yjs_read_uint(reader));
    return (struct yjs_reader){start, reader->at};
}

static void expect(bool expected)
{
    if (!expected) {
        errx(1, "a Yjs update holds something other than voxels");
    }
}

static void skip_place(struct yjs_reader *reader, unsigned info)
{
    expect(!(info & HAS_RIGHT_ORIGIN));
    if (info & HAS_ORIGIN) {
        yjs_read_uint(reader);
        yjs_read_uint(reader);
    } else {
        expect(yjs_read_uint(reader) == PARENT_IS_ROOT);
        yjs_read_bytes(reader);
        yjs_read_bytes(reader);
    }
}

/* Returns how many edits the item stands for. One that lost to a concurrent edit comes without its
 * value, and still counts as delivered. */
static uint64_t read_item(struct yjs_reader *reader)
{
    unsigned info = *take(reader, 1);
    unsigned content = info & CONTENT_BITS;
    expect(content == CONTENT_ANY || content == CONTENT_DELETED);
    skip_place(reader, info);
    uint64_t length = yjs_read_uint(reader);
    for (uint64_t i = 0; content == CONTENT_ANY && i < length; i++) {
        expect(*take(reader, 1) == ANY_INTEGER);
        yjs_read_uint(reader);
    }
    return length;
}

void yjs_read_update(struct yjs_reader *reader, struct peer *peer)
{
    for (uint64_t clients = yjs_read_uint(reader); clients > 0; clients--) {
        uint64_t items = yjs_read_uint(reader);
        uint64_t author = yjs_read_uint(reader) - FIRST_CLIENT_ID;
        uint64_t clock = yjs_read_uint(reader);
        uint64_t edits = 0;
        for (; items > 0; items--) {
            edits += read_item(reader);
        }
        peer_note_received(peer, author, clock, edits);
    }
}
