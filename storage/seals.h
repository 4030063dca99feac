/* Checksums for the pages of the index, as SQLite has none. Those of rows could not tell of a row
 * that is no longer found, because its key or its page's count of cells has changed.
 *
 * SQLite leaves the last 8 bytes of each page alone. In the database file they are the page's seal:
 * the CRC-32 of the rest, and the low half of its XXH3 hash, seeded with the page's number. A read
 * corrects one flipped bit, since a page holds the rows of many documents, and fails at more.
 *
 * In memory and in the write-ahead log the 8 bytes are 0, and such a page passes in the file too:
 * any program that opens the index after a crash copies that log's pages there.
 */
#pragma once

#include <stdint.h>

#include <sqlite3.h>

#define VX_INDEX_VERSION 1

struct vx_seals {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;
    /* The number of the last page that a read has corrected, and has refused; or 0. */
    uint32_t corrected, refused;
};

/* Comes before the connection's first statement. `seals` must outlive it. */
void vx_seals_attach(struct vx_seals *seals, sqlite3 *sqlite);
