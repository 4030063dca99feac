#include "lines.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    READ_BYTES = 64 << 10
};

static char *cut_line(struct lines *lines, size_t *size)
{
    size_t left = lines->end - lines->searched;
    char *newline = left ? memchr(lines->bytes + lines->searched, '\n', left) : NULL;
    if (!newline) {
        lines->searched = lines->end;
        return NULL;
    }
    char *line = lines->bytes + lines->start;
    *newline = '\0';
    *size = (size_t)(newline - line);
    lines->searched = lines->start += *size + 1;
    lines->number++;
    return line;
}

const char *lines_next(struct lines *lines, size_t *size)
{
    for (char *line; (line = cut_line(lines, size));) {
        /* On any line, since files get joined. */
        size_t mark = strncmp(line, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
        *size -= mark;
        if (strspn(line + mark, " \t\r") < *size)
            return line + mark;
    }
    return NULL;
}

bool lines_ready(const struct lines *lines, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = lines->fd, .events = POLLIN}, 1, timeout_ms) > 0;
}

static int make_room(struct lines *lines)
{
    if (lines->start) {
        lines->searched = lines->end -= lines->start;
        memmove(lines->bytes, lines->bytes + lines->start, lines->end);
        lines->start = 0;
    }
    if (lines->end > MAX_LINE_BYTES)
        return EMSGSIZE;
    if (lines->capacity - lines->end < READ_BYTES) {
        size_t capacity = 2 * lines->capacity + READ_BYTES;
        char *bytes = realloc(lines->bytes, capacity);
        if (!bytes)
            return ENOMEM;
        lines->bytes = bytes;
        lines->capacity = capacity;
    }
    return 0;
}

int lines_read(struct lines *lines)
{
    int fault = make_room(lines);
    if (fault)
        return fault;
    ssize_t size = read(lines->fd, lines->bytes + lines->end, READ_BYTES);
    if (size < 0)
        return errno == EINTR || errno == EAGAIN ? 0 : errno;
    lines->end += (size_t)size;
    lines->at_end = size == 0;
    if (lines->at_end && lines->end > 0)
        lines->bytes[lines->end++] = '\n';
    return 0;
}

void lines_free(struct lines *lines)
{
    free(lines->bytes);
}
