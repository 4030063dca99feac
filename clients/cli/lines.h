/* Cuts a file into lines without ever blocking unasked, which stdio cannot do. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_LINE_BYTES (64 << 20)

/* Set `fd` and zero the rest. */
struct lines {
    int fd;
    char *bytes;
    size_t capacity;
    size_t start, searched, end; /* Of the next line; for its end; of what was read. */
    uint64_t number;             /* Of the last line taken. */
    bool at_end;
};

/* Gives the next line that is not blank, without its newline and a byte order mark, but with a NUL
 * behind its `*size` bytes. NULL means that more must be read, unless `at_end` is set. */
const char *lines_next(struct lines *lines, size_t *size);

/* Waits for up to `timeout_ms`, and tells whether lines_read would return at once. */
bool lines_ready(const struct lines *lines, int timeout_ms);

/* Reads once, which ends the life of the lines given so far. Gives 0 or an errno, which is EMSGSIZE
 * if the next line is longer than MAX_LINE_BYTES. */
int lines_read(struct lines *lines);

void lines_free(struct lines *lines);
